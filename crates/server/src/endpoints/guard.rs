//! Holds a request to the access check for as long as it is open.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::watch;

use super::Endpoints;
use super::access::{Credential, Pass};
use super::directory::Served;
use super::refusal::{Cause, Refusal};

/// Timers stand still while a machine sleeps, and an expiry does not.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Guard {
    served: Arc<Served>,
    credential: Credential,
    pass: Pass,
    changes: watch::Receiver<()>,
    is_due: bool,
}

impl Guard {
    /// `changes` must be from before the endpoint was found.
    pub fn new(
        served: Arc<Served>,
        credential: Credential,
        pass: Pass,
        changes: watch::Receiver<()>,
    ) -> Self {
        // An anonymous caller stays so, even if their credential begins to count.
        let credential =
            if matches!(pass, Pass::Public) { Credential::default() } else { credential };
        Self { served, credential, pass, changes, is_due: false }
    }

    /// Does the work, unless the request stops being let in before its outcome is handed over.
    pub async fn during<T>(
        &mut self,
        endpoints: &Endpoints,
        work: impl Future<Output = T>,
    ) -> Result<T, Refusal> {
        let outcome = tokio::select! {
            biased;
            refusal = self.until_refused(endpoints) => return Err(refusal),
            outcome = work => outcome,
        };
        // The work may have ended while a change was still being looked into.
        if std::mem::take(&mut self.is_due) {
            Box::pin(self.check_again(endpoints)).await?;
        }
        Ok(outcome)
    }

    /// Returns when the request would no longer be let in. It can be dropped and called again.
    async fn until_refused(&mut self, endpoints: &Endpoints) -> Refusal {
        loop {
            if self.is_due
                && let Err(refusal) = Box::pin(self.check_again(endpoints)).await
            {
                return refusal;
            }
            self.is_due = false;
            match self.pass.expires_at().filter(|_| self.credential.lapses(&self.pass)) {
                None => drop(self.changes.changed().await),
                Some(at) => {
                    let left = at.duration_since(SystemTime::now()).unwrap_or_default();
                    let _ =
                        tokio::time::timeout(left.min(LONGEST_WAIT), self.changes.changed()).await;
                }
            }
            self.is_due = true;
        }
    }

    /// A call may finish at an endpoint that has been moved, switched off or deleted, so one that
    /// is gone keeps the access that it had.
    async fn check_again(&mut self, endpoints: &Endpoints) -> Result<(), Refusal> {
        endpoints.refuse_if_behind().await?;
        if let Some(current) = endpoints.current(&self.served).await? {
            self.served = current;
        }
        let pass = endpoints.check(&self.served, &self.credential).await?;
        if pass.caller() != self.pass.caller() {
            return Err(Cause::Withdrawn.into());
        }
        self.pass = pass;
        Ok(())
    }
}
