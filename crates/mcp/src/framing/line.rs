//! Messages as lines on stdio, where careless servers also print other text.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use crate::rpc::Message;

#[derive(Debug)]
pub enum Piece<'a> {
    /// A message, with its text.
    Message(&'a str, Message<'a>),
    Stray(&'a str),
}

/// Gives the pieces of a line in their order.
///
/// A message is written in one go, with or without its newline, so stray text can only come before
/// or after it. Looking at the two ends alone also keeps the work linear.
pub fn split_line<'a>(line: &'a str, mut found: impl FnMut(Piece<'a>)) {
    let piece = |text| Message::parse(text).map(|message| Piece::Message(text, message));
    if let Some(whole) = piece(line) {
        return found(whole);
    }
    let mut rest = line;
    while let Some(end) = first_value_end(rest)
        && let Some(first) = piece(&rest[..end])
    {
        found(first);
        rest = &rest[end..];
    }
    let mut closing = Vec::new();
    while let Some(start) = last_object_start(rest)
        && let Some(last) = piece(&rest[start..])
    {
        closing.push(last);
        rest = &rest[..start];
    }
    if !rest.trim().is_empty() {
        found(Piece::Stray(rest.trim_end()));
    }
    closing.into_iter().rev().for_each(found);
}

/// The same JSON with Unicode's line and paragraph separators escaped. Node's `readline` ends a
/// line at either, so one in an argument would hand a server half a message.
pub(crate) fn without_separators(json: &str) -> Cow<'_, str> {
    if json.contains("\u{2028}") || json.contains("\u{2029}") {
        json.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029").into()
    } else {
        json.into()
    }
}

fn first_value_end(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

/// Matches the final brace, reading backwards. What precedes the object may be anything, such as an
/// unclosed quote, so reading forwards cannot tell what is inside a string.
fn last_object_start(text: &str) -> Option<usize> {
    let bytes = text.trim_end().strip_suffix('}')?.as_bytes();
    let is_escaped =
        |at: usize| bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    let (mut depth, mut in_string) = (0_usize, false);
    for (at, byte) in bytes.iter().enumerate().rev() {
        match byte {
            b'"' if !is_escaped(at) => in_string = !in_string,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string && depth == 0 => return Some(at),
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
    }
    None
}
