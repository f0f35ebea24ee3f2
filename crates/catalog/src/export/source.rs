//! Finds what looks like a credential in a script's source, comments included.
//!
//! It guesses more narrowly than for an argument, since code is full of names such as `token`, and
//! whoever imports the file may not know the text that was left out.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use toolyard_api::credential::{is_credential_name, is_credential_value, looks_like_credential};

use super::has_random_word;

/// Each pattern's `value` is a credential if the rule's test says so.
type Rule = (&'static str, fn(&Captures) -> bool);

/// `TOKEN: str = "…"`, `"token": "…"`, `token == "…"` and `env.TOKEN ?? "…"`, with this quote.
macro_rules! assignment {
    ($quote:literal) => {
        concat!(
            r#"(?<name>[\w-]+)["'`\])]*\s*(?::\s*(?:str|bytes|Final)\s*)?"#,
            r"(?:[:=!]=*|\|\||\?\?|\bor)\s*[bfr]?",
            concat!($quote, "(?:", $quote, $quote, ")?"),
            concat!(r"(?<value>(?:\\.|[^", $quote, r"\n\\])+)"),
        )
    };
}

const RULES: [Rule; 11] = [
    // A private key.
    (r"(?s)PRIVATE KEY-----\s*(?<value>.+?)\s*-----END", |found| has_random_word(&found["value"])),
    (assignment!('"'), is_named),
    (assignment!("'"), is_named),
    (assignment!("`"), is_named),
    // `getenv("TOKEN", "…")` and `headers.set("X-Api-Key", "…")`.
    (r#"\(\s*["'](?<name>[A-Z][\w-]*)["']\s*,\s*["'](?<value>[^"'\n]+)["']\s*\)"#, |found| {
        is_named(found) && found["value"].contains(|c: char| !c.is_uppercase() && c != '_')
    }),
    // `auth=("user", "…")`.
    (r#"(?i)auth\s*=?\s*\(\s*["'][^"'\n]*["']\s*,\s*["'](?<value>[^"'\n]+)"#, |found| {
        !is_filled_in(&found["value"])
    }),
    // The password in a URL.
    (r#"://[^\s/:@"'`]*:(?<value>[^\s/"'`]+)@"#, |found| !is_filled_in(&found["value"])),
    // The password in a connection string for PostgreSQL.
    (r#"\b(?:user|host|dbname|port)=[^\s,]+ password=(?<value>[^\s"'`]+)"#, |found| {
        !is_filled_in(&found["value"])
    }),
    // A parameter of a query or a connection string.
    (r#"[?&;](?<name>[\w-]+)=(?<value>[^\s&;"'`]+)"#, |found| {
        !is_filled_in(&found["value"]) && looks_like_credential(&found["name"], &found["value"])
    }),
    (r"(?i)\b(?:bearer|basic|token) (?<value>[\w.~+/=-]{8,})", |found| has_digit(&found["value"])),
    (r"(?<value>[A-Za-z0-9_-]{16,})", |found| {
        let word = &found["value"];
        (has_digit(word) && is_credential_value(word)) || (has_random_word(word) && !is_wordy(word))
    }),
];

/// In order, and with no two overlapping.
pub fn credentials(source: &str) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<[Regex; RULES.len()]> =
        LazyLock::new(|| RULES.map(|(pattern, _)| Regex::new(pattern).expect("it is valid")));
    let mut spans = Vec::new();
    for (pattern, (_, is_credential)) in PATTERNS.iter().zip(RULES) {
        let mut from = 0;
        while let Some(found) = pattern.captures_at(source, from) {
            let value = found.name("value").expect("every pattern has it");
            let is_it = is_credential(&found);
            // A harmless value may hold, or be the name of, another.
            from = if is_it || found.name("name").is_none() { value.end() } else { value.start() };
            // An answer is trimmed, so the spaces around it stay in the source.
            let start = value.end() - value.as_str().trim_start().len();
            spans.extend(is_it.then(|| start..start + value.as_str().trim().len()));
        }
    }
    spans.sort_by_key(|span| span.start);
    // The parts of a JWT or of Base64 make one credential.
    spans.dedup_by(|next, kept| {
        let is_joined =
            next.start <= kept.end || [".", "/", "+"].contains(&&source[kept.end..next.start]);
        kept.end = if is_joined { kept.end.max(next.end) } else { kept.end };
        is_joined
    });
    spans
}

fn is_named(found: &Captures) -> bool {
    let (name, value) = (&found["name"].to_lowercase(), &found["value"]);
    // As in `sorted(key="name")`, `"token": "The page to start at"` and `auth = "basic"`.
    let is_plain_word = value.chars().all(|c| c.is_alphabetic() || c == '_');
    let is_vague = (name.ends_with("key") || name.ends_with("auth")) && !name.contains("api");
    let is_prose =
        value.split(' ').count() > 2 && !name.contains("pass") && !name.contains("secret");
    !(is_filled_in(value) || is_prose || (is_vague && is_plain_word))
        && is_credential_name(name)
        && looks_like_credential(name, value)
}

/// Whether the script puts a value there when it runs.
fn is_filled_in(text: &str) -> bool {
    (text.contains('{') && text.contains('}')) || text.contains("%s")
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// As `convertBase64ToUint8Array` is.
fn is_wordy(word: &str) -> bool {
    let syllables = word.split(|c: char| !c.is_ascii_lowercase()).filter(|run| run.len() > 2);
    let numbers = word.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    syllables.map(|run| run.len() + 1).sum::<usize>() * 3 >= word.len() * 2 && numbers.count() <= 2
}
