//! How a server is reached. Each variant holds only its own fields, so a mixed record cannot exist.

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Error};

use crate::OAuthSettings;

/// Headers or variables, in the order they were entered.
pub type Pairs = IndexMap<String, String>;

words! {
    #[derive(Default)]
    pub enum TransportKind {
        #[default]
        StreamableHttp,
        Stdio,
        Script,
    }

    #[derive(Default)]
    pub enum Language {
        #[default]
        Python,
        Javascript,
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "openapi", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Transport {
    /// A remote server. Every backend takes this one.
    StreamableHttp {
        /// A full http or https address.
        url: String,
        /// Sent with every request to the server.
        #[serde(default)]
        headers: Pairs,
        /// With `upstream_accounts`.
        #[serde(default, skip_serializing_if = "OAuthSettings::is_unused")]
        oauth: OAuthSettings,
    },
    /// With `stdio`: a program that the backend starts, with no shell.
    Stdio {
        command: String,
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        env: Pairs,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        folders: Vec<Folder>,
    },
    /// With `scripts`: functions that the backend serves as tools.
    Script {
        language: Language,
        source: String,
        #[serde(default)]
        packages: Vec<String>,
        #[serde(default)]
        env: Pairs,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        folders: Vec<Folder>,
    },
}

records! {
    /// A folder, file or Unix socket of the backend's machine that a child process may reach.
    #[derive(PartialEq)]
    #[serde(deny_unknown_fields)]
    pub struct Folder {
        pub path: String,
        #[serde(default)]
        pub writable: bool,
    }
}

impl Transport {
    pub fn kind(&self) -> TransportKind {
        match self {
            Self::StreamableHttp { .. } => TransportKind::StreamableHttp,
            Self::Stdio { .. } => TransportKind::Stdio,
            Self::Script { .. } => TransportKind::Script,
        }
    }

    /// The headers of a remote server, or the variables of a child process.
    pub fn pairs(&self) -> &Pairs {
        match self {
            Self::StreamableHttp { headers, .. } => headers,
            Self::Stdio { env, .. } | Self::Script { env, .. } => env,
        }
    }

    pub fn pairs_mut(&mut self) -> &mut Pairs {
        match self {
            Self::StreamableHttp { headers, .. } => headers,
            Self::Stdio { env, .. } | Self::Script { env, .. } => env,
        }
    }

    pub fn folders(&self) -> &[Folder] {
        match self {
            Self::StreamableHttp { .. } => &[],
            Self::Stdio { folders, .. } | Self::Script { folders, .. } => folders,
        }
    }

    /// What the server points at, on one line: its URL, its command line or its language.
    pub fn target(&self) -> String {
        match self {
            Self::StreamableHttp { url, .. } => url.clone(),
            Self::Stdio { command, args, .. } => {
                let words: Vec<_> = [command].into_iter().chain(args).map(|w| quoted(w)).collect();
                words.join(" ")
            }
            Self::Script { language, .. } => language.name().to_owned(),
        }
    }
}

/// Whether an argument is the absolute path of a program that an interpreter runs.
pub fn is_program_file(argument: &str) -> bool {
    let endings = [".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".jar", ".rb", ".php"];
    argument.starts_with('/') && endings.iter().any(|ending| argument.ends_with(ending))
}

/// Quotes only where a reader could mistake where the word ends. No shell ever sees the result.
fn quoted(word: &str) -> std::borrow::Cow<'_, str> {
    let is_plain =
        !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || "'\"".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or(word.into()) }
}

impl TransportKind {
    /// The path of the field that holds [`Transport::pairs`].
    pub fn pairs_field(self) -> &'static str {
        match self {
            Self::StreamableHttp => "transport.headers",
            Self::Stdio | Self::Script => "transport.env",
        }
    }

    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::StreamableHttp => &["url", "headers", "oauth"],
            Self::Stdio => &["command", "args", "env", "folders"],
            Self::Script => &["language", "source", "packages", "env", "folders"],
        }
    }
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Javascript => "JavaScript",
        }
    }
}

/// Every transport's fields side by side. A derived tagged enum buffers its input and so forgets
/// which field was wrong; reading this first keeps the path.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    r#type: TransportKind,
    #[serde(default, deserialize_with = "present")]
    url: Option<String>,
    #[serde(default, deserialize_with = "present")]
    headers: Option<Pairs>,
    #[serde(default, deserialize_with = "present")]
    oauth: Option<OAuthSettings>,
    #[serde(default, deserialize_with = "present")]
    command: Option<String>,
    #[serde(default, deserialize_with = "present")]
    args: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    language: Option<Language>,
    #[serde(default, deserialize_with = "present")]
    source: Option<String>,
    #[serde(default, deserialize_with = "present")]
    packages: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    env: Option<Pairs>,
    #[serde(default, deserialize_with = "present")]
    folders: Option<Vec<Folder>>,
}

/// A field may be absent, but not null.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl<'de> Deserialize<'de> for Transport {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Fields::deserialize(deserializer)?;
        let present = [
            ("url", given.url.is_some()),
            ("headers", given.headers.is_some()),
            ("oauth", given.oauth.is_some()),
            ("command", given.command.is_some()),
            ("args", given.args.is_some()),
            ("language", given.language.is_some()),
            ("source", given.source.is_some()),
            ("packages", given.packages.is_some()),
            ("env", given.env.is_some()),
            ("folders", given.folders.is_some()),
        ];
        let own = given.r#type.fields();
        if let Some((name, _)) = present.iter().find(|(name, is)| *is && !own.contains(name)) {
            return Err(Error::unknown_field(name, own));
        }
        Ok(match given.r#type {
            TransportKind::StreamableHttp => Self::StreamableHttp {
                url: given.url.ok_or_else(|| Error::missing_field("url"))?,
                headers: given.headers.unwrap_or_default(),
                oauth: given.oauth.unwrap_or_default(),
            },
            TransportKind::Stdio => Self::Stdio {
                command: given.command.ok_or_else(|| Error::missing_field("command"))?,
                args: given.args.unwrap_or_default(),
                env: given.env.unwrap_or_default(),
                folders: given.folders.unwrap_or_default(),
            },
            TransportKind::Script => Self::Script {
                language: given.language.ok_or_else(|| Error::missing_field("language"))?,
                source: given.source.ok_or_else(|| Error::missing_field("source"))?,
                packages: given.packages.unwrap_or_default(),
                env: given.env.unwrap_or_default(),
                folders: given.folders.unwrap_or_default(),
            },
        })
    }
}
