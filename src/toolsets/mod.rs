//! Toolsets: the tools for one task, picked from several servers.

mod chosen;
mod context;
mod detail;
mod form;
mod list;
mod live;
mod picker;
mod state;

pub use detail::ToolsetPage;
pub use form::ToolsetFormPage;
pub use list::ToolsetListPage;

use crate::i18n::{Text, common};
use crate::routes::Route;

pub const HOLD: Text = Text("Hold back changed tools", "変更されたツールを保留する");

fn list_crumb() -> (String, String) {
    (common::TOOLSETS.into(), Route::Toolsets.href())
}
