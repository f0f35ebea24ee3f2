//! The typed REST client: the only code that knows about HTTP.

mod early;
mod exchange;
mod expiry;

use toolyard_api::endpoint::{Endpoint, FileBytes, PathId};
use toolyard_api::{LogLine, Problem, ProblemCode, Validate};

use exchange::Call;
pub use exchange::query_string;
pub use expiry::{is_expired, resume};

pub type Outcome<T> = Result<T, Box<Problem>>;

/// Makes a call. Dropping the future aborts it.
pub async fn send<E: Endpoint>(id: &E::Id, input: &E::Input) -> Outcome<E::Reply> {
    call::<E>(id, input, None).await
}

/// Checks the input by the backend's own rules, and makes the call only if it passes.
pub async fn submit<E: Endpoint>(id: &E::Id, mut input: E::Input) -> Outcome<E::Reply> {
    input.validate().map_err(Problem::from)?;
    send::<E>(id, &input).await
}

/// Makes a call and passes on its log while it lasts, if the backend streams one.
pub async fn watch<E: Endpoint>(
    id: &E::Id,
    input: &E::Input,
    on_log: &dyn Fn(LogLine),
) -> Outcome<E::Reply> {
    call::<E>(id, input, Some(on_log)).await
}

/// Makes a call whose body is a file.
pub async fn upload<E: Endpoint<Id = (), Input = FileBytes>>(file: &[u8]) -> Outcome<E::Reply> {
    let call =
        Call { spec: E::SPEC, id: None, input: String::new(), file: Some(file), on_log: None };
    serde_json::from_str(&call.run().await?).map_err(unreadable)
}

async fn call<E: Endpoint>(
    id: &E::Id,
    input: &E::Input,
    on_log: Option<&dyn Fn(LogLine)>,
) -> Outcome<E::Reply> {
    let input = serde_json::to_string(input).map_err(unreadable)?;
    let reply = Call { spec: E::SPEC, id: id.as_id(), input, file: None, on_log }.run().await?;
    serde_json::from_str(&reply).map_err(unreadable)
}

fn unreadable(error: impl ToString) -> Box<Problem> {
    Problem::new(ProblemCode::Unknown, error.to_string()).into()
}

/// Whether the problem is that no answer came.
pub fn is_unreachable(problem: &Problem) -> bool {
    problem.status == 0
}
