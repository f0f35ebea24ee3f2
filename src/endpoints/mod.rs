//! What servers and toolsets share as endpoints: the Connect dialog and the Access tab.

pub mod access;
pub mod authorizer;
mod connect;
pub mod oauth;
mod page;
mod snippets;
mod token_check;

use leptos::prelude::*;

use crate::ui::{Badge, Icon, Tone};
pub use access::AccessTab;
pub use connect::ConnectButton;
pub use page::RecordFrame;
pub use token_check::describe as describe_token_fault;

texts! {
    PUBLIC = "Public", "公開";
}

/// Marks an endpoint that needs no credential, wherever it is listed.
pub fn public_badge(is_public: bool) -> AnyView {
    is_public
        .then(|| view! { <Badge label=t::PUBLIC tone=Tone::Warning icon=Icon::GLOBE /> })
        .into_any()
}

/// Whether every way in is off.
fn is_closed(access: &toolyard_api::Access) -> bool {
    !access.api_key && access.oauth.is_none() && !access.public
}
