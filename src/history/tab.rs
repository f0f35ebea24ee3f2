//! The History tab of a server, toolset or agent.

use leptos::prelude::*;
use toolyard_api::endpoint::{ListRevisions, PurgeRevisions};
use toolyard_api::{RecordLink, Revision, RevisionAction, RevisionQuery, Role};

use super::restore::RestoreDialog;
use super::{comparison, labels, t as words};
use crate::cursor::Pages;
use crate::i18n::common;
use crate::load::LoadState;
use crate::time::{self, Time};
use crate::ui::{self, Button, Choice, Confirm, FormState, Segmented, toast};
use crate::{backend, client};

texts! {
    REVISIONS = "Revisions", "リビジョン";
    REVISION = "Revision {}", "リビジョン {}";
    EDITED = "Edited", "編集";
    UNCHANGED = "Saved without changes", "変更なしで保存";
    IMPORTED = "Imported", "インポート";
    RESTORED = "Restored revision {}", "リビジョン {} を復元";
    COMPARE = "Compare", "比較";
    OWN_CHANGES = "What it changed", "このリビジョンの変更";
    SINCE = "Changes since", "以降の変更";
    PURGE = "Erase earlier revisions", "以前のリビジョンを消去";
    ASK_PURGE = "Erase the earlier revisions?", "以前のリビジョンを消去しますか？";
    PURGE_BODY = "Only the latest revision stays. This cannot be undone. Backups keep their copies, so also replace any credential that was pasted here.", "最新のリビジョンのみが残ります。この操作は取り消せません。バックアップには残るため、貼り付けてしまった認証情報は再発行してください。";
    PURGED = "Earlier revisions erased.", "以前のリビジョンを消去しました。";
}

#[component]
pub fn HistoryTab(id: String) -> impl IntoView {
    let id = StoredValue::new(id);
    let pages = Pages::new(move |cursor| async move {
        client::send::<ListRevisions>(&id.get_value(), &RevisionQuery { cursor }).await
    });
    let load = pages.load;
    let revisions = move || load.value.get().map(|page| page.items).unwrap_or_default();
    let latest = Memo::new(move |_| revisions().first().map(|latest| latest.revision));
    let picked = RwSignal::new(None);
    let shown = Memo::new(move |_| {
        let all = revisions();
        all.iter().find(|each| Some(each.revision) == picked.get()).or(all.first()).cloned()
    });
    let item = move |revision: Revision| {
        let number = revision.revision;
        let is_shown = move || shown.read().as_ref().is_some_and(|shown| shown.revision == number);
        view! {
            <li>
                <button type="button" aria-current=move || is_shown().then_some("true") on:click=move |_| picked.set(Some(number))>
                    <span><strong>{t::REVISION.with(number)}</strong> " " <span class="hint"><Time at=revision.at.clone() /></span></span>
                    <span>{summary(&revision)}</span>
                    <span class="hint">{labels::actor(&revision.actor)}</span>
                </button>
            </li>
        }
    };
    let can_purge = Memo::new(move |_| backend::has_role(Role::Admin) && revisions().len() > 1);
    let body = move || {
        let latest = latest.get()?;
        let view = view! {
            <div class="history">
                <div class="section">
                    <ol class="revisions" aria-label=t::REVISIONS><For each=revisions key=|each| each.revision children=item /></ol>
                    {pages.more_button()}
                    {move || can_purge.get().then(|| purge_button(id, load.state))}
                </div>
                {move || shown.get().map(|revision| details(id, revision, latest))}
            </div>
        };
        Some(view.into_any())
    };
    ui::with_state(load.state, Box::new(body))
}

fn summary(revision: &Revision) -> String {
    match (revision.action, revision.changed.as_deref()) {
        (RevisionAction::Created, _) => common::CREATED.into(),
        (RevisionAction::Deleted, _) => ui::record::t::DELETED.into(),
        (RevisionAction::Imported, _) => t::IMPORTED.into(),
        (RevisionAction::Restored, _) => {
            t::RESTORED.with(revision.restored_from.unwrap_or_default())
        }
        (RevisionAction::Edited, None) => t::EDITED.into(),
        (RevisionAction::Edited, Some([])) => t::UNCHANGED.into(),
        (RevisionAction::Edited, Some(paths)) => {
            paths.iter().map(|path| labels::field(path)).collect::<Vec<_>>().join(", ")
        }
    }
}

fn details(id: StoredValue<String>, revision: Revision, latest: u32) -> AnyView {
    let number = revision.revision;
    let before = revision.changed.as_ref().map(|_| number - 1);
    let (is_since, is_restoring) = (RwSignal::new(false), RwSignal::new(false));
    let changes = move || match is_since.get() {
        true => comparison(id.get_value(), Some(number), latest),
        false => comparison(id.get_value(), before, number),
    };
    let actions = (number != latest).then(|| {
        let choice = Choice::of([(false, t::OWN_CHANGES), (true, t::SINCE)], is_since);
        view! {
            <div class="line">
                <Segmented label=t::COMPARE choice bare=true />
                <Button label=words::RESTORE on_press=move || is_restoring.set(true) />
            </div>
        }
    });
    let record = use_context::<LoadState>();
    let dialog = move || {
        view! {
            <RestoreDialog id=id.get_value() revision=number title=super::restore::t::ASK_REVISION.with(number)
                on_close=move || is_restoring.set(false)
                on_restored=move |_: RecordLink| record.into_iter().for_each(LoadState::reload) />
        }
    };
    view! {
        <section class="section" aria-label=t::REVISION.with(number)>
            <div class="section-head">
                <div>
                    <h2>{t::REVISION.with(number)}</h2>
                    <p class="hint">{format!("{} · {}", labels::actor(&revision.actor), time::exact(&revision.at))}</p>
                </div>
                {actions}
            </div>
            {changes}
            {move || is_restoring.get().then(dialog)}
        </section>
    }
    .into_any()
}

fn purge_button(id: StoredValue<String>, list: LoadState) -> AnyView {
    let is_asking = RwSignal::new(false);
    let purge = move |form: FormState| {
        form.submit(async move {
            client::send::<PurgeRevisions>(&id.get_value(), &()).await?;
            toast(t::PURGED);
            is_asking.set(false);
            list.reload();
            Ok(())
        });
    };
    let confirm = move || view! { <Confirm title=t::ASK_PURGE body=t::PURGE_BODY action=words::ERASE on_confirm=purge on_close=move || is_asking.set(false) /> };
    view! {
        <div><Button label=t::PURGE on_press=move || is_asking.set(true) /></div>
        {move || is_asking.get().then(confirm)}
    }
    .into_any()
}
