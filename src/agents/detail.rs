//! An agent's own page.

use leptos::prelude::*;
use toolyard_api::endpoint::{DeleteAgent, GetAgent};
use toolyard_api::{Agent, RecordKind, RecordLink};

use super::trial::TryPanel;
use super::{t as words, toolset_link};
use crate::backend;
use crate::endpoints::RecordFrame;
use crate::i18n::common;
use crate::routes::Route;
use crate::ui::{self};

texts! {
    DELETE_BODY = "Its endpoint stops answering. Its toolset and its secret stay as they are.", "エンドポイントは応答しなくなります。ツールセットとシークレットはそのまま残ります。";
}

#[component]
pub fn AgentPage(id: String) -> impl IntoView {
    ui::record_page::<GetAgent>(common::AGENTS, id, page)
}

fn page(agent: Agent) -> AnyView {
    let Agent { id, name, slug, description, enabled, access, .. } = agent.clone();
    let frame = RecordFrame {
        delete_button: ui::delete_button::<DeleteAgent>(&id, &name, t::DELETE_BODY, Route::Agents),
        edit: Route::EditAgent(id.clone()),
        record: RecordLink { kind: RecordKind::Agent, id, name },
        slug,
        description,
        enabled,
        public: access.public,
    };
    frame.view(common::OVERVIEW, Box::new(move || overview(agent.clone())))
}

fn overview(agent: Agent) -> AnyView {
    let code = |text: &str| view! { <code class="lines">{text.to_owned()}</code> }.into_any();
    let prose = |text: &str| {
        (!text.is_empty()).then(|| view! { <p class="prose">{text.to_owned()}</p> }.into_any())
    };
    let number = |number: u32| Some(number.to_string().into_any());
    let facts = [
        (words::MODEL, Some(code(&agent.model.name))),
        (words::BASE_URL, Some(code(&agent.model.base_url))),
        (words::API_KEY, agent.model.api_key.as_deref().map(code)),
        (words::TOOLSET, Some(toolset_link(agent.toolset_id.clone(), agent.toolset_name.clone()))),
        (words::STEPS, number(agent.limits.steps)),
        (words::SECONDS, number(agent.limits.seconds)),
        (words::TOKENS, number(agent.limits.tokens)),
        (words::MCP_DESCRIPTION, prose(agent.served_description())),
        (words::TOOL_DESCRIPTION, prose(&agent.served_tool_description())),
        (words::INSTRUCTIONS, prose(&agent.instructions)),
    ];
    let facts = ui::facts(
        facts.into_iter().filter_map(|(label, value)| Some((label.get(), value?))).collect(),
    );
    if !backend::can_write() {
        return facts;
    }
    let setup = agent.into_setup();
    let setup = Callback::new(move |()| Some(setup.clone()));
    view! { <div class="split">{facts} <TryPanel setup /></div> }.into_any()
}
