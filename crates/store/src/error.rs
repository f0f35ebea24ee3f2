//! What can go wrong: a refusal that the caller is told, or a fault that only the operator is.

use std::path::{Path, PathBuf};

use toolyard_api::{FieldCode, FieldError, Problem, ProblemCode, RecordLink};

use crate::column::word;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", .0.detail)]
    Refused(Box<Problem>),
    /// The settings do not fit the data; the text says what to do.
    #[error("{0}")]
    Setup(String),
    #[error("Cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("The database failed: {0}")]
    Database(sqlx::Error),
    #[error("The stored value {0} is damaged, or was sealed under another master key.")]
    Damaged(String),
}

impl Error {
    pub fn refused(code: ProblemCode, detail: impl Into<String>) -> Self {
        Problem::new(code, detail).into()
    }

    /// Whether a write found no room. SQLite reports a quota, or a limit on file size, only as a
    /// failure to write, to sync or to grow its index.
    pub fn is_storage_full(&self) -> bool {
        let Self::Database(sqlx::Error::Database(error)) = self else { return false };
        matches!(error.code().as_deref(), Some("13" | "778" | "1034" | "4874" | "53100"))
    }

    /// For a record that someone may have deleted meanwhile.
    pub fn unless_missing<T>(outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Self::Refused(problem)) if problem.code == ProblemCode::NotFound => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Refuses a save that started from another revision than the stored one.
    pub(crate) fn if_stale(thing: &str, given: Option<u32>, stored: u32) -> Result<()> {
        if given.is_none_or(|given| given == stored) {
            return Ok(());
        }
        let detail =
            format!("Someone else saved this {thing} first. Reload it to see their change.");
        Err(Self::refused(ProblemCode::StaleRevision, detail))
    }

    /// Refuses a change to something that these records use.
    pub(crate) fn if_used(used_by: Vec<RecordLink>, refusal: &str) -> Result<()> {
        let Some(first) = used_by.first() else { return Ok(()) };
        let is_mixed = used_by.iter().any(|user| user.kind != first.kind);
        let kind = if is_mixed { "record".to_owned() } else { word(first.kind) };
        let detail = match used_by.len() {
            1 => format!("{refusal} while the {kind} {} uses it.", first.name),
            many => format!("{refusal} while {many} {kind}s use it."),
        };
        Err(Problem { used_by, ..Problem::new(ProblemCode::InUse, detail) }.into())
    }

    pub(crate) fn not_found(thing: &str) -> Self {
        Self::refused(ProblemCode::NotFound, format!("This {thing} does not exist."))
    }

    pub(crate) fn taken<'a>(fields: impl IntoIterator<Item = &'a str>) -> Self {
        let errors = fields.into_iter().map(|field| FieldError::new(field, FieldCode::Taken));
        Problem::with_fields(ProblemCode::AlreadyExists, errors.collect()).into()
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|error| error.code());
        // These are PostgreSQL's, for text that SQLite takes.
        let detail = match code.as_deref() {
            Some("22021") => "A value holds a NUL character.",
            Some("54000") => "A value is too long for the database's index.",
            _ => return Self::Database(error),
        };
        Self::refused(ProblemCode::InvalidInput, detail)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(problem))
    }
}

impl From<Vec<FieldError>> for Error {
    fn from(errors: Vec<FieldError>) -> Self {
        Problem::from(errors).into()
    }
}

impl From<FieldError> for Error {
    fn from(error: FieldError) -> Self {
        vec![error].into()
    }
}
