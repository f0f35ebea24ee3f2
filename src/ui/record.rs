//! What the pages of every kind of record share.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::Endpoint;
use toolyard_api::{Feature, limits};

use super::{
    Badge, Button, Confirm, FormState, Icon, LinkButton, LongTable, PageHeader, SearchBox, loaded,
    toast,
};
use crate::i18n::{Text, common};
use crate::load::Load;
use crate::routes::Route;
use crate::{backend, client, navigation};

texts! {
    DELETED = "Deleted", "削除済み";
    RESTORABLE = "It can be restored from Activity › Deleted for {} days.", "{} 日間は「アクティビティ › 削除済み」から復元できます。";
    FINAL = "This cannot be undone.", "この操作は取り消せません。";
}

/// Whether this backend keeps revisions and deleted records, and this person may read them.
pub fn has_history() -> bool {
    backend::offers(Feature::History) && backend::can_write()
}

/// Leads from a list to its deleted records. `kind` is spelled as in the API.
pub fn deleted_link(kind: &str) -> AnyView {
    let href = Route::Activity.href_with([("tab", "deleted"), ("kind", kind)]);
    has_history().then(|| view! { <LinkButton label=t::DELETED href /> }).into_any()
}

/// What a deletion does, and whether it can be undone.
pub fn deletion_note(effect: Text) -> String {
    let undo = if has_history() { t::RESTORABLE } else { t::FINAL };
    format!("{} {}", effect.get(), undo.with(limits::DELETED_DAYS))
}

/// Loads a record for a page that is about it.
pub fn record_page<E: Endpoint<Id = String, Input = (), Reply: Clone + Sync>>(
    title: Text,
    id: String,
    show: impl Fn(E::Reply) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let id = StoredValue::new(id);
    let record = Load::new(move || async move { client::send::<E>(&id.get_value(), &()).await });
    page_about(title, record, show)
}

/// Until its subject is there, a page has a plain header. Its parts get the `LoadState` as context.
pub fn page_about<T: Clone + Send + Sync>(
    title: Text,
    record: Load<T>,
    show: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    provide_context(record.state);
    let is_missing = Memo::new(move |_| record.value.read().is_none());
    let header = move || is_missing.get().then(|| view! { <PageHeader title /> });
    (header, loaded(record, show)).into_any()
}

/// Asks, deletes the record, and goes to its list.
pub fn delete_button<E: Endpoint<Id = String, Input = ()>>(
    id: &str,
    name: &str,
    body: Text,
    list: Route,
) -> AnyView {
    let is_asking = RwSignal::new(false);
    let record = StoredValue::new((id.to_owned(), name.to_owned(), list));
    let delete = move |form: FormState| {
        let (id, name, list) = record.get_value();
        form.submit(async move {
            client::send::<E>(&id, &()).await?;
            toast(common::DELETED_NAMED.with(name));
            navigation::replace(&list.href());
            Ok(())
        });
    };
    let confirm = move || {
        let title = common::ASK_DELETE.with(&record.read_value().1);
        view! { <Confirm title body=deletion_note(body) on_confirm=delete on_close=move || is_asking.set(false) /> }
    };
    view! {
        <Button label=common::DELETE on_press=move || is_asking.set(true) />
        {move || is_asking.get().then(confirm)}
    }
    .into_any()
}

pub fn off_badge(enabled: bool) -> AnyView {
    (!enabled).then(|| view! { <Badge label=common::OFF icon=Icon::OFF /> }).into_any()
}

/// A list that is loaded whole, with a search that lives in the address. `texts` holds what each
/// record is found by.
pub fn searchable_table(
    route: Route,
    search_label: Text,
    columns: Vec<Text>,
    texts: Vec<String>,
    row: impl Fn(usize) -> Vec<AnyView> + Send + Sync + 'static,
) -> AnyView {
    let search = navigation::query_value("q");
    let table = LongTable { label: route.title(), columns, texts, row: Arc::new(row) };
    let table = table.matching(search.into());
    let find = move |text: String| navigation::replace(&route.href_with([("q", text.as_str())]));
    view! { <div class="toolbar"><SearchBox label=search_label value=search on_input=find /></div> {table} }.into_any()
}
