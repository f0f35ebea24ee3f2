//! MCP servers: the list, the form and a server's own page.

mod detail;
mod form;
pub mod labels;
mod list;
mod live;

pub use detail::{CHANGES_TAB, ServerPage};
pub use form::{Origin, ServerFormPage};
pub use labels::status_badge;
pub use list::{Bulk, ServerListPage};
pub use live::follow_statuses;
