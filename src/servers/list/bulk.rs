//! The bar of actions on the ticked servers.

use leptos::prelude::*;
use toolyard_api::endpoint::ChangeServers;
use toolyard_api::{BulkAction, BulkChange};

use super::query::ListQuery;
use super::selection::Selection;
use crate::i18n::common;
use crate::ui::{
    Button, Choice, Confirm, Dialog, DialogActions, Form, FormState, Handler, Look, Segmented,
    TagInput, toast,
};
use crate::{catalog, client};

texts! {
    BAR = "Selected servers", "選択したサーバー";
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
struct Bulk {
    selection: Selection,
    open: RwSignal<Option<Open>>,
    on_change: StoredValue<Handler>,
}

impl Bulk {
    fn apply(self, form: FormState, action: BulkAction, tags: Vec<String>) {
        form.submit(async move {
            let change = BulkChange { ids: self.selection.ids(), action, tags };
            let outcome = client::submit::<ChangeServers>(&(), change).await?;
            toast(
                if action == BulkAction::Delete { t::DELETED } else { t::CHANGED }
                    .with(outcome.changed),
            );
            self.open.set(None);
            self.selection.clear();
            self.on_change.read_value().run();
            Ok(())
        });
    }

    fn dialog(self, open: Open) -> AnyView {
        let count = untrack(|| self.selection.count());
        let close = move || self.open.set(None);
        if let Open::Delete = open {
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

pub fn bar(
    selection: Selection,
    query: ListQuery,
    total: Memo<Option<u32>>,
    on_change: impl Into<Handler>,
) -> AnyView {
    let bulk = Bulk {
        selection,
        open: RwSignal::new(None),
        on_change: StoredValue::new(on_change.into()),
    };
    let is_shown = Memo::new(move |_| selection.count() > 0);
    let actions = move || {
        let form = FormState::new();
        let busy = form.busy();
        let rest = move || {
            let total = total.get().filter(|total| selection.count() < *total as usize)?;
            let take_all = move || form.submit(selection.take_all(query.get()));
            Some(
                view! { <Button label=t::SELECT_ALL.with(total) look=Look::Quiet busy on_press=take_all /> },
            )
        };
        view! {
            <section class="bulk-bar" aria-label=t::BAR>
                <Form form on_submit=|| {}>
                    <div class="line">
                        <strong role="status">{move || t::SELECTED.with(selection.count())}</strong>
                        {rest}
                        <Button label=t::TAG on_press=move || bulk.open.set(Some(Open::Tag)) />
                        <Button label=t::SWITCH_ON busy on_press=move || bulk.apply(form, BulkAction::Enable, Vec::new()) />
                        <Button label=t::SWITCH_OFF busy on_press=move || bulk.apply(form, BulkAction::Disable, Vec::new()) />
                        {catalog::export_button(Some(Signal::derive(move || selection.ids())))}
                        <Button label=common::DELETE on_press=move || bulk.open.set(Some(Open::Delete)) />
                        <Button label=t::DESELECT look=Look::Quiet on_press=move || selection.clear() />
                    </div>
                </Form>
            </section>
        }
    };
    (move || is_shown.get().then(actions), move || bulk.open.get().map(|open| bulk.dialog(open)))
        .into_any()
}
