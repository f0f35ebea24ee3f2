//! The account at a remote server that requires OAuth: its settings, connecting and disconnecting.

mod connecting;
mod loss;
mod pages;
mod panel;
pub mod settings;

pub use loss::{count_lost, loss_warning};
pub use pages::{AccountPage, CallbackPage, guest_callback_page, guest_page};
pub(crate) use panel::t as words;
pub use panel::{AccountPanel, Demand, saved_panel};
pub use settings::{OAuthDraft, describe};
