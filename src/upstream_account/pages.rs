//! The page where a person connects their own account, and the one that a provider returns to.

use leptos::prelude::*;
use toolyard_api::endpoint::{FinishUpstreamSignIn, GetServer, GetUpstreamAccount};
use toolyard_api::{
    AccountMode, AccountOf, OAuthSettings, Pairs, Problem, ProblemCode, Server, SignInCallback,
    Transport,
};

use super::panel::{Demand, saved_panel, stored_panel, t as words};
use crate::i18n::common;
use crate::load::Load;
use crate::routes::Route;
use crate::sign_in::card_page;
use crate::test_run::Diagnosis;
use crate::ui::{self, Notice, PageHeader, Spinner, Tone};
use crate::{client, navigation, shell};

texts! {
    INTRO = "Calls that you make to {} through Toolyard use this account.", "Toolyard 経由で {} を呼び出すときは、このアカウントが使われます。";
    THEN = "Once it is connected, try again in your MCP client.", "接続後、MCP クライアントで再試行してください。";
    NOT_PERSONAL = "This server does not use each person's own account, so there is nothing to connect here.", "このサーバーは各自のアカウントを使用しないため、ここで接続するものはありません。";
    DONE = "The account is connected. You can close this tab.", "アカウントを接続しました。このタブは閉じてかまいません。";
    UNKNOWN = "This sign-in has expired, was used already, or began in another session. Close this tab, and connect again from the page where you began.", "このサインインは期限切れか、使用済みか、別のセッションで開始されたものです。このタブを閉じて、元のページから接続し直してください。";
}

#[component]
pub fn AccountPage(id: String) -> impl IntoView {
    ui::record_page::<GetServer>(common::SERVERS, id, account_page)
}

fn account_page(server: Server) -> AnyView {
    let crumbs = vec![
        (common::SERVERS.into(), Route::Servers.href()),
        (server.name.clone(), Route::Server(server.id.clone()).href()),
    ];
    let (intro, panel) = match server.transport.is_personal() {
        true => (
            format!("{} {}", t::INTRO.with(&server.name), t::THEN.get()),
            Some(saved_panel(&server, (|| {}).into())),
        ),
        false => (t::NOT_PERSONAL.into(), None),
    };
    view! { <PageHeader title=words::TITLE crumbs /> <p>{intro}</p> {panel} }.into_any()
}

/// For someone with no access to the console, who cannot read the server's record.
pub fn guest_page(id: String) -> AnyView {
    let of = AccountOf { server_id: Some(id.clone()), transport: None };
    let name = Load::new(move || {
        let of = of.clone();
        async move {
            match client::send::<GetUpstreamAccount>(&(), &of).await {
                Err(problem) if problem.code == ProblemCode::Forbidden => Ok(None),
                account => Ok(Some(account?.server_name)),
            }
        }
    });
    let body = move |name: Option<String>| {
        let Some(name) = name else { return view! { <p>{t::NOT_PERSONAL}</p> }.into_any() };
        let oauth = OAuthSettings { account: AccountMode::Personal, ..Default::default() };
        let transport =
            Transport::StreamableHttp { url: String::new(), headers: Pairs::new(), oauth };
        let panel = stored_panel(id.clone(), transport, Demand::provide(), (|| {}).into());
        view! { <p>{t::INTRO.with(name)}</p> {panel} <p class="hint">{t::THEN}</p> }.into_any()
    };
    card_page(words::TITLE, "card", (ui::loaded(name, body), shell::account()).into_any())
}

pub fn guest_callback_page() -> AnyView {
    card_page(words::TITLE, "card", callback_outcome())
}

#[component]
pub fn CallbackPage() -> impl IntoView {
    view! { <PageHeader title=words::TITLE /> {callback_outcome()} }
}

fn callback_outcome() -> AnyView {
    let given =
        |name| Some(navigation::query_value(name).get_untracked()).filter(|v| !v.is_empty());
    let callback = SignInCallback {
        state: given("state").unwrap_or_default(),
        code: given("code"),
        iss: given("iss"),
        error: given("error"),
        error_description: given("error_description"),
    };
    let finished = Load::new(move || {
        let callback = callback.clone();
        async move {
            let sign_in = client::send::<FinishUpstreamSignIn>(&(), &callback).await?;
            if let Some(failure) = sign_in.failure {
                return Err(Problem::from(failure).into());
            }
            // This works only in a window that the console opened.
            _ = window().close();
            Ok(())
        }
    });
    let outcome = move || match (finished.value.get(), finished.state.problem.get()) {
        (Some(()), _) => view! { <Notice tone=Tone::Healthy><p>{t::DONE}</p></Notice> }.into_any(),
        (_, Some(problem))
            if matches!(problem.code, ProblemCode::NotFound | ProblemCode::InvalidInput) =>
        {
            view! { <Notice tone=Tone::Failed><p>{t::UNKNOWN}</p></Notice> }.into_any()
        }
        (_, Some(problem)) => view! { <Diagnosis problem /> }.into_any(),
        (None, None) => view! { <Spinner /> }.into_any(),
    };
    outcome.into_any()
}
