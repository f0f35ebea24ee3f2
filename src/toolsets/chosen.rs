//! The tools that a toolset's form holds, each with its name and description.

use std::collections::BTreeSet;

use leptos::prelude::*;
use toolyard_api::{ToolsetTool, settle_names};

use super::context;
use crate::i18n::{Text, common};
use crate::page;
use crate::ui::{Control, Empty, FormState, Icon, IconButton, Paging};

texts! {
    NONE = "No tools yet. Pick a server, then tick its tools.", "ツールがまだありません。サーバーを選び、ツールにチェックを入れてください。";
    NAME_OF = "Name for {}", "{} の名前";
    DESCRIPTION_OF = "Description for {}", "{} の説明";
    OWN_DESCRIPTION = "As its server describes it", "サーバー側の説明のまま";
}

#[derive(Clone, Copy)]
pub struct Chosen {
    /// Each tool has a signal of its own, so that typing in one row redraws no other.
    rows: RwSignal<Vec<(String, ArcRwSignal<ToolsetTool>)>>,
    identities: Memo<BTreeSet<String>>,
}

impl Chosen {
    pub fn new(tools: Vec<ToolsetTool>) -> Self {
        let rows = RwSignal::new(Vec::new());
        let identities = Memo::new(move |_| {
            let mut identities = BTreeSet::new();
            for (_, tool) in rows.read().iter() {
                identities.insert(identity_of(tool));
            }
            identities
        });
        let chosen = Self { rows, identities };
        chosen.add(tools);
        chosen
    }

    pub fn add(self, tools: Vec<ToolsetTool>) {
        let rows = tools.into_iter().map(|tool| (page::unique_id(), ArcRwSignal::new(tool)));
        self.rows.write().extend(rows);
    }

    pub fn remove(self, server_id: &str, name: &str) {
        let removed = identity(server_id, name);
        self.rows.write().retain(|(_, tool)| identity_of(tool) != removed);
    }

    pub fn has(self, server_id: &str, name: &str) -> bool {
        self.identities.read().contains(&identity(server_id, name))
    }

    /// Tracked.
    pub fn tools(self) -> Vec<ToolsetTool> {
        self.rows.read().iter().map(|(_, tool)| tool.get()).collect()
    }

    pub fn view(self, form: FormState) -> AnyView {
        // The names that saving would settle, shown in the fields that are left empty.
        let settled = Memo::new(move |_| {
            let mut tools = self.tools();
            settle_names(&mut tools);
            tools
        });
        let control = Control::of(form, "tools");
        let is_empty = Memo::new(move |_| self.rows.read().is_empty());
        let paging = Paging::new();
        let drawn =
            move || self.rows.read().iter().take(paging.limit()).cloned().collect::<Vec<_>>();
        // An error can only be shown at a row that is drawn.
        Effect::new(move || {
            let errors = form.errors_below("tools");
            let first = errors.iter().find_map(|(path, _)| path.split('.').next()?.parse().ok());
            first.inspect(|index| paging.reach(*index));
        });
        let estimate = Signal::derive(move || {
            if is_empty.get() { String::new() } else { context::estimate(&settled.read()) }
        });
        let row = move |index: ReadSignal<usize>,
                        (id, tool): (String, ArcRwSignal<ToolsetTool>)| {
            let name = Signal::derive(move || {
                settled
                    .read()
                    .get(index.get())
                    .and_then(|tool| tool.name.clone())
                    .unwrap_or_default()
            });
            let remove = move || {
                self.rows.write().retain(|(other, _)| *other != id);
                form.clear("tools");
            };
            row(form, index, tool.into(), name, remove)
        };
        view! {
            <fieldset class="field" tabindex="-1" aria-invalid=control.invalid() aria-describedby=control.notes_id()>
                <legend>{common::TOOLS}</legend>
                {control.notes(estimate)}
                {move || is_empty.get().then(|| view! { <Empty message=t::NONE /> })}
                <ul class="chosen"><ForEnumerate each=drawn key=|(id, _)| id.clone() children=row /></ul>
                {paging.button(Signal::derive(move || self.rows.read().len()))}
            </fieldset>
        }
        .into_any()
    }
}

fn identity(server_id: &str, name: &str) -> String {
    [name, server_id].join("\n")
}

fn identity_of(tool: &ArcRwSignal<ToolsetTool>) -> String {
    let tool = tool.read_untracked();
    identity(&tool.server_id, &tool.tool)
}

fn row(
    form: FormState,
    index: ReadSignal<usize>,
    tool: RwSignal<ToolsetTool>,
    settled_name: Signal<String>,
    remove: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    let ToolsetTool { server_name, tool: own_name, .. } = tool.get_untracked();
    let source = format!("{server_name} {own_name}");
    let path = move || format!("tools.{}", index.get());
    let control = Control::new(Signal::derive(move || {
        form.errors_below(&path()).first().map(|(_, error)| crate::problems::describe_field(error))
    }));
    let input = |label: Text,
                 class: &'static str,
                 placeholder: Signal<String>,
                 field: fn(&mut ToolsetTool) -> &mut Option<String>| {
        view! {
            <textarea
                class=class
                rows="1"
                spellcheck="false"
                placeholder=placeholder
                aria-label=label.with(&source)
                aria-invalid=control.invalid()
                aria-describedby=control.notes_id()
                prop:value=field(&mut tool.get_untracked()).clone().unwrap_or_default()
                on:input=move |event| {
                    *field(&mut tool.write()) = Some(event_target_value(&event)).filter(|text| !text.is_empty());
                    form.clear(&path());
                }
            />
        }
    };
    let name = input(t::NAME_OF, "input code grows row-key", settled_name, |tool| &mut tool.name);
    let description = input(
        t::DESCRIPTION_OF,
        "input grows row-value",
        t::OWN_DESCRIPTION.get().into(),
        |tool| &mut tool.description,
    );
    view! {
        <li>
            <p class="hint">{server_name} " · " <code>{own_name}</code></p>
            <div class="row">{name} {description} <IconButton icon=Icon::CLOSE label=common::REMOVE_NAMED.with(&source) on_press=remove /></div>
            {control.notes(Signal::default())}
        </li>
    }
    .into_any()
}
