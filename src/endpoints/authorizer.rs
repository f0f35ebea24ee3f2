//! An endpoint's authorizer: its fields, examples to start from, and a tester.

use leptos::prelude::*;
use toolyard_api::endpoint::TestAuthorizer;
use toolyard_api::{
    AUTHORIZER_EXAMPLES, Authorizer, AuthorizerTest, Denial, FieldCode, FieldError, Problem,
    RecordKind, Verdict,
};

use crate::client;
use crate::i18n::{Text, common};
use crate::ui::{
    Button, Choice, Code, Disclosure, Form, FormState, Input, Notice, Segmented, TextField, Tone,
};

const SAMPLE: &str = r#"{
  "body": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "add", "arguments": {}}},
  "queryParams": {},
  "headers": {},
  "auth": {"type": "oauth", "providerId": "builtin", "claims": {"sub": "1", "email": "ann@example.com"}}
}"#;
const PYTHON: &str = r#"import hmac, os

def _authorize(request):
    given = request["headers"].get("x-token", "")
    return hmac.compare_digest(given, os.environ["TOKEN"])"#;
const JAVASCRIPT: &str = r#"export function _authorize({ auth }) {
  return process.env.ALLOWED.split(",").includes(auth.claims.sub);
}"#;

texts! {
    AUTHORIZER = "Authorizer", "オーソライザー";
    NONE = "None", "なし";
    EXPRESSION = "Expression", "式";
    FUNCTION = "Function", "関数";
    ABOUT = "It runs on every request, sees body, queryParams, headers and auth, and must answer true.", "すべてのリクエストで実行されます。body、queryParams、headers、auth を参照でき、true を返す必要があります。";
    SOURCE = "CEL expression", "CEL 式";
    NAME = "Function name", "関数名";
    NAME_HINT = "A function of this script server. Its name starts with an underscore, so it is never a tool.", "このスクリプトサーバーの関数です。名前はアンダースコアで始まるため、ツールにはなりません。";
    EXAMPLES = "Examples", "例";
    EXAMPLE = "Example {}", "例 {}";
    TESTER = "Test the authorizer", "オーソライザーをテスト";
    SAMPLE = "Sample request", "サンプルリクエスト";
    SAMPLE_HINT = "It tests the authorizer above, saved or not. For an anonymous caller, auth is null.", "上のオーソライザーを、保存前でもテストできます。匿名の呼び出し元では auth は null です。";
    TEST = "Test", "テスト";
    ALLOWED = "This request is let in.", "このリクエストは許可されます。";
    REFUSED = "This request is refused. {}", "このリクエストは拒否されます。{}";
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    None,
    Expression,
    Function,
}

#[derive(Clone, Copy)]
pub struct AuthorizerDraft {
    kind: RwSignal<Kind>,
    expression: RwSignal<String>,
    function: RwSignal<String>,
}

impl AuthorizerDraft {
    pub fn new(saved: Option<Authorizer>) -> Self {
        let (kind, expression, function) = match saved {
            None => (Kind::None, None, None),
            Some(Authorizer::Expression(source)) => (Kind::Expression, Some(source), None),
            Some(Authorizer::Function(name)) => (Kind::Function, None, Some(name)),
        };
        Self {
            kind: RwSignal::new(kind),
            expression: RwSignal::new(expression.unwrap_or_default()),
            function: RwSignal::new(function.unwrap_or_else(|| "_authorize".to_owned())),
        }
    }

    pub fn value(self) -> Option<Authorizer> {
        match self.kind.get() {
            Kind::None => None,
            Kind::Expression => Some(Authorizer::Expression(self.expression.get())),
            Kind::Function => Some(Authorizer::Function(self.function.get())),
        }
    }

    pub fn view(self, form: FormState, record: RecordKind) -> AnyView {
        let mut kinds = vec![(Kind::None, t::NONE), (Kind::Expression, t::EXPRESSION)];
        kinds.extend((record == RecordKind::Server).then_some((Kind::Function, t::FUNCTION)));
        let fields = move || {
            match self.kind.get() {
            Kind::None => ().into_any(),
            Kind::Expression => view! {
                <div class="code-lines"><TextField label=t::SOURCE form field="authorizer.expression" value=self.expression input=Input::Lines /></div>
                {examples(&AUTHORIZER_EXAMPLES)}
            }
            .into_any(),
            Kind::Function => view! {
                <TextField label=t::NAME form field="authorizer.function" value=self.function input=Input::Code hint=t::NAME_HINT.get().to_owned() />
                {examples(&[PYTHON, JAVASCRIPT])}
            }
            .into_any(),
        }
        };
        view! {
            <div class="field"><Segmented label=t::AUTHORIZER choice=Choice::of(kinds, self.kind) /><p class="hint">{t::ABOUT}</p></div>
            {fields}
        }
        .into_any()
    }

    /// `id` is the record's.
    pub fn tester(self, id: StoredValue<String>) -> AnyView {
        let (form, sample) = (FormState::new(), RwSignal::new(SAMPLE.to_owned()));
        let verdict = RwSignal::new(None);
        // A verdict is about what was tested, not about what has been typed since.
        Effect::new(move || {
            _ = (self.value(), sample.track());
            verdict.set(None);
        });
        let submit = move || {
            let Some(authorizer) = self.value() else { return };
            let (id, request) = (id.get_value(), serde_json::from_str(&sample.read()));
            form.submit(async move {
                let request = request.map_err(|error| {
                    Problem::from(vec![FieldError::about(
                        "request",
                        FieldCode::SyntaxError,
                        error.line(),
                    )])
                })?;
                let test = AuthorizerTest { authorizer, request };
                verdict.set(Some(client::submit::<TestAuthorizer>(&id, test).await?));
                Ok(())
            });
        };
        let is_shown = Memo::new(move |_| self.kind.get() != Kind::None);
        let tester = move || {
            view! {
                <Disclosure label=t::TESTER>
                    <Form form on_submit=submit>
                        <div class="code-lines"><TextField label=t::SAMPLE form field="request" value=sample input=Input::Lines hint=t::SAMPLE_HINT.get().to_owned() /></div>
                        <div class="line"><Button label=t::TEST busy=form.busy() /></div>
                        {move || verdict.get().map(show)}
                    </Form>
                </Disclosure>
            }
        };
        (move || is_shown.get().then(tester)).into_any()
    }
}

fn examples(all: &'static [&'static str]) -> AnyView {
    let example = |(index, text): (usize, &&str)| view! { <Code label=t::EXAMPLE.with(index + 1) text=*text /> };
    view! { <Disclosure label=t::EXAMPLES><div class="form">{all.iter().enumerate().map(example).collect_view()}</div></Disclosure> }.into_any()
}

fn show(Verdict { denial, detail, logs }: Verdict) -> AnyView {
    let (tone, text) = match denial {
        None => (Tone::Healthy, t::ALLOWED.into()),
        Some(denial) => (Tone::Failed, t::REFUSED.with(describe(denial).get())),
    };
    let lines = [detail].into_iter().chain(logs.into_iter().map(|line| line.text));
    let detail = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    view! {
        <Notice tone><p>{text}</p></Notice>
        {(!detail.is_empty()).then(|| view! { <Code label=common::DETAIL text=detail /> })}
    }
    .into_any()
}

pub fn describe(denial: Denial) -> Text {
    let japanese = match denial {
        Denial::AnsweredFalse => "オーソライザーが false を返しました。",
        Denial::NotBoolean => "オーソライザーが true でも false でもない値を返しました。",
        Denial::NoField => "オーソライザーが、このリクエストにないフィールドを参照しました。",
        Denial::Failed => "オーソライザーでエラーが発生しました。",
        Denial::NoFunction => "オーソライザーの関数がスクリプトにありません。",
        Denial::Timeout => "オーソライザーの実行に時間がかかりすぎました。",
        Denial::UnreadableBody => "本文が不正か、あいまいです。",
    };
    Text(denial.english(), japanese)
}
