//! The page that creates or edits a toolset: its tools on the left, the picker on the right.

use leptos::prelude::*;
use toolyard_api::endpoint::GetToolset;
use toolyard_api::{Feature, Toolset, ToolsetInput, ToolsetTool};

use super::chosen::Chosen;
use super::list_crumb;
use super::picker::Picker;
use super::state::t as words;
use crate::i18n::{Text, common};
use crate::routes::Route;
use crate::saving::Saving;
use crate::ui::{
    self, Button, Checkbox, Form, FormState, Input, LinkButton, Look, PageHeader, TextField,
};
use crate::{backend, navigation};

#[component]
pub fn ToolsetFormPage(
    /// `None` creates one.
    id: Option<String>,
) -> impl IntoView {
    match id {
        None => page(None, ToolsetInput::new("", Vec::new())),
        Some(id) => ui::record_page::<GetToolset>(common::TOOLSETS, id, |toolset| {
            page(Some(toolset.id.clone()), toolset.into())
        }),
    }
}

fn page(id: Option<String>, input: ToolsetInput) -> AnyView {
    let own_page = id.clone().map(|id| Route::Toolset(id).href());
    let crumbs = [list_crumb()]
        .into_iter()
        .chain(own_page.clone().map(|href| (input.name.clone(), href)))
        .collect();
    let (title, is_new) =
        (if id.is_some() { common::EDIT } else { common::NEW_TOOLSET }, id.is_none());
    let back = own_page.unwrap_or(Route::Toolsets.href());

    let form = FormState::new();
    let name = RwSignal::new(input.name);
    let slug = RwSignal::new(input.slug.unwrap_or_default());
    let description = RwSignal::new(input.description);
    let version = RwSignal::new(input.version);
    let enabled = RwSignal::new(input.enabled);
    let holds = RwSignal::new(input.hold_changes);
    let chosen = Chosen::new(input.tools);
    let current = move || {
        let mut input = ToolsetInput::new(name.get(), chosen.tools());
        (input.slug, input.description) = (Some(slug.get()), description.get());
        (input.version, input.enabled) = (version.get(), enabled.get());
        input.hold_changes = holds.get();
        input
    };
    let untouched = untrack(current);
    navigation::guard(Signal::derive(move || current() != untouched));

    let saving = Saving::<Toolset>::new(id, input.revision);
    let save = move || form.submit(saving.store(current()));
    let conflict_dialog =
        saving.conflict_dialog(move |saved| (fields(&current()), fields(&saved.into())), save);
    let derived_slug = Signal::derive(move || {
        if is_new && !name.read().is_empty() {
            crate::page::slug(&name.read(), "toolset")
        } else {
            String::new()
        }
    });
    let hold = backend::offers(Feature::ToolChanges).then(|| {
        view! {
            <div class="switch">
                <Checkbox label=super::HOLD checked=holds on_change=move |now| holds.set(now) />
                <p class="hint">{words::HOLD_HINT}</p>
            </div>
        }
    });
    view! {
        <PageHeader title crumbs>
            <LinkButton label=common::CANCEL href=back />
            <Button label=common::SAVE look=Look::Primary submits=form.id() busy=form.busy() />
        </PageHeader>
        <div class="split">
            <Form form on_submit=save>
                <div class="field-grid">
                    <TextField label=common::NAME form field="name" value=name autofocus=is_new />
                    <TextField label=common::SLUG form field="slug" value=slug input=Input::Code placeholder=derived_slug optional=true />
                    <TextField label=common::DESCRIPTION form field="description" value=description input=Input::Lines optional=true />
                    <div class="field-pair">
                        <TextField label=common::VERSION form field="version" value=version />
                        <Checkbox label=common::ENABLED checked=enabled on_change=move |now| enabled.set(now) />
                    </div>
                </div>
                {hold}
                <hr />
                {chosen.view(form)}
            </Form>
            <Picker chosen />
        </div>
        {conflict_dialog}
    }
    .into_any()
}

fn fields(input: &ToolsetInput) -> Vec<(Text, String)> {
    let line = |tool: &ToolsetTool| {
        let (name, description) = (
            tool.name.as_ref().unwrap_or(&tool.tool),
            tool.description.as_deref().unwrap_or_default(),
        );
        format!("{name} ({} {}) {description}", tool.server_name, tool.tool)
    };
    vec![
        (common::NAME, input.name.clone()),
        (common::SLUG, input.slug.clone().unwrap_or_default()),
        (common::DESCRIPTION, input.description.clone()),
        (common::VERSION, input.version.clone()),
        (common::ENABLED, crate::i18n::yes_or_no(input.enabled)),
        (super::HOLD, crate::i18n::yes_or_no(input.hold_changes)),
        (common::TOOLS, input.tools.iter().map(line).collect::<Vec<_>>().join("\n")),
    ]
}
