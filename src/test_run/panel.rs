//! The Test Run panel beside a server's form. It uses the form as it stands and saves nothing.

use leptos::prelude::*;
use toolyard_api::{AccountOf, Transport};

use super::item::Kind;
use super::listing::Listing;
use super::runner::{Bench, Runner};
use super::via::Via;
use crate::i18n::common;
use crate::ui::{Button, Choice, Control, Field, Icon, Notice, Select, Tone};
use crate::upstream_account::{AccountPanel, Demand};

texts! {
    TITLE = "Test Run", "テスト実行";
    LOAD = "Load tools", "ツールを読み込む";
    INTRO = "Try the form as it stands. Nothing is saved, but the server really runs and calls are real.", "現在のフォームの内容で試せます。保存はされませんが、サーバーは実際に動作し、呼び出しも実際に行われます。";
    STALE = "The form has changed, so this list may be out of date. Load tools again.", "フォームが変更されたため、この一覧は古い可能性があります。ツールを再度読み込んでください。";
}

#[component]
pub fn TestRunPanel(
    /// The form's transport as it stands.
    transport: Memo<Transport>,
    /// What the form's masked values stand for, once that is known.
    revealed: RwSignal<Option<Transport>>,
    /// Checks the form; gives `None` after showing its errors.
    via: Callback<(), Option<Via>>,
) -> impl IntoView {
    let listing = Listing::new(Kind::Tool);
    let bench = Bench::new(via);
    let wanted = RwSignal::new(String::new());
    let picked = Memo::new(move |_| listing.picked(&wanted.read()));
    let asked = StoredValue::new(None);
    // A load that is cancelled leaves the earlier list, so a transport counts once it has answered.
    let tested = Memo::new(move |_| listing.outcome.with(|_| asked.get_value()));
    let demand = Demand::provide();
    let account_of =
        |Via { test, .. }| AccountOf { server_id: test.server_id, transport: Some(test.transport) };
    let shown = Signal::derive(move || {
        let via = listing.asked.get()?;
        Some((account_of(via.clone()), via.test.transport))
    });
    let current = Callback::new(move |()| via.run(()).map(account_of));
    let load = move || {
        if let Some(via) = via.run(()) {
            demand.0.set(false);
            asked.set_value(Some(transport.get()));
            listing.load(via);
        }
    };
    let unmasked = move |mut transport: Transport| {
        _ = transport.unmask(revealed.read().as_ref());
        transport
    };
    let is_stale = Memo::new(move |_| {
        picked.read().is_some() && tested.get().map(unmasked) != Some(unmasked(transport.get()))
    });
    let picker = move || {
        let names: Vec<_> =
            listing.items().iter().map(|item| (item.key.clone(), item.key.clone())).collect();
        let current =
            move || picked.read().as_ref().map(|item| item.key.clone()).unwrap_or_default();
        let description = Signal::derive(move || {
            picked.read().as_ref().map(|item| item.description().to_owned()).unwrap_or_default()
        });
        let control = Control::new(Signal::default());
        (!names.is_empty()).then(|| {
            let choice = Choice::new(names, current, move |key| wanted.set(key));
            view! { <Field label=common::TOOL control hint=description><Select choice control /></Field> }
        })
    };
    view! {
        <section class="test-run" aria-label=t::TITLE>
            <div class="section-head">
                <h2>{t::TITLE}</h2>
                <Button label=t::LOAD icon=Icon::REFRESH busy=listing.attempt.busy() on_press=load />
            </div>
            {move || picked.read().is_none().then(|| view! { <p class="hint">{t::INTRO}</p> })}
            <AccountPanel shown current demand on_change=load />
            {listing.state()}
            {move || is_stale.get().then(|| view! { <Notice tone=Tone::Warning><p>{t::STALE}</p></Notice> })}
            {picker}
            {move || picked.get().map(|item| view! { <Runner bench item /> })}
            {move || bench.is_unused().then(|| listing.evidence())}
        </section>
    }
}
