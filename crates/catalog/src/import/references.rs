//! Turns a client's references and a README's blanks into questions.
//!
//! Nothing here reads an environment: a reference means the machine that the file came from.

use std::collections::{HashMap, HashSet};

use toolyard_api::catalog::{Input, InputFormat, NoteCode, Piece, Place};
use toolyard_api::credential::{is_credential_name, split_scheme};
use toolyard_api::limits;
use toolyard_api::placeholder::Part;

use crate::builder::{Builder, Skip};
use crate::marks::{self, Kind, Mark};
use crate::text::{self, is_variable_name};
use crate::tree::Node;

const EDITOR_VARIABLES: [&str; 6] =
    ["workspaceFolder", "workspaceRoot", "userHome", "cwd", "extensionPath", "CLAUDE_P"];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Config,
    /// A bare `$NAME` is a variable, as in a shell and in Gemini CLI.
    Shell,
    /// Toolyard's own export, in which nothing is guessed.
    Export,
}

pub type DeclaredInputs<'n> = HashMap<&'n str, &'n Node<'n>>;

/// What a file says about the references of all its entries.
pub struct Context<'n> {
    pub dialect: Dialect,
    inputs: &'n DeclaredInputs<'n>,
}

impl<'n> Context<'n> {
    pub fn new(dialect: Dialect, inputs: &'n DeclaredInputs<'n>) -> Self {
        Self { dialect, inputs }
    }

    pub fn with(&self, dialect: Dialect) -> Self {
        Self::new(dialect, self.inputs)
    }
}

/// Where a value goes: its place, and the header, variable or flag that names it there.
#[derive(Clone, Copy)]
pub struct Site<'s>(pub Place, pub &'s str);

pub struct Reader<'n, 'b> {
    pub builder: Builder<'b>,
    pub context: &'n Context<'n>,
    /// The inputs that the entry itself declares.
    pub inputs: &'n [Node<'n>],
    /// The entry's own variables.
    pub env: Vec<(String, String)>,
    /// Those of them that were written into a remote server's address or headers.
    pub inlined: Vec<String>,
    /// The arguments are a script for a shell, which expands variables itself.
    pub is_shell: bool,
}

impl Reader<'_, '_> {
    pub fn pieces(&mut self, value: &str, site: Site) -> Result<Vec<Piece>, Skip> {
        self.builder.spend(value.len())?;
        let mut pieces = Vec::new();
        let marks = marks::scan(value);
        for mark in &marks {
            let is_whole = split_scheme(value).1 == mark.written;
            match self.resolve(mark, site, is_whole)? {
                Some(resolved) => pieces.extend(resolved),
                None if mark.kind == Kind::Text && self.context.dialect != Dialect::Export => {
                    self.text(mark.written, site, marks.len() == 1, &mut pieces)?;
                }
                None => pieces.push(Piece::Text(mark.written.to_owned())),
            }
        }
        Ok(pieces)
    }

    /// Adds text, asking for each blank in it: the whole value, or what follows `name=`.
    fn text(
        &mut self,
        value: &str,
        site: Site,
        is_whole: bool,
        out: &mut Vec<Piece>,
    ) -> Result<(), Skip> {
        let is_url = site.0 == Place::Url;
        // A query and Docker's `type=bind,src=…` are both lists of pairs.
        let gaps: &[char] = match site.0 {
            Place::Url => &['?', '&'],
            Place::Argument if value.contains('=') => &[','],
            _ => &[],
        };
        for part in value.split_inclusive(gaps) {
            let body = part.trim_end_matches(gaps);
            let pair = body.split_once(['=', ':']).filter(|(name, _)| {
                matches!(site.0, Place::Url | Place::Argument)
                    && name.len() > 1
                    && marks::is_name(name.trim_start_matches('-'))
            });
            let (name, rest) =
                pair.map_or((site.1, body), |(name, rest)| (name, rest.trim_start()));
            let blank = split_scheme(rest).1;
            let may_be_blank =
                (pair.is_some() || (is_whole && !is_url)) && !blank.starts_with("//");
            if may_be_blank && text::is_blank(blank) {
                out.push(Piece::Text(body[..body.len() - blank.len()].to_owned()));
                out.push(self.blank(blank, name)?);
                out.push(Piece::Text(part[body.len()..].to_owned()));
            } else {
                out.push(Piece::Text(part.to_owned()));
            }
        }
        out.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(())
    }

    fn blank(&mut self, written: &str, owner: &str) -> Result<Piece, Skip> {
        let is_path = written.contains(['/', '\\']);
        let name = if owner.is_empty() && is_path { "path" } else { owner };
        self.builder.ask_once(Input {
            name: if name.is_empty() { written } else { name }.to_owned(),
            required: true,
            secret: !is_path && (is_credential_name(owner) || is_credential_name(written)),
            placeholder: Some(written.to_owned()),
            format: if is_path { InputFormat::Filepath } else { InputFormat::String },
            ..Input::default()
        })
    }

    /// What a mark stands for, or `None` when it is only text.
    fn resolve(
        &mut self,
        mark: &Mark,
        site: Site,
        is_whole: bool,
    ) -> Result<Option<Vec<Piece>>, Skip> {
        let Mark { kind, inside, written } = *mark;
        let (source, name) = inside.split_once(':').unwrap_or(("", inside));
        let is_exact = self.context.dialect == Dialect::Export;
        let is_script = self.is_shell && site.0 == Place::Argument;
        let piece = match (kind, source) {
            (Kind::Escape, _) => Piece::Text(inside.to_owned()),
            (Kind::Dollar, "input") => self.declared(name, site)?,
            (Kind::Dollar, "secret" | "gcp-token") => Piece::Placeholder(written.to_owned()),
            (Kind::Dollar, "env") if is_exact => Piece::Placeholder(written.to_owned()),
            _ if is_exact => return Ok(None),
            (Kind::Dollar, _) if ["/", "pathSeparator"].contains(&inside) => {
                Piece::Text("/".to_owned())
            }
            (Kind::Dollar, _)
                if EDITOR_VARIABLES.iter().any(|name| inside.starts_with(name))
                    && !inside.contains(":-") =>
            {
                self.builder.note(NoteCode::EditorVariable, written);
                let format = InputFormat::Filepath;
                let name = inside.to_owned();
                self.builder.ask(Input { name, required: true, format, ..Input::default() })?
            }
            (Kind::Dollar | Kind::Brace, "env" | "localEnv") if !name.is_empty() => {
                return self.variable(name, site).map(Some);
            }
            (Kind::Dollar | Kind::Brace, "file") | (Kind::Dollar, "config" | "command") => {
                self.blank(written, if site.1.is_empty() { name } else { site.1 })?
            }
            (Kind::Dollar | Kind::Bare, _) if is_script => {
                if is_variable_name(inside) && is_credential_name(inside) {
                    self.pass_through(inside, true)?;
                }
                return Ok(None);
            }
            (Kind::Dollar, _) => {
                // `${{ NAME }}`, as workflow files write it.
                let doubled = inside.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
                let inside = doubled.unwrap_or(inside).trim();
                let name = inside.split(':').next().unwrap_or_default();
                return marks::is_name(name).then(|| self.variable(inside, site)).transpose();
            }
            (Kind::Bare, _) if !marks::is_shouted(inside) => {
                let is_variable = self.context.dialect == Dialect::Shell && is_whole;
                return is_variable.then(|| self.variable(inside, site)).transpose();
            }
            (Kind::Bare, _) => {
                let is_variable = self.context.dialect == Dialect::Shell
                    || ["HOME", "PWD", site.1].contains(&inside)
                    || (inside.contains('_') && (is_whole || is_credential_name(inside)))
                    || (is_whole && is_credential_name(inside));
                return is_variable.then(|| self.variable(inside, site)).transpose();
            }
            (Kind::Percent, _) => return self.variable(inside, site).map(Some),
            (Kind::Angle, _) if !is_script => {
                self.blank(written, if is_whole { site.1 } else { "" })?
            }
            (Kind::Brace, "") if marks::is_name(inside.trim()) => {
                // Elsewhere, braces are often the server's own template.
                if !matches!(site.0, Place::Url | Place::Header) && !is_credential_name(inside) {
                    return Ok(None);
                }
                self.ask(inside.trim(), site)?
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![piece]))
    }

    /// `NAME` or `NAME:-default`: the entry's own variable, the default, or a question.
    fn variable(&mut self, reference: &str, site: Site) -> Result<Vec<Piece>, Skip> {
        let (name, rest) = reference.split_once(':').unwrap_or((reference, ""));
        let own =
            self.env.iter().rev().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        match (own, site.0, rest.strip_prefix(['-', '='])) {
            (Some(_), Place::Argument, _) => {
                Ok(vec![Piece::Placeholder(Part::Env(name).to_string())])
            }
            (Some(value), Place::Url | Place::Header, _) => {
                self.inlined.push(name.to_owned());
                self.pieces(&value, Site(Place::Variable, name))
            }
            (.., Some(default)) => self.pieces(default, site),
            _ => Ok(vec![self.ask(name, site)?]),
        }
    }

    fn ask(&mut self, name: &str, site: Site) -> Result<Piece, Skip> {
        self.builder.ask(question(name, site.1))
    }

    /// Asks for a variable that the client would hand on from its own environment.
    pub fn pass_through(&mut self, name: &str, required: bool) -> Result<(), Skip> {
        if self.builder.has(Place::Variable, name) {
            return Ok(());
        }
        let piece = self.builder.ask(Input { required, ..question(name, name) })?;
        self.builder.push(Place::Variable, name, vec![piece])
    }

    /// An input as VS Code declares it.
    fn declared(&mut self, id: &str, site: Site) -> Result<Piece, Skip> {
        self.builder.spend(self.inputs.len())?;
        let own = self.inputs.iter().find(|input| input.get("id").word() == Some(id));
        let Some(node) = own.or(self.context.inputs.get(id).copied()) else {
            return self.ask(id, site);
        };
        self.builder.spend(node.fields().len() + node.get("options").items().len())?;
        let options = node.get("options").items().iter();
        let choices = options.filter_map(|option| option.word().or(option.get("value").word()));
        let description = node.get("description").word().unwrap_or_default();
        let is_address = node.get("format").word() == Some("address");
        self.builder.ask(Input {
            name: id.to_owned(),
            description: text::line(description, limits::DESCRIPTION),
            // An empty default is how an author says that the value may be left out.
            required: node.get("default").text() != Some("") || site.0 == Place::Argument,
            secret: node.get("password").flag().unwrap_or_else(|| is_credential_name(id)),
            default: node.get("default").word().map(Into::into),
            choices: choices.map(Into::into).collect(),
            format: if is_address { InputFormat::Address } else { InputFormat::String },
            ..Input::default()
        })
    }

    pub fn push(&mut self, place: Place, name: &str, value: &str) -> Result<(), Skip> {
        let pieces = self.pieces(value, Site(place, name))?;
        self.builder.push(place, name, pieces)
    }

    /// A script is code, so in it only a reference to one of the entry's own inputs is a question.
    pub fn source(&mut self, source: &str) -> Result<(), Skip> {
        const OPENING: &str = "${input:";
        let ids: HashSet<_> =
            self.inputs.iter().filter_map(|input| input.get("id").word()).collect();
        let (mut pieces, mut end) = (Vec::new(), 0);
        for (start, _) in source.match_indices(OPENING) {
            let rest = &source[start + OPENING.len()..];
            let (id, rest) = rest.split_at(rest.find(['}', '$']).unwrap_or_default());
            if rest.starts_with('}') && ids.contains(id) {
                pieces.push(Piece::Text(source[end..start].to_owned()));
                pieces.push(self.declared(id, Site(Place::Source, ""))?);
                end = source.len() - rest.len() + 1;
            }
        }
        if pieces.is_empty() {
            return Ok(());
        }
        pieces.push(Piece::Text(source[end..].to_owned()));
        self.builder.push(Place::Source, "", pieces)
    }

    pub fn url(&mut self, url: &str) -> Result<(), Skip> {
        let pieces = self.pieces(url, Site(Place::Url, ""))?;
        self.builder.url(pieces)
    }
}

/// The question for a variable that the header, variable or flag `owner` refers to.
fn question(name: &str, owner: &str) -> Input {
    let is_database =
        ["DATABASE", "DB_", "POSTGRES", "MONGO", "REDIS"].iter().any(|word| name.contains(word))
            && (name.ends_with("URL") || name.ends_with("URI"));
    let secret = is_credential_name(name) || is_credential_name(owner) || is_database;
    Input { name: name.to_owned(), required: true, secret, ..Input::default() }
}
