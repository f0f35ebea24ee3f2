//! The rules for every input, run by the console before sending and by the backend on arrival.

mod agent;
mod history;
mod identity;
mod inputs;
mod serving;
mod transport;
mod upstream_account;

use crate::{FieldCode, FieldError, limits, slug};

pub trait Validate {
    /// Trims the stray spaces that people type or paste, then checks every field.
    fn validate(&mut self) -> Result<(), Vec<FieldError>> {
        let mut checks = Checks::default();
        self.check(&mut checks);
        if checks.errors.is_empty() { Ok(()) } else { Err(checks.errors) }
    }

    #[doc(hidden)]
    fn check(&mut self, _checks: &mut Checks) {}
}

/// Collects at most one error for each field.
#[derive(Default)]
pub struct Checks {
    errors: Vec<FieldError>,
}

impl Checks {
    fn add(&mut self, error: FieldError) {
        // A field's checks run together, so a repeat can only be the last one.
        if self.errors.last().is_none_or(|last| last.field != error.field) {
            self.errors.push(error);
        }
    }

    pub(crate) fn require(&mut self, field: &str, holds: bool, code: FieldCode) {
        if !holds {
            self.add(FieldError::new(field, code));
        }
    }

    /// Gives whether the limit holds, so that an oversized input is not looked at further.
    fn within(&mut self, field: &str, holds: bool, code: FieldCode, limit: usize) -> bool {
        if !holds {
            self.add(FieldError::about(field, code, limit));
        }
        holds
    }

    pub(crate) fn length(&mut self, field: &str, text: &str, limit: usize) -> bool {
        self.within(field, text.chars().nth(limit).is_none(), FieldCode::TooLong, limit)
    }

    pub(crate) fn count(&mut self, field: &str, count: usize, limit: usize) -> bool {
        self.within(field, count <= limit, FieldCode::TooMany, limit)
    }

    pub(crate) fn range(&mut self, field: &str, number: u32, limit: u32) {
        self.within(field, (1..=limit).contains(&number), FieldCode::OutOfRange, limit as usize);
    }

    /// One required line of text, trimmed.
    pub(crate) fn line(&mut self, field: &str, text: &mut String, limit: usize) {
        trim(text);
        self.require(field, !text.is_empty(), FieldCode::Required);
        self.length(field, text, limit);
        self.require(field, !text.contains(char::is_control), FieldCode::ControlCharacter);
    }

    /// The fields that name a record which has an endpoint.
    fn identity(&mut self, name: &mut String, slug: &mut Option<String>, description: &mut String) {
        self.line("name", name, limits::NAME);
        slug.take_if(|slug| slug.trim().is_empty());
        if let Some(slug) = slug {
            self.line("slug", slug, limits::SLUG);
            self.require("slug", slug::is_valid(slug), FieldCode::InvalidSlug);
        }
        trim(description);
        self.text("description", description, limits::DESCRIPTION);
    }

    /// Text of any number of lines. Neither a process nor PostgreSQL can take a NUL.
    pub(crate) fn text(&mut self, field: &str, text: &str, limit: usize) {
        self.length(field, text, limit);
        self.require(field, !text.contains('\0'), FieldCode::ControlCharacter);
    }
}

fn trim(text: &mut String) {
    let trimmed = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if trimmed.len() != text.len() {
        *text = trimmed.to_owned();
    }
}
