//! A server, toolset or agent as a revision keeps it, and how two of them differ.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use toolyard_api::{
    Access, Agent, AgentInput, FieldChange, FieldError, RecordKind, Role, Server, ServerInput,
    Toolset, ToolsetInput, ToolsetTool, Validate,
};

use crate::fields::Fields;

/// The input that would make the record again, with its slug, its access and its real values.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Snapshot {
    Server(ServerInput),
    Toolset(ToolsetInput),
    Agent(AgentInput),
}

/// The names of records, providers and users, by their ids.
pub(crate) type Names = HashMap<String, String>;

/// Runs the same code on whichever input a snapshot holds.
macro_rules! each {
    ($snapshot:expr, $input:ident => $body:expr) => {
        match $snapshot {
            Snapshot::Server($input) => $body,
            Snapshot::Toolset($input) => $body,
            Snapshot::Agent($input) => $body,
        }
    };
}

macro_rules! from_records {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Snapshot {
            fn from(record: $kind) -> Self {
                let access = record.access.clone();
                let mut snapshot = Self::$kind(record.into());
                *snapshot.access_mut() = access;
                snapshot
            }
        }
    )*};
}
from_records!(Server, Toolset, Agent);

impl Snapshot {
    pub(crate) fn kind(&self) -> RecordKind {
        match self {
            Self::Server(_) => RecordKind::Server,
            Self::Toolset(_) => RecordKind::Toolset,
            Self::Agent(_) => RecordKind::Agent,
        }
    }

    pub(crate) fn revision(&self) -> u32 {
        each!(self, input => input.revision.unwrap_or_default())
    }

    pub(crate) fn name(&self) -> &str {
        each!(self, input => &input.name)
    }

    pub(crate) fn slug(&self) -> &str {
        each!(self, input => input.slug.as_deref().unwrap_or_default())
    }

    pub(crate) fn is_enabled(&self) -> bool {
        each!(self, input => input.enabled)
    }

    pub(crate) fn access(&self) -> Access {
        each!(self, input => input.access.clone().unwrap_or_default())
    }

    pub(crate) fn access_mut(&mut self) -> &mut Access {
        each!(self, input => input.access.get_or_insert_default())
    }

    pub(crate) fn set_revision(&mut self, revision: u32) {
        each!(self, input => input.revision = Some(revision));
    }

    pub(crate) fn keep_access_of(&mut self, today: &Self) {
        *self.access_mut() = today.access();
        each!(self, input => input.enabled &= today.is_enabled());
    }

    /// Then checks it by today's rules, which may be stricter than the ones it was saved under.
    pub(crate) fn rename(
        &mut self,
        name: Option<String>,
        slug: Option<String>,
    ) -> Result<(), Vec<FieldError>> {
        each!(self, input => {
            input.name = name.unwrap_or(input.name.clone());
            input.slug = slug.or(input.slug.take());
            input.validate()
        })
    }

    /// The ids of the other things that it names.
    pub(crate) fn references(&self) -> Vec<String> {
        let mut ids = people_and_provider(&self.access());
        match self {
            Self::Server(_) => {}
            Self::Toolset(input) => ids.extend(input.tools.iter().map(|t| t.server_id.clone())),
            Self::Agent(input) => ids.extend(input.toolset_id.clone()),
        }
        ids
    }

    /// Every value as it is stored. They are for comparing, never for showing.
    pub(crate) fn real_fields(&self) -> Fields {
        self.clone().into_fields(|id, _| id.to_owned())
    }

    /// Every value as a developer reads it, with names for ids.
    fn shown_fields(&self, names: &Names) -> Fields {
        let mut shown = self.clone();
        if let Self::Server(input) = &mut shown {
            input.transport = input.transport.clone().shown_to(Role::Developer);
        }
        shown.into_fields(|id, then| names.get(id).map_or(then, String::as_str).to_owned())
    }

    /// `name_of` takes an id, and the name that it had at the time or else the id again.
    fn into_fields(mut self, name_of: impl Fn(&str, &str) -> String) -> Fields {
        name_people_and_provider(self.access_mut(), |id| name_of(id, id));
        each!(&mut self, input => input.revision = None);
        match self {
            Self::Server(input) => {
                let mut fields = Fields::of(&input);
                let folders = input.transport.folders().iter().map(|folder| {
                    format!("{} ({})", folder.path, if folder.writable { "rw" } else { "ro" })
                });
                set_lines(&mut fields, "transport.folders", folders.collect());
                fields
            }
            Self::Toolset(mut input) => {
                let lines = |tool: ToolsetTool| {
                    let server = name_of(&tool.server_id, &tool.server_name);
                    let head =
                        format!("{}: {server} / {}", tool.name.unwrap_or_default(), tool.tool);
                    let description = tool.description.map(|text| format!("\n{text}"));
                    head + &description.unwrap_or_default().replace('\n', "\n    ")
                };
                let tools = input.tools.drain(..).map(lines).collect();
                let mut fields = Fields::of(&input);
                set_lines(&mut fields, "tools", tools);
                fields
            }
            Self::Agent(mut input) => {
                input.toolset_id = input.toolset_id.map(|id| name_of(&id, &id));
                Fields::of(&input)
            }
        }
    }
}

fn set_lines(fields: &mut Fields, path: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        fields.set(path, lines.join("\n"));
    }
}

pub(crate) fn people_and_provider(access: &Access) -> Vec<String> {
    access.oauth.iter().flat_map(|o| o.people.iter().chain([&o.provider])).cloned().collect()
}

pub(crate) fn name_people_and_provider(access: &mut Access, name_of: impl Fn(&str) -> String) {
    if let Some(oauth) = &mut access.oauth {
        oauth.people.iter_mut().chain([&mut oauth.provider]).for_each(|id| *id = name_of(id));
    }
}

/// The paths whose values differ: a record's own fields first, and the long ones last.
pub(crate) fn changed(before: &Fields, after: &Fields) -> Vec<String> {
    const FIRST: [&str; 4] = ["name", "slug", "description", "enabled"];
    const LAST: [&str; 3] = ["tools", "instructions", "transport.source"];
    let mut paths: Vec<_> = before.differing(after).map(str::to_owned).collect();
    paths.sort_by_key(|path| {
        let first = FIRST.iter().position(|first| first == path).unwrap_or(FIRST.len());
        (first, LAST.contains(&path.as_str()), path.starts_with("access."))
    });
    paths
}

/// Real values decide what has changed, so a masked value that did is listed, masked on both sides.
pub(crate) fn compare(
    before: Option<&Snapshot>,
    after: &Snapshot,
    names: &Names,
) -> Vec<FieldChange> {
    let real = before.map(Snapshot::real_fields).unwrap_or_default();
    let shown = before.map(|before| before.shown_fields(names)).unwrap_or_default();
    let shown_after = after.shown_fields(names);
    let paths = changed(&real, &after.real_fields());
    let changes = paths.iter().map(|path| shown.change(&shown_after, path));
    changes.filter(|change| before.is_some() || !change.after.is_empty()).collect()
}
