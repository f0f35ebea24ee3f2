//! What the console reads from, and does to, the page that hosts it.

use std::sync::atomic::{AtomicU32, Ordering};

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{
    Blob, Element, HtmlAnchorElement, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition,
    Url,
};

/// The content of `<meta name="…">`, where the host puts the run-time configuration.
pub fn meta(name: &str) -> String {
    let element = find(&format!("meta[name='{name}']"));
    element.and_then(|element| element.get_attribute("content")).unwrap_or_default()
}

/// Resolves an address against `<base href>`.
pub fn resolve(address: &str) -> Option<Url> {
    Url::new_with_base(address, &document().base_uri().ok()??).ok()
}

/// The sub-path that the console is served under, with no trailing slash.
pub fn base_path() -> &'static str {
    static BASE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        resolve(".").map(|url| url.pathname().trim_end_matches('/').to_owned()).unwrap_or_default()
    });
    &BASE
}

pub fn find(selector: &str) -> Option<Element> {
    document().query_selector(selector).ok()?
}

pub fn focus(element: &Element) {
    if let Some(element) = element.dyn_ref::<HtmlElement>() {
        _ = element.focus();
    }
}

/// Focuses an element that the change in progress is about to draw.
pub fn focus_soon(id: String) {
    request_animation_frame(move || document().get_element_by_id(&id).iter().for_each(focus));
}

/// Call it before a part is drawn anew. If that takes the focused control away, the focus goes to
/// the dialog, tab panel or page that was around it.
pub fn keep_focus() {
    let Some(focused) = find("main :focus") else { return };
    let around = focused.closest("dialog, [role=tabpanel]").ok().flatten();
    request_animation_frame(move || restore_focus(around));
}

/// If nothing has the focus, gives it to `element`, or to the page when that has gone too.
pub fn restore_focus(element: Option<Element>) {
    if document().active_element().is_none_or(|now| now.tag_name() == "BODY") {
        element.filter(|element| element.is_connected()).or_else(|| find("main")).inspect(focus);
    }
}

/// Focuses the first field marked invalid inside the element with this id; false if there is none.
pub fn focus_first_invalid(id: &str) -> bool {
    let Some(field) = find(&format!("#{id} [aria-invalid='true']")) else { return false };
    if let Ok(Some(details)) = field.closest("details") {
        _ = details.set_attribute("open", "");
    }
    focus(&field);
    true
}

/// Scrolls no further than it takes to show the element.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Whether the page is scrolled to within a screen of its end.
pub fn is_near_end() -> bool {
    let root = document().document_element();
    root.is_some_and(|root| {
        root.get_bounding_client_rect().bottom() < f64::from(2 * root.client_height())
    })
}

/// The slug that a name would get. It is here because it takes the browser's Unicode tables.
pub fn slug(name: &str, fallback: &str) -> String {
    toolyard_api::slug::derive(
        &String::from(js_sys::JsString::from(name).normalize("NFKD")),
        fallback,
    )
}

/// An element id that is unique in the page.
pub fn unique_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("t{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// Whether the key belongs to an input method, as the Enter that confirms Japanese text does.
/// Safari has ended the composition by then and only says so through key code 229.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}

/// Copies text. The clipboard API exists only on HTTPS and localhost; elsewhere this gives false.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined()
        && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn download(file_name: &str, text: &str) {
    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()));
    let Ok(url) = blob.and_then(|blob| Url::create_object_url_with_blob(&blob)) else { return };
    if let Ok(link) = document().create_element("a") {
        let link: HtmlAnchorElement = link.unchecked_into();
        link.set_href(&url);
        link.set_download(file_name);
        link.click();
    }
    _ = Url::revoke_object_url(&url);
}
