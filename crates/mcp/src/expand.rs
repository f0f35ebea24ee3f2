//! Puts the values of placeholders into a transport, and learns what must then be masked.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use secrecy::ExposeSecret;
use toolyard_api::placeholder::{self, Part};
use toolyard_api::{Failure, FailureCode, Pairs, Stage, Transport, TransportKind, credential};

use crate::mask::{Mask, Masks};
use crate::{Resolved, Target};

/// All headers, variables and arguments together. An operating system takes about half as much.
const EXPANDED_BYTES: usize = 4 << 20;

/// `values` are those of [`Target::placeholders`], in that order.
pub fn expand(target: &Target, values: &[Resolved]) -> Result<(Transport, Masks), Failure> {
    let values = || values.iter().map(|resolved| resolved.value.expose_secret());
    let mut expander = Expander {
        values: target.placeholders().map(|part| part.to_string()).zip(values()).collect(),
        is_remote: target.kind() == TransportKind::StreamableHttp,
        room: EXPANDED_BYTES,
    };
    let mut transport = target.transport.clone();
    let none = Pairs::new();
    for value in transport.pairs_mut().values_mut() {
        expander.apply(value, &none)?;
    }
    let mut literals: Vec<String> = (target.transport.pairs().iter())
        .filter(|(name, value)| credential::looks_like_credential(name, value))
        .map(|(_, value)| value.replace("$${", "${"))
        .collect();
    match &mut transport {
        Transport::StreamableHttp { url, headers, .. } => {
            expander.apply(url, &none)?;
            move_credentials(url, headers, &mut literals);
        }
        Transport::Stdio { command, args, env, .. } => {
            expander.apply(command, &none)?;
            for arg in args.iter_mut() {
                expander.apply(arg, env)?;
            }
            literals.extend(credential_args(args));
        }
        Transport::Script { .. } => {}
    }
    let credentials = Mask::new(values().chain(literals.iter().map(String::as_str)));
    Ok((transport, Masks { secrets: Mask::new(values()), credentials }))
}

struct Expander<'a> {
    /// By the placeholder as it is typed.
    values: HashMap<String, &'a str>,
    is_remote: bool,
    room: usize,
}

impl Expander<'_> {
    fn apply(&mut self, text: &mut String, env: &Pairs) -> Result<(), Failure> {
        let refusal = |code, message: String| Failure::new(Stage::Secret, code, message);
        let parts = placeholder::parse(text).map_err(|_| {
            refusal(FailureCode::SecretMissing, "A placeholder is malformed.".to_owned())
        })?;
        let mut out = String::new();
        for part in parts {
            let missing = |subject: String| {
                refusal(FailureCode::SecretMissing, format!("{part} has no value here."))
                    .about(subject)
            };
            let value = match part {
                Part::Text(text) => text,
                Part::Env(name) => env.get(name).ok_or_else(|| missing(name.to_owned()))?,
                Part::Secret(entry) | Part::GcpToken(entry) => {
                    let value = self.values.get(&part.to_string());
                    self.usable(value.ok_or_else(|| missing(entry.to_string()))?).map_err(
                        |why| {
                            refusal(
                                FailureCode::CredentialRejected,
                                format!("{entry} holds {why}."),
                            )
                            .about(entry)
                        },
                    )?
                }
            };
            self.room = self.room.checked_sub(value.len()).ok_or_else(|| {
                let mib = EXPANDED_BYTES >> 20;
                refusal(FailureCode::TooLarge, format!("The values expand to over {mib} MiB."))
            })?;
            out.push_str(value);
        }
        *text = out;
        Ok(())
    }

    fn usable<'v>(&self, value: &'v str) -> Result<&'v str, &'static str> {
        if !self.is_remote {
            let why = "a NUL character, which a variable cannot carry";
            return if value.contains('\0') { Err(why) } else { Ok(value) };
        }
        // A token is often pasted with the newline that ended its file.
        let value = value.trim();
        let why = "a line break or control character, which a header cannot carry";
        http::HeaderValue::from_str(value).map(|_| value).map_err(|_| why)
    }
}

/// Turns `user:password@` into Basic authentication, unless a header already says who is calling.
fn move_credentials(url: &mut String, headers: &mut Pairs, literals: &mut Vec<String>) {
    let Ok(mut parsed) = Url::parse(url) else { return };
    literals.extend(parsed.query().map(str::to_owned));
    let parameters = parsed.query_pairs();
    let tokens = parameters.filter(|(name, value)| credential::looks_like_credential(name, value));
    literals.extend(tokens.map(|(_, value)| value.into_owned()));
    if parsed.username().is_empty() && parsed.password().is_none() {
        return;
    }
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (user, password) = (decode(parsed.username()), decode(parsed.password().unwrap_or("")));
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
    if !headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
        headers.insert("Authorization".to_owned(), basic.clone());
    }
    literals.extend([basic, if password.is_empty() { user } else { password }]);
    // Only a URL with no host refuses these, and it has no credentials either.
    let _ = (parsed.set_username(""), parsed.set_password(None));
    *url = parsed.into();
}

/// The credentials among `--token=value`, `--token value`, `Name: value` and bare values.
fn credential_args(args: &[String]) -> impl Iterator<Item = String> {
    let before = [""].into_iter().chain(args.iter().map(String::as_str));
    let held = before.zip(args).filter_map(|(before, arg)| credential::in_argument(before, arg));
    held.map(|(_, value)| value.to_owned())
}
