//! One recorded call: its row, and the dialog with its details.

use leptos::prelude::*;
use toolyard_api::endpoint::GetPayload;
use toolyard_api::{ActivityEntry, ActivityPayload, CallOutcome, CallerKind, RawJson};

use super::reason;
use crate::i18n::{Text, common};
use crate::json::Json;
use crate::load::Load;
use crate::routes::Route;
use crate::test_run::stage_name;
use crate::ui::{self, Badge, Button, Code, Dialog, Handler, Icon, Tone};
use crate::{backend, client, time};

texts! {
    CALLER = "Caller", "呼び出し元";
    METHOD = "Method", "メソッド";
    OUTCOME = "Outcome", "結果";
    DURATION = "Duration", "所要時間";
    REASON = "Reason", "理由";
    RESULT = "Result", "応答";
    CALL = "Call", "呼び出し";
    ASK = "Ask", "質問";
    ASK_CALLS = "Calls of ask {}", "質問 {} の呼び出し";
    NOT_KEPT = "Arguments and results are not kept for this endpoint. An admin can turn that on under its Access tab.", "このエンドポイントの引数と結果は保存されていません。管理者が「アクセス」タブでオンにできます。";
}

pub const COLUMNS: [Text; 6] =
    [common::WHEN, t::CALLER, common::ENDPOINT, common::TOOL, t::OUTCOME, t::DURATION];

pub fn outcome_name(outcome: CallOutcome) -> Text {
    match outcome {
        CallOutcome::Ok => common::DONE,
        CallOutcome::ToolError => common::TOOL_ERROR,
        CallOutcome::Failed => common::FAILED,
        CallOutcome::Refused => Text("Refused", "拒否"),
        CallOutcome::Cancelled => Text("Cancelled", "キャンセル"),
    }
}

fn outcome(entry: &ActivityEntry) -> AnyView {
    let (tone, icon) = match entry.outcome {
        CallOutcome::Ok => (Tone::Neutral, Icon::CHECK),
        CallOutcome::Cancelled => (Tone::Neutral, Icon::OFF),
        CallOutcome::Refused => (Tone::Warning, Icon::LOCK),
        CallOutcome::ToolError | CallOutcome::Failed => (Tone::Failed, Icon::FAILED),
    };
    let name = outcome_name(entry.outcome).get();
    let label =
        entry.stage.map_or(name.to_owned(), |stage| format!("{name}: {}", stage_name(stage).get()));
    view! { <Badge label tone icon /> }.into_any()
}

fn caller(entry: &ActivityEntry) -> AnyView {
    let kind = match entry.caller_kind {
        CallerKind::ApiKey => Text("key", "キー"),
        CallerKind::Oauth => Text("OAuth", "OAuth"),
        CallerKind::User => Text("console", "コンソール"),
        CallerKind::Anonymous => Text("anonymous", "匿名"),
    };
    view! { {entry.caller.clone()} " " <span class="hint">{kind}</span> }.into_any()
}

/// Leads to an agent's `ask` together with the calls that it made.
fn ask_link(entry: &ActivityEntry) -> Option<AnyView> {
    let id = entry.ask_id.as_deref()?;
    let (href, mark) = (Route::Activity.href_with([("askId", id)]), ask_mark(id));
    let label = t::ASK_CALLS.with(&mark);
    Some(view! { <a href=href title=label.clone() aria-label=label>{mark}</a> }.into_any())
}

/// Enough of an ask's id to tell it from those around it.
pub fn ask_mark(id: &str) -> String {
    ['#'].into_iter().chain(id.chars().take(6)).collect()
}

pub fn row(entry: ActivityEntry, opened: RwSignal<Option<ActivityEntry>>) -> AnyView {
    let what = match &entry.tool {
        Some(tool) => view! { <code>{tool.clone()}</code> }.into_any(),
        None => view! { <code class="hint">{entry.method.clone()}</code> }.into_any(),
    };
    let own = entry.clone();
    view! {
        <tr>
            <th scope="row"><button type="button" class="row-link" on:click=move |_| opened.set(Some(own.clone()))>{time::exact(&entry.at)}</button></th>
            <td>{caller(&entry)}</td>
            <td><code>{entry.endpoint.clone()}</code></td>
            <td>{what} " " {ask_link(&entry)}</td>
            <td>{outcome(&entry)} " " <span class="hint">{reason::view(&entry)}</span></td>
            <td>{time::fine_duration(entry.duration_ms)}</td>
        </tr>
    }
    .into_any()
}

pub fn dialog(entry: ActivityEntry, on_close: impl Into<Handler>) -> AnyView {
    let code = |text: &String| {
        (!text.is_empty()).then(|| view! { <code>{text.clone()}</code> }.into_any())
    };
    let facts = [
        (common::WHEN, Some(time::exact(&entry.at).into_any())),
        (t::CALLER, Some(caller(&entry))),
        (common::ENDPOINT, code(&entry.endpoint)),
        (t::METHOD, code(&entry.method)),
        (common::TOOL, entry.tool.as_ref().and_then(code)),
        (t::ASK, ask_link(&entry)),
        (t::OUTCOME, Some(outcome(&entry))),
        (t::REASON, reason::view(&entry)),
        (t::DURATION, Some(time::fine_duration(entry.duration_ms).into_any())),
    ];
    let facts = ui::facts(
        facts.into_iter().filter_map(|(label, value)| Some((label.get(), value?))).collect(),
    );
    let payload = backend::can_write().then(|| match entry.has_payload {
        true => payload(entry.id),
        false => view! { <p class="hint">{t::NOT_KEPT}</p> }.into_any(),
    });
    let on_close: Handler = on_close.into();
    let on_press = on_close.clone();
    view! {
        <Dialog title=t::CALL class="wide" on_close>
            {facts}
            {payload}
            <div class="dialog-actions"><Button label=common::CLOSE on_press /></div>
        </Dialog>
    }
    .into_any()
}

fn payload(id: String) -> AnyView {
    let id = StoredValue::new(id);
    let payload =
        Load::new(move || async move { client::send::<GetPayload>(&id.get_value(), &()).await });
    let part = |label: Text, json: Option<RawJson>| {
        json.map(
            |json| view! { <h3>{label}</h3> <Code label text=Json::from_raw(&json).pretty() /> },
        )
    };
    ui::loaded(payload, move |ActivityPayload { arguments, result }| {
        (part(common::ARGUMENTS, arguments), part(t::RESULT, result)).into_any()
    })
}
