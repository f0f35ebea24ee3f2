//! An address for the bytes that a result holds in Base64.

use js_sys::Array;
use leptos::prelude::on_cleanup;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, Url};

pub const ANY_BYTES: &str = "application/octet-stream";
/// A browser takes longer over a `data:` address than over a blob, once it is this long.
const INLINE_BYTES: usize = 20_000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Uint8Array, js_name = fromBase64)]
    fn from_base64(text: &str) -> Result<JsValue, JsValue>;
}

/// It lasts as long as the view that asks for it.
pub fn address(media_type: &str, base64: &str) -> String {
    let is_blob = base64.len() > INLINE_BYTES && is_inert(media_type);
    let blob = is_blob.then(|| blob_address(media_type, base64).ok()).flatten();
    blob.unwrap_or_else(|| format!("data:{media_type};base64,{base64}"))
}

/// A blob has the console's origin, so it must never open as a document, as `image/svg+xml` does.
fn is_inert(media_type: &str) -> bool {
    let subtype = media_type.strip_prefix("image/").or(media_type.strip_prefix("audio/"));
    let is_word = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric());
    subtype.is_some_and(is_word) || media_type == ANY_BYTES
}

fn blob_address(media_type: &str, base64: &str) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let parts = Array::of1(&from_base64(base64)?);
    let blob = Blob::new_with_u8_array_sequence_and_options(&parts, &options)?;
    let address = Url::create_object_url_with_blob(&blob)?;
    let own = address.clone();
    on_cleanup(move || _ = Url::revoke_object_url(&own));
    Ok(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_be_a_document_becomes_a_blob() {
        assert!(["image/png", "audio/mpeg", ANY_BYTES].into_iter().all(is_inert));
        let documents = ["image/svg+xml", "audio/x+xml", "text/html", "image/", "image/a b"];
        assert!(!documents.into_iter().any(is_inert));
    }
}
