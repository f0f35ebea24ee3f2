//! API keys: the Access page, and the list that each endpoint also shows of its own.

pub mod edit;
mod list;
pub mod owner;
pub mod scope;

use leptos::prelude::*;

use crate::i18n::common;
use crate::ui::PageHeader;
pub use list::KeyList;
pub use owner::OwnerField;

#[component]
pub fn AccessPage() -> impl IntoView {
    view! { <PageHeader title=common::ACCESS /> <KeyList /> }
}
