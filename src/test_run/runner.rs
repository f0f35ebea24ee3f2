//! Running one tool, resource or prompt: its input, Run, its output and its earlier runs.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::arguments::{Arguments, Prepared};
use super::attempt::Attempt;
use super::item::{Item, Kind};
use super::output::Run;
use super::via::Via;
use crate::i18n::common;
use crate::ui::{Button, Disclosure, FormState, Icon, Input, Look, TextField};
use crate::{editor, page, time};

const RUNS_KEPT: usize = 20;

texts! {
    RUN = "Run", "実行";
    READ = "Read", "読み取る";
    REAL = "Calls are real: the tool does what it does.", "呼び出しは実際に行われ、ツールの処理がそのまま実行されます。";
    URI_HINT = "Replace each {name} with a value.", "{name} の部分を値に置き換えてください。";
    EARLIER = "Earlier runs", "以前の実行";
    SHOW_RUN = "Show run {}", "実行 {} を表示";
}

/// What outlives picking another item or loading the list again.
#[derive(Clone, Copy)]
pub struct Bench {
    /// Gives the way to the server, or `None` after showing why there is none.
    via: Callback<(), Option<Via>>,
    /// What was typed for each item.
    typed: StoredValue<IndexMap<String, String>>,
    /// The latest first.
    runs: RwSignal<Vec<Arc<Run>>>,
}

impl Bench {
    pub fn new(via: Callback<(), Option<Via>>) -> Self {
        Self { via, typed: StoredValue::default(), runs: RwSignal::default() }
    }

    /// Whether nothing has been run yet, tracked.
    pub fn is_unused(self) -> bool {
        self.runs.read().is_empty()
    }

    fn runs_of(self, key: &str) -> Vec<Arc<Run>> {
        self.runs.read().iter().filter(|run| run.item == key).cloned().collect()
    }

    fn record(self, run: impl FnOnce(usize) -> Run) {
        let mut runs = self.runs.write();
        let number = runs.first().map_or(1, |latest| latest.number + 1);
        runs.insert(0, Arc::new(run(number)));
        runs.truncate(RUNS_KEPT);
    }
}

#[component]
pub fn Runner(bench: Bench, item: Arc<Item>) -> impl IntoView {
    let kind = item.kind;
    let key = StoredValue::new(item.key.clone());
    let attempt = Attempt::new();
    // The number of the earlier run on show; `None` shows the latest.
    let shown = RwSignal::new(None);

    let earlier_text = bench.typed.read_value().get(&item.key).cloned();
    let (text, arguments, input) = if kind == Kind::Resource {
        let uri = RwSignal::new(earlier_text.unwrap_or_else(|| item.key.clone()));
        let hint = if item.key.contains('{') { t::URI_HINT.get() } else { "" };
        (uri, None, view! { <TextField label="URI" form=FormState::new() field="uri" value=uri input=Input::Code hint /> }.into_any())
    } else {
        let arguments = Arguments::new(&item.schema(), earlier_text);
        (arguments.text, Some(arguments), arguments.view())
    };
    let remember = move |text: &String, _: Option<&String>, _: Option<()>| {
        bench.typed.write_value().insert(key.get_value(), text.clone());
    };
    Effect::watch(move || text.get(), remember, false);

    let busy = attempt.busy();
    let run = move || {
        let (name, prepared) = match arguments {
            Some(arguments) => (key.get_value(), arguments.prepare()),
            None => (text.get(), Some(Prepared::default())),
        };
        let Some((Prepared { arguments, omitted }, via)) =
            prepared.and_then(|prepared| Some((prepared, bench.via.run(())?)))
        else {
            return;
        };
        attempt.task.run(async move {
            let started = time::now_ms();
            let outcome = via.run(kind, name, &arguments, &|line| attempt.log(line)).await;
            let duration_ms = (time::now_ms() - started) as u32;
            // Reading a large reply took a while, so the page gets a turn before it is drawn.
            editor::sleep(Duration::ZERO).await;
            let outcome = outcome.map(Into::into);
            bench.record(|number| Run {
                number,
                item: key.get_value(),
                arguments,
                omitted,
                duration_ms,
                outcome,
            });
            shown.set(None);
            // Someone who has moved on to another field meanwhile is left where they are.
            request_animation_frame(|| {
                page::find(".runner:focus-within .output").inspect(page::reveal);
            });
        });
    };
    let shortcut = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !busy.get() {
            run();
        }
    };
    let output = move || {
        let runs = bench.runs_of(&key.read_value());
        let run = runs.iter().find(|run| Some(run.number) == shown.get()).or(runs.first());
        run.filter(|_| !busy.get()).map(|run| run.view())
    };
    let has_earlier = Memo::new(move |_| bench.runs_of(&key.read_value()).len() > 1);
    let earlier = move || {
        bench.runs_of(&key.read_value()).iter().map(|run| earlier_run(run, shown)).collect_view()
    };
    view! {
        <div class="runner" on:keydown=shortcut>
            {input}
            <div class="line">
                <Button label=if kind == Kind::Resource { t::READ } else { t::RUN } icon=Icon::PLAY look=Look::Primary busy on_press=run />
                <span class="hint">{(kind == Kind::Tool).then_some(t::REAL.get())}</span>
            </div>
            {attempt.progress(common::RUNNING)}
            {output}
            {move || has_earlier.get().then(|| view! { <Disclosure label=t::EARLIER><ol class="runs">{earlier}</ol></Disclosure> })}
        </div>
    }
}

fn earlier_run(run: &Run, shown: RwSignal<Option<usize>>) -> AnyView {
    let number = run.number;
    let arguments: String = run.arguments.to_string().chars().take(120).collect();
    view! {
        <li class="line">
            <Button label=format!("#{number}") name=t::SHOW_RUN.with(format!("#{number}")) look=Look::Quiet on_press=move || shown.set(Some(number)) />
            {run.summary()}
            <code>{(!run.arguments.is_null()).then_some(arguments)}</code>
        </li>
    }
    .into_any()
}
