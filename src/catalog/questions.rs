//! A draft's questions, as fields.

use leptos::prelude::*;
use toolyard_api::Secret;
use toolyard_api::catalog::{Answer, Answers, Input, InputFormat};

use crate::i18n::common;
use crate::ui::{Button, Choice, Control, Disclosure, Field, FormState, Look, Select};

texts! {
    MORE = "Optional settings ({})", "任意の設定（{} 件）";
    UNSET = "Not set", "未指定";
    SUGGESTED = "Suggested: {}", "推奨値: {}";
    STORED = "Stored as a secret.", "シークレットとして保存されます。";
    REPEATED = "One on each line.", "1 行に 1 つ入力します。";
    PATH = "A path on the backend's machine.", "バックエンドのマシン上のパスです。";
    USE_SAVED = "Use a saved secret", "保存済みのシークレットを使う";
    TYPE = "Type a value", "値を入力する";
}

/// The form that asks, and what it knows.
#[derive(Clone, Copy)]
pub struct Asker {
    pub form: FormState,
    /// What comes before `inputs.NAME` in the form's errors.
    pub prefix: StoredValue<String>,
    pub secrets: Signal<Vec<Secret>>,
}

/// Optional questions are one click away, but for credentials, which few servers do without.
pub fn view(asker: Asker, inputs: Vec<Input>, answers: RwSignal<Answers>) -> AnyView {
    let fields = move |inputs: Vec<Input>| {
        let fields = inputs.into_iter().map(|input| question(asker, input, answers));
        view! { <div class="questions">{fields.collect_view()}</div> }
    };
    let (first, rest): (Vec<_>, Vec<_>) =
        inputs.into_iter().partition(|input| input.required || input.secret);
    let rest = (!rest.is_empty()).then(|| {
        let open = rest.iter().any(|input| answers.read_untracked().contains_key(&input.name));
        view! { <Disclosure label=t::MORE.with(rest.len()) open>{fields(rest.clone())}</Disclosure> }
    });
    ((!first.is_empty()).then(|| fields(first)), rest).into_any()
}

fn question(asker: Asker, input: Input, answers: RwSignal<Answers>) -> AnyView {
    let Asker { form, prefix, secrets } = asker;
    let field = StoredValue::new(format!("{}inputs.{}", prefix.read_value(), input.name));
    let control = Control::new(Signal::derive(move || form.error(&field.read_value())));
    let is_stored = input.secret && input.place.takes_secrets() && super::can_store_secrets();
    // A list of choices has no room for a placeholder.
    let suggested = input.placeholder.as_ref().filter(|_| !choices(&input).is_empty());
    let suggested = suggested.map(|value| t::SUGGESTED.with(value));
    let hints = [
        Some(input.description.as_str()),
        suggested.as_deref(),
        is_stored.then(|| t::STORED.get()),
        input.repeated.then(|| t::REPEATED.get()),
        (input.format == InputFormat::Filepath).then(|| t::PATH.get()),
    ];
    let hint = hints.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let (label, optional) = (input.name.clone(), !input.required);

    let input = StoredValue::new(input);
    let answer = Signal::derive(move || {
        let input = input.read_value();
        let default = || Answer::Text(input.default.clone().unwrap_or_default());
        answers.read().get(&input.name).cloned().unwrap_or_else(default)
    });
    let give = Callback::new(move |answer| {
        answers.write().insert(input.read_value().name.clone(), answer);
        form.clear(&field.read_value());
    });
    let is_saved = matches!(answer.get_untracked(), Answer::Secret { .. });
    let uses_saved = RwSignal::new(is_saved);
    let switch = move || {
        give.run(Answer::Text(String::new()));
        uses_saved.update(|uses_saved| *uses_saved = !*uses_saved);
    };
    let aside = move || {
        let label = if uses_saved.get() { t::TYPE } else { t::USE_SAVED };
        (is_stored && !secrets.read().is_empty())
            .then(|| view! { <Button label look=Look::Quiet on_press=switch /> })
    };
    let element = move || {
        let input = input.read_value();
        let options = if uses_saved.get() { entries(&secrets.read()) } else { choices(&input) };
        if options.is_empty() {
            return text_box(&input, control, answer, give);
        }
        let none =
            (Answer::Text(String::new()), if optional { t::UNSET } else { common::CHOOSE }.into());
        let options = [none].into_iter().chain(options);
        let choice = Choice::new(options, move || answer.get(), move |answer| give.run(answer));
        view! { <Select choice control /> }.into_any()
    };
    view! { <Field label control hint optional aside=aside.into_any()>{element}</Field> }.into_any()
}

fn choices(input: &Input) -> Vec<(Answer, String)> {
    let words = match input.format {
        _ if input.repeated => Vec::new(),
        InputFormat::Boolean | InputFormat::Switch if input.choices.is_empty() => {
            vec!["true".to_owned(), "false".to_owned()]
        }
        _ => input.choices.clone(),
    };
    words.into_iter().map(|word| (Answer::Text(word.clone()), word)).collect()
}

fn entries(secrets: &[Secret]) -> Vec<(Answer, String)> {
    let mut entries = Vec::new();
    for Secret { name, keys, .. } in secrets {
        for key in keys {
            let answer = Answer::Secret { name: name.clone(), key: key.clone() };
            entries.push((answer, format!("{name}/{key}")));
        }
    }
    entries
}

/// Always a text area, since a one-line box would drop the line breaks of a pasted key.
fn text_box(
    input: &Input,
    control: Control,
    answer: Signal<Answer>,
    give: Callback<Answer>,
) -> AnyView {
    let text = move || if let Answer::Text(text) = answer.get() { text } else { String::new() };
    let choices = (!input.choices.is_empty()).then(|| input.choices.join(", "));
    view! {
        <textarea
            id=control.id()
            class=if input.secret { "input code grows concealed" } else { "input code grows" }
            rows="1"
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            placeholder=choices.or(input.placeholder.clone())
            aria-invalid=control.invalid()
            aria-describedby=control.notes_id()
            prop:value=text
            on:input=move |event| give.run(Answer::Text(event_target_value(&event)))
        />
    }
    .into_any()
}
