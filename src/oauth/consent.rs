//! The consent page: an MCP client asks to use an endpoint as the signed-in person.

use leptos::prelude::*;
use toolyard_api::endpoint::{AnswerConsent, GetConsent};
use toolyard_api::{Consent, ConsentAnswer, ConsentQuery};

use crate::client;
use crate::i18n::common;
use crate::load::Load;
use crate::shell::account;
use crate::sign_in::card_page;
use crate::ui::{self, Button, Form, FormState, Look, Notice, Tone};

texts! {
    TITLE = "Allow this client?", "このクライアントを許可しますか？";
    PUBLISHED_BY = "Published by", "公開元";
    REDIRECT = "Returns to", "戻り先";
    WHAT = "It will be able to use this endpoint's tools as you for 30 days, or until you revoke it. Clients choose their own names: allow it only if you have just asked it to connect, and know the address that it returns to.", "このクライアントは、30 日間または取り消されるまで、あなたとしてこのエンドポイントのツールを使用できます。名前はクライアントの自己申告です。自分で接続を開始し、戻り先に心当たりがある場合のみ許可してください。";
    FAULT = "The client's request cannot be allowed. {}", "クライアントのリクエストは許可できません。{}";
    NOT_YOURS = "This endpoint is not open to you. Ask a developer to add you on its Access tab, and then reload this page.", "このエンドポイントを利用する権限がありません。開発者に「アクセス」タブで追加してもらい、このページを再読み込みしてください。";
    ALLOW = "Allow", "許可";
    DECLINE = "Decline", "拒否";
    DONE = "Your answer was sent to the client. You can close this page.", "回答をクライアントに送信しました。このページは閉じてかまいません。";
}

fn request() -> String {
    window().location().search().unwrap_or_default()
}

#[component]
pub fn ConsentPage() -> impl IntoView {
    let consent =
        Load::new(|| client::submit::<GetConsent>(&(), ConsentQuery { request: request() }));
    let body = view! { {ui::loaded(consent, question)} {account()} };
    card_page(t::TITLE, "card wide", body.into_any())
}

fn question(consent: Consent) -> AnyView {
    let Consent { client_name, client_host, redirect_uri, endpoint, fault, may_connect } = consent;
    let (form, is_done) = (FormState::new(), RwSignal::new(false));
    let answer = move |allow| {
        form.submit(async move {
            let answer = ConsentAnswer { request: request(), allow };
            let destination = client::send::<AnswerConsent>(&(), &answer).await?;
            // With an application's own scheme, the browser stays on this page.
            is_done.set(true);
            _ = window().location().assign(&destination.url);
            Ok(())
        });
    };
    let code = |text: String| view! { <code>{text}</code> }.into_any();
    let mut facts = vec![(common::CLIENT.get(), view! { <bdi>{client_name}</bdi> }.into_any())];
    facts.extend(client_host.map(|host| (t::PUBLISHED_BY.get(), code(host))));
    facts.push((t::REDIRECT.get(), code(redirect_uri)));
    facts.extend(
        endpoint.map(|at| {
            (common::ENDPOINT.get(), view! { <p>{at.name}</p> {code(at.url)} }.into_any())
        }),
    );
    let obstacle =
        fault.map(|fault| t::FAULT.with(fault)).or((!may_connect).then(|| t::NOT_YOURS.into()));
    let note = match obstacle {
        Some(text) => view! { <Notice tone=Tone::Warning><p>{text}</p></Notice> }.into_any(),
        None => view! { <p class="hint">{t::WHAT}</p> }.into_any(),
    };
    let actions = move || {
        match is_done.get() {
        true => view! { <Notice><p>{t::DONE}</p></Notice> }.into_any(),
        false => view! {
            <div class="dialog-actions">
                <Button label=t::DECLINE on_press=move || answer(false) />
                {may_connect.then(|| view! { <Button label=t::ALLOW look=Look::Primary busy=form.busy() /> })}
            </div>
        }
        .into_any(),
    }
    };
    view! { <Form form on_submit=move || answer(true)>{ui::facts(facts)} {note} {actions}</Form> }
        .into_any()
}
