//! The rules for reading the history and the audit trail.

use super::{Checks, Validate};
use crate::{
    AuditQuery, ComparisonQuery, DeletedQuery, Restore, RestoreQuery, RevisionQuery, limits,
};

impl Validate for RevisionQuery {}
impl Validate for ComparisonQuery {}
impl Validate for RestoreQuery {}
/// Its name and slug are checked with the rest of the restored record.
impl Validate for Restore {}

impl Validate for DeletedQuery {
    fn check(&mut self, checks: &mut Checks) {
        checks.text("q", self.q.as_deref().unwrap_or_default(), limits::SEARCH);
    }
}

impl Validate for AuditQuery {
    fn check(&mut self, checks: &mut Checks) {
        checks.text("q", self.q.as_deref().unwrap_or_default(), limits::SEARCH);
        checks.text("actor", self.actor.as_deref().unwrap_or_default(), limits::SEARCH);
        checks.range("limit", self.limit.unwrap_or(limits::DEFAULT_PAGE), limits::PAGE);
    }
}
