//! The table of API keys, with what can be done to each.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::{DeleteApiKey, ListApiKeys, RotateApiKey};
use toolyard_api::{ApiKey, ApiKeyList, EndpointLink, RecordLink, Role};

use super::{edit, owner, scope};
use crate::endpoints::public_badge;
use crate::i18n::{Text, common};
use crate::load::Load;
use crate::ui::credential::{ShownOnce, t as shared, time_or_never};
use crate::ui::{self, Badge, Button, Confirm, Empty, FormState, Icon, LongTable, Look, Tone};
use crate::{backend, client, time};

const ENDPOINTS_SHOWN: usize = 8;

texts! {
    NONE = "No keys yet. An MCP client presents a key to reach the endpoints that it is scoped to.", "キーはまだありません。MCP クライアントはキーを提示して、許可されたエンドポイントに接続します。";
    EXPIRED = "Expired", "期限切れ";
    ROTATE = "Rotate", "再発行";
    ROTATE_NAMED = "Rotate {}", "{} を再発行";
    ROTATE_BODY = "You get a new key with the same settings. The old one stops working at once.", "同じ設定で新しいキーを発行します。古いキーは直ちに使えなくなります。";
}

#[derive(Clone)]
enum Open {
    /// `None` is a new key.
    Edit(Option<ApiKey>),
    Rotate(ApiKey),
    Revoke(ApiKey),
}

#[component]
pub fn KeyList(
    /// Shows only the keys of the endpoint with this slug.
    #[prop(optional)]
    only: Option<String>,
) -> impl IntoView {
    let only = StoredValue::new(only);
    let keys = Load::new(|| client::send::<ListApiKeys>(&(), &()));
    let open = RwSignal::new(None);
    let shown_once = RwSignal::new(None);
    let search = RwSignal::default();
    let table = move |ApiKeyList { mut items }| {
        items.retain(|key| only.read_value().iter().all(|slug| key.endpoints.contains(slug)));
        if items.is_empty() {
            return view! { <Empty message=t::NONE /> }.into_any();
        }
        let columns = vec![
            common::NAME,
            owner::t::OWNER,
            scope::t::ENDPOINTS,
            edit::t::RATE,
            shared::EXPIRES,
            shared::LAST_USED,
            common::ACTIONS,
        ];
        let text = |key: &ApiKey| {
            let owner = key.username.as_deref().unwrap_or_default();
            format!("{} {} {owner} {}", key.name, key.prefix, key.endpoints.join(" "))
        };
        let texts = items.iter().map(text).collect();
        let row = Arc::new(move |index: usize| row(items[index].clone(), open));
        LongTable { label: common::API_KEYS, columns, texts, row }.view(search)
    };
    let finish = Callback::new(move |changed: Option<ApiKey>| {
        open.set(None);
        if let Some(key) = changed {
            shown_once.set(key.key);
            keys.reload();
        }
    });
    let dialog = move || {
        Some(match open.get()? {
            Open::Edit(None) => edit::dialog(None, only.get_value().into_iter().collect(), finish),
            Open::Edit(Some(key)) => edit::dialog(Some(key.clone()), key.endpoints, finish),
            Open::Rotate(key) => confirm(key, true, finish),
            Open::Revoke(key) => confirm(key, false, finish),
        })
    };
    view! {
        <section class="section">
            <div class="section-head">
                <h2>{common::API_KEYS}</h2>
                <Button label=edit::t::NEW icon=Icon::PLUS on_press=move || open.set(Some(Open::Edit(None))) />
            </div>
            {move || shown_once.get().map(|secret| view! { <ShownOnce secret /> })}
            {ui::loaded(keys, table)}
            {dialog}
        </section>
    }
}

fn confirm(key: ApiKey, is_rotation: bool, finish: Callback<Option<ApiKey>>) -> AnyView {
    let (title, body, action) = match is_rotation {
        true => (t::ROTATE_NAMED, t::ROTATE_BODY, t::ROTATE),
        false => (shared::REVOKE_NAMED, shared::REVOKE_BODY, shared::REVOKE),
    };
    let title = title.with(&key.name);
    let on_confirm = move |form: FormState| {
        let key = key.clone();
        form.submit(async move {
            finish.run(Some(match is_rotation {
                true => client::send::<RotateApiKey>(&key.id, &()).await?,
                false => client::send::<DeleteApiKey>(&key.id, &()).await.map(|()| key)?,
            }));
            Ok(())
        });
    };
    view! { <Confirm title body action on_confirm on_close=move || finish.run(None) /> }.into_any()
}

fn row(key: ApiKey, open: RwSignal<Option<Open>>) -> Vec<AnyView> {
    let action = |label: Text, name: Text, dialog: Open| {
        view! { <Button label name=name.with(&key.name) look=Look::Quiet on_press=move || open.set(Some(dialog.clone())) /> }
    };
    let is_mine = key.user_id.is_none() || key.user_id == backend::user().map(|user| user.id);
    let actions = (is_mine || backend::has_role(Role::Admin)).then(|| {
        [
            action(common::EDIT, common::EDIT_NAMED, Open::Edit(Some(key.clone()))),
            action(t::ROTATE, t::ROTATE_NAMED, Open::Rotate(key.clone())),
            action(shared::REVOKE, shared::REVOKE_NAMED, Open::Revoke(key.clone())),
        ]
    });
    let link = |EndpointLink { kind, id, name, public, .. }| {
        (ui::record_links(vec![RecordLink { kind, id, name }]), public_badge(public))
    };
    let more = key
        .links
        .len()
        .checked_sub(ENDPOINTS_SHOWN)
        .filter(|more| *more > 0)
        .map(|more| common::AND_MORE.with(more));
    let links = key.links.into_iter().take(ENDPOINTS_SHOWN).map(link).collect_view();
    let expiry = match key.expires_at {
        Some(at) if time::is_past(&at) => {
            view! { <Badge label=t::EXPIRED tone=Tone::Warning /> }.into_any()
        }
        at => time_or_never(at),
    };
    vec![
        view! { {key.name} " " <code class="hint">{key.prefix} "…"</code> }.into_any(),
        key.username.unwrap_or(owner::t::SERVICE.into()).into_any(),
        view! { <span class="links">{links} <span class="hint">{more}</span></span> }.into_any(),
        key.calls_per_minute.map_or(edit::t::NO_LIMIT.into(), |rate| rate.to_string()).into_any(),
        expiry,
        time_or_never(key.last_used_at),
        actions.into_any(),
    ]
}
