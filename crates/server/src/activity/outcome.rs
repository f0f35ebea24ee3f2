//! How a call ended, in fixed words. Viewers read them, so none come from an upstream.

use toolyard_api::{CallOutcome, FailureCode, ReasonCode, Stage};
use toolyard_mcp::relay::Outcome;

/// The outcome, stage and reason of an entry.
pub fn explain(
    outcome: Outcome,
) -> (CallOutcome, Option<Stage>, Option<(ReasonCode, &'static str)>) {
    match outcome {
        Outcome::Ok => (CallOutcome::Ok, None, None),
        Outcome::InputRequired => (
            CallOutcome::Ok,
            None,
            Some((ReasonCode::InputRequired, "The server asked for more input.")),
        ),
        Outcome::ToolError => (CallOutcome::ToolError, None, None),
        Outcome::RpcError => explain(Outcome::Failed(Stage::Call, FailureCode::Rpc)),
        Outcome::Failed(stage, code) => {
            let english = if stage == Stage::Model { model_reason(code) } else { reason(code) };
            (CallOutcome::Failed, Some(stage), Some((ReasonCode::Failure(code), english)))
        }
        Outcome::Refused => {
            let reason = "The endpoint does not offer this tool or method to this caller.";
            (CallOutcome::Refused, None, Some((ReasonCode::NotOffered, reason)))
        }
        Outcome::Held => {
            let reason = "The toolset holds this tool back, since it is not as it was accepted.";
            (CallOutcome::Refused, None, Some((ReasonCode::Held, reason)))
        }
        Outcome::Denied(denial) => {
            (CallOutcome::Refused, None, Some((ReasonCode::Authorizer(denial), denial.english())))
        }
        Outcome::Cancelled => (CallOutcome::Cancelled, None, None),
    }
}

fn reason(code: FailureCode) -> &'static str {
    use FailureCode::*;
    match code {
        SecretMissing => "A secret that the server needs does not exist.",
        CredentialRejected => "A stored credential cannot be used.",
        RuntimeMissing => "The server's runtime is not installed.",
        InstallFailed => "The server's packages could not be installed.",
        CommandNotFound => "The server's command was not found.",
        SpawnFailed => "The server's process could not be started.",
        Exited => "The server's process ended.",
        ScriptLoad => "The script could not be loaded.",
        Overloaded => "Too many calls or servers were running, or Toolyard was stopping.",
        ConnectionRefused => "Nothing listens at the server's address.",
        Dns => "The server's host name does not resolve.",
        Tls => "No secure connection to the server could be made.",
        Network => "The connection to the server broke.",
        Redirected => "The server redirected to another origin.",
        Unauthorized | Forbidden => "The server refused the credential that is set for it.",
        SignInRequired => "No account is connected at the server.",
        SignInAgain => "The sign-in at the server has ended.",
        MoreScope => "The server needs consent to more scopes.",
        PersonRequired => "Each person uses their own account there, and the caller is no person.",
        Provider | ClientNeeded => "The server's sign-in provider gave no token.",
        HttpStatus => "The server answered with an HTTP error.",
        Html | Protocol | Unknown => "The server's answer was not MCP.",
        Rpc => "The server answered with an error.",
        TooLarge => "A message was too large.",
        Timeout => "The server did not answer in time.",
        RateLimited | CutOff | StepLimit | TokenLimit => model_reason(code),
    }
}

fn model_reason(code: FailureCode) -> &'static str {
    use FailureCode::*;
    match code {
        StepLimit => "The agent reached its limit of steps.",
        TokenLimit => "The agent reached its limit of tokens.",
        Timeout => "The agent reached its time limit.",
        Overloaded => "Too many questions were being answered.",
        Unauthorized | Forbidden => "The model's provider refused the API key.",
        RateLimited => "The model's provider is limiting requests.",
        HttpStatus | Redirected => "The model's provider answered with an HTTP error.",
        Network => "The model's provider could not be reached.",
        CutOff => "The model's reply was cut off.",
        _ => "The model gave no usable reply.",
    }
}
