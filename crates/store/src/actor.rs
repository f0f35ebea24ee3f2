//! Who is making the changes. It goes with the task, so that no write can forget to say.

use toolyard_api::Actor;

tokio::task_local! {
    static ACTOR: Actor;
}

/// The history and the audit trail name `actor` for all that `work` writes. A task that it spawns
/// is outside, and counts as Toolyard itself.
pub fn acting_as<F: Future>(actor: Actor, work: F) -> impl Future<Output = F::Output> {
    ACTOR.scope(actor, work)
}

pub(crate) fn current() -> Actor {
    ACTOR.try_with(Actor::clone).unwrap_or_default()
}
