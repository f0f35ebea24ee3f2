//! Serves the console: one page for every link, and assets whose paths hold a hash.

use std::borrow::Cow;
use std::path::Path;

use axum::Router;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use http::{HeaderMap, HeaderValue, StatusCode, header};

/// Reads a file of a bundle by its path there.
pub type Files = fn(&str) -> Option<Cow<'static, [u8]>>;

/// Each encoding's name and the suffix of its files, best first.
const ENCODINGS: [(&str, &str); 2] = [("br", ".br"), ("gzip", ".gz")];

/// build.rs names the folder, and sees to it that a release build has one.
#[derive(rust_embed::Embed)]
#[folder = "$TOOLYARD_BUNDLE"]
#[allow_missing = true]
struct Embedded;

/// The real bundle: inside a release build, and on disk for a debug build.
pub fn dist(path: &str) -> Option<Cow<'static, [u8]>> {
    if cfg!(debug_assertions) {
        // rust-embed would read it too, but would also hash megabytes in unoptimised code.
        let dist = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("TOOLYARD_BUNDLE")));
        return std::fs::read(dist.join(path)).ok().map(Cow::Owned);
    }
    Embedded::get(path).map(|file| file.data)
}

/// `index.html`, told which sub-path it is under.
pub fn page(files: Files, base_path: &str) -> MethodRouter {
    let base = format!(r#"<base href="{base_path}/">"#);
    get(async move || {
        let Some(page) = files("index.html") else {
            let advice = "The console has not been built. Run `cargo xtask run`.\n";
            return (StatusCode::SERVICE_UNAVAILABLE, advice).into_response();
        };
        let page = String::from_utf8_lossy(&page).replacen(r#"<base href="/">"#, &base, 1);
        ([(header::CACHE_CONTROL, "no-cache")], Html(page)).into_response()
    })
}

pub fn assets<S: Clone + Send + Sync + 'static>(files: Files) -> Router<S> {
    let serve = async move |axum::extract::Path(path): axum::extract::Path<String>, headers| {
        asset(files, &format!("assets/{path}"), &headers).ok_or(StatusCode::NOT_FOUND)
    };
    Router::new().route("/assets/{*path}", get(serve))
}

fn asset(files: Files, path: &str, request: &HeaderMap) -> Option<Response> {
    if path.split('/').any(|segment| segment.starts_with('.')) {
        return None;
    }
    let mut accepted = ENCODINGS.into_iter().filter(|(name, _)| accepts(request, name));
    let (encoding, bytes) = accepted
        .find_map(|(name, suffix)| Some((Some(name), files(&format!("{path}{suffix}"))?)))
        .or_else(|| Some((None, files(path)?)))?;
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "Accept-Encoding"),
    ];
    let encoding =
        encoding.map(|name| [(header::CONTENT_ENCODING, HeaderValue::from_static(name))]);
    Some((headers, encoding, bytes).into_response())
}

fn accepts(request: &HeaderMap, encoding: &str) -> bool {
    let lines = request.get_all(header::ACCEPT_ENCODING).iter().flat_map(HeaderValue::to_str);
    lines.flat_map(|line| line.split(',')).any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let is_refused = weight.trim().trim_start_matches("q=").parse() == Ok(0.0);
        name.trim().eq_ignore_ascii_case(encoding) && !is_refused
    })
}
