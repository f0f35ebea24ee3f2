//! The rules for signing in to a remote server.

use super::{Checks, Validate};
use crate::{
    AccountOf, FieldCode, FieldError, NewUpstreamSignIn, SignInCallback, Transport, TransportKind,
    limits,
};

impl Validate for AccountOf {
    fn check(&mut self, checks: &mut Checks) {
        check_subject(checks, self.server_id.is_some(), &mut self.transport);
    }
}

impl Validate for NewUpstreamSignIn {
    fn check(&mut self, checks: &mut Checks) {
        check_subject(checks, self.server_id.is_some(), &mut self.transport);
        checks.text("origin", self.origin.as_deref().unwrap_or_default(), limits::URL);
    }
}

impl Validate for SignInCallback {
    fn check(&mut self, checks: &mut Checks) {
        checks.line("state", &mut self.state, limits::KEY);
        let given = [
            ("code", &self.code),
            ("iss", &self.iss),
            ("error", &self.error),
            ("errorDescription", &self.error_description),
        ];
        for (field, value) in given {
            checks.text(field, value.as_deref().unwrap_or_default(), limits::URL);
        }
    }
}

fn check_subject(checks: &mut Checks, is_saved: bool, transport: &mut Option<Transport>) {
    checks.require("serverId", is_saved || transport.is_some(), FieldCode::Required);
    if let Some(transport) = transport {
        if transport.kind() != TransportKind::StreamableHttp {
            checks.add(FieldError::about(
                "transport.type",
                FieldCode::NotAChoice,
                "streamable_http",
            ));
        }
        transport.check(checks);
    }
}
