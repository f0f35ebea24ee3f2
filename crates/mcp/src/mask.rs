//! Hides secret values in text that is shown or kept.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use parking_lot::RwLock;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::value::RawValue;
use toolyard_api::{Failure, MASK, RawJson, credential};

use crate::journal::push_latest;
use crate::json::{self, Object};

/// Hiding a shorter value would blot out ordinary words, and so give the value away.
const SHORTEST: usize = 8;
/// Older access tokens have long expired.
const TOKENS: usize = 4;
const MESSAGE_BYTES: usize = 1_000;
const OUTPUT_BYTES: usize = 16 << 10;
const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// RFC 3986, Python's `quote`, and JavaScript's `encodeURIComponent`.
const URL_ENCODINGS: [&AsciiSet; 3] = [
    URL_ESCAPED,
    &URL_ESCAPED.remove(b'/'),
    &URL_ESCAPED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')'),
];

pub struct Masks {
    /// The values of placeholders, which no one is shown.
    pub secrets: Mask,
    /// Those, and the credentials written in the record itself. A developer may see the latter in a
    /// result, but they stay out of logs and failures, which are kept.
    pub credentials: Mask,
}

impl Masks {
    /// Hides an access token from now on, as a secret is hidden.
    pub fn learn(&self, token: &Arc<SecretString>) {
        if self.secrets.tokens.read().iter().any(|(known, _)| Arc::ptr_eq(known, token)) {
            return;
        }
        let Some(forms) = Mask::new([token.expose_secret()]).forms else { return };
        for mask in [&self.credentials, &self.secrets] {
            let mut tokens = mask.tokens.write();
            if !tokens.iter().any(|(known, _)| Arc::ptr_eq(known, token)) {
                push_latest(&mut tokens, (token.clone(), forms.clone()), TOKENS);
            }
        }
    }
}

pub struct Mask {
    forms: Option<AhoCorasick>,
    tokens: RwLock<VecDeque<(Arc<SecretString>, AhoCorasick)>>,
}

impl Mask {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut forms = BTreeSet::new();
        for value in values {
            add_forms(&mut forms, value);
            // A program that reads a key file prints the key, not the file.
            for (name, member) in Object::parse(value).unwrap_or_default().iter() {
                if let Some(member) = json::text(member)
                    && credential::is_credential_name(name)
                {
                    add_forms(&mut forms, &member);
                }
            }
        }
        let forms = (!forms.is_empty()).then(|| {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
            builder.build(forms).expect("expansion limits the size of values")
        });
        Self { forms, tokens: RwLock::default() }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let tokens = self.tokens.read();
        let all = tokens.iter().map(|(_, forms)| forms).chain(&self.forms);
        all.fold(text.into(), |text, forms| match hide(forms, &text) {
            Cow::Owned(hidden) => hidden.into(),
            Cow::Borrowed(_) => text,
        })
    }

    /// Masks the strings and numbers of valid JSON, however they are escaped, and keeps it valid.
    pub fn json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        if self.forms.is_none() && self.tokens.read().is_empty() {
            return json.into();
        }
        let changes = scalars(json).filter_map(|span| {
            let token = &json[span.clone()];
            let is_escaped = token.contains('\\');
            let decoded = is_escaped.then(|| serde_json::from_str::<String>(token).ok()).flatten();
            match self.text(decoded.as_deref().unwrap_or(token.trim_matches('"'))) {
                Cow::Owned(masked) => Some((span, Box::<str>::from(json::quote(&masked)))),
                Cow::Borrowed(_) => None,
            }
        });
        replace(json, changes)
    }

    pub fn raw(&self, json: RawJson) -> RawJson {
        match self.json(json.get()) {
            Cow::Owned(masked) => RawValue::from_string(masked).expect("masking keeps JSON valid"),
            Cow::Borrowed(_) => json,
        }
    }

    /// Masks a failure, and only then cuts it to size: half a value would not be recognised.
    pub fn failure(&self, failure: Failure) -> Failure {
        Failure {
            message: clip(&self.text(&failure.message), MESSAGE_BYTES),
            subject: failure.subject.map(|subject| clip(&self.text(&subject), MESSAGE_BYTES)),
            output: clip_middle(&self.text(&failure.output), OUTPUT_BYTES),
            ..failure
        }
    }
}

fn hide<'a>(forms: &AhoCorasick, text: &'a str) -> Cow<'a, str> {
    // Values may overlap, and no part of either may be left.
    let mut spans: Vec<Range<usize>> = Vec::new();
    for found in forms.find_overlapping_iter(text) {
        let mut span = found.range();
        while let Some(last) = spans.pop_if(|last| last.end > span.start) {
            span.start = span.start.min(last.start);
        }
        spans.push(span);
    }
    replace(text, spans.into_iter().map(|span| (span, MASK)))
}

/// Adds the ways in which a value, or one of its lines, is likely to be printed.
fn add_forms(forms: &mut BTreeSet<String>, value: &str) {
    let token = credential::split_scheme(value.trim()).1;
    let pieces = [value, token].into_iter().chain(value.lines().map(str::trim));
    for piece in pieces.filter(|piece| piece.chars().count() >= SHORTEST) {
        let quoted = json::quote(piece);
        let escaped = &quoted.get()[1..quoted.get().len() - 1];
        let ascii = escaped.encode_utf16().map(|unit| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        });
        forms.extend([
            piece.to_owned(),
            escaped.to_owned(),
            escaped.replace('/', "\\/"),
            ascii.collect(),
            json::quote(escaped).get().trim_matches('"').to_owned(),
        ]);
        for set in URL_ENCODINGS {
            let encoded = utf8_percent_encode(piece, set).to_string();
            forms.extend([encoded.replace("%20", "+"), encoded]);
        }
    }
}

/// Where the strings and numbers of valid JSON are.
fn scalars(json: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = json.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|b| matches!(b, b'"' | b'-' | b'0'..=b'9'))?;
        at = start + 1;
        if bytes[start] == b'"' {
            loop {
                at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
                if bytes[at - 1] == b'"' {
                    break;
                }
                at += 1;
            }
        } else {
            at += bytes[at..].iter().take_while(|b| b"0123456789+-.eE".contains(b)).count();
        }
        Some(start..at)
    })
}

fn replace<'a>(
    text: &'a str,
    changes: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> Cow<'a, str> {
    let (mut out, mut from) = (String::new(), 0);
    for (span, new) in changes {
        out.extend([&text[from..span.start], new.as_ref()]);
        from = span.end;
    }
    if from == 0 { text.into() } else { (out + &text[from..]).into() }
}

/// The start of a text that is longer than `bytes`.
pub fn clip(text: &str, bytes: usize) -> String {
    match text.len() > bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(bytes)]),
        false => text.to_owned(),
    }
}

/// Both ends of a long text: an HTTP body says the most at its start, a traceback at its end.
fn clip_middle(text: &str, bytes: usize) -> String {
    match text.len() > bytes {
        true => clip(text, bytes / 2) + &text[text.ceil_char_boundary(text.len() - bytes / 2)..],
        false => text.to_owned(),
    }
}
