//! What holds for any placeholder and package spec, tried on seeded random ones.

use fastrand::Rng;
use toolyard_api::placeholder::{self, Part, SecretRef};
use toolyard_api::{Language, PackageSpec};

const ROUNDS: usize = 20_000;
const SYNTAX: &[&str] = &[
    "$",
    "{",
    "}",
    "${",
    "$${",
    "secret:",
    "gcp-token:",
    "env:",
    "a",
    "/",
    "a/b}",
    " ",
    "語",
    "${env:A}",
    "${secret:a/b}",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}

/// The parts with each placeholder in «», so that it does not matter where text was split.
fn meaning(parts: &[Part]) -> String {
    let word = |part: &Part| match part {
        Part::Text(text) => text.to_string(),
        placeholder => format!("«{placeholder:?}»"),
    };
    parts.iter().map(word).collect()
}

#[test]
fn any_text_and_placeholders_are_read_as_they_were_written() {
    let mut rng = Rng::with_seed(1);
    let entry = SecretRef { name: "crm.eu-1", key: "API_key" };
    let placeholders = [Part::Secret(entry), Part::GcpToken(entry), Part::Env("$語{")];
    for _ in 0..ROUNDS {
        let texts: Vec<_> = (0..rng.usize(..4)).map(|_| text(&mut rng, SYNTAX, 4)).collect();
        let last = text(&mut rng, SYNTAX, 4);
        let mut parts = Vec::new();
        for text in &texts {
            // A `$` just before a placeholder is what escapes it.
            parts.push(Part::Text(text.trim_end_matches('$')));
            parts.extend(rng.choice(placeholders));
        }
        parts.push(Part::Text(&last));
        let written: String = parts.iter().map(Part::to_string).collect();
        assert_eq!(meaning(&placeholder::parse(&written).unwrap()), meaning(&parts), "{written}");
    }
}

#[test]
fn reading_any_value_loses_nothing_but_its_escapes() {
    let mut rng = Rng::with_seed(2);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..ROUNDS {
        let value = text(&mut rng, SYNTAX, 8);
        let Ok(parts) = placeholder::parse(&value) else {
            assert_eq!(placeholder::secret_refs(&value).count(), 0, "{value}");
            refused += 1;
            continue;
        };
        let typed = |part: &Part| match part {
            Part::Text(text) => text.to_string(),
            placeholder => placeholder.to_string(),
        };
        let joined: String = parts.iter().map(typed).collect();
        if !parts.iter().any(|part| matches!(part, Part::Env(name) if name.contains("$${"))) {
            assert_eq!(joined, placeholder::unescape(&value), "{value}");
            read += 1;
        }
    }
    assert!(read > 10_000 && refused > 100, "{read} read, {refused} refused");
}

/// A spec as PEP 508 or npm has it.
fn package(rng: &mut Rng, language: Language) -> String {
    let name = |rng: &mut Rng| format!("a{}0", text(rng, &["b", "Z", "7", "-c", "_d", ".e"], 4));
    let version = |rng: &mut Rng| format!("{}{}", rng.u8(..), text(rng, &[".0", ".12"], 2));
    let mut spec = name(rng);
    if language == Language::Python {
        let extras: Vec<_> = (0..rng.usize(..3)).map(|_| name(rng)).collect();
        if !extras.is_empty() {
            spec += &format!("[{}]", extras.join(pick(rng, &[",", ", "])));
        }
        let operators = ["==", "===", "~=", "!=", ">=", "<=", "<", ">", " >= "];
        let clause = |_| pick(rng, &operators).to_owned() + &version(rng);
        return spec + &(0..extras.len() * 2 % 3).map(clause).collect::<Vec<_>>().join(",");
    }
    if rng.bool() {
        spec = format!("@{}/{spec}", name(rng));
    }
    let range = |rng: &mut Rng| pick(rng, &["", "^", "~", ">=", "<"]).to_owned() + &version(rng);
    let ranges: Vec<_> = (0..rng.usize(..3)).map(|_| range(rng)).collect();
    if ranges.is_empty() { spec } else { spec + "@" + &ranges.join(pick(rng, &[" ", " || "])) }
}

#[test]
fn any_well_formed_package_is_taken_without_the_spaces_around_it() {
    let mut rng = Rng::with_seed(3);
    for language in [Language::Python, Language::Javascript].repeat(ROUNDS / 2) {
        let spec = package(&mut rng, language);
        let [before, after] = [(); 2].map(|()| text(&mut rng, &[" ", "\t", "\r\n", "\u{3000}"], 2));
        let typed = format!("{before}{spec}{after}");
        assert_eq!(PackageSpec::parse(language, &typed).map(PackageSpec::as_str), Some(&*spec));
    }
}

#[test]
fn no_edit_turns_a_package_into_an_option_url_path_archive_or_second_line() {
    let edits = [
        "-", "--", ".", "..", "/", "\\", ":", "@", ";", "#", "$", "'", " ", "\n", "\r", "\0", "[",
        "]", ",", "=", "é", "\u{2028}", ".whl", ".TGZ", "file:", "git+", "-e ",
    ];
    let mut rng = Rng::with_seed(4);
    let mut taken = 0;
    for language in [Language::Python, Language::Javascript].repeat(ROUNDS) {
        let mut typed = package(&mut rng, language);
        typed.insert_str(rng.usize(..=typed.len()), &text(&mut rng, &edits, 2));
        let Some(spec) = PackageSpec::parse(language, &typed).map(PackageSpec::as_str) else {
            continue;
        };
        let unscoped = spec.strip_prefix('@').map_or(spec, |rest| rest.split_once('/').unwrap().1);
        assert!(unscoped.starts_with(|c: char| c.is_ascii_alphanumeric()), "{spec:?}");
        assert!(!unscoped.contains(['/', '\\', ':', ';', '#', '$', '\'']), "{spec:?}");
        assert!(!unscoped.contains("@."), "{spec:?}");
        assert!(spec.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()), "{spec:?}");
        assert!(!spec.ends_with(".whl") && !spec.ends_with(".TGZ"), "{spec:?}");
        taken += 1;
    }
    assert!(taken > ROUNDS / 2, "{taken}");
}
