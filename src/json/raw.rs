//! JSON text taken apart and indented where it stands, which is far cheaper than making a tree.
//!
//! Nothing here checks the text: `serde_json` has done that. It may have been cut short since.

use std::iter;

use super::DEPTH;

/// The text of each item of a list; none for another value.
pub fn items(json: &str) -> impl Iterator<Item = &str> {
    parts(json, '[')
}

/// The text of each key and value of an object; none for another value.
pub fn members(json: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = parts(json, '{');
    iter::from_fn(move || parts.next().zip(parts.next()))
}

/// What a string in quotes stands for. Half a surrogate pair stands for nothing.
pub fn unquote(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// One value a line, with characters in place of their `\u` escapes.
pub fn indent(json: &str) -> String {
    let mut indented = String::new();
    let (mut rest, mut previous, mut depth) = (json.trim_ascii(), ' ', 0_usize);
    while let Some(first) = rest.chars().next() {
        let length = if first == '"' { string_end(rest.as_bytes(), 0) } else { first.len_utf8() };
        let (token, after) = rest.split_at(length);
        let (has_opened, closes) = (matches!(previous, '[' | '{'), matches!(first, ']' | '}'));
        depth = (depth + usize::from(has_opened)).saturating_sub(closes.into());
        if (has_opened != closes || previous == ',') && depth <= DEPTH {
            indented.push('\n');
            (0..depth).for_each(|_| indented.push_str("  "));
        } else if previous == ':' {
            indented.push(' ');
        }
        match (first == '"' && token.contains('\\')).then(|| unquote(token)).flatten() {
            Some(text) => indented.push_str(&quote(&text)),
            None => indented.push_str(token),
        }
        (rest, previous) = (after.trim_ascii_start(), first);
    }
    indented
}

/// What stands between the commas and colons inside these brackets.
fn parts(json: &str, bracket: char) -> impl Iterator<Item = &str> {
    let mut rest = json.strip_prefix(bracket).unwrap_or_default();
    iter::from_fn(move || {
        let (part, after) = rest.split_at(part_end(rest.as_bytes()));
        rest = after.get(1..).unwrap_or_default();
        Some(part.trim_ascii()).filter(|part| !part.is_empty())
    })
}

fn part_end(json: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while at < json.len() {
        match json[at] {
            b'"' => at = string_end(json, at) - 1,
            b',' | b':' | b']' | b'}' if depth == 0 => break,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
}

/// Just past the quote that closes the one at `start`.
fn string_end(json: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < json.len() {
        match json[at] {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    json.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: &str = r#"{ "a\"]," : [ 1 , "\\" , { "b" : [ ] } , { } ] ,
        "c:" : "\u6771\/語\n" , "d" : null }"#;

    #[test]
    fn punctuation_in_a_string_divides_nothing() {
        let members: Vec<_> = members(AWKWARD).collect();
        let keys: Vec<_> = members.iter().filter_map(|(key, _)| unquote(key)).collect();
        assert_eq!(keys, ["a\"],", "c:", "d"]);
        let listed: Vec<_> = items(members[0].1).collect();
        assert_eq!(listed, ["1", r#""\\""#, r#"{ "b" : [ ] }"#, "{ }"]);
        assert_eq!(items("[ ]").count() + items(AWKWARD).count(), 0);
    }

    #[test]
    fn indenting_agrees_with_serde_json() {
        let tree: serde_json::Value = serde_json::from_str(AWKWARD).unwrap();
        assert_eq!(indent(AWKWARD), format!("{tree:#}"));
    }

    #[test]
    fn text_that_is_cut_anywhere_is_indented_as_far_as_it_goes() {
        let json = r#"{"a\"":[10,{"語":"\\"},[]]}"#;
        for (end, _) in json.char_indices() {
            let start = indent(&json[..end]);
            assert!(indent(json).starts_with(&start) && start.len() >= end, "{start}");
        }
    }

    #[test]
    fn deep_nesting_is_not_indented_without_end() {
        let json = "[".repeat(50_000) + &"]".repeat(50_000);
        assert!(indent(&json).len() < 2 * json.len());
    }
}
