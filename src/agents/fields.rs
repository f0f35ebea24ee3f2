//! The fields of an agent's form.

use leptos::prelude::*;
use toolyard_api::endpoint::DraftDescriptions;
use toolyard_api::{AgentDescriptions, AgentSetup, ToolsetList};

use super::draft::Draft;
use super::t as words;
use crate::i18n::common;
use crate::load::Load;
use crate::secrets::SecretHints;
use crate::test_run::{Attempt, Diagnosis};
use crate::ui::{
    self, Button, Checkbox, Choice, Control, Field, FormState, Icon, Input, Look, Notice, Select,
    Suggestion, TextField,
};
use crate::{client, page};

const SUGGESTED: usize = 6;

texts! {
    INSTRUCTIONS_HINT = "What the model is told before each question. A caller can get it to repeat them, so keep credentials out.", "質問のたびにモデルへ伝える内容です。呼び出し元に開示される可能性があるため、認証情報は含めないでください。";
    URL_HINT = "Of an OpenAI-compatible API, as the backend reaches it.", "バックエンドから見た、OpenAI 互換 API のアドレスです。";
    KEY_HINT = "A secret's placeholder. Paste a key to store it as one, or leave this empty for a local model.", "シークレットのプレースホルダーです。キーを貼り付けるとシークレットとして保存できます。ローカルモデルでは空欄にします。";
    TOOLSET_HINT = "Whoever may ask this agent can have it call these tools.", "このエージェントに質問できる人は、これらのツールを呼び出させることができます。";
    OFF = "{} (switched off, so it gives no tools)", "{}（オフのためツールは提供されません）";
    FOR_CLIENTS = "What clients see", "クライアントに表示される内容";
    DRAFT = "Draft descriptions", "説明を下書き";
    DRAFTING = "The model is writing…", "モデルが作成中…";
    DRAFTED = "The model wrote these. Review them before you save.", "モデルが作成しました。保存する前に確認してください。";
    MCP_HINT = "Sent as the server's instructions. When empty, the description is sent.", "サーバーの instructions として送信されます。空欄の場合は「説明」が送信されます。";
    TOOL_HINT = "Describes the tool ask. When empty, it is made from the name and the description.", "ask ツールの説明です。空欄の場合は名前と説明から作成されます。";
}

#[derive(Clone, Copy)]
pub struct Fields {
    pub draft: Draft,
    pub form: FormState,
    pub toolsets: Load<ToolsetList>,
    /// Checks the form; gives `None` after showing its errors.
    pub setup: Callback<(), Option<AgentSetup>>,
    pub is_new: bool,
}

impl Fields {
    pub fn view(self) -> AnyView {
        let Self { draft, form, is_new, .. } = self;
        let derived = Signal::derive(move || page::slug(&draft.name.read(), "agent"));
        let slug = Signal::derive(move || {
            if is_new && !draft.name.read().is_empty() { derived.get() } else { String::new() }
        });
        view! {
            <div class="field-grid">
                <TextField label=common::NAME form field="name" value=draft.name autofocus=is_new />
                <TextField label=common::SLUG form field="slug" value=draft.slug input=Input::Code placeholder=slug optional=true />
                <TextField label=common::DESCRIPTION form field="description" value=draft.description input=Input::Lines optional=true />
                <div class="field-pair">
                    <TextField label=common::VERSION form field="version" value=draft.version />
                    <Checkbox label=common::ENABLED checked=draft.enabled on_change=move |now| draft.enabled.set(now) />
                </div>
            </div>
            <hr />
            <div class="roomy">
                <TextField label=words::INSTRUCTIONS form field="instructions" value=draft.instructions input=Input::Lines hint=t::INSTRUCTIONS_HINT.get() />
            </div>
            <div class="field-grid">
                <TextField label=words::BASE_URL form field="model.baseUrl" value=draft.base_url input=Input::Code placeholder="https://example.com/v1" hint=t::URL_HINT.get() />
                <TextField label=words::MODEL form field="model.name" value=draft.model input=Input::Code />
            </div>
            {self.api_key(derived)}
            {self.toolset()}
            <div class="field-pair">
                <TextField label=words::STEPS form field="limits.steps" value=draft.steps input=Input::Number />
                <TextField label=words::SECONDS form field="limits.seconds" value=draft.seconds input=Input::Number />
                <TextField label=words::TOKENS form field="limits.tokens" value=draft.tokens input=Input::Number />
            </div>
            <hr />
            {self.descriptions()}
        }
        .into_any()
    }

    /// A pasted key is stored in the secret named `home`.
    fn api_key(self, home: Signal<String>) -> AnyView {
        let (form, key, field) = (self.form, self.draft.api_key, "model.apiKey");
        let fill = move |placeholder: String| {
            key.set(placeholder);
            form.clear(field);
        };
        let help = SecretHints::new(home).map(|hints| {
            let suggest = hints.suggest_secrets();
            let pick = move |Suggestion { label, completed }| {
                view! { <Button label look=Look::Quiet on_press=move || fill(completed.clone()) /> }
            };
            move || {
                let typed = key.read().trim().to_owned();
                if !typed.starts_with("${") && !"${".starts_with(&typed) {
                    return hints.offer(move || hints.store("api-key", &typed, fill));
                }
                let found = suggest.run(if typed.len() < 2 { "${".into() } else { typed.clone() });
                let found = found.into_iter().filter(|found| found.label.starts_with("${secret:"));
                let found = found.take(SUGGESTED).map(pick).collect_view();
                (hints.dangling_remark(&typed), view! { <p class="remark">{found}</p> }).into_any()
            }
        });
        view! {
            <div>
                <TextField label=words::API_KEY form field value=key input=Input::Code placeholder="${secret:name/key}" hint=t::KEY_HINT.get() optional=true />
                {help}
            </div>
        }
        .into_any()
    }

    fn toolset(self) -> AnyView {
        let control = Control::of(self.form, "toolsetId");
        let (picked, toolsets) = (self.draft.toolset_id, self.toolsets);
        let select = move |ToolsetList { items }| {
            let options = items.into_iter().map(|toolset| {
                let name = if toolset.enabled { toolset.name } else { t::OFF.with(toolset.name) };
                (Some(toolset.id), name)
            });
            let choice =
                Choice::of([(None, words::NONE.into())].into_iter().chain(options), picked);
            view! { <Select choice control /> }.into_any()
        };
        view! {
            <Field label=words::TOOLSET control hint=t::TOOLSET_HINT.get() optional=true>{ui::loaded(toolsets, select)}</Field>
        }
        .into_any()
    }

    fn descriptions(self) -> AnyView {
        let Self { draft, form, setup, .. } = self;
        let attempt = Attempt::new();
        // What the fields held before the model's draft, or why there is no draft.
        let outcome = RwSignal::new(None);
        let swap = move |new: AgentDescriptions| AgentDescriptions {
            mcp_description: std::mem::replace(
                &mut *draft.mcp_description.write(),
                new.mcp_description,
            ),
            tool_description: std::mem::replace(
                &mut *draft.tool_description.write(),
                new.tool_description,
            ),
        };
        let write = move || {
            let Some(setup) = setup.run(()) else { return };
            outcome.set(None);
            attempt.task.run(async move {
                let drafted = client::watch::<DraftDescriptions>(&(), &setup, &|_| ()).await;
                outcome.set(Some(drafted.map(swap)));
            });
        };
        let remark = move || {
            Some(match outcome.get()? {
                Err(problem) => view! { <Diagnosis problem /> }.into_any(),
                Ok(before) => {
                    let undo = move || {
                        swap(before.clone());
                        outcome.set(None);
                    };
                    view! { <Notice><p class="line">{t::DRAFTED} <Button label=common::UNDO look=Look::Quiet on_press=undo /></p></Notice> }.into_any()
                }
            })
        };
        view! {
            <div class="section-head">
                <h2>{t::FOR_CLIENTS}</h2>
                <Button label=t::DRAFT icon=Icon::AGENT busy=attempt.busy() on_press=write />
            </div>
            {attempt.progress(t::DRAFTING)}
            {remark}
            <TextField label=words::MCP_DESCRIPTION form field="mcpDescription" value=draft.mcp_description input=Input::Lines hint=t::MCP_HINT.get() optional=true />
            <TextField label=words::TOOL_DESCRIPTION form field="toolDescription" value=draft.tool_description input=Input::Lines hint=t::TOOL_HINT.get() optional=true />
        }
        .into_any()
    }
}
