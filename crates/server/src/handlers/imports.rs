//! Servers from a file, and to one. Nothing here contacts a server.

use std::collections::HashMap;
use std::env;
use std::path::Path;

use toolyard_api::catalog::{
    ImportOutcome, ImportPreview, ImportRequest, Note, NoteCode, PreviewServer, limits,
};
use toolyard_api::endpoint::{ExportServers, ImportServers, PreviewImport};
use toolyard_api::{
    FieldError, Problem, ProblemCode, RawJson, RecordKind, RecordLink, ServerInput, Transport,
};

use super::servers::check_on_this_machine;
use crate::rest::Call;
use crate::web::error::{Error, Result};

pub async fn preview(call: Call<PreviewImport>) -> Result<ImportPreview> {
    let read = move || -> Result<ImportPreview> {
        let mut preview = toolyard_catalog::import::preview(&call.input.0).map_err(Error)?;
        note_missing_commands(&mut preview.servers);
        Ok(preview)
    };
    let mut preview = tokio::task::spawn_blocking(read).await.map_err(Error::internal)??;
    call.app.store.find_clashes(&mut preview.servers).await?;
    Ok(preview)
}

pub async fn import(call: Call<ImportServers>) -> Result<ImportOutcome> {
    let Call { app, input: ImportRequest { servers, secrets }, .. } = call;
    let mut errors = Vec::new();
    for (index, import) in servers.iter().enumerate() {
        let found =
            check_on_this_machine(&app, &import.server.transport).await.err().unwrap_or_default();
        errors.extend(below(&format!("servers.{index}.server"), found));
    }
    if !errors.is_empty() {
        return Err(errors.into());
    }

    let mut change = app.store.begin().await?;
    let mut refusals = Refusals::default();
    for (index, secret) in secrets.into_iter().enumerate() {
        refusals.admit(&format!("secrets.{index}"), change.create_secret(secret).await)?;
    }
    // A slug that is derived must not take one that a later server asks for.
    let mut servers: Vec<_> = servers.into_iter().enumerate().collect();
    servers.sort_by_key(|(_, import)| import.server.slug.is_none());
    let mut saved = Vec::new();
    for (index, import) in servers {
        let outcome = change.import_server(import).await;
        let server = refusals.admit(&format!("servers.{index}.server"), outcome)?;
        saved.extend(server.map(|server| (index, server)));
    }
    if !refusals.errors.is_empty() {
        return Err(Problem::with_fields(refusals.code, refusals.errors).into());
    }
    change.commit().await?;

    saved.sort_by_key(|(index, _)| *index);
    let mut outcome = ImportOutcome::default();
    for (_, server) in saved {
        let is_new = server.record.revision == 1;
        let links = if is_new { &mut outcome.created } else { &mut outcome.replaced };
        let (id, name) = (server.record.id, server.record.name);
        links.push(RecordLink { kind: RecordKind::Server, id, name });
    }
    Ok(outcome)
}

pub async fn export(call: Call<ExportServers>) -> Result<RawJson> {
    let store = &call.app.store;
    let ids = match call.input.ids {
        Some(ids) => ids,
        None => store.server_ids().await?,
    };
    let mut servers = Vec::new();
    // One more than the limit is enough for the export to be refused.
    for id in ids.iter().take(limits::SERVERS + 1) {
        servers.push(ServerInput::from(store.server(id).await?.record));
    }
    let write = move || toolyard_catalog::export::file(&servers);
    let file = tokio::task::spawn_blocking(write).await.map_err(Error::internal)?.map_err(Error)?;
    serde_json::from_str(&file).map_err(Error::internal)
}

/// Every refused field of an import, so that they can all be put right at once.
#[derive(Default)]
struct Refusals {
    code: ProblemCode,
    errors: Vec<FieldError>,
}

impl Refusals {
    fn admit<T>(&mut self, item: &str, outcome: toolyard_store::Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(toolyard_store::Error::Refused(problem)) if !problem.errors.is_empty() => {
                self.code = problem.code;
                self.errors.extend(below(item, problem.errors));
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }
}

fn below(item: &str, errors: Vec<FieldError>) -> impl Iterator<Item = FieldError> {
    errors
        .into_iter()
        .map(move |error| FieldError { field: format!("{item}.{}", error.field), ..error })
}

fn note_missing_commands(servers: &mut [PreviewServer]) {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let exists = |command: &str| match Path::new(command) {
        path if path.is_absolute() => path.is_file(),
        path => folders.iter().any(|folder| folder.join(path).is_file()),
    };
    let mut known = HashMap::new();
    for server in servers {
        for draft in [&mut server.draft].into_iter().chain(&mut server.alternatives) {
            let Transport::Stdio { command, env, .. } = &draft.transport else { continue };
            // An answer may yet complete the command, and a server may bring a PATH of its own.
            let can_tell = !command.contains('{') && !env.contains_key("PATH");
            if can_tell && !*known.entry(command.clone()).or_insert_with(|| exists(command)) {
                draft.notes.push(Note::new(NoteCode::CommandNotFound, command));
            }
        }
    }
}
