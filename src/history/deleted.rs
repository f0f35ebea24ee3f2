//! The deleted records, to look at, restore or erase.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use toolyard_api::endpoint::{ListDeleted, PurgeDeleted};
use toolyard_api::{
    DeletedPage, DeletedQuery, DeletedRecord, RecordKind, RecordLink, Role, limits,
};

use super::restore::RestoreDialog;
use super::{comparison, labels, t as words};
use crate::cursor::Pages;
use crate::i18n::common;
use crate::load::LoadState;
use crate::navigation::{self, QueryReader};
use crate::routes::Route;
use crate::time::Time;
use crate::ui::{
    self, Button, Choice, Confirm, Dialog, Empty, FormState, Look, SearchBox, Select, Table,
};
use crate::{backend, client};

texts! {
    SEARCH = "Search deleted records", "削除済みの項目を検索";
    KEPT = "Deleted servers, toolsets and agents can be restored for {} days.", "削除したサーバー、ツールセット、エージェントは {} 日間復元できます。";
    NONE = "Nothing has been deleted.", "削除された項目はありません。";
    RESTORE_NAMED = "Restore {}", "{} を復元";
    ASK_RESTORE = "Restore {}?", "{} を復元しますか？";
    COMES_BACK = "It comes back with its history. API keys, OAuth grants and connected accounts that it had do not come back.", "履歴とともに復元されます。以前の API キー、OAuth の許可、接続済みアカウントは復元されません。";
    ERASE_NAMED = "Erase for good: {}", "完全に消去: {}";
    ASK_ERASE = "Erase {} for good?", "{} を完全に消去しますか？";
    ERASE_BODY = "All its revisions go too. This cannot be undone. Backups keep their copies.", "すべてのリビジョンも消去されます。この操作は取り消せません。バックアップには残ります。";
    ERASED = "Erased {}.", "{} を消去しました。";
}

#[derive(Clone, Copy)]
enum Ask {
    Look,
    Restore,
    Erase,
}

type Asked = RwSignal<Option<(Ask, DeletedRecord)>>;

#[component]
pub fn DeletedRecords() -> impl IntoView {
    let params = use_location().query;
    let query = Memo::new(move |_| {
        let params = params.read();
        let read = QueryReader(&params);
        DeletedQuery { q: read.text("q"), kind: read.word("kind"), cursor: None }
    });
    let go = |query: DeletedQuery| navigation::replace(&super::tab_href("deleted", &query));
    let pages = Pages::new(move |cursor| {
        let query = DeletedQuery { cursor, ..query.get() };
        async move { client::send::<ListDeleted>(&(), &query).await }
    });
    let asked = RwSignal::new(None);
    let table = move |DeletedPage { items, .. }| {
        if items.is_empty() {
            let is_narrowed = query.get_untracked() != DeletedQuery::default();
            return view! { <Empty message=if is_narrowed { common::NO_MATCH } else { t::NONE } /> }.into_any();
        }
        let columns = vec![
            common::NAME,
            labels::t::KIND,
            common::SLUG,
            common::WHEN,
            labels::t::WHO,
            common::ACTIONS,
        ];
        view! { <Table label=ui::record::t::DELETED columns rows=items.into_iter().map(|record| row(record, asked)).collect() /> }.into_any()
    };
    let kinds = [RecordKind::Server, RecordKind::Toolset, RecordKind::Agent];
    let kinds = kinds.map(|kind| (Some(kind), labels::record_kind(kind)));
    let kind = Choice::new(
        [(None, labels::t::ANY_KIND)].into_iter().chain(kinds),
        move || query.read().kind,
        move |kind| go(DeletedQuery { kind, ..query.get_untracked() }),
    );
    let search = Memo::new(move |_| query.get().q.unwrap_or_default());
    let list = pages.load.state;
    view! {
        <div class="toolbar">
            <SearchBox label=t::SEARCH value=search on_input=move |q| go(DeletedQuery { q: Some(q), ..query.get_untracked() }) />
            <Select label=labels::t::KIND choice=kind />
            <span class="hint count">{t::KEPT.with(limits::DELETED_DAYS)}</span>
        </div>
        {ui::loaded(pages.load, table)}
        {pages.more_button()}
        {move || asked.get().map(|(ask, record)| dialog(ask, record, asked, list))}
    }
}

fn row(record: DeletedRecord, asked: Asked) -> Vec<AnyView> {
    let ask = |ask| {
        let record = record.clone();
        move || asked.set(Some((ask, record.clone())))
    };
    let (look, restore, erase) = (ask(Ask::Look), ask(Ask::Restore), ask(Ask::Erase));
    let DeletedRecord { kind, name, slug, deleted_at, deleted_by, .. } = record;
    let erase = backend::has_role(Role::Admin).then(
        || view! { <Button label=words::ERASE name=t::ERASE_NAMED.with(&name) look=Look::Quiet on_press=erase /> },
    );
    let restore = view! { <Button label=words::RESTORE name=t::RESTORE_NAMED.with(&name) look=Look::Quiet on_press=restore /> };
    vec![
        view! { <button type="button" class="row-link" on:click=move |_| look()>{name}</button> }
            .into_any(),
        labels::record_kind(kind).get().into_any(),
        view! { <code>{slug}</code> }.into_any(),
        view! { <Time at=deleted_at /> }.into_any(),
        labels::actor(&deleted_by).into_any(),
        (restore, erase).into_any(),
    ]
}

fn dialog(ask: Ask, record: DeletedRecord, asked: Asked, list: LoadState) -> AnyView {
    let DeletedRecord { id, name, revision, .. } = record;
    let on_close = move || asked.set(None);
    match ask {
        Ask::Look => view! {
            <Dialog title=name on_close class="wide">
                {comparison(id, None, revision)}
                <div class="dialog-actions"><Button label=common::CLOSE on_press=on_close /></div>
            </Dialog>
        }
        .into_any(),
        Ask::Restore => {
            let open = |record: RecordLink| navigation::go(&Route::of(&record).href());
            view! { <RestoreDialog id revision title=t::ASK_RESTORE.with(name) note=t::COMES_BACK on_close on_restored=open /> }.into_any()
        }
        Ask::Erase => {
            let title = t::ASK_ERASE.with(&name);
            let erase = move |form: FormState| {
                let (id, name) = (id.clone(), name.clone());
                form.submit(async move {
                    client::send::<PurgeDeleted>(&id, &()).await?;
                    ui::toast(t::ERASED.with(name));
                    on_close();
                    list.reload();
                    Ok(())
                });
            };
            view! { <Confirm title body=t::ERASE_BODY action=words::ERASE on_confirm=erase on_close /> }.into_any()
        }
    }
}
