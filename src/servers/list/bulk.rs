//! The bar of actions on the ticked servers.

use leptos::prelude::*;
use toolyard_api::endpoint::ChangeServers;
use toolyard_api::{BulkAction, BulkChange};

use super::query::ListQuery;
use super::selection::Selection;
use crate::i18n::common;
use crate::load::LoadState;
use crate::ui::{
    Button, Choice, Confirm, Dialog, DialogActions, Form, FormState, Look, Segmented, TagInput,
    toast,
};
use crate::{catalog, client};

texts! {
    SELECTED = "{} selected", "{} 件を選択中";
    SELECT_ALL = "Select all {}", "{} 件すべてを選択";
    DESELECT = "Deselect", "選択を解除";
    TAG = "Tag", "タグ付け";
    SWITCH_ON = "Switch on", "オンにする";
    SWITCH_OFF = "Switch off", "オフにする";
    TAG_TITLE = "Tag {} selected", "選択した {} 件のタグ";
    CHANGE = "Change", "変更内容";
    ADD_TAGS = "Add tags", "タグを追加";
    REMOVE_TAGS = "Remove tags", "タグを削除";
    APPLY = "Apply", "適用";
    DELETE_TITLE = "Delete {} selected?", "選択した {} 件を削除しますか？";
    CHANGED = "Changed {}.", "{} 件を変更しました。";
    DELETED = "Deleted {}.", "{} 件を削除しました。";
}

#[derive(Clone, Copy)]
enum Open {
    Tag,
    Delete,
}

#[derive(Clone, Copy)]
pub struct Bulk {
    pub(super) selection: Selection,
    pub(super) query: ListQuery,
    pub(super) total: Memo<Option<u32>>,
    pub(super) list: LoadState,
}

impl Bulk {
    pub fn actions(self) -> AnyView {
        let Self { selection, query, total, .. } = self;
        let (form, open) = (FormState::new(), RwSignal::new(None));
        let busy = form.busy();
        let rest = move || {
            let total = total.get().filter(|total| selection.count() < *total as usize)?;
            let take_all = move || form.submit(selection.take_all(query.get()));
            Some(
                view! { <Button label=t::SELECT_ALL.with(total) look=Look::Quiet busy on_press=take_all /> },
            )
        };
        view! {
            <Form form on_submit=|| {}>
                <div class="line">
                    <strong role="status">{move || t::SELECTED.with(selection.count())}</strong>
                    {rest}
                    <Button label=t::TAG on_press=move || open.set(Some(Open::Tag)) />
                    <Button label=t::SWITCH_ON busy on_press=move || self.apply(form, BulkAction::Enable, Vec::new()) />
                    <Button label=t::SWITCH_OFF busy on_press=move || self.apply(form, BulkAction::Disable, Vec::new()) />
                    {catalog::export_button(Some(Signal::derive(move || selection.ids())))}
                    <Button label=common::DELETE on_press=move || open.set(Some(Open::Delete)) />
                    <Button label=t::DESELECT look=Look::Quiet on_press=move || selection.clear() />
                </div>
            </Form>
            {move || open.get().map(|which| self.dialog(which, open))}
        }
        .into_any()
    }

    /// An empty selection takes the bar away, and its dialog with it.
    fn apply(self, form: FormState, action: BulkAction, tags: Vec<String>) {
        form.submit(async move {
            let change = BulkChange { ids: self.selection.ids(), action, tags };
            let outcome = client::submit::<ChangeServers>(&(), change).await?;
            toast(
                if action == BulkAction::Delete { t::DELETED } else { t::CHANGED }
                    .with(outcome.changed),
            );
            self.selection.clear();
            self.list.reload();
            Ok(())
        });
    }

    fn dialog(self, which: Open, open: RwSignal<Option<Open>>) -> AnyView {
        let count = untrack(|| self.selection.count());
        let close = move || open.set(None);
        if let Open::Delete = which {
            let delete = move |form| self.apply(form, BulkAction::Delete, Vec::new());
            let body = crate::ui::deletion_note(crate::servers::detail::t::DELETE_BODY);
            return view! { <Confirm title=t::DELETE_TITLE.with(count) body on_confirm=delete on_close=close /> }.into_any();
        }
        let form = FormState::new();
        let tags = RwSignal::new(Vec::new());
        let action = RwSignal::new(BulkAction::AddTags);
        let choice = Choice::of(
            [(BulkAction::AddTags, t::ADD_TAGS), (BulkAction::RemoveTags, t::REMOVE_TAGS)],
            action,
        );
        view! {
            <Dialog title=t::TAG_TITLE.with(count) on_close=close>
                <Form form on_submit=move || self.apply(form, action.get(), tags.get())>
                    <TagInput form tags />
                    <Segmented label=t::CHANGE choice bare=true />
                    <DialogActions form submit=t::APPLY on_cancel=close />
                </Form>
            </Dialog>
        }
        .into_any()
    }
}
