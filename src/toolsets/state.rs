//! Marks a toolset's tools that have gone or changed, and those that it holds back.

use leptos::prelude::*;
use toolyard_api::{ToolState, ToolsetTool};

use crate::routes::Route;
use crate::servers::CHANGES_TAB;
use crate::ui::{Badge, Notice, Tone};

texts! {
    HOLD_HINT = "A tool that its server rewrites is not served until someone accepts the change.", "サーバーが書き換えたツールは、変更が承認されるまで提供されません。";
    HOLDS = "Changed tools are held back until they are accepted.", "変更されたツールは、承認されるまで保留されます。";
    HELD_COUNT = "Tools held back: {}. Clients can neither see nor call them.", "保留中のツールが {} 件あります。クライアントには表示されず、呼び出しもできません。";
    GONE = "Gone", "提供終了";
    CHANGED = "Changed", "変更あり";
    HELD = "Held back", "保留中";
    PERSONAL = "Its server's tools differ by person, so they cannot be reviewed.", "サーバーのツールが人によって異なるため、確認できません。";
    REVIEW = "Review the change", "変更を確認";
}

pub fn summary(tools: &[ToolsetTool], holds: bool) -> Option<AnyView> {
    let is_held = |tool: &&ToolsetTool| tool.state.is_some_and(|state| state != ToolState::Gone);
    holds.then(|| match tools.iter().filter(is_held).count() {
        0 => view! { <p class="hint">{t::HOLDS}</p> }.into_any(),
        held => view! { <Notice tone=Tone::Warning><p>{t::HELD_COUNT.with(held)}</p></Notice> }
            .into_any(),
    })
}

pub fn mark(tool: &ToolsetTool, holds: bool) -> Option<AnyView> {
    let href = Route::Server(tool.server_id.clone()).href_with([("tab", CHANGES_TAB)]);
    let link = || view! { <a class="small" href=href>{t::REVIEW}</a> }.into_any();
    let (label, tone, more) = match tool.state? {
        ToolState::Gone => (t::GONE, Tone::Failed, ().into_any()),
        ToolState::Changed => (if holds { t::HELD } else { t::CHANGED }, Tone::Warning, link()),
        ToolState::Personal if holds => {
            (t::HELD, Tone::Warning, view! { <span class="hint">{t::PERSONAL}</span> }.into_any())
        }
        ToolState::Personal => return None,
    };
    Some(view! { <Badge label tone /> {more} }.into_any())
}
