//! The steps of a run, as they arrive.

use leptos::prelude::*;
use toolyard_api::{AgentStep, LogLine, LogSource, Stage, Tokens};

use crate::i18n::common;
use crate::json::Json;
use crate::test_run::japanese;
use crate::time;
use crate::ui::{self, Badge, Code, Icon, Tone};

texts! {
    STEPS = "Steps", "ステップ";
    STEP = "Step {}", "ステップ {}";
    OFFERED = "Tools offered: {}", "利用できるツール: {} 件";
    MISSING = "Left out, as their servers did not offer them: {}", "サーバーから提供されなかったため除外: {}";
    RETRYING = "Trying again in {}", "{} 後に再試行";
    TOKENS = "{} tokens", "{} トークン";
    ESTIMATED = "about {} tokens", "約 {} トークン";
    INPUT = "{} in", "入力 {}";
    OUTPUT = "{} out", "出力 {}";
    ARGUMENTS = "Arguments of {}", "{} の引数";
    RESULT = "Result of {}", "{} の結果";
    UNFINISHED = "Not finished", "未完了";
}

#[derive(Clone, Copy)]
pub struct Steps(RwSignal<Vec<AgentStep>>);

/// The step that completes this one, which is shown in its place.
fn sequel<'a>(steps: &'a [AgentStep], of: &AgentStep) -> Option<&'a AgentStep> {
    steps.iter().rfind(|later| match (of, later) {
        (AgentStep::Asking { step }, AgentStep::Replied { step: other, .. }) => step == other,
        (AgentStep::ToolCall { call, .. }, AgentStep::ToolResult { call: other, .. }) => {
            call == other
        }
        _ => false,
    })
}

fn total(steps: &[AgentStep]) -> Tokens {
    steps.iter().fold(Tokens::default(), |sum, step| match step {
        AgentStep::Replied { tokens, .. } => sum.plus(*tokens),
        _ => sum,
    })
}

fn count(tokens: Tokens) -> String {
    let sum = if tokens.estimated { t::ESTIMATED } else { t::TOKENS }.with(tokens.total());
    format!("{sum} ({}, {})", t::INPUT.with(tokens.input), t::OUTPUT.with(tokens.output))
}

impl Steps {
    pub fn new() -> Self {
        Self(RwSignal::default())
    }

    pub fn clear(self) {
        self.0.set(Vec::new());
    }

    pub fn is_empty(self) -> bool {
        self.0.read().is_empty()
    }

    pub fn add(self, line: &LogLine) {
        if line.source == LogSource::Step {
            self.0.write().extend(serde_json::from_str::<AgentStep>(&line.text).ok());
        }
    }

    /// `busy` is whether the run goes on.
    pub fn view(self, busy: Signal<bool>) -> AnyView {
        let steps = self.0;
        let is_shown = Memo::new(move |_| !self.is_empty());
        let sum = move || Some(total(&steps.read())).filter(|sum| sum.total() > 0).map(count);
        let item = move |index: usize| {
            let pair = Memo::new(move |_| {
                let steps = steps.read();
                steps.get(index).map(|step| (step.clone(), sequel(&steps, step).cloned()))
            });
            move || pair.get().and_then(|(step, sequel)| item(step, sequel, busy))
        };
        let list = move || {
            view! {
                <div class="line"><h3>{t::STEPS}</h3> <span class="hint">{sum}</span></div>
                <ol class="steps" aria-label=t::STEPS>
                    <For each=move || 0..steps.read().len() key=|index| *index children=item />
                </ol>
            }
        };
        (move || is_shown.get().then(list)).into_any()
    }
}

fn item(step: AgentStep, sequel: Option<AgentStep>, busy: Signal<bool>) -> Option<AnyView> {
    let hint = |text: String| view! { <span class="hint">{text}</span> }.into_any();
    let open = move || {
        let state = move || if busy.get() { common::RUNNING.get() } else { t::UNFINISHED.get() };
        view! { <span class="hint">{state}</span> }.into_any()
    };
    let (head, body) = match (step, sequel) {
        (AgentStep::Tools { offered, missing }, _) => {
            let missing = (!missing.is_empty()).then(|| {
                view! { <p><Badge tone=Tone::Warning label=t::MISSING.with(missing.join(", ")) /></p> }
            });
            (hint(t::OFFERED.with(offered)), missing.into_any())
        }
        (AgentStep::Retrying { code, reason, wait_ms }, _) => {
            let label = t::RETRYING.with(time::duration(wait_ms));
            let reason = ui::translated(reason, Some(japanese::cause(Stage::Model, code).into()));
            let reason = view! { <span class="hint">{reason}</span> }.into_any();
            (view! { <Badge tone=Tone::Warning label /> }.into_any(), reason)
        }
        (AgentStep::Asking { step }, reply) => {
            let (state, said) = match reply {
                Some(AgentStep::Replied { text, tokens, .. }) => (hint(count(tokens)), text),
                _ => (open(), String::new()),
            };
            let said = (!said.is_empty()).then(|| view! { <p class="prose">{said}</p> });
            (view! { <strong>{t::STEP.with(step)}</strong> {state} }.into_any(), said.into_any())
        }
        (AgentStep::ToolCall { tool, arguments, .. }, result) => {
            let (state, result) = match result {
                Some(AgentStep::ToolResult { output, is_error, duration_ms, .. }) => {
                    let (label, tone, icon) = match is_error {
                        true => (common::TOOL_ERROR, Tone::Failed, Icon::FAILED),
                        false => (common::DONE, Tone::Neutral, Icon::CHECK),
                    };
                    let state =
                        (view! { <Badge label tone icon /> }, hint(time::duration(duration_ms)));
                    (state.into_any(), Some(block(t::RESULT.with(&tool), output, is_error)))
                }
                _ => (open(), None),
            };
            let body = (block(t::ARGUMENTS.with(&tool), arguments, false), result);
            (view! { {Icon::TOOL} <code>{tool}</code> {state} }.into_any(), body.into_any())
        }
        (AgentStep::Replied { .. } | AgentStep::ToolResult { .. }, _) => return None,
    };
    Some(view! { <li><div class="line">{head}</div> {body}</li> }.into_any())
}

fn block(label: String, text: String, is_error: bool) -> AnyView {
    const ONE_LINE: usize = 72;
    let json = (text.len() > ONE_LINE).then(|| Json::parse(&text).ok()).flatten();
    let text = json.map_or(text, |json| json.pretty());
    view! { <div class=if is_error { "result failed" } else { "result" }><Code label text /></div> }
        .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replied(step: u32, input: u32, estimated: bool) -> AgentStep {
        let tokens = Tokens { input, output: 1, estimated };
        AgentStep::Replied { step, text: String::new(), tokens }
    }

    #[test]
    fn parallel_calls_find_their_own_results() {
        let call = |call| AgentStep::ToolCall { call, tool: "a".into(), arguments: "{}".into() };
        let second =
            AgentStep::ToolResult { call: 2, output: "b".into(), is_error: false, duration_ms: 1 };
        let steps = [call(1), call(2), second.clone(), replied(1, 5, false)];
        assert_eq!(sequel(&steps, &call(1)), None);
        assert_eq!(sequel(&steps, &call(2)), Some(&second));
    }

    #[test]
    fn one_estimate_makes_the_total_one() {
        let sum = total(&[replied(1, 10, false), replied(2, 20, true)]);
        assert_eq!(count(sum), "about 32 tokens (30 in, 2 out)");
    }
}
