//! The diagnosis of a call that got no answer: its stage, its cause and the evidence.

use crate::{Denial, TokenFault};

words! {
    /// How far the attempt got.
    pub enum Stage {
        /// Filling in placeholders.
        Secret,
        /// Installing a script's packages.
        Install,
        /// Starting a child process.
        Start,
        /// Reaching a remote server.
        Connect,
        /// Getting a token for a server that requires OAuth.
        SignIn,
        /// Agreeing on the protocol.
        Handshake,
        /// The request itself, such as a tool list or a tool call.
        Call,
        /// An agent's model, or the limits of its run.
        Model,
    }

    /// The cause. Where a code speaks of a thing, `subject` names it.
    pub enum FailureCode {
        /// No secret has the `name/key` in `subject`.
        SecretMissing,
        /// The credential in `subject` gave no token, or its value cannot be used where it is put.
        CredentialRejected,
        /// The runtime or installer in `subject` is not on the backend's machine.
        RuntimeMissing,
        InstallFailed,
        /// The command in `subject` is not on the backend's `PATH`.
        CommandNotFound,
        /// The process could not be started for another reason.
        SpawnFailed,
        /// The process ended; see `exitCode`, `signal` and `output`.
        Exited,
        /// The script could not be loaded; `output` holds the traceback.
        ScriptLoad,
        /// Too many servers are running or too many calls are waiting.
        Overloaded,
        /// Nothing listens at the host and port in `subject`.
        ConnectionRefused,
        /// The host in `subject` does not resolve.
        Dns,
        Tls,
        /// The connection failed or broke for another reason.
        Network,
        /// The server redirected to another origin, the one in `subject`.
        Redirected,
        /// HTTP 401.
        Unauthorized,
        /// HTTP 403.
        Forbidden,
        /// The server requires OAuth, and no account is connected.
        SignInRequired,
        /// The account's grant has ended, or the server no longer takes its tokens.
        SignInAgain,
        /// The server demands the scopes in `subject`, which need a new consent.
        MoreScope,
        /// Each person uses their own account, and the caller is no person.
        PersonRequired,
        /// The OAuth provider in `subject` needs a client that is registered by hand.
        ClientNeeded,
        /// Finding the server's OAuth provider, or getting a token from it, failed.
        Provider,
        /// Another HTTP error; see `httpStatus` and `output`.
        HttpStatus,
        /// The address serves a web page.
        Html,
        /// The answer is not MCP, or no protocol version is shared.
        Protocol,
        /// The server answered with a JSON-RPC error; see `rpcCode`.
        Rpc,
        TooLarge,
        /// No answer came within the seconds in `subject`.
        Timeout,
        /// A model's provider answered HTTP 429. `subject` is the seconds to wait, if it said.
        RateLimited,
        /// A model's reply is incomplete.
        CutOff,
        /// An agent had no answer within the steps in `subject`.
        StepLimit,
        /// An agent had no answer within the tokens in `subject`.
        TokenLimit,
        /// A code that this version does not know.
        #[serde(other)]
        Unknown,
    }

    /// Why a recorded call failed or was refused.
    pub enum ReasonCode {
        /// At the entry's `stage`.
        Failure(FailureCode),
        Authorizer(Denial),
        Token(TokenFault),
        InputRequired,
        /// The endpoint does not offer this tool or method to this caller.
        NotOffered,
        /// The toolset holds the tool back.
        Held,
        /// Every way in is switched off.
        Closed,
        NoCredential,
        NoToken,
        NotAKey,
        UnknownKey,
        ExpiredKey,
        OwnerDisabled,
        OutOfScope,
        OverLimit,
        BadBody,
        /// The caller lost access during the request.
        Withdrawn,
        /// Any other reason, or a code that this version does not know.
        #[serde(other)]
        Unknown,
    }
}

records! {
    #[derive(PartialEq)]
    pub struct Failure {
        pub stage: Stage,
        pub code: FailureCode,
        /// The cause, in English.
        pub message: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub subject: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub exit_code: Option<i32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub signal: Option<i32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub http_status: Option<u16>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rpc_code: Option<i64>,
        /// What the other side said: the end of stderr, the start of an HTTP body, or a traceback.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub output: String,
    }
}

impl Failure {
    pub fn new(stage: Stage, code: FailureCode, message: impl Into<String>) -> Self {
        Self {
            stage,
            code,
            message: message.into(),
            subject: None,
            exit_code: None,
            signal: None,
            http_status: None,
            rpc_code: None,
            output: String::new(),
        }
    }

    pub fn about(self, subject: impl ToString) -> Self {
        Self { subject: Some(subject.to_string()), ..self }
    }

    pub fn with_output(self, output: impl Into<String>) -> Self {
        Self { output: output.into(), ..self }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// What to install to get a program that Toolyard relies on, and from where.
pub fn runtime_download(command: &str) -> Option<(&'static str, &'static str)> {
    match command {
        "python" | "python3" => Some(("Python 3.9+", "https://www.python.org/")),
        "node" | "npm" | "npx" => Some(("Node.js 20+", "https://nodejs.org/")),
        "uv" | "uvx" => Some(("uv", "https://docs.astral.sh/uv/")),
        _ => None,
    }
}
