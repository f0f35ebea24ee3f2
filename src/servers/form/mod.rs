//! The page that creates or edits a server: the form, with Test Run beside it.

mod child;
mod conflict;
mod draft;
mod editing;
mod fields;
mod guide;
mod pairs;
mod script;
mod source;
mod stdio;
mod transport_draft;

use leptos::prelude::*;
use toolyard_api::catalog::RegistryItem;
use toolyard_api::endpoint::GetServer;
use toolyard_api::{Server, ServerInput, TransportKind};

use super::labels::list_crumb;
use crate::catalog;
use crate::i18n::common;
use crate::load::Load;
use crate::routes::Route;
use crate::test_run::{ScriptJump, TestRunPanel};
use crate::ui::{self, Button, Confirm, Form, FormState, LinkButton, Look, PageHeader};
use crate::upstream_account::loss_warning;
use editing::{Editing, Stored};
use transport_draft::TransportDraft;

texts! {
    EXAMPLE_NAME = "Greeter", "あいさつ";
    COPY_NAME = "{} copy", "{} のコピー";
    ASK_DISCONNECT = "Disconnect accounts?", "アカウントの接続を解除しますか？";
    DISCONNECT = "Save and disconnect", "接続を解除して保存";
}

/// What the form starts from.
pub enum Origin {
    Blank,
    Example,
    Saved(String),
    CopyOf(String),
}

#[component]
pub fn ServerFormPage(origin: Origin) -> impl IntoView {
    let fresh =
        |name: &str, kind| page(ServerInput::new(name, TransportDraft::blank(kind)), None, None);
    match origin {
        Origin::Blank => match catalog::chosen_entry() {
            Some(name) => ui::page_about(
                common::SERVERS,
                Load::new(move || catalog::load_entry(name.clone())),
                from_registry,
            ),
            None => fresh("", TransportKind::StreamableHttp),
        },
        Origin::Example => fresh(t::EXAMPLE_NAME.get(), TransportKind::Script),
        Origin::Saved(id) => ui::record_page::<GetServer>(common::SERVERS, id, |server| {
            let stored = Stored { id: server.id.clone(), is_copy: false };
            page(server.into(), Some(stored), None)
        }),
        Origin::CopyOf(id) => ui::record_page::<GetServer>(common::SERVERS, id, copy),
    }
}

fn copy(server: Server) -> AnyView {
    let stored = Stored { id: server.id.clone(), is_copy: true };
    let mut input = ServerInput::from(server);
    (input.name, input.slug, input.revision) = (t::COPY_NAME.with(&input.name), None, None);
    page(input, Some(stored), None)
}

fn from_registry(entry: RegistryItem) -> AnyView {
    let blank = TransportDraft::blank(TransportKind::StreamableHttp);
    let mut input = ServerInput::new(&entry.title, blank);
    input.description.clone_from(&entry.description);
    page(input, None, Some(entry))
}

fn page(input: ServerInput, stored: Option<Stored>, entry: Option<RegistryItem>) -> AnyView {
    let edited = stored
        .as_ref()
        .filter(|stored| !stored.is_copy)
        .map(|stored| Route::Server(stored.id.clone()).href());
    let mut crumbs = vec![list_crumb()];
    crumbs.extend(edited.clone().map(|href| (input.name.clone(), href)));
    let title = if edited.is_some() { common::EDIT } else { common::NEW_SERVER };
    let back = edited.unwrap_or(Route::Servers.href());

    provide_context(ScriptJump(RwSignal::new(None)));
    let editing = Editing::new(input, stored, entry);
    let form = editing.form;
    let transport = Memo::new(move |_| editing.transport());
    let ask = move |lost| {
        view! {
            <Confirm title=t::ASK_DISCONNECT body=loss_warning(lost) action=t::DISCONNECT
                on_confirm=move |_: FormState| editing.save_losing_accounts() on_close=move || editing.losing.set(None) />
        }
    };
    view! {
        <PageHeader title crumbs>
            <LinkButton label=common::CANCEL href=back />
            <Button label=common::SAVE look=Look::Primary submits=form.id() busy=form.busy() />
        </PageHeader>
        <div class="split">
            <Form form on_submit=move || editing.save()>{fields::view(editing)}</Form>
            <TestRunPanel transport revealed=editing.revealed via=Callback::new(move |()| editing.test()) />
        </div>
        {conflict::dialog(editing)}
        {move || editing.losing.get().map(ask)}
    }
    .into_any()
}
