//! Writes records as a file that imports again, with every sensitive value turned into a question.

mod source;

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;
use toolyard_api::catalog::{InputFormat, free_name, limits, word};
use toolyard_api::placeholder::{self, Part};
use toolyard_api::{Problem, ProblemCode, ServerInput, Transport, credential};

use crate::text;

/// The key that marks an export, whose values are read exactly as written.
pub(crate) const MARKER: &str = "toolyardExport";
/// Letters and digits this long are no word.
const RANDOM_CHARACTERS: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    toolyard_export: u32,
    mcp_servers: IndexMap<&'a str, Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(flatten)]
    transport: Transport,
    enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    slug: Option<&'a str>,
    description: &'a str,
    tags: &'a [String],
    version: &'a str,
    timeout_seconds: u32,
    per_caller: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<Question>,
}

/// As VS Code declares an input.
#[derive(Serialize)]
struct Question {
    id: String,
    password: bool,
    format: InputFormat,
}

/// The export of these records, whose transports are as stored: not masked and not expanded.
/// It is refused when it would be too large to import again.
pub fn file(servers: &[ServerInput]) -> Result<String, Box<Problem>> {
    let refuse = || {
        let (count, size) = (limits::SERVERS, limits::FILE_BYTES >> 20);
        let detail =
            format!("An export holds at most {count} servers and {size} MiB. Select fewer.");
        Box::new(Problem::new(ProblemCode::TooLarge, detail))
    };
    if servers.len() > limits::SERVERS {
        return Err(refuse());
    }
    let mcp_servers = servers.iter().map(|server| (server.name.as_str(), entry(server))).collect();
    let text = serde_json::to_string_pretty(&File { toolyard_export: 1, mcp_servers })
        .map_err(|error| Problem::new(ProblemCode::Internal, error.to_string()))?;
    if text.len() >= limits::FILE_BYTES { Err(refuse()) } else { Ok(text + "\n") }
}

fn entry(server: &ServerInput) -> Entry<'_> {
    let script = match &server.transport {
        Transport::Script { source, .. } => source,
        Transport::StreamableHttp { .. } | Transport::Stdio { .. } => "",
    };
    let mut questions = Questions { asked: Vec::new(), script };
    let mut transport = server.transport.clone();
    for (name, value) in transport.pairs_mut() {
        let is_secret = credential::is_credential_name(name) || is_sensitive(value);
        *value = questions.withhold(name, value, is_secret);
    }
    match &mut transport {
        Transport::StreamableHttp { url, oauth, .. } => {
            *url = questions.url(url);
            if runs(&oauth.client_secret).iter().any(|run| matches!(run, Run::Text(_))) {
                oauth.client_secret.clear();
            }
        }
        Transport::Stdio { command, args, .. } => {
            // A whole command line may have been typed as the command.
            *command = match is_sensitive(command) || credential::maybe_in_line(command) {
                true => questions.withhold("command", command, false),
                false => exact(command),
            };
            let words: Vec<_> = args.iter().map(String::as_str).collect();
            *args =
                (0..words.len()).map(|at| questions.argument(&words[..at], words[at])).collect();
        }
        Transport::Script { source, .. } => *source = questions.script(),
    }
    Entry {
        transport,
        enabled: server.enabled,
        slug: server.slug.as_deref(),
        description: &server.description,
        tags: &server.tags,
        version: &server.version,
        timeout_seconds: server.timeout_seconds,
        per_caller: server.per_caller,
        inputs: questions.asked,
    }
}

struct Questions<'a> {
    asked: Vec<Question>,
    /// The source, if any. It has no escapes, so no question has an id that it already refers to.
    script: &'a str,
}

impl Questions<'_> {
    fn ask(&mut self, name: &str, password: bool, format: InputFormat) -> String {
        let reference = |id: &str| format!("${{input:{id}}}");
        let id = free_name(&word(name), |id| {
            self.asked.iter().any(|asked| asked.id == id) || self.script.contains(&reference(id))
        });
        let written = reference(&id);
        self.asked.push(Question { id, password, format });
        written
    }

    /// Asks once for each credential in the source, by the line that it is first on.
    fn script(&mut self) -> String {
        let (script, mut asked) = (self.script, HashMap::new());
        let (mut written, mut end) = (String::new(), 0);
        for span in source::credentials(script) {
            written += &script[end..span.start];
            end = span.end;
            let line = script[..span.start].split('\n').count();
            let ask = || self.ask(&format!("SOURCE_LINE_{line}"), true, InputFormat::String);
            written += asked.entry(&script[span]).or_insert_with(ask);
        }
        written + &script[end..]
    }

    /// Keeps a value's placeholders, with the scheme or punctuation around them, and asks the rest.
    fn withhold(&mut self, name: &str, value: &str, is_secret: bool) -> String {
        let runs = runs(value);
        let has_placeholder = runs.iter().any(|run| matches!(run, Run::Placeholder(_)));
        let write = |run| match run {
            Run::Placeholder(placeholder) => placeholder,
            Run::Text(_) if !has_placeholder => self.ask(name, is_secret, InputFormat::String),
            Run::Text(text) => {
                let core = credential::split_scheme(&text).1.trim();
                if core.len() <= 1 && !core.contains(char::is_alphanumeric) {
                    return text;
                }
                let end = text.trim_end().len();
                let question = self.ask(name, is_secret, InputFormat::String);
                format!("{}{question}{}", &text[..end - core.len()], &text[end..])
            }
        };
        runs.into_iter().map(write).collect()
    }

    fn argument(&mut self, earlier: &[&str], arg: &str) -> String {
        let found = credential::maybe_in_argument(earlier, arg);
        let (name, rest) = match found {
            // What comes before the credential can give one away too.
            Some((name, rest)) if !has_random_word(&arg[..arg.len() - rest.len()]) => (name, rest),
            _ if found.is_some() || is_sensitive(arg) => ("argument", arg),
            _ => return exact(arg),
        };
        exact(&arg[..arg.len() - rest.len()]) + &self.withhold(name, rest, true)
    }

    fn url(&mut self, url: &str) -> String {
        let (scheme, authority, rest) = text::split_url(url);
        let mut written = scheme.to_owned();
        let (user, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        if !user.is_empty() {
            written += &self.ask("URL_USER", true, InputFormat::String);
            if user.contains(':') {
                written = written + ":" + &self.ask("URL_PASSWORD", true, InputFormat::String);
            }
            written.push('@');
        }
        written += &exact(address);
        let rest = rest.split('#').next().unwrap_or_default();
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        for segment in path.split('/').skip(1) {
            written.push('/');
            written += &match is_sensitive(segment) {
                true => self.ask("URL_TOKEN", true, InputFormat::Address),
                false => exact(segment),
            };
        }
        if !query.is_empty() {
            let is_secret = is_sensitive(query);
            written = written + "?" + &self.ask("URL_QUERY", is_secret, InputFormat::Address);
        }
        written
    }
}

enum Run {
    Text(String),
    Placeholder(String),
}

/// The value's placeholders, and all the text between two of them as one.
fn runs(value: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    for part in placeholder::parse(value).unwrap_or_else(|_| vec![Part::Text(value)]) {
        match (part, runs.last_mut()) {
            (Part::Text(more), Some(Run::Text(text))) => *text += more,
            (Part::Text(text), _) => runs.push(Run::Text(text.to_owned())),
            _ => runs.push(Run::Placeholder(part.to_string())),
        }
    }
    runs
}

/// The value with every literal `${` escaped, so that no text reads as a question.
fn exact(value: &str) -> String {
    let write = |run| match run {
        Run::Text(text) => placeholder::escape(&text),
        Run::Placeholder(placeholder) => placeholder,
    };
    runs(value).into_iter().map(write).collect()
}

/// Wider than the guess that moves a value into a secret: a needless question costs little.
fn is_sensitive(text: &str) -> bool {
    let has_private_url = text.split("://").skip(1).any(|rest| {
        rest.contains('?')
            || rest.split('/').next().is_some_and(|authority| authority.contains('@'))
    });
    has_private_url || credential::is_credential_value(text) || has_random_word(text)
}

/// Finds a long run of mixed letters and digits, or a UUID. What follows `@` is a version or digest.
fn has_random_word(text: &str) -> bool {
    let text = if text.contains("@sha256:") || text.starts_with("git+") {
        text.rsplit_once('@').map_or(text, |(start, _)| start)
    } else {
        text
    };
    let is_mixed = |word: &str| {
        let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
        word.len() >= RANDOM_CHARACTERS && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
    };
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).any(|word| {
        let is_hex = word.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-');
        let has_both_cases = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
        is_mixed(word) && (is_hex || has_both_cases || word.split(['-', '_']).any(is_mixed))
    })
}
