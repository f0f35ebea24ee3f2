//! The rules for each request body and query.

use super::identity::check_email;
use super::{Checks, Validate, trim};
use crate::*;

impl Validate for () {}

impl Validate for ServerInput {
    fn check(&mut self, checks: &mut Checks) {
        checks.identity(&mut self.name, &mut self.slug, &mut self.description);
        check_tags(checks, &mut self.tags);
        self.transport.check(checks);
        checks.range("timeoutSeconds", self.timeout_seconds, limits::TIMEOUT_SECONDS);
        checks.line("version", &mut self.version, limits::VERSION);
        let seconds = self.health_check_seconds.unwrap_or(1);
        checks.range("healthCheckSeconds", seconds, limits::HEALTH_CHECK_SECONDS);
    }
}

impl Validate for ServerQuery {
    fn check(&mut self, checks: &mut Checks) {
        checks.text("q", self.q.as_deref().unwrap_or_default(), limits::SEARCH);
        checks.text("tag", self.tag.as_deref().unwrap_or_default(), limits::TAG);
        checks.range("limit", self.limit.unwrap_or(limits::DEFAULT_PAGE), limits::PAGE);
    }
}

impl Validate for BulkChange {
    fn check(&mut self, checks: &mut Checks) {
        checks.count("ids", self.ids.len(), limits::BULK);
        check_tags(checks, &mut self.tags);
        let needs_tags = matches!(self.action, BulkAction::AddTags | BulkAction::RemoveTags);
        checks.require("tags", !needs_tags || !self.tags.is_empty(), FieldCode::Required);
    }
}

/// Drops empty and repeated tags.
fn check_tags(checks: &mut Checks, tags: &mut Vec<String>) {
    tags.iter_mut().for_each(trim);
    let mut seen = indexmap::IndexSet::new();
    tags.retain(|tag| !tag.is_empty() && seen.insert(tag.clone()));
    if checks.count("tags", tags.len(), limits::TAGS) {
        tags.iter_mut().for_each(|tag| checks.line("tags", tag, limits::TAG));
    }
}

impl Validate for TestTools {
    fn check(&mut self, checks: &mut Checks) {
        self.transport.check(checks);
        checks.range("timeoutSeconds", self.timeout_seconds, limits::TIMEOUT_SECONDS);
    }
}

impl Validate for TestCall {
    fn check(&mut self, checks: &mut Checks) {
        self.transport.check(checks);
        checks.range("timeoutSeconds", self.timeout_seconds, limits::TIMEOUT_SECONDS);
        check_call(checks, "tool", &self.tool, &self.arguments);
    }
}

impl Validate for ToolCall {
    fn check(&mut self, checks: &mut Checks) {
        check_call(checks, "tool", &self.tool, &self.arguments);
    }
}

impl Validate for PromptGet {
    fn check(&mut self, checks: &mut Checks) {
        check_call(checks, "prompt", &self.prompt, &self.arguments);
    }
}

impl Validate for ResourceRead {
    fn check(&mut self, checks: &mut Checks) {
        checks.line("uri", &mut self.uri, limits::URL);
    }
}

fn check_call(checks: &mut Checks, field: &str, name: &str, arguments: &Option<RawJson>) {
    checks.require(field, !name.is_empty(), FieldCode::Required);
    checks.length(field, name, limits::URL);
    let is_object = arguments.as_ref().is_none_or(|json| json.get().starts_with('{'));
    checks.require("arguments", is_object, FieldCode::WrongType);
}

impl Validate for Credentials {
    fn check(&mut self, checks: &mut Checks) {
        checks.line("username", &mut self.username, limits::NAME);
        checks.require("password", !self.password.is_empty(), FieldCode::Required);
        checks.length("password", &self.password, limits::PASSWORD);
    }
}

impl Validate for FirstAdmin {
    fn check(&mut self, checks: &mut Checks) {
        checks.line("username", &mut self.username, limits::NAME);
        check_new_password(checks, &self.password);
    }
}

impl Validate for NewUser {
    fn check(&mut self, checks: &mut Checks) {
        check_email(checks, &mut self.email);
        checks.line("username", &mut self.username, limits::NAME);
        check_new_password(checks, &self.password);
    }
}

impl Validate for UserChange {
    fn check(&mut self, checks: &mut Checks) {
        check_email(checks, &mut self.email);
        if let Some(password) = &self.password {
            check_new_password(checks, password);
        }
    }
}

impl Validate for PasswordChange {
    fn check(&mut self, checks: &mut Checks) {
        checks.require("current", !self.current.is_empty(), FieldCode::Required);
        checks.length("current", &self.current, limits::PASSWORD);
        check_new_password(checks, &self.password);
    }
}

fn check_new_password(checks: &mut Checks, password: &str) {
    let is_long_enough = password.chars().nth(limits::PASSWORD_MIN - 1).is_some();
    checks.within("password", is_long_enough, FieldCode::TooShort, limits::PASSWORD_MIN);
    checks.length("password", password, limits::PASSWORD);
}

impl Validate for NewToken {
    fn check(&mut self, checks: &mut Checks) {
        checks.line("name", &mut self.name, limits::NAME);
        if let Some(days) = self.expires_in_days {
            checks.range("expiresInDays", days, limits::TOKEN_DAYS);
        }
    }
}

impl Validate for NewSecret {
    fn check(&mut self, checks: &mut Checks) {
        check_secret_name(checks, &mut self.name);
        checks.require("entries", !self.entries.is_empty(), FieldCode::Required);
        if checks.count("entries", self.entries.len(), limits::ROWS) {
            self.entries.iter().for_each(|(key, value)| check_entry(checks, key, value));
        }
    }
}

impl Validate for SecretChange {
    fn check(&mut self, checks: &mut Checks) {
        if let Some(name) = &mut self.name {
            check_secret_name(checks, name);
        }
        if checks.count("entries", self.entries.len(), limits::ROWS) {
            for (key, value) in &self.entries {
                value.iter().for_each(|value| check_entry(checks, key, value));
            }
        }
    }
}

fn check_secret_name(checks: &mut Checks, name: &mut String) {
    checks.line("name", name, limits::NAME);
    checks.require("name", placeholder::is_secret_word(name), FieldCode::InvalidSecretName);
}

fn check_entry(checks: &mut Checks, key: &str, value: &str) {
    let field = format!("entries.{key}");
    checks.length(&field, key, limits::KEY);
    checks.require(&field, placeholder::is_secret_word(key), FieldCode::InvalidSecretName);
    checks.require(&field, !value.is_empty(), FieldCode::Required);
    checks.text(&field, value, limits::VALUE);
}
