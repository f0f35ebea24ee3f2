//! Turns a draft and its answers into a transport.

use indexmap::IndexMap;

use super::secrets::{carry, store};
use super::{Draft, Filled, Input, InputFormat, Piece, Place, Row};
use crate::placeholder::{self, Part, SecretRef};
use crate::{FieldCode, FieldError, NewSecret, Pairs, Transport, Validate, credential};

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Stays text, even if it looks like a placeholder. Empty text declines a default.
    Text(String),
    /// An entry of a secret that already exists.
    Secret { name: String, key: String },
}

/// Answers by input name. An input that is not named takes its default.
pub type Answers = IndexMap<String, Answer>;

#[derive(Clone, Copy)]
enum Value<'a> {
    Text(&'a str),
    Secret(SecretRef<'a>),
    /// Required and not yet given.
    Slot,
}

impl Draft {
    /// The transport for these answers, validated. Secret answers become entries of a new secret
    /// named `secret_name`; with `None` they stay in the transport, which suits a test run.
    ///
    /// An error's field is `inputs.NAME`, or a path below `transport` or the new secret's `entries`.
    pub fn fill(
        &self,
        answers: &Answers,
        secret_name: Option<&str>,
    ) -> Result<Filled, Vec<FieldError>> {
        let (mut filled, errors) = self.render(answers, secret_name);
        if !errors.is_empty() {
            return Err(errors);
        }
        filled.transport.validate()?;
        filled.secret.iter_mut().try_for_each(Validate::validate)?;
        Ok(filled)
    }

    /// The transport as far as it is answered, for review: what is missing shows as `{name}`.
    pub fn review(&self, answers: &Answers, secret_name: Option<&str>) -> Transport {
        self.render(answers, secret_name).0.transport
    }

    fn render(&self, answers: &Answers, secret_name: Option<&str>) -> (Filled, Vec<FieldError>) {
        let mut filled = Filled::from(self.transport.clone());
        if self.template.is_empty() {
            return (filled, Vec::new());
        }
        let mut run = Run { secret_name, ..Run::default() };
        for input in &self.inputs {
            run.read(input, answers.get(&input.name));
        }
        let (whole, dropped): (Vec<_>, Vec<_>) = (self.template.iter())
            .partition(|row| row.inputs().all(|name| run.values.contains_key(name)));
        // An answer must not vanish because the other half of its value was left empty.
        for row in dropped {
            let is_lost = |name| {
                answers.contains_key(name)
                    && run.values.contains_key(name)
                    && !whole.iter().any(|row| row.inputs().any(|used| used == name))
            };
            if row.inputs().any(is_lost) {
                let missing = row.inputs().find(|name| !run.values.contains_key(name));
                run.refuse(missing.unwrap_or_default(), FieldCode::Required, "");
            }
        }
        // Variables come first, so that those which carry an argument's secret take free names.
        for row in whole.iter().filter(|row| matches!(row.place, Place::Header | Place::Variable)) {
            let value = run.write(row, None);
            run.pairs.insert(row.name.clone(), value);
        }
        let (mut target, mut query, mut words) = (String::new(), Vec::new(), Vec::new());
        for row in whole {
            match row.place {
                Place::Url | Place::Command | Place::Source => target = run.write(row, None),
                Place::Query => query.push(run.write(row, None)),
                Place::Argument => run.argument(row, &mut words),
                Place::Header | Place::Variable => {}
            }
        }
        match &mut filled.transport {
            Transport::StreamableHttp { url, .. } if query.is_empty() => *url = target,
            Transport::StreamableHttp { url, .. } => {
                let joint = if target.contains('?') { '&' } else { '?' };
                *url = format!("{target}{joint}{}", query.join("&"));
            }
            Transport::Stdio { command, args, .. } => (*command, *args) = (target, words),
            Transport::Script { .. } if target.is_empty() => {}
            Transport::Script { source, .. } => *source = target,
        }
        *filled.transport.pairs_mut() = run.pairs;
        filled.secret = secret_name
            .filter(|_| !run.entries.is_empty())
            .map(|name| NewSecret { name: name.to_owned(), entries: run.entries });
        (filled, run.errors)
    }
}

#[derive(Default)]
struct Run<'a> {
    secret_name: Option<&'a str>,
    values: IndexMap<&'a str, (&'a Input, Value<'a>)>,
    pairs: Pairs,
    entries: Pairs,
    errors: Vec<FieldError>,
}

impl<'a> Run<'a> {
    fn refuse(&mut self, input: &str, code: FieldCode, subject: &str) {
        let field = format!("inputs.{input}");
        if self.errors.iter().all(|error| error.field != field) {
            self.errors.push(match subject {
                "" => FieldError::new(field, code),
                _ => FieldError::about(field, code, subject),
            });
        }
    }

    fn read(&mut self, input: &'a Input, answer: Option<&'a Answer>) {
        let name = input.name.as_str();
        let value = match answer {
            Some(Answer::Secret { name, key }) => Value::Secret(SecretRef { name, key }),
            // A pasted line loses its stray spaces, while a key file keeps its last line break.
            Some(Answer::Text(text)) if text.trim().contains('\n') => Value::Text(text),
            Some(Answer::Text(text)) => Value::Text(text.trim()),
            None => Value::Text(input.default.as_deref().unwrap_or_default()),
        };
        let value = match value {
            Value::Text("") if !input.required => return,
            Value::Text("") => {
                self.refuse(name, FieldCode::Required, "");
                Value::Slot
            }
            Value::Text(text) if answer.is_some() => {
                let is_choice = |line: &str| input.choices.iter().any(|choice| choice == line);
                let fits = |line: &str| match input.format {
                    InputFormat::Number => is_number(line),
                    InputFormat::Boolean | InputFormat::Switch => matches!(line, "true" | "false"),
                    _ => true,
                };
                let mut lines = lines(input, text).into_iter();
                if input.choices.is_empty() {
                    if !lines.all(fits) {
                        self.refuse(name, FieldCode::WrongType, "");
                    }
                } else if !lines.all(is_choice) {
                    self.refuse(name, FieldCode::NotAChoice, &input.choices.join(", "));
                }
                value
            }
            _ => value,
        };
        self.values.insert(name, (input, value));
    }

    fn argument(&mut self, row: &Row, words: &mut Vec<String>) {
        let flag = (!row.name.is_empty()).then(|| literal(&row.name));
        let values = match row.inputs().next().map(|name| self.values[name]) {
            Some((input, value)) if input.format == InputFormat::Switch => {
                return words.extend(flag.filter(|_| matches!(value, Value::Text("true"))));
            }
            Some((input, Value::Text(text))) => lines(input, text).into_iter().map(Some).collect(),
            _ => vec![None],
        };
        for line in values {
            words.extend(flag.clone());
            words.push(self.write(row, line));
        }
    }

    /// `line` stands in for the answer to the row's first input.
    fn write(&mut self, row: &Row, mut line: Option<&'a str>) -> String {
        let (mut written, mut text) = (String::new(), String::new());
        for piece in &row.value {
            let (name, placeholder) = match piece {
                Piece::Text(more) => {
                    text += more;
                    continue;
                }
                Piece::Placeholder(placeholder) => (&row.name, placeholder.clone()),
                Piece::Input(name) => {
                    let (input, value) = self.values[name.as_str()];
                    let value = line.take().map_or(value, Value::Text);
                    let Some(secret) = self.insert(row, input, value, &mut text) else { continue };
                    match row.place {
                        Place::Argument => (name, carry(&mut self.pairs, name, secret)),
                        _ => (name, secret),
                    }
                }
            };
            // `$${` is the escape, so a `$` cannot be written right before a placeholder.
            if text.ends_with('$') {
                self.refuse(name, FieldCode::InvalidPlaceholder, "");
            }
            written += &literal(&std::mem::take(&mut text));
            written += &placeholder;
        }
        // Source has no placeholders, and so no escapes.
        if row.place == Place::Source { text } else { written + &literal(&text) }
    }

    /// Adds the value to `text`, or gives the placeholder that stands for it.
    fn insert(
        &mut self,
        row: &Row,
        input: &Input,
        value: Value,
        text: &mut String,
    ) -> Option<String> {
        let name = &input.name;
        match value {
            Value::Slot => *text += &format!("{{{name}}}"),
            Value::Secret(entry) => {
                let placeholder = Part::Secret(entry).to_string();
                if ![entry.name, entry.key].into_iter().all(placeholder::is_secret_word) {
                    self.refuse(name, FieldCode::InvalidSecretName, "");
                } else if !row.place.takes_secrets() {
                    self.refuse(name, FieldCode::MisplacedPlaceholder, &placeholder);
                } else {
                    return Some(placeholder);
                }
            }
            Value::Text(answer) if matches!(row.place, Place::Url | Place::Query) => {
                if input.format == InputFormat::Address {
                    *text += answer;
                } else {
                    let may_have_port = row.place == Place::Url && is_in_host(row, text);
                    percent_encode(answer, may_have_port, text);
                }
            }
            Value::Text(answer) => {
                // People paste `Bearer abc` where the scheme is already written.
                let (scheme, token) = credential::split_scheme(answer);
                let answer = if text.eq_ignore_ascii_case(scheme) { token } else { answer };
                if row.place == Place::Header && answer.contains(['\r', '\n']) {
                    self.refuse(name, FieldCode::InvalidHeaderValue, "");
                }
                match self.secret_name.filter(|_| input.secret && row.place.takes_secrets()) {
                    Some(secret) => return Some(store(&mut self.entries, secret, name, answer)),
                    None => *text += answer,
                }
            }
        }
        None
    }
}

fn lines<'a>(input: &Input, text: &'a str) -> Vec<&'a str> {
    if !input.repeated {
        return vec![text];
    }
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// Parsing a float would add its tables to the console's download.
fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text).replacen('.', "", 1);
    !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())
}

fn is_in_host(row: &Row, before: &str) -> bool {
    let has_user = row.value.iter().any(|p| matches!(p, Piece::Text(text) if text.contains('@')));
    !has_user && before.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'))
}

fn percent_encode(text: &str, keep_colon: bool, out: &mut String) {
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || (keep_colon && byte == b':') {
            out.push(byte.into());
        } else {
            *out += &format!("%{byte:02X}");
        }
    }
}

/// Escapes only text that would be misread, so that a shell's `${HOME}` stays as it was written.
fn literal(text: &str) -> String {
    let is_text = |parts: Vec<Part>| parts.iter().all(|part| matches!(part, Part::Text(_)));
    let is_plain = !text.contains("${")
        || (!text.contains("$${") && placeholder::parse(text).is_ok_and(is_text));
    if is_plain { text.to_owned() } else { placeholder::escape(text) }
}
