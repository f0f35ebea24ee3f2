//! Asking a server what it offers and running it: the form's Test Run and a server's workbench.

mod arguments;
mod attempt;
mod content;
mod diagnosis;
mod item;
pub mod japanese;
mod listing;
mod logs;
mod media;
mod model_failure;
mod output;
mod panel;
mod runner;
mod via;
mod workbench;

pub use attempt::Attempt;
pub use diagnosis::{Diagnosis, stage_name};
pub use item::{Item, Kind};
pub use listing::Listing;
pub use logs::ScriptJump;
pub use panel::TestRunPanel;
pub use via::Via;
pub use workbench::Workbench;
