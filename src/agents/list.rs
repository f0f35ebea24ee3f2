//! The Agents list.

use leptos::prelude::*;
use toolyard_api::endpoint::ListAgents;
use toolyard_api::{AgentList, AgentSummary};

use super::{t as words, toolset_link};
use crate::endpoints::public_badge;
use crate::i18n::common;
use crate::load::Load;
use crate::routes::Route;
use crate::time::Time;
use crate::ui::{self, Empty, Icon, LinkButton, Look, PageHeader};
use crate::{backend, client};

texts! {
    SEARCH = "Search agents", "エージェントを検索";
    NONE_TITLE = "No agents yet", "エージェントはまだありません";
    NONE = "Give a model instructions and a toolset, and any MCP client can put questions to it through one tool, ask.", "モデルに指示とツールセットを与えると、どの MCP クライアントからも ask ツールで質問できます。";
}

#[component]
pub fn AgentListPage() -> impl IntoView {
    let agents = Load::new(|| client::send::<ListAgents>(&(), &()));
    let table = |AgentList { items }| {
        if items.is_empty() {
            return view! { <Empty title=t::NONE_TITLE message=t::NONE /> }.into_any();
        }
        let text = |agent: &AgentSummary| {
            format!("{} {} {} {}", agent.name, agent.slug, agent.description, agent.model_name)
        };
        let texts = items.iter().map(text).collect();
        let columns =
            vec![common::NAME, common::SLUG, words::MODEL, words::TOOLSET, common::CHANGED];
        ui::searchable_table(Route::Agents, t::SEARCH, columns, texts, move |index| {
            row(items[index].clone())
        })
    };
    let create = || view! { <LinkButton label=common::NEW_AGENT href=Route::NewAgent.href() look=Look::Primary icon=Icon::PLUS /> };
    view! {
        <PageHeader title=common::AGENTS>{ui::deleted_link("agent")} {backend::can_write().then(create)}</PageHeader>
        {ui::loaded(agents, table)}
    }
}

fn row(agent: AgentSummary) -> Vec<AnyView> {
    vec![
        view! {
            <span class="line">
                <a class="row-link" href=Route::Agent(agent.id).href()>{agent.name}</a>
                {ui::off_badge(agent.enabled)}
                {public_badge(agent.public)}
                <span class="hint">{agent.description.chars().take(100).collect::<String>()}</span>
            </span>
        }
        .into_any(),
        view! { <code>{agent.slug}</code> }.into_any(),
        view! { <code>{agent.model_name}</code> }.into_any(),
        toolset_link(agent.toolset_id, agent.toolset_name),
        view! { <Time at=agent.updated_at /> }.into_any(),
    ]
}
