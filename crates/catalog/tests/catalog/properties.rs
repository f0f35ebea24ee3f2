//! What holds for any input, tried on seeded random ones.

use fastrand::Rng;
use serde_json::json;
use toolyard_api::catalog::{Answer, Answers, Draft};
use toolyard_api::placeholder::{self, Part};
use toolyard_api::{ServerInput, Validate};

use crate::support::*;

const PIECES: &[&str] = &[
    "$",
    "{",
    "}",
    "${",
    "$${",
    "secret:a/b",
    "{secret:a/b}",
    "${secret:a/b}",
    "${env:A}",
    "env:A",
    "${input:a}",
    "{a}",
    "{b}",
    "<abc>",
    "%PATH%",
    "$A_KEY",
    "Bearer ",
    "--token",
    "=",
    ":",
    ":-",
    " ",
    "é",
    "語",
    "/",
    "\\",
    "'",
    "\"",
    "?",
    "&",
    "@",
    "x",
    "YOUR_KEY",
    "https://",
    "-y",
    "demo",
];

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(0..6)).map(|_| *rng.choice(PIECES).unwrap()).collect()
}

fn random_answers(draft: &Draft, rng: &mut Rng) -> Answers {
    let mut given = Answers::new();
    for input in &draft.inputs {
        if input.required || rng.bool() {
            given.insert(input.name.clone(), Answer::Text(text(rng)));
        }
    }
    given
}

#[test]
fn no_file_makes_the_importer_panic_or_propose_an_invalid_server() {
    let mut rng = Rng::with_seed(1);
    let mut files: Vec<_> = crate::samples::files().into_iter().map(|(_, text)| text).collect();
    files.push(
        "export A=1\nB=2 claude mcp add a -e C=3 -H 'D: 4' -- cmd /c npx mcp-remote \\\n https://a"
            .into(),
    );
    files.push("code --add-mcp '{\"command\": \"x\"}'\n```\n\"a\": {}\n```".into());
    let mut complete = 0;
    for _ in 0..4_000 {
        let mut bytes = rng.choice(&files).unwrap().clone().into_bytes();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=bytes.len());
            let end = (at + rng.usize(..8)).min(bytes.len());
            bytes.splice(at..end, text(&mut rng).into_bytes());
        }
        for server in
            toolyard_catalog::import::preview(&bytes).map(|p| p.servers).unwrap_or_default()
        {
            if let Ok(mut filled) =
                server.draft.fill(&random_answers(&server.draft, &mut rng), Some("s"))
            {
                filled.move_credentials("s");
                server.record(&server.name, filled.transport).validate().unwrap();
                complete += 1;
            }
        }
    }
    assert!(complete > 1_000, "{complete}");
}

#[test]
fn a_server_is_read_as_written_in_any_format_however_the_file_was_saved() {
    // Each means something to a format, and none to a client: no `$`, `%` or `<`.
    let pieces = ["a", " ", "'", "\"", "\\", "//", "/*", "#", ",", "=", ";", "|", "]", "é", "語"];
    let mut rng = Rng::with_seed(4);
    for _ in 0..500 {
        let [first, second, value] = [(); 3].map(|()| {
            let middle: String = (0..rng.usize(..5)).map(|_| rng.choice(pieces).unwrap()).collect();
            format!("x{middle}x")
        });
        let entry = json!({"command": "demo", "args": [first, second], "env": {"MODE": value}});
        let (args, mode) = (&entry["args"], &entry["env"]["MODE"]);
        let [first, second, value] =
            [first, second, value].map(|word| format!("'{}'", word.replace('\'', r"'\''")));
        let files = [
            format!("{:#}", json!({"mcpServers": {"s": entry}})),
            format!("// Mine\n{{\"servers\": {{ /* one */\n\"s\": {entry:#},\n}},}}"),
            format!("Add this:\n\n```json\n\"s\": {entry:#}\n```\n"),
            format!("# Mine\n[mcp_servers.s]\ncommand = 'demo'\nargs = {args}\nenv.MODE = {mode}"),
            format!("claude mcp add s -e MODE={value} -- demo \\\n  {first} {second}"),
        ];
        let mut expected = entry;
        expected["type"] = json!("stdio");
        let expected = transport(expected);
        for file in files {
            let start = rng.choice(["", "\u{feff}", "\n  "]).unwrap();
            let saved =
                format!("{start}{file}\n").replace('\n', rng.choice(["\n", "\r\n"]).unwrap());
            let server = only(&saved);
            assert_eq!((&*server.name, &server.draft.transport), ("s", &expected), "{saved}");
        }
    }
}

#[test]
fn no_registry_text_or_answer_becomes_a_live_placeholder() {
    let mut rng = Rng::with_seed(2);
    let mut complete = 0;
    for _ in 0..2_000 {
        let mut field = |name: &str| {
            let variables =
                json!({"a": {"default": text(&mut rng)}, "b": {"isSecret": rng.bool()}});
            let key = if rng.bool() { "value" } else { "default" };
            let name = if name.is_empty() { text(&mut rng) } else { name.to_owned() };
            json!({"name": name, key: text(&mut rng), "variables": variables, "isSecret": rng.bool()})
        };
        let mut server = package(
            "npm",
            json!({
                "runtimeArguments": [field("")],
                "packageArguments": [field("--a"), field("")],
                "environmentVariables": [field("A")],
            }),
        );
        let headers = [field("Authorization"), field("B")];
        server["remotes"] =
            json!([{"url": format!("https://a.example/{}", text(&mut rng)), "headers": headers}]);
        for option in listed(server).items.into_iter().flat_map(|item| item.options) {
            for value in values(&option.draft.transport) {
                assert!(!meaning(value).contains('«'), "{value}");
            }
            let given = random_answers(&option.draft, &mut rng);
            let Ok(mut filled) = option.draft.fill(&given, Some("own")) else { continue };
            filled.move_credentials("own");
            for part in
                values(&filled.transport).into_iter().flat_map(|v| placeholder::parse(v).unwrap())
            {
                match part {
                    Part::Text(_) => {}
                    Part::Env(name) => assert!(name.starts_with("ARG_"), "{part}"),
                    Part::Secret(entry) | Part::GcpToken(entry) => {
                        assert_eq!(entry.name, "own");
                        assert!(filled.secret.as_ref().unwrap().entries.contains_key(entry.key));
                    }
                }
            }
            complete += 1;
        }
    }
    assert!(complete > 1_000, "{complete}");
}

#[test]
fn an_export_imports_again_and_holds_no_literal_value() {
    let mut rng = Rng::with_seed(3);
    let mut compared = 0;
    for round in 0..2_000 {
        let value = format!("{}planted{}", text(&mut rng), text(&mut rng));
        let args = [text(&mut rng), text(&mut rng)];
        let transport =
            transport(json!({"type": "stdio", "command": "x", "args": args, "env": {"A": value}}));
        let mut record = ServerInput::new(format!("{} {round}", text(&mut rng)), transport);
        record.description = text(&mut rng);
        // The word can land inside a placeholder's name, which is not a value.
        if record.validate().is_err()
            || meaning(&value)
                .split('«')
                .skip(1)
                .any(|p| p.split('»').next().unwrap().contains("planted"))
        {
            continue;
        }
        let file = toolyard_catalog::export::file(std::slice::from_ref(&record)).unwrap();
        assert!(!file.contains("planted"), "{file}");
        let server = only(&file);
        assert_eq!((&server.name, &server.description), (&record.name, &record.description));
        let (before, after) = (values(&record.transport), values(&server.draft.transport));
        assert_eq!(before.len(), after.len());
        for (before, after) in before.into_iter().zip(after) {
            // Each slot stands for some withheld text; all around it must be unchanged.
            let mut pattern = meaning(after);
            for input in &server.draft.inputs {
                pattern = pattern.replace(&format!("{{{}}}", input.name), "\0");
            }
            let (before, fixed) = (meaning(before), pattern.split('\0').collect::<Vec<_>>());
            let rest = fixed.iter().try_fold(&*before, |rest, part| Some(rest.split_once(part)?.1));
            assert!(
                rest.is_some() && (fixed.len() > 1 || before == pattern),
                "{before} became {after}"
            );
        }
        compared += 1;
    }
    assert!(compared > 500, "{compared}");
}
