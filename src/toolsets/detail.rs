//! A toolset's own page.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::{DeleteToolset, GetToolset};
use toolyard_api::{RecordKind, RecordLink, Toolset, ToolsetTool};

use super::{context, state};
use crate::endpoints::RecordFrame;
use crate::i18n::common;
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
    ui::record_page::<GetToolset>(common::TOOLSETS, id, page)
}

fn page(toolset: Toolset) -> AnyView {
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
    frame.view(common::TOOLS, Box::new(move || tool_table(&toolset.tools, toolset.hold_changes)))
}

fn tool_table(tools: &[ToolsetTool], holds: bool) -> AnyView {
    if tools.is_empty() {
        return view! { <Empty message=t::NO_TOOLS /> }.into_any();
    }
    let row = move |tool: &ToolsetTool| {
        let href = Route::Server(tool.server_id.clone()).href_with([("item", tool.tool.as_str())]);
        vec![
            view! { <span class="line"><code>{tool.name.clone()}</code> {state::mark(tool, holds)}</span> }.into_any(),
            view! { <a href=href>{tool.server_name.clone()}</a> " " <code class="hint">{tool.tool.clone()}</code> }.into_any(),
            tool.description.clone().map_or_else(|| view! { <span class="hint">{super::chosen::t::OWN_DESCRIPTION}</span> }.into_any(), IntoAny::into_any),
            context::tokens(tool).map_or("–".to_owned(), |tokens| tokens.to_string()).into_any(),
        ]
    };
    let columns = vec![common::NAME, t::ON_SERVER, common::DESCRIPTION, t::TOKENS];
    let (held, estimate) = (state::summary(tools, holds), context::estimate(tools));
    let text = |tool: &ToolsetTool| {
        format!("{} {} {}", tool.name.as_deref().unwrap_or_default(), tool.server_name, tool.tool)
    };
    let (texts, tools) = (tools.iter().map(text).collect(), tools.to_vec());
    let row = Arc::new(move |index: usize| row(&tools[index]));
    let table = LongTable { label: common::TOOLS, columns, texts, row };
    view! { {held} <p class="hint">{estimate}</p> {table.view(RwSignal::default())} }.into_any()
}
