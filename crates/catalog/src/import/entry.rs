//! Reads one server's entry, in any client's spelling.

use toolyard_api::catalog::*;
use toolyard_api::credential::is_credential_name;
use toolyard_api::{Folder, Language, Transport, TransportKind, Validate};

use super::command::{self, Pairs};
use super::references::{Context, Dialect, Reader, Site};
use crate::builder::{self, Budget, Builder, Skip};
use crate::text;
use crate::tree::{Field, Node, is_any_spelling, is_spelling};

pub const COMMAND: &[&str] = &["command", "cmd"];
pub const URL: &[&str] = &["httpUrl", "url", "serverUrl", "uri", "baseUrl", "endpoint"];
const TOOL_FILTERS: &[&str] =
    &["excludeTools", "includeTools", "disabledTools", "enabledTools", "allowedTools", "tools"];

/// An entry's fields. Those that nothing takes are reported as dropped.
struct Fields<'n>(Vec<&'n Field<'n>>);

impl<'n> Fields<'n> {
    /// Clients nest the connection in `transport`, `command` (Zed) or `requestInit` (JetBrains).
    fn new(entry: &'n Node<'n>) -> Self {
        let flat = entry.fields().iter().flat_map(|field| match &field.1 {
            Node::Map(nested)
                if is_any_spelling(&field.0, &["transport", "command", "requestInit"]) =>
            {
                nested
            }
            _ => std::slice::from_ref(field),
        });
        Self(flat.filter(|(_, value)| !value.is_null()).collect())
    }

    /// Takes the first of these keys that is there.
    fn take(&mut self, keys: &[&str]) -> &'n Node<'n> {
        let position = |key: &&str| self.0.iter().rposition(|(name, _)| is_spelling(name, key));
        keys.iter().find_map(position).map_or(&Node::Null, |at| &self.0.remove(at).1)
    }

    /// Takes names with values, from a map or from a list of `NAME=value` or `{name, value}`.
    fn pairs(&mut self, keys: &[&str]) -> Result<Pairs, Skip> {
        let wrong = |name: &str| Skip::new(SkipCode::WrongType, &format!("{}{name}", keys[0]));
        let node = self.take(keys);
        if node.word().is_some() {
            return Err(wrong(""));
        }
        let mapped = node.fields().iter().filter(|(_, value)| !value.is_null());
        let mapped = mapped.map(|(name, value)| match value.text() {
            Some(value) => Ok((name.trim().to_owned(), value.to_owned())),
            None => Err(wrong(&format!(".{name}"))),
        });
        let listed = node.items().iter().map(|item| {
            let object = item.first(&["name", "key"]).word().zip(item.get("value").text());
            let object = object.map(|(name, value)| (name.to_owned(), value.to_owned()));
            object.or(item.text().and_then(command::header)).ok_or_else(|| wrong(""))
        });
        mapped.chain(listed).collect()
    }
}

pub fn server(
    name: &str,
    node: &Node,
    context: &Context,
    budget: &mut Budget,
) -> Result<PreviewServer, Skip> {
    let builder = Builder::new(budget);

    let mut fields = Fields::new(node);
    let env = fields.pairs(&["env", "environment", "envs"])?;
    if env.len().max(fields.0.len()) > limits::DRAFT_ITEMS {
        return Err(SkipCode::TooLarge.into());
    }
    let inputs = fields.take(&["inputs"]).items();
    let mut reader = Reader { builder, context, inputs, env, inlined: Vec::new(), is_shell: false };
    let base = connection(&mut fields, node, &mut reader)?;

    let is_off = fields.take(&["disabled"]).flag() == Some(true);
    let enabled = fields.take(&["enabled", "isActive"]).flag() != Some(false) && !is_off;
    let description = fields.take(&["description"]).word().unwrap_or_default().replace('\0', "");
    let tags = fields.take(&["tags"]).words().map(Into::into).collect();
    let mut own = |key| {
        let node = (context.dialect == Dialect::Export).then(|| fields.take(&[key]));
        node.and_then(Node::word).map(String::from)
    };
    let (slug, version) = (own("slug"), own("version"));
    // A plain `timeout` is seconds in one client and milliseconds in the next, so it is dropped.
    let seconds = fields.take(&["timeoutSeconds", "tool_timeout_sec"]).word();
    let timeout_seconds = seconds
        .and_then(|seconds| seconds.parse::<f64>().ok())
        .map(|seconds| (seconds.ceil() as u32).clamp(1, toolyard_api::limits::TIMEOUT_SECONDS));
    let per_caller = fields.take(&["perCaller"]).flag() == Some(true);
    note_dropped(&fields, &mut reader.builder);
    let server = PreviewServer {
        enabled,
        description: description.chars().take(toolyard_api::limits::DESCRIPTION).collect(),
        tags,
        slug,
        version,
        timeout_seconds,
        per_caller,
        ..PreviewServer::new(name, reader.builder.finish(base)?)
    };
    if !server.tags.is_empty() || server.slug.is_some() || server.version.is_some() {
        let mut errors =
            server.record(name, builder::remote()).validate().err().unwrap_or_default();
        errors.retain(|error| error.field != "name" && !error.field.starts_with("transport"));
        if !errors.is_empty() {
            return Err(Skip::invalid(&errors));
        }
    }
    Ok(server)
}

fn note_dropped(fields: &Fields, builder: &mut Builder) {
    for (key, value) in &fields.0 {
        let is_label =
            is_any_spelling(key, &["name", "id", "source", "type", "transportType", "$schema"]);
        let allows_all = value.words().eq(["*"]);
        if is_label || allows_all || value.is_empty() {
        } else if is_any_spelling(key, TOOL_FILTERS) {
            builder.note(NoteCode::DroppedToolFilter, key);
        } else if is_spelling(key, "envFile") {
            builder.note(NoteCode::DroppedEnvFile, value.word().unwrap_or_default());
        } else {
            builder.note(NoteCode::DroppedSetting, key);
        }
    }
}

fn connection(fields: &mut Fields, node: &Node, reader: &mut Reader) -> Result<Transport, Skip> {
    let written = fields.take(&["type", "transport", "transportType"]).word();
    let unsupported = |written| Skip::new(SkipCode::UnsupportedType, written);
    let kind =
        written.map(|w| text::transport_kind(w).ok_or_else(|| unsupported(w))).transpose()?;
    let nested_path: &[&str] =
        if node.get("command").is_map() { &["path", "command"] } else { COMMAND };
    let (command, url) = (fields.take(nested_path), fields.take(URL));
    let is_remote = match (kind, command.is_empty(), url.is_empty()) {
        (Some(TransportKind::Script), ..) => return script(fields, reader),
        (_, true, true) => return Err(SkipCode::NoTarget.into()),
        (None, false, false) => return Err(SkipCode::Ambiguous.into()),
        (Some(kind), false, false) => {
            let is_remote = kind == TransportKind::StreamableHttp;
            reader
                .builder
                .note(NoteCode::DroppedSetting, if is_remote { "command" } else { "url" });
            is_remote
        }
        // With only one of them, a type that says otherwise is a leftover.
        (_, has_no_command, _) => has_no_command,
    };
    if is_remote {
        let Node::Text(url) = url else { return Err(Skip::new(SkipCode::WrongType, "url")) };
        return remote(url.trim(), Pairs::new(), fields, reader);
    }
    let is_exact = reader.context.dialect == Dialect::Export;
    let mut words = words(command, fields.take(&["args", "arguments"]), is_exact)?;
    if !is_exact {
        command::unwrap(&mut words, &mut reader.env, &mut reader.builder)?;
        if let Some((url, headers)) = command::bridge(&words, &mut reader.builder) {
            return remote(&url, headers, fields, reader);
        }
    }
    variables(fields, reader)?;
    local(&words, reader)?;
    Ok(builder::stdio(folders(fields)))
}

fn words(command: &Node, args: &Node, is_exact: bool) -> Result<Vec<String>, Skip> {
    let list = |node: &Node, key| {
        let words = node.items().iter().map(|item| item.text().map(String::from));
        let words = words.collect::<Option<Vec<_>>>().filter(|_| node.fields().is_empty());
        words.ok_or_else(|| Skip::new(SkipCode::WrongType, key))
    };
    let mut words = match command {
        Node::Text(command) if is_exact => vec![command.to_string()],
        Node::Text(command) => command::words(command.trim(), !args.is_empty())?,
        Node::List(items) => match &items[..] {
            [Node::Text(line)] => command::words(line.trim(), !args.is_empty())?,
            _ => list(command, "command")?,
        },
        _ => return Err(Skip::new(SkipCode::WrongType, "command")),
    };
    words.extend(match args.text() {
        Some(line) => command::split(line, false)?,
        None => list(args, "args")?,
    });
    if words.len() > limits::DRAFT_ITEMS { Err(SkipCode::TooLarge.into()) } else { Ok(words) }
}

fn remote(
    url: &str,
    mut headers: Pairs,
    fields: &mut Fields,
    reader: &mut Reader,
) -> Result<Transport, Skip> {
    reader.url(url)?;
    // Codex gives the names of variables here, never their values.
    if let Some(name) = fields.take(&["bearer_token_env_var"]).word() {
        headers.push(("Authorization".to_owned(), format!("Bearer ${{{name}}}")));
    }
    if let Some(token) = fields.take(&["bearer_token", "authorization_token"]).word() {
        headers.push(("Authorization".to_owned(), format!("Bearer {token}")));
    }
    headers.extend(fields.pairs(&["headers", "http_headers"])?);
    let by_variable = fields.pairs(&["env_http_headers"])?.into_iter();
    headers.extend(by_variable.map(|(header, name)| (header, format!("${{{name}}}"))));
    for (name, value) in headers {
        // A web page that was copied from may have had a no-break space after `Bearer`.
        reader.push(Place::Header, &name, value.replace('\u{a0}', " ").trim())?;
    }
    let unused =
        reader.env.iter().map(|(name, _)| name).filter(|name| !reader.inlined.contains(name));
    let unused: Vec<_> = unused.map(String::as_str).collect();
    if !unused.is_empty() {
        reader.builder.note(NoteCode::DroppedVariables, &unused.join(", "));
    }
    let mut transport = builder::remote();
    if let Transport::StreamableHttp { oauth, .. } = &mut transport
        && reader.context.dialect == Dialect::Export
    {
        let settings = fields.take(&["oauth"]);
        let word = |key| settings.get(key).word().unwrap_or_default().to_owned();
        if word("account") == "personal" {
            oauth.account = toolyard_api::AccountMode::Personal;
        }
        (oauth.client_id, oauth.client_secret) = (word("clientId"), word("clientSecret"));
        oauth.scopes = word("scopes");
    }
    Ok(transport)
}

fn variables(fields: &mut Fields, reader: &mut Reader) -> Result<(), Skip> {
    for (name, value) in reader.env.clone() {
        note_local_path(&value, reader);
        reader.push(Place::Variable, &name, &value)?;
    }
    let passed = fields.take(&["env_vars", "env_keys"]).items().iter();
    let mut names = passed.filter_map(|item| item.word().or(item.get("name").word()));
    names.try_for_each(|name| reader.pass_through(name, true))
}

fn local(words: &[String], reader: &mut Reader) -> Result<(), Skip> {
    let (program, args) = words.split_first().ok_or(SkipCode::NoTarget)?;
    let is_container = command::is_container(program) && reader.context.dialect != Dialect::Export;
    reader.is_shell = command::is_shell(program);
    note_local_path(program, reader);
    reader.push(Place::Command, "", program.trim())?;
    let mut flag = "";
    for arg in args {
        if is_container && ["-e", "--env"].contains(&flag) && text::is_variable_name(arg) {
            // Docker hands the variable on only if it is set.
            reader.pass_through(arg, is_credential_name(arg))?;
        }
        note_local_path(arg, reader);
        let pieces =
            reader.pieces(arg, Site(Place::Argument, flag.strip_prefix("--").unwrap_or("")))?;
        reader.builder.push(Place::Argument, "", pieces)?;
        flag = if arg.starts_with('-') && !arg.contains('=') { arg } else { "" };
    }
    Ok(())
}

fn note_local_path(word: &str, reader: &mut Reader) {
    let path = word.split_once('=').map_or(word, |(_, path)| path);
    let starts =
        ["/Users/", "/home/", "/Applications/", "/opt/homebrew/", "~/", "./", "../", ".\\"];
    let is_local =
        text::is_windows_path(path) || starts.iter().any(|start| path.starts_with(start));
    if is_local && !text::is_blank(path) {
        reader.builder.note(NoteCode::LocalPath, path);
    }
}

fn script(fields: &mut Fields, reader: &mut Reader) -> Result<Transport, Skip> {
    let language = match fields.take(&["language"]).word() {
        Some(name) if is_spelling(name, "python") => Language::Python,
        Some(name) if is_spelling(name, "javascript") => Language::Javascript,
        _ => return Err(Skip::new(SkipCode::WrongType, "language")),
    };
    variables(fields, reader)?;
    let source = fields.take(&["source"]).text().unwrap_or_default();
    reader.source(source)?;
    Ok(Transport::Script {
        language,
        source: source.to_owned(),
        packages: fields.take(&["packages"]).words().map(Into::into).collect(),
        env: toolyard_api::Pairs::new(),
        folders: folders(fields),
    })
}

fn folders(fields: &mut Fields) -> Vec<Folder> {
    let folder = |node: &Node| Folder {
        path: node.get("path").word().or(node.word()).unwrap_or_default().to_owned(),
        writable: node.get("writable").flag() == Some(true),
    };
    fields.take(&["folders"]).items().iter().map(folder).collect()
}
