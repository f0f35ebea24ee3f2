//! The first replies, which `public/early.ts` asks for while the wasm is still on its way.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = takeEarlyReply)]
    fn take_early_reply(address: &str) -> Option<Promise>;
}

/// The text of the reply to a GET of this address, the first time that it is wanted.
pub async fn reply(address: &str) -> Option<String> {
    JsFuture::from(take_early_reply(address)?).await.ok()?.as_string()
}
