//! The list's search, filters and sort, which live in the address.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use toolyard_api::ServerQuery;

use crate::navigation::{self, QueryReader};
use crate::routes::Route;

#[derive(Clone, Copy)]
pub struct ListQuery(Memo<ServerQuery>);

impl ListQuery {
    pub fn new() -> Self {
        let params = use_location().query;
        Self(Memo::new(move |_| read(QueryReader(&params.read()))))
    }

    pub fn get(self) -> ServerQuery {
        self.0.get()
    }

    /// Whether some servers may be left out, tracked.
    pub fn is_narrowed(self) -> bool {
        ServerQuery { sort: None, descending: None, ..self.get() } != ServerQuery::default()
    }

    pub fn change(self, edit: impl FnOnce(&mut ServerQuery)) {
        let mut query = self.0.get_untracked();
        edit(&mut query);
        navigation::replace(&Route::Servers.href_for(&query));
    }
}

fn read(address: QueryReader) -> ServerQuery {
    ServerQuery {
        q: address.text("q"),
        tag: address.text("tag"),
        transport: address.word("transport"),
        health: address.word("health"),
        sort: address.word("sort"),
        enabled: address.flag("enabled"),
        tools_changed: address.flag("toolsChanged"),
        descending: address.flag("descending"),
        ..ServerQuery::default()
    }
}
