//! A server's Activity tab: its chart, its recent log and its calls.

use std::time::Duration;

use leptos::prelude::*;
use toolyard_api::endpoint::{GetRecentLog, GetUsage};
use toolyard_api::{Period, RecentLog, UsageQuery};

use super::filters::{PERIODS, t::PERIOD};
use super::{ActivityTable, Scope, chart};
use crate::load::{self, Load};
use crate::ui::{self, Button, Choice, Code, Disclosure, Icon, Look, Segmented};
use crate::{backend, client, time};

const REDRAW: Duration = Duration::from_secs(10);

texts! {
    LOG = "Recent log", "最近のログ";
    NO_LOG = "This server has written nothing since the backend started.", "バックエンドの起動以降、このサーバーの出力はありません。";
    REFRESH = "Refresh", "再読み込み";
}

#[component]
pub fn ServerActivity(id: String) -> impl IntoView {
    let id = StoredValue::new(id);
    let period = RwSignal::new(Period::Day);
    let usage = Load::new(move || {
        let query = UsageQuery { period: period.get() };
        async move { client::send::<GetUsage>(&id.get_value(), &query).await }
    });
    load::poll(REDRAW, move || Some(async move { usage.reload() }));
    view! {
        <Segmented label=PERIOD choice=Choice::of(PERIODS, period) bare=true />
        {ui::loaded(usage, chart::view)}
        {backend::can_write().then(|| view! { <Disclosure label=t::LOG>{recent_log(id)}</Disclosure> })}
        <ActivityTable scope=Scope::Server(id.get_value()) />
    }
}

fn recent_log(id: StoredValue<String>) -> AnyView {
    let log =
        Load::new(move || async move { client::send::<GetRecentLog>(&id.get_value(), &()).await });
    let lines = |RecentLog { lines }| {
        if lines.is_empty() {
            return view! { <p class="hint">{t::NO_LOG}</p> }.into_any();
        }
        let lines: Vec<_> =
            lines.iter().map(|line| format!("{}  {}", time::exact(&line.at), line.text)).collect();
        view! { <Code label=t::LOG text=lines.join("\n") /> }.into_any()
    };
    view! { {ui::loaded(log, lines)} <Button label=t::REFRESH icon=Icon::REFRESH look=Look::Quiet on_press=move || log.reload() /> }.into_any()
}
