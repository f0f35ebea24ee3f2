//! What servers and toolsets share as endpoints: the Connect dialog and the Access tab.

mod access;
mod authorizer;
mod connect;
mod oauth;
mod page;
mod snippets;
mod token_check;

use leptos::prelude::*;

use crate::ui::{Badge, Icon, Tone};
pub use access::AccessTab;
pub use connect::ConnectButton;
pub use page::RecordFrame;

texts! {
    PUBLIC = "Public", "公開";
    ENDPOINT = "Endpoint", "エンドポイント";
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
