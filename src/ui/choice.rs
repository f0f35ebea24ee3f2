//! Picking one of a few: a select, a row of radio buttons, or tabs.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::HtmlSelectElement;

use super::Control;
use crate::page;

/// Labelled options and which is picked. It hides the options' type, so that the views below are
/// compiled once.
#[derive(Clone)]
pub struct Choice {
    labels: Vec<String>,
    picked: Signal<Option<usize>>,
    pick: Callback<usize>,
}

impl Choice {
    pub fn new<T: Clone + PartialEq + Send + Sync + 'static>(
        options: impl IntoIterator<Item = (T, impl Into<String>)>,
        current: impl Fn() -> T + Send + Sync + 'static,
        on_pick: impl Fn(T) + Send + Sync + 'static,
    ) -> Self {
        let (values, labels): (Vec<T>, _) =
            options.into_iter().map(|(v, label)| (v, label.into())).unzip();
        let known = values.clone();
        let picked = Signal::derive(move || {
            let current = current();
            known.iter().position(|value| *value == current)
        });
        let pick = Callback::new(move |index: usize| {
            values.get(index).cloned().into_iter().for_each(&on_pick)
        });
        Self { labels, picked, pick }
    }

    /// A choice whose state is a signal.
    pub fn of<T: Clone + PartialEq + Send + Sync + 'static>(
        options: impl IntoIterator<Item = (T, impl Into<String>)>,
        signal: RwSignal<T>,
    ) -> Self {
        Self::new(options, move || signal.get(), move |value| signal.set(value))
    }
}

/// Give it the `control` of a field, or a `label` for screen readers.
#[component]
pub fn Select(
    choice: Choice,
    #[prop(optional)] control: Option<Control>,
    #[prop(optional, into)] label: Option<String>,
) -> impl IntoView {
    let Choice { labels, picked, pick } = choice;
    let element = NodeRef::<leptos::html::Select>::new();
    Effect::new(move || {
        let index = picked.get().map_or(-1, |index| index as i32);
        element.get().inspect(|select| select.set_selected_index(index));
    });
    view! {
        <select
            node_ref=element
            class="input"
            id=control.map(Control::id)
            aria-describedby=control.map(Control::notes_id)
            aria-invalid=move || control?.invalid().get()
            aria-label=label
            on:change=move |event| pick.run(event_target::<HtmlSelectElement>(&event).selected_index() as usize)
        >
            {labels.into_iter().map(|label| view! { <option>{label}</option> }).collect_view()}
        </select>
    }
}

#[component]
pub fn Segmented(
    #[prop(into)] label: String,
    choice: Choice,
    /// The label is only for screen readers.
    #[prop(optional)]
    bare: bool,
) -> impl IntoView {
    let Choice { labels, picked, pick } = choice;
    let group = page::unique_id();
    let option = |(index, label): (usize, String)| {
        view! {
            <label>
                <input type="radio" name=group.clone() prop:checked=move || picked.get() == Some(index) on:change=move |_| pick.run(index) />
                {label}
            </label>
        }
    };
    let options = labels.into_iter().enumerate().map(option).collect_view();
    view! {
        <fieldset class="field">
            <legend class=bare.then_some("visually-hidden")>{label}</legend>
            <div class="segmented">{options}</div>
        </fieldset>
    }
}

/// Tabs above their panel; the children show whatever the picked tab holds.
#[component]
pub fn Tabs(#[prop(into)] label: String, choice: Choice, children: Children) -> impl IntoView {
    let Choice { labels, picked, pick } = choice;
    let panel = StoredValue::new(page::unique_id());
    let tab_id = move |index: usize| format!("{}-{index}", panel.read_value());
    let current = move || picked.get().unwrap_or(0);
    let count = labels.len();
    let step = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (current() + 1) % count,
            "ArrowLeft" => (current() + count - 1) % count,
            "Home" => 0,
            "End" => count - 1,
            _ => return,
        };
        event.prevent_default();
        pick.run(next);
        page::focus_soon(tab_id(next));
    };
    let tab = |(index, label): (usize, String)| {
        view! {
            <button
                type="button"
                role="tab"
                id=tab_id(index)
                aria-controls=panel.get_value()
                aria-selected=move || if current() == index { "true" } else { "false" }
                tabindex=move || if current() == index { "0" } else { "-1" }
                on:click=move |_| pick.run(index)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="tabs" role="tablist" aria-label=label on:keydown=step>
            {labels.into_iter().enumerate().map(tab).collect_view()}
        </div>
        <div class="tab-panel" role="tabpanel" tabindex="-1" id=panel.get_value() aria-labelledby=move || tab_id(current())>
            {children()}
        </div>
    }
}
