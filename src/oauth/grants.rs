//! The clients that people have allowed: one's own, or everyone's at an endpoint.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::{ListGrants, ListOwnGrants, RevokeGrant, RevokeOwnGrant};
use toolyard_api::{Grant, GrantList};

use crate::client;
use crate::i18n::common;
use crate::load::Load;
use crate::time::Time;
use crate::ui::{self, Button, Confirm, FormState, LongTable, Look, credential, toast};

texts! {
    TITLE = "Allowed clients", "許可済みのクライアント";
    NONE = "No client has been allowed.", "許可済みのクライアントはありません。";
    RENEWED = "Last token", "最終トークン発行";
    ASK = "Revoke {}?", "{} を取り消しますか？";
    ASK_BODY = "Its tokens stop working at once. It can ask to be allowed again.", "トークンは直ちに無効になります。クライアントは再度許可を求めることができます。";
    REVOKED = "Revoked.", "取り消しました。";
}

/// `endpoint` is a record's id.
#[component]
pub fn Grants(endpoint: Option<String>) -> impl IntoView {
    let is_own = endpoint.is_none();
    let grants = Load::new(move || {
        let endpoint = endpoint.clone();
        async move {
            match endpoint {
                Some(id) => client::send::<ListGrants>(&id, &()).await,
                None => client::send::<ListOwnGrants>(&(), &()).await,
            }
        }
    });
    let asked = RwSignal::new(None::<Grant>);
    let row = move |grant: Grant| {
        let Grant { client_name, redirect_uri, username, endpoint, renewed_at, .. } = grant.clone();
        let name = credential::t::REVOKE_NAMED.with(&client_name);
        vec![
            view! { <span title=redirect_uri>{client_name}</span> }.into_any(),
            if is_own { endpoint } else { username }.into_any(),
            view! { <Time at=renewed_at /> }.into_any(),
            view! { <Button label=credential::t::REVOKE name look=Look::Quiet on_press=move || asked.set(Some(grant.clone())) /> }.into_any(),
        ]
    };
    let search = RwSignal::default();
    let table = move |GrantList { items }| {
        if items.is_empty() {
            return view! { <p class="hint">{t::NONE}</p> }.into_any();
        }
        let whose = if is_own { common::ENDPOINT } else { common::USERNAME };
        let columns = vec![common::CLIENT, whose, t::RENEWED, common::ACTIONS];
        let text =
            |grant: &Grant| format!("{} {} {}", grant.client_name, grant.username, grant.endpoint);
        let texts = items.iter().map(text).collect();
        let row = Arc::new(move |index: usize| row(items[index].clone()));
        LongTable { label: t::TITLE, columns, texts, row }.view(search)
    };
    let confirm = move |Grant { id, client_name, .. }| {
        let revoke = move |form: FormState| {
            let id = id.clone();
            form.submit(async move {
                match is_own {
                    true => client::send::<RevokeOwnGrant>(&id, &()).await?,
                    false => client::send::<RevokeGrant>(&id, &()).await?,
                }
                asked.set(None);
                grants.reload();
                toast(t::REVOKED);
                Ok(())
            });
        };
        view! { <Confirm title=t::ASK.with(client_name) body=t::ASK_BODY action=credential::t::REVOKE on_confirm=revoke on_close=move || asked.set(None) /> }
    };
    view! {
        <section class="section">
            <h2>{t::TITLE}</h2>
            {ui::loaded(grants, table)}
            {move || asked.get().map(confirm)}
        </section>
    }
    .into_any()
}
