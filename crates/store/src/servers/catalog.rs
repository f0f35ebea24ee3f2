//! Many servers at once, as the registry browser, an import and an export need them.

use std::collections::HashMap;

use toolyard_api::catalog::{ImportServer, PreviewServer};
use toolyard_api::{RecordKind, RecordLink, RevisionAction, ServerInput, Transport};

use super::SavedServer;
use crate::seal::Sealed;
use crate::{Change, Result, Store, fold};

impl Store {
    /// Numbers that differ once any server has been created, saved or deleted.
    pub async fn servers_stamp(&self) -> Result<(i64, i64, i64)> {
        let select = sqlx::query_as(
            "SELECT COUNT(*), CAST(COALESCE(SUM(revision), 0) AS BIGINT),
                    COALESCE(MAX(updated_at), 0)
             FROM servers",
        );
        Ok(select.fetch_one(self.pool()).await?)
    }

    /// Every server but the scripts, with its transport unmasked, in the order of their names.
    pub async fn connections(&self) -> Result<Vec<(RecordLink, Transport)>> {
        let select = sqlx::query_as(
            "SELECT servers.id, name, sealed
             FROM servers JOIN server_transports ON server_transports.id = servers.id
             WHERE transport_kind <> 'script' ORDER BY name_key",
        );
        let rows: Vec<(String, String, String)> = select.fetch_all(self.pool()).await?;
        let open = |(id, name, sealed): (String, String, String)| {
            let transport = self.key.open(Sealed::Transport, &id, &sealed)?;
            Ok((RecordLink { kind: RecordKind::Server, id, name }, transport))
        };
        rows.into_iter().map(open).collect()
    }

    /// Every server's id, in the order of their names.
    pub async fn server_ids(&self) -> Result<Vec<String>> {
        let select = sqlx::query_scalar("SELECT id FROM servers ORDER BY name_key");
        Ok(select.fetch_all(self.pool()).await?)
    }

    /// Notes the record that has each server's name, and clears a slug that any other has.
    pub async fn find_clashes(&self, servers: &mut [PreviewServer]) -> Result<()> {
        let select = sqlx::query_as("SELECT name_key, id, name FROM servers");
        let rows: Vec<(String, String, String)> = select.fetch_all(self.pool()).await?;
        let link = |(key, id, name)| (key, RecordLink { kind: RecordKind::Server, id, name });
        let names: HashMap<_, _> = rows.into_iter().map(link).collect();
        let select = sqlx::query_as("SELECT slug, record_id FROM slugs");
        let mut holders: HashMap<String, String> =
            select.fetch_all(self.pool()).await?.into_iter().collect();
        for server in servers {
            server.clash = names.get(&fold(&server.name)).cloned();
            let own = server.clash.as_ref().map(|clash| &clash.id);
            server.slug.take_if(|slug| holders.get(slug).is_some_and(|id| Some(id) != own));
            // It is now taken for the rest of the file too.
            holders.extend(server.slug.clone().map(|slug| (slug, String::new())));
        }
        Ok(())
    }
}

impl Change<'_> {
    /// Few files can hold a description, tags, a version, a timeout or folders, so a replaced server
    /// keeps its own unless new ones are given. Nor does a file ever make callers share an upstream
    /// that they did not, or serve again what was switched off.
    pub async fn import_server(&mut self, import: ImportServer) -> Result<SavedServer> {
        let ImportServer { mut server, replaces } = import;
        let Some(id) = replaces else {
            return self.put_server(None, server, RevisionAction::Imported).await;
        };
        let replaced = self.server(&id).await?;
        let stored = replaced.record.clone();
        if server.description.is_empty() {
            server.description = stored.description;
        }
        if server.tags.is_empty() {
            server.tags = stored.tags;
        }
        let defaults = ServerInput::new("", server.transport.clone());
        if server.version == defaults.version {
            server.version = stored.version;
        }
        if server.timeout_seconds == defaults.timeout_seconds {
            server.timeout_seconds = stored.timeout_seconds;
        }
        keep_folders(&mut server.transport, stored.transport);
        server.enabled &= stored.enabled;
        server.per_caller |= stored.per_caller;
        server.health_check_seconds = server.health_check_seconds.or(stored.health_check_seconds);
        self.put_server(Some(replaced), server, RevisionAction::Imported).await
    }
}

/// Folders were granted to one program, so another does not inherit them.
fn keep_folders(new: &mut Transport, stored: Transport) {
    if let Transport::Stdio { command, args, folders, .. } = new
        && let Transport::Stdio { command: old, args: old_args, folders: granted, .. } = stored
        && folders.is_empty()
        && *command == old
        && program(args).eq(program(&old_args))
    {
        *folders = granted;
    }
}

/// The arguments that choose what runs, without versions: those up to the package or file. A word
/// after an option may be that option's value, so it does not end them.
fn program(args: &[String]) -> impl Iterator<Item = &str> {
    let words = args.iter().map(String::as_str).filter(|word| !["-y", "--yes"].contains(word));
    let mut previous = "";
    let mut is_past = false;
    words.map_while(move |word| {
        if is_past {
            return None;
        }
        let is_value = previous.starts_with('-') && !previous.contains('=');
        let is_verb = ["run", "tool", "exec", "dlx", "x"].contains(&word);
        is_past = !word.starts_with('-') && !is_value && !is_verb;
        previous = word;
        let is_version = |version: &str| {
            version == "latest"
                || (version.starts_with(|c: char| c.is_ascii_digit())
                    && !version.contains(['/', ':']))
        };
        let pinned = word.split_once("==").or(word.rsplit_once('@'));
        Some(pinned.filter(|(_, version)| is_version(version)).map_or(word, |(name, _)| name))
    })
}
