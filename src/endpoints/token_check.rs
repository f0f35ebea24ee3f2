//! The box that says which check a token fails.

use leptos::prelude::*;
use toolyard_api::endpoint::CheckToken;
use toolyard_api::{ProblemCode, TokenCheck, TokenFault, TokenReport};

use crate::client;
use crate::i18n::Text;
use crate::json::Json;
use crate::ui::{self, Button, Code, Disclosure, Form, FormState, Input, Notice, TextField, Tone};

texts! {
    TITLE = "Why is this token refused?", "トークンが拒否される理由を調べる";
    TOKEN = "Access token", "アクセストークン";
    HINT = "It is checked against the saved settings, and not kept.", "保存済みの設定で検査します。トークンは保存されません。";
    CHECK = "Check token", "トークンを検査";
    ACCEPTED = "This token is accepted.", "このトークンは受け入れられます。";
    DENIED = "The token is valid, but a tools/list with it is refused. {}", "トークンは有効ですが、tools/list は拒否されます。{}";
    SWITCHED_OFF = "This is switched off, so every token is refused.", "オフになっているため、トークンはすべて拒否されます。";
    ISSUER = "Expected issuer", "必要な発行者";
    AUDIENCE = "Expected audience", "必要なオーディエンス";
    CLAIMS = "Claims", "クレーム";
}

/// `id` is the record's.
pub fn token_check(id: StoredValue<String>) -> AnyView {
    let (form, token, report) =
        (FormState::new(), RwSignal::new(String::new()), RwSignal::new(None));
    let submit = move || {
        let (id, check) = (id.get_value(), TokenCheck { token: token.get() });
        report.set(None);
        form.submit(async move {
            match client::submit::<CheckToken>(&id, check).await {
                Err(problem) if problem.code == ProblemCode::BadRequest => report.set(Some(None)),
                outcome => report.set(Some(Some(outcome?))),
            }
            Ok(())
        });
    };
    view! {
        <Disclosure label=t::TITLE>
            <Form form on_submit=submit>
                <TextField label=t::TOKEN form field="token" value=token input=Input::Code hint=t::HINT.get().to_owned() />
                <div class="line"><Button label=t::CHECK busy=form.busy() /></div>
                {move || report.get().map(show)}
            </Form>
        </Disclosure>
    }
    .into_any()
}

/// An endpoint that is switched off gives no report.
fn show(report: Option<TokenReport>) -> AnyView {
    let Some(report) = report else {
        return view! { <Notice tone=Tone::Failed><p>{t::SWITCHED_OFF}</p></Notice> }.into_any();
    };
    let (tone, text) = match (report.fault, report.denial) {
        (Some(fault), _) => (Tone::Failed, describe(fault).into()),
        (None, Some(denial)) => {
            (Tone::Failed, t::DENIED.with(super::authorizer::describe(denial).get()))
        }
        (None, None) => (Tone::Healthy, t::ACCEPTED.into()),
    };
    let expected = [(t::ISSUER, report.expected_issuer), (t::AUDIENCE, report.expected_audience)];
    let facts =
        expected.map(|(label, value)| (label.get(), view! { <code>{value}</code> }.into_any()));
    let claims = report
        .claims
        .map(|claims| view! { <Code label=t::CLAIMS text=Json::from_raw(&claims).pretty() /> });
    view! { <Notice tone><p>{text}</p></Notice> {ui::facts(facts.into())} {claims} }.into_any()
}

pub fn describe(fault: TokenFault) -> Text {
    let japanese = match fault {
        TokenFault::OauthOff => "このエンドポイントでは OAuth がオフです。",
        TokenFault::Malformed => "JWT ではありません。不透明なトークンは検証できません。",
        TokenFault::Unsigned => "トークンに署名がありません。",
        TokenFault::Symmetric => "トークンが鍵ペアではなく共有シークレットで署名されています。",
        TokenFault::WrongIssuer => "このエンドポイントの発行者のトークンではありません。",
        TokenFault::KeysUnavailable => "ID プロバイダーの鍵を取得できませんでした。",
        TokenFault::UnknownKey => "署名に使われた鍵がプロバイダーの鍵にありません。",
        TokenFault::BadSignature => "トークンの署名が正しくありません。",
        TokenFault::NoExpiry => "トークンに有効期限がありません。",
        TokenFault::Expired => "トークンの有効期限が切れています。",
        TokenFault::NotYetValid => "トークンはまだ有効ではありません。",
        TokenFault::NoAudience => "トークンにオーディエンスがありません。",
        TokenFault::WrongAudience => "トークンのオーディエンスがこのエンドポイントではありません。",
        TokenFault::NoSubject => "トークンにサブジェクトがありません。",
        TokenFault::Revoked => "トークンが不明か、取り消されています。",
        TokenFault::Disabled => "トークンのユーザーは無効です。",
        TokenFault::MissingScope => "このエンドポイントに必要なスコープがトークンにありません。",
        TokenFault::NotAllowed => {
            "トークンは有効ですが、この人はこのエンドポイントを利用できません。"
        }
    };
    Text(fault.english(), japanese)
}
