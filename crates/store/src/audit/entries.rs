//! What the audit trail says of each kind of thing. No credential ever leaves this file unmasked.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Row};
use toolyard_api::{
    Access, ApiKey, AuditAction, AuditKind, FieldChange, MASK, NewSecret, Provider, RecordKind,
    Server, ToolChange, User,
};

use crate::column::Columns;
use crate::fields::Fields;
use crate::history::{name_people_and_provider, names, people_and_provider};
use crate::servers::plain_name;
use crate::{Change, Result};

/// The most tools that one entry names.
const NAMED_TOOLS: usize = 100;

/// One version of something: its id, its name and the fields that are compared.
type Version<'a> = (&'a str, &'a str, Value);

impl Change<'_> {
    /// Tells of something made, changed or deleted, by which of its versions there are.
    async fn audit_versions(
        &mut self,
        kind: AuditKind,
        [before, after]: [Option<Version<'_>>; 2],
        is_masked: fn(&str) -> bool,
    ) -> Result<()> {
        let (action, (id, name, _)) = match (&before, &after) {
            (None, Some(after)) => (AuditAction::Created, after),
            (Some(_), Some(after)) => (AuditAction::Changed, after),
            (Some(before), None) => (AuditAction::Deleted, before),
            (None, None) => return Ok(()),
        };
        let [old, new] = [&before, &after]
            .map(|version| version.as_ref().map(|v| Fields::of(&v.2)).unwrap_or_default());
        let mut changes = old.changes(&new);
        if action != AuditAction::Changed {
            let is_unset =
                |c: &FieldChange| ["", "false"].contains(&&*(c.before.clone() + &c.after));
            changes.retain(|c| is_masked(&c.field) || (c.field != "name" && !is_unset(c)));
        }
        for change in changes.iter_mut().filter(|change| is_masked(&change.field)) {
            for text in
                [&mut change.before, &mut change.after].into_iter().filter(|t| !t.is_empty())
            {
                MASK.clone_into(text);
            }
        }
        self.audit(kind, action, (id, name), changes).await
    }

    pub(crate) async fn audit_user(
        &mut self,
        versions: [Option<&User>; 2],
        has_new_password: bool,
    ) -> Result<()> {
        let mut versions = versions.map(|user| {
            let User { id, username, role, disabled, email, issuer, .. } = user?;
            let fields =
                json!({ "role": role, "disabled": disabled, "email": email, "issuer": issuer });
            Some((&**id, &**username, fields))
        });
        for (version, password) in versions.iter_mut().flatten().zip(["old", "new"]) {
            version.2["password"] = has_new_password.then_some(password).into();
        }
        self.audit_versions(AuditKind::User, versions, |field| field == "password").await
    }

    /// Tells of the keys, tokens, accounts and grants that are about to go with a user.
    pub(crate) async fn audit_belongings(&mut self, user: &User) -> Result<()> {
        let tables =
            [(AuditKind::ApiKey, "api_keys"), (AuditKind::PersonalToken, "personal_tokens")];
        for (kind, table) in tables {
            let select = format!("SELECT id, name FROM {table} WHERE user_id = $1");
            let select = sqlx::query_as(AssertSqlSafe(select)).bind(&user.id);
            let rows: Vec<(String, String)> = select.fetch_all(self.sql()).await?;
            for (id, name) in rows {
                let before = (&*id, &*name, json!({ "owner": user.username }));
                self.audit_versions(kind, [Some(before), None], |_| false).await?;
            }
        }
        self.audit_upstream_accounts("user_id", &user.id, AuditAction::Deleted).await?;
        self.audit_grants("user_id", &user.id, AuditAction::Deleted).await.map(drop)
    }

    pub(crate) async fn audit_key(&mut self, versions: [Option<&ApiKey>; 2]) -> Result<()> {
        let versions = versions.map(|key| {
            let key = key?;
            let fields = json!({
                "name": key.name, "prefix": key.prefix, "owner": key.username,
                "endpoints": key.endpoints, "callsPerMinute": key.calls_per_minute,
                "expiresAt": key.expires_at,
            });
            Some((&*key.id, &*key.name, fields))
        });
        self.audit_versions(AuditKind::ApiKey, versions, |_| false).await
    }

    pub(crate) async fn audit_rotation(&mut self, before: &ApiKey, after: &ApiKey) -> Result<()> {
        let fields = |key: &ApiKey| {
            Fields::of(&json!({ "prefix": key.prefix, "expiresAt": key.expires_at }))
        };
        let changes = fields(before).changes(&fields(after));
        self.audit(AuditKind::ApiKey, AuditAction::Rotated, (&after.id, &after.name), changes).await
    }

    /// A key no longer opens an endpoint, because that was deleted.
    pub(crate) async fn audit_lost_endpoint(
        &mut self,
        id: &str,
        name: &str,
        slug: &str,
    ) -> Result<()> {
        let changes = stated(AuditAction::Deleted, json!({ "deletedEndpoint": slug }));
        self.audit(AuditKind::ApiKey, AuditAction::Changed, (id, name), changes).await
    }

    /// Call it while the token exists.
    pub(crate) async fn audit_token(&mut self, id: &str, action: AuditAction) -> Result<()> {
        let select = sqlx::query(
            "SELECT name, username, expires_at FROM personal_tokens JOIN users ON users.id = user_id
             WHERE personal_tokens.id = $1",
        );
        let Some(row) = select.bind(id).fetch_optional(self.sql()).await? else { return Ok(()) };
        let owner: &str = row.try_get("username")?;
        let fields = json!({ "owner": owner, "expiresAt": row.optional_time("expires_at")? });
        let subject = (id, row.try_get("name")?);
        self.audit(AuditKind::PersonalToken, action, subject, stated(action, fields)).await
    }

    pub(crate) async fn audit_secret(
        &mut self,
        id: &str,
        versions: [Option<&NewSecret>; 2],
    ) -> Result<()> {
        let versions = versions.map(|secret| {
            let NewSecret { name, entries } = secret?;
            // Quoted, so that an empty value is masked like any other.
            let quoted =
                entries.iter().map(|(key, value)| (key.clone(), json!(format!("{value:?}"))));
            Some((id, &**name, json!({ "name": name, "entries": Value::from_iter(quoted) })))
        });
        self.audit_versions(AuditKind::Secret, versions, |field| field != "name").await
    }

    pub(crate) async fn audit_provider(&mut self, versions: [Option<&Provider>; 2]) -> Result<()> {
        let versions = versions.map(|provider| {
            let Provider { id, name, issuer, sign_in } = provider?;
            Some((&**id, &**name, json!({ "name": name, "issuer": issuer, "signIn": sign_in })))
        });
        self.audit_versions(AuditKind::Provider, versions, |f| f == "signIn.clientSecret").await
    }

    /// Tells of the grants whose `column` is `id`, while they exist, and gives their ids.
    pub(crate) async fn audit_grants(
        &mut self,
        column: &'static str,
        id: &str,
        action: AuditAction,
    ) -> Result<Vec<String>> {
        let select = format!(
            "SELECT oauth_grants.id, client_name, username, slug FROM oauth_grants
             JOIN users ON users.id = user_id JOIN slugs ON slugs.record_id = oauth_grants.record_id
             WHERE {column} = $1"
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(id);
        let rows: Vec<(String, String, String, String)> = select.fetch_all(self.sql()).await?;
        let mut ids = Vec::new();
        for (id, client, owner, slug) in rows {
            let changes = stated(action, json!({ "owner": owner, "endpoints": slug }));
            self.audit(AuditKind::Grant, action, (&id, &client), changes).await?;
            ids.push(id);
        }
        Ok(ids)
    }

    /// Tells of the connected accounts whose `column` is `id`, while they exist. One that still
    /// belongs to a form leaves no entry.
    pub(crate) async fn audit_upstream_accounts(
        &mut self,
        column: &'static str,
        id: &str,
        action: AuditAction,
    ) -> Result<()> {
        let select = format!(
            "SELECT server_id, name, connected_by
             FROM upstream_grants JOIN servers ON servers.id = server_id WHERE {column} = $1"
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(id);
        let rows: Vec<(String, String, String)> = select.fetch_all(self.sql()).await?;
        for (server_id, name, connected_by) in rows {
            let changes = stated(action, json!({ "connectedBy": connected_by }));
            self.audit(AuditKind::UpstreamAccount, action, (&server_id, &name), changes).await?;
        }
        Ok(())
    }

    /// A removed tool is named before, an added one after, and a rewritten one on both sides.
    pub(crate) async fn audit_acceptance(
        &mut self,
        server: &Server,
        changes: &[ToolChange],
    ) -> Result<()> {
        let names = |is_on_side: fn(&ToolChange) -> bool| {
            let tools = changes.iter().take(NAMED_TOOLS).filter(|tool| is_on_side(tool));
            tools.map(|tool| plain_name(&tool.name)).collect::<Vec<_>>().join("\n")
        };
        let change = FieldChange {
            field: "acceptedTools".to_owned(),
            before: names(|tool| tool.before.is_some()),
            after: names(|tool| tool.after.is_some()),
        };
        let subject = (&*server.id, &*server.name);
        self.audit(AuditKind::Server, AuditAction::Changed, subject, vec![change]).await
    }

    /// Comes before `access` is stored. An expression may hold a token, so it is masked.
    pub(crate) async fn audit_access(&mut self, id: &str, access: &Access) -> Result<()> {
        let select = sqlx::query("SELECT slug, access FROM slugs WHERE record_id = $1").bind(id);
        let row = select.fetch_one(self.sql()).await?;
        let (slug, before): (&str, Access) = (row.try_get("slug")?, row.json("access")?);
        if before == *access {
            return Ok(());
        }
        let ids = [people_and_provider(&before), people_and_provider(access)].concat();
        let names = names(self.sql(), ids).await?;
        let versions = [before, access.clone()].map(|mut access| {
            name_people_and_provider(&mut access, |id| {
                names.get(id).map_or(id, |name| name).to_owned()
            });
            Some((id, slug, json!({ "access": access })))
        });
        self.audit_versions(AuditKind::Access, versions, |f| f == "access.authorizer.expression")
            .await
    }

    /// Comes before the setting is stored.
    pub(crate) async fn audit_recording(&mut self, id: &str, keeps_payloads: bool) -> Result<()> {
        let select = sqlx::query("SELECT slug, keeps_payloads FROM slugs WHERE record_id = $1");
        let row = select.bind(id).fetch_one(self.sql()).await?;
        let slug = row.try_get("slug")?;
        let versions = [row.flag("keeps_payloads")?, keeps_payloads]
            .map(|keeps| Some((id, slug, json!({ "keepsPayloads": keeps }))));
        self.audit_versions(AuditKind::Access, versions, |_| false).await
    }

    /// For what a record's own history cannot be trusted to tell, since that can be erased.
    pub(crate) async fn audit_record(
        &mut self,
        kind: RecordKind,
        action: AuditAction,
        id: &str,
        name: &str,
    ) -> Result<()> {
        let kind = match kind {
            RecordKind::Server => AuditKind::Server,
            RecordKind::Toolset => AuditKind::Toolset,
            RecordKind::Agent => AuditKind::Agent,
        };
        self.audit(kind, action, (id, name), Vec::new()).await
    }
}

/// The fields of something that was made or deleted.
fn stated(action: AuditAction, fields: Value) -> Vec<FieldChange> {
    let (none, fields) = (Fields::default(), Fields::of(&fields));
    if action == AuditAction::Deleted { fields.changes(&none) } else { none.changes(&fields) }
}
