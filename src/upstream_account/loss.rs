//! The accounts that a server loses when its URL or its kind of account changes.

use toolyard_api::endpoint::GetUpstreamAccount;
use toolyard_api::{AccountOf, Feature, Transport};

use crate::backend;
use crate::client::{self, Outcome};

const NOWHERE: &str = "https://nowhere.invalid/";

texts! {
    WARNING = "Connected accounts that would be lost: {}. An account works only with the URL and the kind of account that it was connected for, so each would have to be connected again.", "接続済みのアカウント {} 件の接続が解除されます。アカウントは接続時の URL とアカウントの種類でのみ有効なため、再接続が必要になります。";
}

/// How many accounts the server would lose by being saved with this transport.
pub async fn count_lost(id: String, transport: Transport) -> Outcome<u32> {
    if !backend::offers(Feature::UpstreamAccounts) {
        return Ok(0);
    }
    // Only a remote form can be asked about. Any other loses as many as one with a new URL.
    let transport =
        if transport.oauth().is_some() { transport } else { Transport::remote(NOWHERE) };
    let form = AccountOf { server_id: Some(id), transport: Some(transport) };
    Ok(client::send::<GetUpstreamAccount>(&(), &form).await?.disconnects)
}

pub fn loss_warning(count: u32) -> String {
    t::WARNING.with(count)
}
