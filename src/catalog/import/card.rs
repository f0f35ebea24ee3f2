//! One server of an import's preview.

use leptos::prelude::*;
use toolyard_api::catalog::NoteCode;
use toolyard_api::{Feature, Transport};

use super::plan::{Action, Plan};
use crate::i18n::{Text, common};
use crate::ui::{Badge, Checkbox, Choice, Control, Field, FormState, Icon, Segmented};
use crate::{backend, problems};

texts! {
    INCLUDE = "Import", "インポートする";
    CLASH = "A server named {} exists", "{} という名前のサーバーがあります";
    SKIP = "Skip", "スキップ";
    RENAME = "Rename", "名前を変える";
    REPLACE = "Replace", "置き換える";
    MAY_DISCONNECT = "If this changes its URL, the accounts that are connected to it are disconnected.", "URL が変わる場合、接続済みのアカウントは接続が解除されます。";
    OFF = "Comes in switched off", "オフの状態で追加されます";
    SEND = "Send the secret {} to", "シークレット {} を次の宛先に渡す:";
    CONFIRM = "Confirm this, or leave the server out.", "同意するか、このサーバーを除外してください。";
}

pub const SETTLEMENTS: [(Action, Text); 3] =
    [(Action::Skip, t::SKIP), (Action::Add, t::RENAME), (Action::Replace, t::REPLACE)];

pub fn view(plan: Plan, form: FormState, index: usize) -> AnyView {
    let item = plan.item(index);
    let (title, is_enabled, clash) = {
        let server = &plan.preview.read_value().servers[index];
        (server.name.clone(), server.enabled, server.clash.clone())
    };
    let is_taken = Memo::new(move |_| item.action.get() != Action::Skip);
    let decision = match clash {
        Some(clash) => {
            let settle = move |action| {
                form.clear(&index.to_string());
                plan.settle([index].into_iter(), action);
            };
            let choice = Choice::new(SETTLEMENTS, move || item.action.get(), settle);
            view! { <Segmented label=t::CLASH.with(clash.name) choice /> }.into_any()
        }
        None => {
            let take = move |yes| item.action.set(if yes { Action::Add } else { Action::Skip });
            view! { <Checkbox label=t::INCLUDE checked=is_taken on_change=take /> }.into_any()
        }
    };
    let off = (!is_enabled).then(|| view! { <Badge label=t::OFF icon=Icon::OFF /> });
    view! {
        <li>
            <div class="import-card" role="group" aria-label=title.clone()>
                <div class="section-head"><h3>{title.clone()} {off}</h3> {decision}</div>
                {move || (item.action.get() == Action::Replace && backend::offers(Feature::UpstreamAccounts)).then(|| view! { <p class="hint">{t::MAY_DISCONNECT}</p> })}
                {move || is_taken.get().then(|| untrack(|| details(plan, form, index)))}
            </div>
        </li>
    }
    .into_any()
}

fn details(plan: Plan, form: FormState, index: usize) -> AnyView {
    let item = plan.item(index);
    let transport = Memo::new(move |_| plan.review(index));
    let is_shown = Callback::new(move |code| match code {
        NoteCode::LiteralCredential => !plan.moves_tokens.get(),
        code => code != NoteCode::UsesSecret,
    });
    (
        name(plan, form, index),
        item.setup.fields(form, format!("{index}."), plan.secrets.into()),
        item.setup.summary(transport, is_shown),
        consents(plan, form, index, transport),
    )
        .into_any()
}

/// The name's field also shows the errors that have no field of their own.
fn name(plan: Plan, form: FormState, index: usize) -> AnyView {
    let name = plan.item(index).name;
    let control = Control::new(Signal::derive(move || {
        form.errors_below(&index.to_string()).into_iter().find_map(|(field, error)| {
            let message = problems::describe_field(&error);
            match field.split('.').next() {
                Some("inputs" | "consent") => None,
                Some("name") => Some(message),
                _ => Some(format!("{field}: {message}")),
            }
        })
    }));
    let edit = move |event: leptos::ev::Event| {
        name.set(event_target_value(&event));
        form.clear(&format!("{index}.name"));
    };
    view! {
        <Field label=common::NAME control>
            <input
                id=control.id()
                class="input"
                autocomplete="off"
                aria-invalid=control.invalid()
                aria-describedby=control.notes_id()
                prop:value=name
                on:input=edit
            />
        </Field>
    }
    .into_any()
}

/// A tick holds for one destination: if an answer changes that, it must be given again.
fn consents(plan: Plan, form: FormState, index: usize, transport: Memo<Transport>) -> AnyView {
    let agreed = plan.item(index).agreed;
    let consents = Memo::new(move |_| plan.consents(index, &transport.read()));
    let tick = move |consent: (String, String)| {
        let label = format!("{} {}", t::SEND.with(&consent.0), consent.1);
        let consent = StoredValue::new(consent);
        let is_agreed = move || agreed.read().contains(&consent.read_value());
        let control = Control::new(Signal::derive(move || {
            let is_refused = form.error(&format!("{index}.consent")).is_some() && !is_agreed();
            is_refused.then(|| t::CONFIRM.into())
        }));
        let change = move |event: leptos::ev::Event| {
            let mut agreed = agreed.write();
            agreed.retain(|other| *other != *consent.read_value());
            agreed.extend(event_target_checked(&event).then(|| consent.get_value()));
        };
        view! {
            <div class="consent">
                <label class="checkbox">
                    <input type="checkbox" aria-invalid=control.invalid() aria-describedby=control.notes_id() prop:checked=is_agreed on:change=change />
                    {label}
                </label>
                {control.notes(Signal::default())}
            </div>
        }
    };
    (move || consents.get().into_iter().map(tick).collect_view()).into_any()
}
