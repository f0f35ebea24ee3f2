//! A server's status while its page is open, and its last health check.

use leptos::prelude::*;
use toolyard_api::endpoint::{GetHealthChecks, GetServerStatus};
use toolyard_api::{Failure, Feature, HealthCheck, Problem, Server, Status};

use crate::load::{self, Load};
use crate::servers::live::STATUS_EVERY;
use crate::test_run::{Diagnosis, japanese};
use crate::time::{self, Time};
use crate::ui::{self, Disclosure};
use crate::{backend, client};

texts! {
    TITLE = "Health check", "ヘルスチェック";
    EVERY = "Health check every {} s.", "ヘルスチェックは {} 秒ごと。";
    PAUSED = "Health checks wait while the server is switched off.", "サーバーがオフの間、ヘルスチェックは行われません。";
    PERSONAL = "Health checks do not run, as each person uses their own account here.", "各自が自分のアカウントを使うため、ヘルスチェックは行われません。";
    PASSED = "The last check passed in {}", "前回は {} で成功";
    FAILED = "The last check failed after {}", "前回は {} で失敗";
    WHY = "Why it failed", "失敗の原因";
}

pub fn follow(id: String, enabled: RwSignal<bool>, status: RwSignal<Status>) {
    let id = StoredValue::new(id);
    let ask = move || async move {
        if let Ok(now) = client::send::<GetServerStatus>(&id.get_value(), &()).await {
            enabled.maybe_update(|enabled| std::mem::replace(enabled, now.enabled) != now.enabled);
            status.maybe_update(|status| std::mem::replace(status, now.status) != *status);
        }
    };
    load::poll(STATUS_EVERY, move || backend::offers(Feature::LiveStatus).then(ask));
}

/// None while checks are off.
pub fn last_check(
    server: &Server,
    enabled: RwSignal<bool>,
    status: RwSignal<Status>,
) -> Option<AnyView> {
    let seconds = server.health_check_seconds.filter(|_| backend::offers(Feature::HealthChecks))?;
    if server.transport.is_personal() {
        return Some(view! { <p class="hint">{t::PERSONAL}</p> }.into_any());
    }
    let id = StoredValue::new(server.id.clone());
    let checks = Load::new(move || {
        status.track();
        async move { client::send::<GetHealthChecks>(&id.get_value(), &()).await }
    });
    let last = Memo::new(move |_| checks.value.get()?.last);
    let failure = Memo::new(move |_| last.get()?.failure);
    let has_failed = Memo::new(move |_| failure.read().is_some());
    let pace = move || if enabled.get() { t::EVERY.with(seconds) } else { t::PAUSED.into() };
    let outcome = |HealthCheck { at, duration_ms, failure }| {
        let text = if failure.is_some() { t::FAILED } else { t::PASSED };
        view! { {text.with(time::duration(duration_ms))} " · " <Time at /> }
    };
    // It stays open from one failed check to the next.
    let why =
        move || view! { <Disclosure label=t::WHY>{move || failure.get().map(cause)}</Disclosure> };
    let section = view! {
        <section aria-label=t::TITLE>
            <p class="hint">{pace} " " {move || last.get().map(outcome)}</p>
            {move || has_failed.get().then(why)}
        </section>
    };
    Some(section.into_any())
}

/// A viewer is given no evidence to diagnose.
fn cause(failure: Failure) -> AnyView {
    match backend::can_write() {
        true => view! { <Diagnosis problem=Box::new(Problem::from(failure)) /> }.into_any(),
        false => {
            let translation = japanese::cause(failure.stage, failure.code).to_owned();
            view! { <p>{ui::translated(failure.message, Some(translation))}</p> }.into_any()
        }
    }
}
