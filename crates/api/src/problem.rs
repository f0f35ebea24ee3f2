//! Errors as data: RFC 9457 problem documents with stable codes.

use crate::{Failure, LogLine};

words! {
    #[derive(Default)]
    pub enum ProblemCode {
        /// The body is not JSON, or the request is malformed in another way.
        BadRequest,
        /// `errors` names the fields.
        InvalidInput,
        Unauthenticated,
        WrongCredentials,
        /// The one-time set-up link is wrong or has been used.
        SetupClosed,
        Forbidden,
        /// The `Origin` or `Host` header is not this backend's.
        ForeignOrigin,
        NotFound,
        /// `errors` names the fields whose values another record has.
        AlreadyExists,
        /// Someone else saved the record first.
        StaleRevision,
        /// `usedBy` names the records that depend on this one.
        InUse,
        /// A restore would let callers reach more than today, and that was not confirmed.
        WidensAccess,
        /// A restore would disconnect accounts at a remote server, and that was not confirmed.
        DisconnectsAccounts,
        /// The change would leave no admin who can sign in.
        LastAdmin,
        TooLarge,
        RateLimited,
        /// `failure` says what went wrong with the MCP server.
        UpstreamFailed,
        RegistryUnavailable,
        /// An identity provider cannot be reached.
        ProviderUnavailable,
        /// The database's disk has no room for the change.
        StorageFull,
        Internal,
        /// A code that this version does not know.
        #[default]
        #[serde(other)]
        Unknown,
    }

    pub enum FieldCode {
        Required,
        /// `subject` is the limit.
        TooLong,
        /// `subject` is the limit.
        TooShort,
        /// `subject` is the limit.
        TooMany,
        /// `subject` is the upper limit.
        OutOfRange,
        Taken,
        Duplicate,
        UnknownField,
        WrongType,
        ControlCharacter,
        InvalidSlug,
        InvalidUrl,
        InvalidHeaderName,
        InvalidHeaderValue,
        /// The protocol sets this header itself.
        ReservedHeader,
        InvalidVariableName,
        InvalidPackage,
        InvalidSecretName,
        InvalidPlaceholder,
        /// `subject` is the placeholder that this field does not take.
        MisplacedPlaceholder,
        /// `subject` is the variable that `${env:…}` names.
        UnknownVariable,
        /// A masked value was sent for a name that has no stored value.
        NothingToKeep,
        /// A folder must be an absolute path.
        RelativeFolder,
        /// The folder holds the backend's own data.
        ProtectedFolder,
        /// `subject` is the line number.
        SyntaxError,
        WrongPassword,
        /// `subject` lists the choices.
        NotAChoice,
        /// `subject` is the id or slug that no record has.
        NoSuchRecord,
        InvalidToolName,
        /// The field takes one `${secret:name/key}` and nothing else.
        NotASecret,
        InvalidEmail,
        InvalidScope,
        /// `subject` is the fault, in English.
        InvalidExpression,
        InvalidFunctionName,
        NeedsScript,
        NobodyChosen,
        /// `subject` is the cause, in English.
        UnusableIssuer,
        Unchangeable,
        /// A code that this version does not know.
        #[serde(other)]
        Unknown,
    }

    pub enum RecordKind {
        Server,
        Toolset,
        Agent,
    }
}

records! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Problem {
        pub title: String,
        pub status: u16,
        pub code: ProblemCode,
        /// The cause, in English.
        pub detail: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub errors: Vec<FieldError>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub failure: Option<Box<Failure>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub logs: Vec<LogLine>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub messages: Vec<LogLine>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub used_by: Vec<RecordLink>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub retry_after_seconds: Option<u32>,
        /// For a fault of the backend's: what to search its log for.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub request_id: Option<String>,
    }

    #[derive(PartialEq)]
    pub struct FieldError {
        /// A dotted path, such as `transport.args.2` or `transport.env.API_KEY`.
        pub field: String,
        pub code: FieldCode,
        /// The cause, in English.
        pub message: String,
        /// The limit or name that the code speaks of.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub subject: Option<String>,
    }

    /// Enough of another record to name it and link to it.
    #[derive(PartialEq)]
    pub struct RecordLink {
        pub kind: RecordKind,
        pub id: String,
        pub name: String,
    }
}

impl ProblemCode {
    pub fn status(self) -> http::StatusCode {
        use http::StatusCode as Status;
        match self {
            Self::BadRequest => Status::BAD_REQUEST,
            Self::InvalidInput => Status::UNPROCESSABLE_ENTITY,
            Self::Unauthenticated | Self::WrongCredentials => Status::UNAUTHORIZED,
            Self::SetupClosed | Self::Forbidden | Self::ForeignOrigin => Status::FORBIDDEN,
            Self::NotFound => Status::NOT_FOUND,
            Self::AlreadyExists
            | Self::StaleRevision
            | Self::InUse
            | Self::WidensAccess
            | Self::DisconnectsAccounts
            | Self::LastAdmin => Status::CONFLICT,
            Self::TooLarge => Status::PAYLOAD_TOO_LARGE,
            Self::RateLimited => Status::TOO_MANY_REQUESTS,
            Self::UpstreamFailed | Self::RegistryUnavailable | Self::ProviderUnavailable => {
                Status::BAD_GATEWAY
            }
            Self::StorageFull => Status::INSUFFICIENT_STORAGE,
            Self::Internal | Self::Unknown => Status::INTERNAL_SERVER_ERROR,
        }
    }
}

impl Problem {
    pub fn new(code: ProblemCode, detail: impl Into<String>) -> Self {
        let status = code.status();
        Self {
            title: status.canonical_reason().unwrap_or_default().to_owned(),
            status: status.as_u16(),
            code,
            detail: detail.into(),
            ..Self::default()
        }
    }

    /// A problem that is about fields; its detail lists them.
    pub fn with_fields(code: ProblemCode, errors: Vec<FieldError>) -> Self {
        let lines: Vec<_> = errors.iter().map(|e| format!("{}: {}", e.field, e.message)).collect();
        Self { errors, ..Self::new(code, lines.join(" ")) }
    }
}

impl From<Vec<FieldError>> for Problem {
    fn from(errors: Vec<FieldError>) -> Self {
        Self::with_fields(ProblemCode::InvalidInput, errors)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let problem = Self::new(ProblemCode::UpstreamFailed, &failure.message);
        Self { failure: Some(Box::new(failure)), ..problem }
    }
}

impl FieldError {
    pub fn new(field: impl Into<String>, code: FieldCode) -> Self {
        Self { field: field.into(), code, message: code.english(""), subject: None }
    }

    pub fn about(field: impl Into<String>, code: FieldCode, subject: impl ToString) -> Self {
        let subject = subject.to_string();
        Self { field: field.into(), code, message: code.english(&subject), subject: Some(subject) }
    }
}

impl FieldCode {
    /// The English message, which the API and the English console share.
    pub fn english(self, subject: &str) -> String {
        let text = match self {
            Self::Required => "This is required.",
            Self::TooLong => "Use at most {} characters.",
            Self::TooShort => "Use at least {} characters.",
            Self::TooMany => "At most {} are allowed.",
            Self::OutOfRange => "Enter a whole number from 1 to {}.",
            Self::Taken => "This is already in use.",
            Self::Duplicate => "This appears more than once.",
            Self::UnknownField => "This field does not belong here.",
            Self::WrongType => "This value has the wrong type.",
            Self::ControlCharacter => "Remove the line break or control character.",
            Self::InvalidSlug => {
                "Use a-z, 0-9 and hyphens, and start and end with a letter or digit."
            }
            Self::InvalidUrl => "Enter a full http:// or https:// address, with no spaces.",
            Self::InvalidHeaderName => {
                "A header name has only letters, digits and hyphens, with no spaces."
            }
            Self::InvalidHeaderValue => "A header value holds only ASCII text, on one line.",
            Self::ReservedHeader => "Toolyard sets this header itself.",
            Self::InvalidVariableName => "A variable name cannot hold spaces or an equals sign.",
            Self::InvalidPackage => {
                "Give a package name with optional extras and version: no URL, path or option."
            }
            Self::InvalidSecretName => "Use only A-Z, a-z, 0-9, dots, hyphens and underscores.",
            Self::InvalidPlaceholder => {
                "Write ${secret:name/key}, ${gcp-token:name/key} or ${env:NAME}. For a literal ${, write $${."
            }
            Self::MisplacedPlaceholder => {
                "{} does not work here. Secrets go in header and variable values, and ${env:NAME} goes in arguments."
            }
            Self::UnknownVariable => "This server has no variable named {}.",
            Self::NothingToKeep => "No value is stored under this name. Enter the value.",
            Self::RelativeFolder => "Enter an absolute path.",
            Self::ProtectedFolder => {
                "This folder overlaps Toolyard's own data, which no server may reach."
            }
            Self::SyntaxError => "Syntax error on line {}.",
            Self::WrongPassword => "This is not your current password.",
            Self::NotAChoice => "Choose one of: {}.",
            Self::NoSuchRecord => "{} does not exist.",
            Self::InvalidToolName => "Use only A-Z, a-z, 0-9, hyphens and underscores.",
            Self::InvalidEmail => "Enter an address such as ann@example.com.",
            Self::InvalidScope => "A scope is ASCII text with no quotation mark or backslash.",
            Self::InvalidExpression => "This is not valid CEL: {}",
            Self::InvalidFunctionName => "Enter a function's name that starts with an underscore.",
            Self::NeedsScript => "Only a script server can have a function as its authorizer.",
            Self::NobodyChosen => {
                "Choose who gets in: named people, an authorizer, or everyone the provider knows."
            }
            Self::UnusableIssuer => "This provider cannot be used: {}.",
            Self::Unchangeable => "This cannot be changed.",
            Self::NotASecret => "Store the key as a secret, and enter only ${secret:name/key}.",
            Self::Unknown => "This value is not accepted.",
        };
        text.replacen("{}", subject, 1)
    }
}
