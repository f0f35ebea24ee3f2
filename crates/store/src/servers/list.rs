//! Searching, sorting and paging the list of servers.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;
use toolyard_api::{
    FieldCode, FieldError, Role, ServerPage, ServerQuery, ServerSummary, SortKey, Transport, limits,
};

use super::read_status;
use crate::column::{Columns, json, word};
use crate::endpoints::is_public;
use crate::query::{Value, Values};
use crate::seal::Sealed;
use crate::{Result, Store, fold};

const MATCHED_TOOLS: usize = 5;

impl Store {
    /// A page as someone with this role is shown it.
    pub async fn list_servers(&self, query: &ServerQuery, role: Role) -> Result<ServerPage> {
        let words = search_words(query.q.as_deref().unwrap_or_default());
        let limit = query.limit.unwrap_or(limits::DEFAULT_PAGE) as usize;
        let status_stamp = self.status_stamp().await?;
        let mut values = Values::default();
        // One more row than fits tells whether there is a next page.
        let sql = page_sql(query, &words, limit + 1, &mut values)?;
        let mut rows = values.query(sql).fetch_all(self.pool()).await?;
        let total = rows.first().map_or(Ok(0), |row| row.number("total"))?;
        // An empty page is one row that holds only the total.
        rows.retain(|row| row.try_get::<&str, _>("id").is_ok());
        let next_cursor = rows.get(limit).map(|row| Cursor::at(query, row)).transpose()?;
        let items = rows.iter().take(limit).map(|row| self.summary(row, &words, role));
        Ok(ServerPage { items: items.collect::<Result<_>>()?, total, next_cursor, status_stamp })
    }

    pub async fn tags(&self) -> Result<Vec<String>> {
        let select = sqlx::query_scalar("SELECT DISTINCT tag FROM server_tags ORDER BY tag");
        let mut tags: Vec<String> = select.fetch_all(self.pool()).await?;
        tags.sort_by_cached_key(|tag| fold(tag));
        Ok(tags)
    }

    fn summary(&self, row: &AnyRow, words: &[String], role: Role) -> Result<ServerSummary> {
        let id: String = row.try_get("id")?;
        let transport: Transport = self.key.open(Sealed::Transport, &id, row.try_get("sealed")?)?;
        let tool_names = row.try_get::<Option<&str>, _>("names")?.unwrap_or_default();
        let matched_tools = tool_names.lines().filter(|name| {
            let name = fold(name);
            words.iter().any(|word| name.contains(word))
        });
        Ok(ServerSummary {
            id,
            name: row.try_get("name")?,
            slug: row.try_get("slug")?,
            description: row.try_get("description")?,
            tags: row.json("tags")?,
            enabled: row.flag("enabled")?,
            public: is_public(row)?,
            transport: transport.summary(role),
            status: read_status(row)?,
            matched_tools: matched_tools.take(MATCHED_TOOLS).map(str::to_owned).collect(),
            updated_at: row.time("updated_at")?,
        })
    }
}

/// The longest word comes first, since it rules out the most rows.
fn search_words(search: &str) -> Vec<String> {
    let mut words: Vec<_> = fold(search).split_whitespace().map(str::to_owned).collect();
    words.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    words.dedup();
    words
}

/// One statement gives the total and the page, so they agree. Only constants enter its text.
fn page_sql(
    query: &ServerQuery,
    words: &[String],
    limit: usize,
    values: &mut Values,
) -> Result<String> {
    let filter = filter_sql(query, words, values);
    let sort = query.sort.unwrap_or_default();
    let column = match sort {
        SortKey::Name => "name_key",
        SortKey::Status => "health",
        SortKey::Transport => "transport_kind",
        SortKey::Tools => "tool_count",
        SortKey::Updated => "updated_at",
    };
    let (from, direction) =
        if query.descending == Some(true) { ("<=", "DESC") } else { (">=", "ASC") };
    let start = match &query.cursor {
        None => "TRUE".to_owned(),
        Some(cursor) => {
            let Cursor(_, value, name_key) = Cursor::parse(cursor, sort)?;
            let (value, name_key) = (values.add(value), values.add(Value::Text(name_key)));
            format!("(sort_value, sort_name) {from} ({value}, {name_key})")
        }
    };
    let order = format!("ORDER BY sort_value {direction}, sort_name {direction}");
    let limit = values.add(Value::Number(limit as i64));
    // A search scans the table, and does so once. Without one, indexes give the count and the page.
    let (kept, wants_tools) =
        if words.is_empty() { ("NOT MATERIALIZED", "FALSE") } else { ("MATERIALIZED", "TRUE") };
    Ok(format!(
        "WITH found AS {kept} (
             SELECT {column} AS sort_value, name_key AS sort_name FROM servers WHERE {filter}
         )
         SELECT total, sort_value, sort_name, servers.id, name, slug, description, tags, enabled,
                health, stage, tool_count, checked_at, tools_changed, updated_at, access,
                server_transports.sealed, names
         FROM (SELECT COUNT(*) AS total FROM found) AS counted
         LEFT JOIN (SELECT * FROM found WHERE {start} {order} LIMIT {limit}) AS page ON TRUE
         LEFT JOIN servers ON servers.name_key = sort_name
         LEFT JOIN slugs ON slugs.record_id = servers.id
         LEFT JOIN server_transports ON server_transports.id = servers.id
         LEFT JOIN server_tools ON server_tools.id = servers.id AND {wants_tools}
         {order}"
    ))
}

fn filter_sql(query: &ServerQuery, words: &[String], values: &mut Values) -> String {
    let mut conditions = Vec::new();
    let equalities = [
        ("transport_kind", query.transport.map(word).map(Value::Text)),
        ("health", query.health.map(word).map(Value::Text)),
        ("enabled", query.enabled.map(i64::from).map(Value::Number)),
    ];
    for (column, value) in equalities {
        conditions.extend(value.map(|value| format!("{column} = {}", values.add(value))));
    }
    // As a constant, so that the index of the flagged servers is used.
    conditions.extend(query.tools_changed.map(|is| format!("tools_changed = {}", u8::from(is))));
    if let Some(tag) = &query.tag {
        let tag = values.add(Value::Text(tag.clone()));
        conditions.push(format!("id IN (SELECT server_id FROM server_tags WHERE tag = {tag})"));
    }
    for word in words {
        let like = values.holding(word);
        conditions.push(format!("(search_text {like} OR search_tools {like})"));
    }
    if conditions.is_empty() { "TRUE".to_owned() } else { conditions.join(" AND ") }
}

/// Where a page starts: the sort, its value there, and the folded name, which is unique.
#[derive(Serialize, Deserialize)]
struct Cursor(SortKey, Value, String);

impl Cursor {
    fn at(query: &ServerQuery, row: &AnyRow) -> Result<String> {
        let number = row.try_get("sort_value").map(Value::Number);
        let value = number.or_else(|_| row.try_get("sort_value").map(Value::Text))?;
        let cursor = Self(query.sort.unwrap_or_default(), value, row.try_get("sort_name")?);
        Ok(BASE64_URL_SAFE_NO_PAD.encode(json(&cursor)))
    }

    fn parse(text: &str, sort: SortKey) -> Result<Self, FieldError> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).unwrap_or_default();
        let cursor = serde_json::from_slice::<Self>(&bytes).ok();
        let is_by_number = matches!(sort, SortKey::Tools | SortKey::Updated);
        let fits = |Self(key, value, _): &Self| {
            *key == sort && matches!(value, Value::Number(_)) == is_by_number
        };
        cursor.filter(fits).ok_or_else(|| FieldError {
            message: "This is not the nextCursor of a page with this sort.".to_owned(),
            ..FieldError::new("cursor", FieldCode::WrongType)
        })
    }
}
