//! Agents: a model with instructions and a toolset, served as one tool.

mod detail;
mod draft;
mod fields;
mod form;
mod list;
mod steps;
mod trial;

pub use detail::AgentPage;
pub use form::AgentFormPage;
pub use list::AgentListPage;

use leptos::prelude::*;

use crate::i18n::common;
use crate::routes::Route;

texts! {
    INSTRUCTIONS = "Instructions", "指示";
    MODEL = "Model", "モデル";
    BASE_URL = "Base URL", "ベース URL";
    API_KEY = "API key", "API キー";
    TOOLSET = "Toolset", "ツールセット";
    NONE = "None", "なし";
    STEPS = "Step limit", "ステップ数の上限";
    SECONDS = "Time limit (seconds)", "制限時間（秒）";
    TOKENS = "Token limit", "トークン数の上限";
    MCP_DESCRIPTION = "MCP description", "MCP の説明";
    TOOL_DESCRIPTION = "Tool description", "ツールの説明";
    TRY = "Try", "試す";
}

fn list_crumb() -> (String, String) {
    (common::AGENTS.into(), Route::Agents.href())
}

fn toolset_link(id: Option<String>, name: Option<String>) -> AnyView {
    match id {
        Some(id) => view! { <a href=Route::Toolset(id).href()>{name}</a> }.into_any(),
        None => view! { <span class="hint">{t::NONE}</span> }.into_any(),
    }
}
