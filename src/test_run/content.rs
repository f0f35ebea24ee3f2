//! Renders an MCP result: text, images, audio, links, resources, messages and structured content.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use serde_json::value::RawValue;

use super::media;
use crate::json::{Json, raw};
use crate::ui::{self, Code};

/// Beyond this, text is not parsed in case it is JSON.
const INDENTED_BYTES: usize = 200_000;
/// A message holds a block, which may hold a resource.
const BLOCK_DEPTH: usize = 3;

texts! {
    TEXT = "Text", "テキスト";
    STRUCTURED = "Structured content", "構造化コンテンツ";
    IMAGE = "Image from the server", "サーバーからの画像";
    AUDIO = "Audio from the server", "サーバーからの音声";
    DOWNLOAD = "Download", "ダウンロード";
    EMPTY = "The result has no content.", "結果に内容はありません。";
}

/// A result's text, and where its parts are. A part is read only when it is drawn.
#[derive(Default)]
pub struct Content {
    pub json: Arc<str>,
    pub is_error: bool,
    blocks: Vec<Range<usize>>,
    structured: Option<Range<usize>>,
}

impl Content {
    pub fn new(result: &RawValue) -> Self {
        let json = result.get();
        let place = |part: &str| {
            let start = part.as_ptr().addr() - json.as_ptr().addr();
            start..start + part.len()
        };
        let mut content = Self { json: json.into(), ..Self::default() };
        for (key, value) in raw::members(json) {
            match raw::unquote(key).unwrap_or_default().as_str() {
                "isError" => content.is_error = value == "true",
                "structuredContent" => content.structured = Some(place(value)),
                "content" | "contents" | "messages" => {
                    content.blocks.extend(raw::items(value).map(place))
                }
                _ => {}
            }
        }
        content.drop_repeats();
        content
    }

    /// Servers repeat structured content as text, which need not be shown twice.
    fn drop_repeats(&mut self) {
        let is_small = self.json.len() <= 3 * INDENTED_BYTES;
        let Some(place) = self.structured.clone().filter(|_| is_small) else { return };
        let structured = Json::parse(&self.json[place]).ok();
        self.blocks.retain(|place| {
            let block = Json::read(&self.json[place.clone()], BLOCK_DEPTH);
            !is_json(block.text("text")) || Json::parse(block.text("text")).ok() != structured
        });
    }

    pub fn view(self: Arc<Self>) -> AnyView {
        if self.blocks.is_empty() && self.structured.is_none() {
            return caption(t::EMPTY.into());
        }
        let structured = self.structured.clone().map(|place| {
            let code = view! { <Code label=t::STRUCTURED text=&self.json[place] is_json=true /> };
            (caption(t::STRUCTURED.into()), code.into_any())
        });
        let count = self.blocks.len();
        let draw = move |index: usize| {
            block(&Json::read(&self.json[self.blocks[index].clone()], BLOCK_DEPTH))
        };
        (ui::paged(count, Arc::new(draw)), structured).into_any()
    }
}

fn is_json(text: &str) -> bool {
    text.len() <= INDENTED_BYTES
        && text.starts_with(['{', '['])
        && serde_json::from_str::<&RawValue>(text).is_ok()
}

fn block(json: &Json) -> AnyView {
    match json.text("type") {
        "text" => text(json.text("text")),
        "image" | "audio" => binary(json.text("mimeType"), json.text("data")),
        "resource_link" => link(json),
        "resource" => resource(&json["resource"]),
        "" if json.get("role").is_some() => {
            (caption(json.text("role").to_owned()), block(&json["content"])).into_any()
        }
        "" if json.get("uri").is_some() => resource(json),
        _ => view! { <Code label="JSON" text=json.to_string() is_json=true /> }.into_any(),
    }
}

fn caption(text: String) -> AnyView {
    view! { <p class="hint">{text}</p> }.into_any()
}

fn text(text: &str) -> AnyView {
    view! { <Code label=t::TEXT text is_json=is_json(text) /> }.into_any()
}

fn resource(resource: &Json) -> AnyView {
    let body = match resource["blob"].as_str() {
        Some(blob) => binary(resource.text("mimeType"), blob),
        None => text(resource.text("text")),
    };
    (caption(resource.text("uri").to_owned()), body).into_any()
}

/// Anything but an image or audio is only ever offered as bytes to save.
fn binary(media_type: &str, base64: &str) -> AnyView {
    let media_type = media_type.split([';', ',']).next().unwrap_or_default();
    let url = |media_type: &str| media::address(media_type, base64);
    match media_type.split_once('/') {
        Some(("image", _)) => view! { <img class="media" alt=t::IMAGE src=url(media_type) /> }.into_any(),
        Some(("audio", _)) => view! { <audio controls aria-label=t::AUDIO src=url(media_type) /> }.into_any(),
        _ => view! {
            <p><a download="resource" href=url(media::ANY_BYTES)>{t::DOWNLOAD} " " {media_type.to_owned()}</a></p>
        }
        .into_any(),
    }
}

fn link(json: &Json) -> AnyView {
    let uri = json.text("uri").to_owned();
    let address = if uri.starts_with("https://") || uri.starts_with("http://") {
        view! { <a href=uri.clone() target="_blank" rel="noopener noreferrer">{uri.clone()}</a> }
            .into_any()
    } else {
        view! { <code>{uri}</code> }.into_any()
    };
    view! {
        <div class="resource-link">
            <p><strong>{json.text("name").to_owned()}</strong> " " {address}</p>
            {caption(json.text("description").to_owned())}
        </div>
    }
    .into_any()
}
