//! Loading, empty and failed states, and small read-only pieces.

use leptos::prelude::*;
use toolyard_api::{Problem, RecordLink};

use super::{Button, Icon};
use crate::i18n::{Locale, common};
use crate::load::{Load, LoadState};
use crate::routes::Route;
use crate::{page, problems};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Neutral,
    Healthy,
    Warning,
    Failed,
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Healthy => "healthy",
            Self::Warning => "warning",
            Self::Failed => "failed",
        }
    }

    fn icon(self) -> Icon {
        match self {
            Self::Neutral => Icon::INFO,
            Self::Healthy => Icon::HEALTHY,
            Self::Warning => Icon::WARNING,
            Self::Failed => Icon::FAILED,
        }
    }
}

/// A state in a word, with an icon so that colour is not its only sign.
#[component]
pub fn Badge(
    #[prop(into)] label: String,
    #[prop(optional)] tone: Tone,
    #[prop(optional)] icon: Option<Icon>,
) -> impl IntoView {
    view! { <span class=format!("badge {}", tone.class())>{icon.unwrap_or(tone.icon())} {label}</span> }
}

#[component]
pub fn Notice(#[prop(optional)] tone: Tone, children: Children) -> impl IntoView {
    let role = if tone == Tone::Failed { "alert" } else { "status" };
    view! {
        <div class=format!("notice {}", tone.class()) role=role>
            {tone.icon()}
            <div class="notice-body">{children()}</div>
        </div>
    }
}

#[component]
pub fn ProblemNotice(
    problem: Box<Problem>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <Notice tone=Tone::Failed>
            <p>{problems::describe(&problem)} " " {record_links(problem.used_by.clone())}</p>
            {children.map(|children| children())}
        </Notice>
    }
}

pub fn record_links(records: Vec<RecordLink>) -> AnyView {
    let link = |record: RecordLink| {
        let href = Route::of(&record).href();
        view! { <a href=href>{record.name}</a> }
    };
    view! { <span class="links">{records.into_iter().map(link).collect_view()}</span> }.into_any()
}

#[component]
pub fn Spinner(#[prop(into, default = common::LOADING.into())] label: String) -> impl IntoView {
    view! { <p class="spinner" role="status">{label}</p> }
}

/// What an empty view says, with the actions that would fill it.
#[component]
pub fn Empty(
    #[prop(optional, into)] title: Option<String>,
    #[prop(into)] message: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            {title.map(|title| view! { <h2>{title}</h2> })}
            <p>{message}</p>
            {children.map(|children| view! { <div class="line">{children()}</div> })}
        </div>
    }
}

/// Shows a load's value, or that it is on its way, or its problem with Retry.
pub fn loaded<T: Clone + Send + Sync>(
    load: Load<T>,
    show: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let value = move || load.value.get().map(|value| untrack(|| show(value)));
    with_state(load.state, Box::new(value))
}

/// As [`loaded`], for a view that follows the value by itself; it gives `None` until there is one.
pub fn with_state(state: LoadState, value: Box<dyn Fn() -> Option<AnyView> + Send>) -> AnyView {
    let problem = move || {
        let problem = state.problem.get()?;
        Some(view! {
            <ProblemNotice problem><Button label=common::RETRY on_press=move || state.reload() /></ProblemNotice>
        })
    };
    let waiting = move || state.problem.read().is_none().then(|| view! { <Spinner /> });
    let shown = move || {
        page::keep_focus();
        value().unwrap_or_else(|| waiting.into_any())
    };
    (problem, shown).into_any()
}

/// A sentence of the backend's, in Japanese for its readers if its code has a translation.
pub fn translated(english: String, japanese: Option<String>) -> AnyView {
    match japanese.filter(|_| Locale::current() == Locale::Japanese) {
        Some(japanese) => japanese.into_any(),
        None => view! { <span lang="en">{english}</span> }.into_any(),
    }
}

/// Labelled values, as a description list.
pub fn facts(rows: Vec<(&'static str, AnyView)>) -> AnyView {
    let row = |(label, value)| view! { <dt>{label}</dt><dd>{value}</dd> };
    view! { <dl class="facts">{rows.into_iter().map(row).collect_view()}</dl> }.into_any()
}
