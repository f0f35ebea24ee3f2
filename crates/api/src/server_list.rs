//! Searching, paging and changing many servers at once.

#[cfg(feature = "openapi")]
use crate::limits;
use crate::{Health, Status, TransportKind};

words! {
    #[derive(Default)]
    pub enum SortKey {
        #[default]
        Name,
        Status,
        Transport,
        Tools,
        Updated,
    }

    pub enum BulkAction {
        AddTags,
        RemoveTags,
        Enable,
        Disable,
        Delete,
    }
}

records! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct ServerQuery {
        /// Words that must each occur in the name, slug, description, tags or known tool names.
        /// Letter case does not matter, part of a word matches, and no character is a wildcard.
        #[cfg_attr(feature = "openapi", schemars(length(max = limits::SEARCH)))]
        pub q: Option<String>,
        /// With `filters`.
        pub transport: Option<TransportKind>,
        /// With `filters`.
        pub health: Option<Health>,
        /// With `filters`.
        pub enabled: Option<bool>,
        pub tools_changed: Option<bool>,
        /// With `filters`.
        pub tag: Option<String>,
        /// With `filters`. The default order is by name, whatever the letter case.
        pub sort: Option<SortKey>,
        /// With `filters`.
        pub descending: Option<bool>,
        /// The most servers on the page.
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = limits::PAGE)))]
        #[cfg_attr(feature = "openapi", schemars(extend("default" = limits::DEFAULT_PAGE)))]
        pub limit: Option<u32>,
        /// The `nextCursor` of the page before. Adding or deleting servers does not shift the
        /// pages that follow.
        pub cursor: Option<String>,
    }

    #[derive(PartialEq)]
    pub struct ServerPage {
        pub items: Vec<ServerSummary>,
        /// How many servers match, on all pages.
        pub total: u32,
        /// Null or absent on the last page.
        pub next_cursor: Option<String>,
        /// Where to begin following changes of status.
        #[serde(default)]
        pub status_stamp: u64,
    }

    /// A row of the list.
    #[derive(PartialEq)]
    pub struct ServerSummary {
        pub id: String,
        pub name: String,
        pub slug: String,
        #[serde(default)]
        pub description: String,
        #[serde(default)]
        pub tags: Vec<String>,
        pub enabled: bool,
        /// Its endpoint needs no credential.
        #[serde(default)]
        pub public: bool,
        pub transport: TransportSummary,
        #[serde(default)]
        pub status: Status,
        /// Up to five known tools whose names hold a word of the search.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub matched_tools: Vec<String>,
        /// RFC 3339.
        pub updated_at: String,
    }

    #[derive(PartialEq)]
    pub struct TransportSummary {
        pub r#type: TransportKind,
        /// The URL without credentials and query, the start of the command line, or the language.
        #[serde(default)]
        pub target: String,
    }

    #[derive(PartialEq)]
    pub struct TagList {
        /// Every tag in use, sorted.
        pub tags: Vec<String>,
    }

    /// One change to many servers, all or nothing. Ids that no longer exist are passed over.
    #[serde(deny_unknown_fields)]
    pub struct BulkChange {
        pub ids: Vec<String>,
        pub action: BulkAction,
        /// For `add_tags` and `remove_tags`.
        #[serde(default)]
        pub tags: Vec<String>,
    }

    pub struct BulkOutcome {
        pub changed: u32,
    }
}
