//! What a script may ask to have installed: a name with extras and a version, and nothing else.
//!
//! uv and npm both read URLs, paths, archives, repositories and options where a package goes, so
//! this is an allow-list.

use crate::{Language, limits};

const ARCHIVES: [&str; 11] =
    [".tgz", ".tar", ".gz", ".bz2", ".xz", ".zst", ".tbz", ".txz", ".lzma", ".zip", ".whl"];

/// A package that is safe to hand to the language's installer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackageSpec<'a>(&'a str);

impl<'a> PackageSpec<'a> {
    pub fn parse(language: Language, text: &'a str) -> Option<Self> {
        let text = text.trim();
        let is_valid = match language {
            Language::Python => is_python(text),
            Language::Javascript => is_npm(text),
        };
        let is_plain = text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
        (is_valid && is_plain && text.len() <= limits::PACKAGE).then_some(Self(text))
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }
}

fn is_python(text: &str) -> bool {
    let (name, rest) = text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()));
    let (extras, versions) = match rest.trim_start().strip_prefix('[') {
        Some(rest) => match rest.split_once(']') {
            Some((extras, versions)) => (Some(extras), versions.trim()),
            None => return false,
        },
        None => (None, rest.trim()),
    };
    let is_clause = |clause: &str| {
        let operators = ["===", "==", "~=", "!=", "<=", ">=", "<", ">"];
        let version = operators.iter().find_map(|op| clause.trim().strip_prefix(op));
        version.is_some_and(|version| is_word(version.trim(), ".*+!-_"))
    };
    is_name(name)
        && extras.is_none_or(|extras| extras.split(',').all(|extra| is_name(extra.trim())))
        && (versions.is_empty() || versions.split(',').all(is_clause))
        && !is_archive(text)
}

fn is_npm(text: &str) -> bool {
    let unscoped = match text.strip_prefix('@').map(|scoped| scoped.split_once('/')) {
        Some(Some((scope, rest))) if is_name(scope) => rest,
        Some(_) => return false,
        None => text,
    };
    let is_range = |range: &str| {
        !range.is_empty()
            && !range.starts_with(['.', '-', ' '])
            && range.chars().all(|c| is_name_character(c) || "^~<>=*+| ".contains(c))
    };
    let is_valid = match unscoped.split_once('@') {
        Some((name, range)) => is_name(name) && is_range(range),
        None => is_name(unscoped),
    };
    is_valid && !is_archive(text)
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

fn is_name(name: &str) -> bool {
    is_word(name, "._-") && !is_archive(name)
}

/// Starts with a letter or digit and goes on with those or the `also` characters.
fn is_word(word: &str, also: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || also.contains(c))
}

fn is_archive(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ARCHIVES.iter().any(|ending| text.ends_with(ending))
}
