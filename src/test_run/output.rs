//! A finished run: the rendered result first, and the rest a click away.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::{LogLine, RunResult};

use super::content::Content;
use super::diagnosis::Diagnosis;
use super::logs::evidence;
use crate::client::Outcome;
use crate::i18n::common;
use crate::json::Json;
use crate::time;
use crate::ui::{Badge, Code, Disclosure, Icon, Tone};

texts! {
    OUTPUT = "Output", "出力";
    RAW = "Raw JSON", "生の JSON";
    SENT = "Arguments sent", "送信した引数";
    OMITTED = "Left out, as null is not allowed there: {}", "null を指定できないため省略しました: {}";
}

pub struct Run {
    pub number: usize,
    /// The key of the item that was run.
    pub item: String,
    pub arguments: Json,
    pub omitted: Vec<String>,
    pub duration_ms: u32,
    pub outcome: Outcome<Answer>,
}

pub struct Answer {
    content: Arc<Content>,
    logs: Vec<LogLine>,
    messages: Vec<LogLine>,
}

impl From<RunResult> for Answer {
    fn from(run: RunResult) -> Self {
        Self {
            content: Arc::new(Content::new(&run.result)),
            logs: run.logs,
            messages: run.messages,
        }
    }
}

impl Run {
    /// How it ended and how long it took.
    pub fn summary(&self) -> AnyView {
        let badge = match &self.outcome {
            Ok(answer) if !answer.content.is_error => {
                view! { <Badge label=common::DONE icon=Icon::CHECK /> }
            }
            Ok(_) => view! { <Badge label=common::TOOL_ERROR tone=Tone::Failed /> },
            Err(_) => view! { <Badge label=common::FAILED tone=Tone::Failed /> },
        };
        view! { {badge} <span class="hint">{time::duration(self.duration_ms)}</span> }.into_any()
    }

    pub fn view(&self) -> AnyView {
        let omitted = (!self.omitted.is_empty())
            .then(|| view! { <p class="hint">{t::OMITTED.with(self.omitted.join(", "))}</p> });
        let body = match &self.outcome {
            Err(problem) => view! { <Diagnosis problem=problem.clone() /> }.into_any(),
            Ok(answer) => {
                let (json, is_error) = (answer.content.json.clone(), answer.content.is_error);
                view! {
                    <div class=if is_error { "result failed" } else { "result" }>{answer.content.clone().view()}</div>
                    {evidence(&answer.logs, &answer.messages, is_error)}
                    <Disclosure label=t::RAW><Code label=t::RAW text=json.clone() is_json=true /></Disclosure>
                }
                .into_any()
            }
        };
        let sent = (!self.arguments.is_null()).then(|| {
            let text = self.arguments.pretty();
            view! { <Disclosure label=t::SENT><Code label=t::SENT text=text.clone() /></Disclosure> }
        });
        view! {
            <section class="output" aria-label=t::OUTPUT>
                <div class="line" role="status"><h3>{t::OUTPUT}</h3> {self.summary()}</div>
                {omitted}
                {body}
                {sent}
            </section>
        }
        .into_any()
    }
}
