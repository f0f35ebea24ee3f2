//! Signing in: at first, again after a session ends, and as the first admin.

use leptos::prelude::*;
use toolyard_api::endpoint::{SetUp, SignIn};
use toolyard_api::{Credentials, FirstAdmin, limits};

use crate::i18n::{Text, common};
use crate::oauth::{provider_buttons, sign_in_elsewhere};
use crate::routes::Route;
use crate::settings::LanguagePicker;
use crate::ui::{Button, Dialog, Form, FormState, Icon, Input, Look, Notice, TextField};
use crate::{backend, client, navigation};

texts! {
    SIGN_IN = "Sign in", "サインイン";
    FIRST_ADMIN = "Create the first admin", "最初の管理者を作成";
    CREATE_ADMIN = "Create admin", "管理者を作成";
    PASSWORD_RULE = "At least {} characters.", "{} 文字以上。";
    NO_USERS = "Toolyard has no users yet. To create the first admin, open the set-up link that the backend printed when it started.", "ユーザーがまだいません。最初の管理者を作成するには、バックエンドが起動時に表示したセットアップリンクを開いてください。";
    EXPIRED = "Your session has ended", "セッションが終了しました";
    EXPIRED_BODY = "Sign in again to go on. What you typed is kept.", "続けるにはもう一度サインインしてください。入力内容は保持されています。";
}

pub fn password_rule() -> String {
    t::PASSWORD_RULE.with(limits::PASSWORD_MIN)
}

/// The whole page for someone who is not signed in.
#[component]
pub fn Entrance(route: Memo<Route>) -> impl IntoView {
    let hash = window().location().hash().unwrap_or_default();
    let token =
        hash.strip_prefix('#').filter(|_| route.get_untracked() == Route::Setup).map(str::to_owned);
    let (title, body) = match (untrack(backend::session).setup_needed, token) {
        (true, Some(token)) => (t::FIRST_ADMIN, credentials_form(Some(token))),
        (true, None) => {
            (t::FIRST_ADMIN, view! { <Notice><p>{t::NO_USERS}</p></Notice> }.into_any())
        }
        (false, _) => (t::SIGN_IN, (provider_buttons(), credentials_form(None)).into_any()),
    };
    card_page(title, "card", body)
}

/// A page of one card, without the console's frame.
pub fn card_page(title: Text, class: &'static str, body: AnyView) -> AnyView {
    document().set_title(&format!("{} · Toolyard", title.get()));
    view! {
        <main class="entrance">
            <p class="brand">{Icon::LOGO} "Toolyard"</p>
            <div class=class><h1>{title}</h1>{body}</div>
            <LanguagePicker bare=true />
        </main>
    }
    .into_any()
}

/// Asks for the password over the current page when a call finds the session gone.
#[component]
pub fn SignInAgain() -> impl IntoView {
    let is_expired = Memo::new(|_| client::is_expired());
    move || {
        is_expired.get().then(|| {
            view! {
                <Dialog title=t::EXPIRED on_close=|| {}>
                    <p>{t::EXPIRED_BODY}</p>
                    {if backend::user().is_some_and(|user| user.issuer.is_some()) { sign_in_elsewhere() } else { credentials_form(None) }}
                </Dialog>
            }
        })
    }
}

/// With a set-up token it makes the first admin; without, it signs in.
fn credentials_form(setup_token: Option<String>) -> AnyView {
    let form = FormState::new();
    let known = backend::user().map(|user| user.username);
    let is_known = known.is_some();
    let username = RwSignal::new(known.unwrap_or_default());
    let password = RwSignal::new(String::new());
    let (label, input, hint) = match setup_token {
        Some(_) => (t::CREATE_ADMIN, Input::NewPassword, password_rule()),
        None => (t::SIGN_IN, Input::Password, String::new()),
    };
    let submit = move || {
        let (username, password, token) = (username.get(), password.get(), setup_token.clone());
        form.submit(async move {
            let session = match token {
                Some(token) => {
                    client::submit::<SetUp>(&(), FirstAdmin { token, username, password }).await?
                }
                None => client::submit::<SignIn>(&(), Credentials { username, password }).await?,
            };
            if Route::current() == Route::Setup {
                navigation::replace(&Route::Servers.href());
            }
            backend::set_session(session);
            client::resume();
            Ok(())
        });
    };
    view! {
        <Form form on_submit=submit>
            <TextField label=common::USERNAME form field="username" value=username input=Input::Username autofocus=!is_known />
            <TextField label=common::PASSWORD form field="password" value=password input hint autofocus=is_known />
            <Button label look=Look::Primary busy=form.busy() />
        </Form>
    }
    .into_any()
}
