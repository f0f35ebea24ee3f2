//! The Try panel: puts a question to an agent as it stands, and shows each step as it happens.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use toolyard_api::endpoint::TryAgent;
use toolyard_api::{AgentAnswer, AgentSetup, AgentTrial, LogLine, Problem, Validate};

use super::steps::Steps;
use super::t as words;
use crate::client::{self, Outcome};
use crate::i18n::common;
use crate::test_run::{Attempt, Diagnosis};
use crate::time;
use crate::ui::{Badge, Button, Form, FormState, Icon, Input, Look, TextField, Tone};

texts! {
    INTRO = "Nothing is saved, but the model is really asked and tool calls are real.", "保存はされませんが、モデルへの問い合わせとツールの呼び出しは実際に行われます。";
    PROMPT = "Prompt", "プロンプト";
    ASK = "Ask", "質問する";
    WORKING = "Working…", "実行中…";
    ANSWER = "Answer", "回答";
    CANCELLED = "Cancelled. Tool calls that had begun may have had an effect.", "キャンセルしました。開始済みのツール呼び出しは処理された可能性があります。";
}

#[derive(Clone)]
enum State {
    Unused,
    /// Under way, or cancelled.
    Begun,
    /// With its milliseconds.
    Ended(Outcome<String>, u32),
}

#[component]
pub fn TryPanel(
    /// Gives the agent as it stands, or `None` after showing why it cannot run.
    setup: Callback<(), Option<AgentSetup>>,
) -> impl IntoView {
    let (form, attempt, steps) = (FormState::new(), Attempt::new(), Steps::new());
    let (prompt, state) = (RwSignal::new(String::new()), RwSignal::new(State::Unused));
    let busy = attempt.busy();
    let ask = move || {
        let Some(agent) = (!busy.get()).then(|| setup.run(())).flatten() else { return };
        let mut trial = AgentTrial { agent, prompt: prompt.get() };
        if let Err(errors) = trial.validate() {
            return form.fail(Problem::from(errors).into());
        }
        steps.clear();
        state.set(State::Begun);
        attempt.task.run(async move {
            let started = time::now_ms();
            let mut outcome = client::watch::<TryAgent>(&(), &trial, &|l| steps.add(&l)).await;
            let logs: Vec<LogLine> = match &mut outcome {
                Ok(reply) => std::mem::take(&mut reply.logs),
                Err(problem) => std::mem::take(&mut problem.logs),
            };
            // A backend that does not stream gives its steps only at the end.
            if untrack(|| steps.is_empty()) {
                logs.iter().for_each(|line| steps.add(line));
            }
            let outcome = outcome.map(|AgentAnswer { answer, .. }| answer);
            state.set(State::Ended(outcome, (time::now_ms() - started) as u32));
        });
    };
    let shortcut = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            ask();
        }
    };
    let ending = move || match state.get() {
        State::Begun if !busy.get() => {
            Some(view! { <p class="hint" role="status">{t::CANCELLED}</p> }.into_any())
        }
        State::Ended(outcome, duration_ms) => Some(answer(outcome, duration_ms)),
        State::Unused | State::Begun => None,
    };
    view! {
        <section class="test-run" aria-label=words::TRY on:keydown=shortcut>
            <h2>{words::TRY}</h2>
            <Form form on_submit=ask>
                <TextField label=t::PROMPT form field="prompt" value=prompt input=Input::Lines />
                <div class="line">
                    <Button label=t::ASK icon=Icon::PLAY look=Look::Primary busy />
                    <span class="hint">{t::INTRO}</span>
                </div>
            </Form>
            {attempt.progress(t::WORKING)}
            {ending}
            {steps.view(busy)}
        </section>
    }
}

fn answer(outcome: Outcome<String>, duration_ms: u32) -> AnyView {
    let (badge, body) = match outcome {
        Ok(answer) => (
            view! { <Badge label=common::DONE icon=Icon::CHECK /> },
            view! { <p class="prose answer">{answer}</p> }.into_any(),
        ),
        Err(problem) => (
            view! { <Badge label=common::FAILED tone=Tone::Failed /> },
            view! { <Diagnosis problem /> }.into_any(),
        ),
    };
    view! {
        <section class="output" aria-label=t::ANSWER>
            <div class="line" role="status"><h3>{t::ANSWER}</h3> {badge} <span class="hint">{time::duration(duration_ms)}</span></div>
            {body}
        </section>
    }
    .into_any()
}
