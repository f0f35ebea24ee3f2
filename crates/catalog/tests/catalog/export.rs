//! An export gives nothing away, and imports again.

use serde_json::{Value, json};
use toolyard_api::{ProblemCode, ServerInput};
use toolyard_catalog::export;

use crate::support::*;

/// Exports the record, and checks that these withheld values, as answers, bring it back.
fn assert_round_trip(record: Value, withheld: &[&str]) {
    let record: ServerInput = serde_json::from_value(record).unwrap();
    let file = export::file(std::slice::from_ref(&record)).unwrap();
    assert_eq!(withheld.iter().find(|value| file.contains(**value)), None, "{file}");
    let server = only(&file);
    assert_eq!(server.draft.inputs.len(), withheld.len(), "{file}");
    let names = server.draft.inputs.iter().map(|input| input.name.as_str());
    let given: Vec<_> = names.zip(withheld.iter().copied()).collect();
    let filled = server.draft.fill(&answers(&given), None).unwrap();
    assert_eq!(server.record(&server.name, filled.transport), record);
}

#[test]
fn an_address_loses_its_credentials_tokens_and_query() {
    let transport = json!({
        "type": "streamable_http",
        "url": "https://alice:hunter2@a.example/s/a1b2c3d4e5f6a7b8c9d0e1/mcp?team=web&x=%20",
        "headers": {"A": "Bearer ${secret:crm/key}", "B": "platform", "C": "tenant7 ${gcp-token:g/k}", "D": ""},
    });
    let withheld =
        ["alice", "hunter2", "a1b2c3d4e5f6a7b8c9d0e1", "team=web&x=%20", "platform", "tenant7"];
    assert_round_trip(json!({"name": "Wiki", "transport": transport}), &withheld);
}

#[test]
fn a_command_loses_only_what_looks_like_a_credential() {
    let args = [
        "mcp-remote",
        "--token=first",
        "postgres://me:pw@db/a",
        "https://a.example/?k=v",
        "123e4567-e89b-12d3-a456-426614174000",
        "--key",
        "${env:A}",
        "${HOME}",
        "${input:x}",
        "<name>",
        "/path/to/x",
        "",
        "mcp-server-for-python3-tools@1.2.3",
    ];
    let transport = json!({
        "type": "stdio", "command": "/opt/my app/npx", "args": args, "env": {"A": "literal"},
        "folders": [{"path": "/srv", "writable": true}],
    });
    let withheld = ["literal", "first", args[2], args[3], args[4]];
    assert_round_trip(json!({"name": "command", "transport": transport}), &withheld);
}

#[test]
fn a_script_comes_back_with_all_its_settings() {
    let record = json!({
        "name": "Tools ```", "slug": "tools", "description": "Two\nlines", "tags": ["a", "b"],
        "enabled": false, "version": "2.0", "timeoutSeconds": 300, "perCaller": true,
        "transport": {
            "type": "script", "language": "javascript", "source": "\n```\nconst a = `${b}`;\r\n",
            "packages": ["is-number@7"], "env": {"K": "${secret:a/b}"}, "folders": [{"path": "/srv"}],
        },
    });
    assert_round_trip(record, &[]);
}

#[test]
fn a_script_loses_what_looks_like_a_credential_and_keeps_its_code() {
    let random = "Zx81Kq7mP2vLw9Tn4RbY6cHd";
    let (jwt, key) = (format!("eyJhbGciOiJIUzI1NiJ9.{random}.{random}"), format!("{random}\nAb=="));
    let cases = [
        (r#"API_KEY: str = "§""#, "hunter"),
        ("const a = `${input:SOURCE_LINE_1} $${b}`, password = '§';", "correct horse battery"),
        (r#"headers={"Accept": "a/b", "X-Api-Key": "§"}"#, "hunter2"),
        (r#"secret = """§""""#, "it's a long one"),
        (r#"os.getenv("CRM_TOKEN", "§")"#, "hunter2"),
        ("const token = process.env.CRM_TOKEN ?? '§';", "hunter2"),
        (r#"return request["token"] == "§""#, "hunter2"),
        (r#"get(url, auth=("me", "§"))"#, "hunter"),
        (r#"connect("postgres://me:§@db/a")"#, "hunter2"),
        (r#"connect("host=db user=me password=§")"#, "hunter2"),
        (r#"get(f"https://a.example/?q={q}&api_key=§")"#, "hunter2"),
        (r#"send("Bearer §")"#, "hunter22"),
        ("# It's §, as before\nclient('§')", random),
        ("use('§')", "ghp_aaaaaaaaaaaaaaaa1"),
        ("use('§')", &jwt),
        ("pem = `-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----`", &key),
    ];
    let script = |source: &str| {
        let transport =
            json!({"type": "script", "language": "python", "source": source, "env": {}});
        json!({"name": "a", "transport": transport})
    };
    for (source, credential) in cases {
        assert_round_trip(script(&source.replace('§', credential)), &[credential]);
    }
    let harmless = r#"
        token = os.environ["CRM_TOKEN"] or os.getenv("API_KEY", "") or fetch(token=token)
        headers = {"Authorization": f"Bearer {token}", "token": "The page to start at", "key": "name"}
        get(`https://${user}:${password}@a.example/?api_key=${key}`, "Bearer " + token, "?key=" + key)
        raise Error("Invalid token: expired", title="Basic usage", TOKEN_URL="https://a.example/token")
        def sign_in(token="", key=''): pass
        convertBase64ToUint8Array(hf_hub_download_file("Meta-Llama-3-70B-Instruct"), max_tokens="9")
    "#;
    assert_round_trip(script(harmless), &[]);
}

#[test]
fn an_export_that_could_not_be_imported_is_refused() {
    let script =
        transport(json!({"type": "script", "language": "python", "source": "#".repeat(30_000)}));
    let servers: Vec<_> =
        (0..300).map(|n| ServerInput::new(n.to_string(), script.clone())).collect();
    assert_eq!(export::file(&servers).unwrap_err().code, ProblemCode::TooLarge);
}

#[test]
fn a_faint_hint_of_a_credential_is_enough() {
    let cases: [(&[&str], &[&str]); 12] = [
        (&["--pw", "hunter4"], &["hunter4"]),
        (&["-u", "me:hunter5"], &["me:hunter5"]),
        (&["--user=me:hunter5"], &["me:hunter5"]),
        (&["--db-password", "/abc.def"], &["/abc.def"]),
        (&["--secret-id", "hunter6"], &["hunter6"]),
        (&["--header=X-Custom: hunter8"], &["hunter8"]),
        (&["-H", "X-Custom: hunter8", "serve"], &["hunter8"]),
        (&["--headers", "X-Custom", "hunter8"], &["X-Custom", "hunter8"]),
        (&["-e", "DB_PW=hunter4"], &["hunter4"]),
        (&["-c", "run --pw hunter4"], &["run --pw hunter4"]),
        (&["--header", "A: Bearer ${env:A}"], &[]),
        (&["-u", "server.py", "--no-auth", "serve", "--port", "80"], &[]),
    ];
    for (args, withheld) in cases {
        let transport = json!({"type": "stdio", "command": "x", "args": args, "env": {"A": ""}});
        assert_round_trip(json!({"name": "a", "transport": transport}), withheld);
    }
}
