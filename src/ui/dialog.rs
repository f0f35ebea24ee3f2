//! Native modal dialogs. A dialog is open for as long as it is in the view.

use leptos::prelude::*;

use super::{Button, Form, FormState, Handler, Look};
use crate::i18n::common;
use crate::page;

#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    /// Called for Esc; it should take the dialog out of the view.
    #[prop(into)]
    on_close: Handler,
    /// `wide` or `palette`.
    #[prop(optional)]
    class: &'static str,
    children: Children,
) -> impl IntoView {
    let element = NodeRef::<leptos::html::Dialog>::new();
    let title_id = page::unique_id();
    let opener = StoredValue::new_local(document().active_element());
    Effect::new(move || _ = element.get().map(|dialog| dialog.show_modal()));
    // Removing an open dialog does not hand the focus back as closing it does.
    on_cleanup(move || {
        let opener = opener.try_get_value().flatten();
        request_animation_frame(move || page::restore_focus(opener));
    });
    let closed = move |_| {
        on_close.run();
        // A dialog that may not be dismissed is still in the view, and opens again.
        request_animation_frame(move || {
            _ = element.try_get_untracked().flatten().map(|dialog| dialog.show_modal());
        });
    };
    view! {
        <dialog node_ref=element class=format!("dialog {class}") aria-labelledby=title_id.clone() on:close=closed>
            <h2 id=title_id.clone()>{title}</h2>
            {children()}
        </dialog>
    }
}

/// Cancel and the submit button, at the end of a dialog's form.
#[component]
pub fn DialogActions(
    form: FormState,
    #[prop(into)] submit: String,
    #[prop(into)] on_cancel: Handler,
    #[prop(default = Look::Primary)] look: Look,
) -> impl IntoView {
    view! {
        <div class="dialog-actions">
            <Button label=common::CANCEL on_press=on_cancel />
            <Button label=submit look busy=form.busy() />
        </div>
    }
}

/// Asks before something that cannot be undone. `on_confirm` submits the form it is given.
#[component]
pub fn Confirm(
    #[prop(into)] title: String,
    #[prop(into)] body: String,
    #[prop(into, default = common::DELETE.into())] action: String,
    #[prop(into)] on_confirm: Callback<(FormState,)>,
    #[prop(into)] on_close: Handler,
) -> impl IntoView {
    let form = FormState::new();
    let on_cancel = on_close.clone();
    view! {
        <Dialog title on_close>
            <Form form on_submit=move || on_confirm.run((form,))>
                <p>{body}</p>
                <DialogActions form submit=action look=Look::Danger on_cancel />
            </Form>
        </Dialog>
    }
}
