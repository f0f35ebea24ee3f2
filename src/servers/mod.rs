//! MCP servers: the list, the form and a server's own page.

mod detail;
mod form;
pub mod labels;
mod list;

pub use detail::{CHANGES_TAB, ServerPage};
pub use form::{Origin, ServerFormPage};
pub use labels::status_badge;
pub use list::ServerListPage;

/// How often a visible page asks for changes of status.
const STATUS_EVERY: std::time::Duration = std::time::Duration::from_secs(2);
