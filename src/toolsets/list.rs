//! The Toolsets list.

use leptos::prelude::*;
use toolyard_api::endpoint::ListToolsets;
use toolyard_api::{ToolsetList, ToolsetSummary};

use crate::endpoints::public_badge;
use crate::i18n::common;
use crate::load::Load;
use crate::routes::Route;
use crate::time::Time;
use crate::ui::{self, Empty, Icon, LinkButton, Look, PageHeader};
use crate::{backend, client};

texts! {
    SEARCH = "Search toolsets", "ツールセットを検索";
    NONE_TITLE = "No toolsets yet", "ツールセットはまだありません";
    NONE = "A toolset gives an agent just the tools for one task, picked from several servers and served at one endpoint.", "ツールセットは、複数のサーバーから 1 つの用途に必要なツールだけを選び、1 つのエンドポイントで提供します。";
}

#[component]
pub fn ToolsetListPage() -> impl IntoView {
    let toolsets = Load::new(|| client::send::<ListToolsets>(&(), &()));
    let table = |ToolsetList { items }| {
        if items.is_empty() {
            return view! { <Empty title=t::NONE_TITLE message=t::NONE /> }.into_any();
        }
        let texts = items
            .iter()
            .map(|toolset| format!("{} {} {}", toolset.name, toolset.slug, toolset.description))
            .collect();
        let columns =
            vec![common::NAME, common::SLUG, common::TOOLS, common::SERVERS, common::CHANGED];
        ui::searchable_table(Route::Toolsets, t::SEARCH, columns, texts, move |index| {
            row(items[index].clone())
        })
    };
    let create = || view! { <LinkButton label=common::NEW_TOOLSET href=Route::NewToolset.href() look=Look::Primary icon=Icon::PLUS /> };
    view! {
        <PageHeader title=common::TOOLSETS>{ui::deleted_link("toolset")} {backend::can_write().then(create)}</PageHeader>
        {ui::loaded(toolsets, table)}
    }
}

fn row(toolset: ToolsetSummary) -> Vec<AnyView> {
    vec![
        view! {
            <span class="line">
                <a class="row-link" href=Route::Toolset(toolset.id).href()>{toolset.name}</a>
                {ui::off_badge(toolset.enabled)}
                {public_badge(toolset.public)}
                <span class="hint">{toolset.description.chars().take(100).collect::<String>()}</span>
            </span>
        }
        .into_any(),
        view! { <code>{toolset.slug}</code> }.into_any(),
        toolset.tool_count.to_string().into_any(),
        toolset.server_count.to_string().into_any(),
        view! { <Time at=toolset.updated_at /> }.into_any(),
    ]
}
