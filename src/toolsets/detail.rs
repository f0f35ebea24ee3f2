//! A toolset's own page.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::DeleteToolset;
use toolyard_api::{RecordKind, RecordLink, Toolset, ToolsetTool};

use super::{context, live, state};
use crate::endpoints::RecordFrame;
use crate::i18n::common;
use crate::load::Load;
use crate::routes::Route;
use crate::ui::{self, Empty, LongTable};

texts! {
    ON_SERVER = "From", "提供元";
    TOKENS = "Tokens", "トークン数";
    NO_TOOLS = "This toolset has no tools yet.", "このツールセットにはまだツールがありません。";
    DELETE_BODY = "Its endpoint stops answering. Its servers stay as they are.", "エンドポイントは応答しなくなります。サーバーはそのまま残ります。";
}

#[component]
pub fn ToolsetPage(id: String) -> impl IntoView {
    ui::page_about(common::TOOLSETS, Load::new(move || live::load(id.clone())), page)
}

fn page((toolset, stamp): (Toolset, u64)) -> AnyView {
    let Toolset { id, name, slug, description, enabled, access, .. } = toolset.clone();
    let frame = RecordFrame {
        delete_button: ui::delete_button::<DeleteToolset>(
            &id,
            &name,
            t::DELETE_BODY,
            Route::Toolsets,
        ),
        edit: Route::EditToolset(id.clone()),
        record: RecordLink { kind: RecordKind::Toolset, id, name },
        slug,
        description,
        enabled,
        public: access.public,
    };
    let toolset = live::follow(toolset, stamp);
    frame.view(common::TOOLS, Box::new(move || tool_table(toolset)))
}

fn tool_table(toolset: RwSignal<Toolset>) -> AnyView {
    let tools = toolset.get_untracked().tools;
    if tools.is_empty() {
        return view! { <Empty message=t::NO_TOOLS /> }.into_any();
    }
    let row = move |index: usize| {
        let now =
            Memo::new(move |_| toolset.with(|now| (now.tools[index].clone(), now.hold_changes)));
        let mark = move || now.with(|(tool, holds)| state::mark(tool, *holds));
        let tool = &toolset.read_untracked().tools[index];
        let href = Route::Server(tool.server_id.clone()).href_with([("item", tool.tool.as_str())]);
        vec![
            view! { <span class="line"><code>{tool.name.clone()}</code> {mark}</span> }.into_any(),
            view! { <a href=href>{tool.server_name.clone()}</a> " " <code class="hint">{tool.tool.clone()}</code> }.into_any(),
            tool.description.clone().map_or_else(|| view! { <span class="hint">{super::chosen::t::OWN_DESCRIPTION}</span> }.into_any(), IntoAny::into_any),
            context::tokens(tool).map_or("–".to_owned(), |tokens| tokens.to_string()).into_any(),
        ]
    };
    let columns = vec![common::NAME, t::ON_SERVER, common::DESCRIPTION, t::TOKENS];
    let held = move || toolset.with(|now| state::summary(&now.tools, now.hold_changes));
    let estimate = context::estimate(&tools);
    let text = |tool: &ToolsetTool| {
        format!("{} {} {}", tool.name.as_deref().unwrap_or_default(), tool.server_name, tool.tool)
    };
    let (texts, row) = (tools.iter().map(text).collect(), Arc::new(row));
    let table = LongTable { label: common::TOOLS, columns, texts, row };
    view! { {held} <p class="hint">{estimate}</p> {table.view(RwSignal::default())} }.into_any()
}
