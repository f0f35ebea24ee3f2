//! Shows both versions when someone else saved the server first.

use leptos::prelude::*;
use toolyard_api::{Server, ServerInput};

use super::editing::Editing;
use crate::i18n::{Text, common, yes_or_no};
use crate::servers::labels::{t as words, transport_fields, transport_name};

fn fields(input: &ServerInput) -> Vec<(Text, String)> {
    let mut fields = vec![
        (common::NAME, input.name.clone()),
        (common::SLUG, input.slug.clone().unwrap_or_default()),
        (common::DESCRIPTION, input.description.clone()),
        (common::TAGS, input.tags.join(", ")),
        (common::ENABLED, yes_or_no(input.enabled)),
        (common::VERSION, input.version.clone()),
        (words::TIMEOUT, input.timeout_seconds.to_string()),
        (words::PER_CALLER, yes_or_no(input.per_caller)),
        (
            words::HEALTH_CHECK,
            input.health_check_seconds.map_or(common::OFF.into(), |s| s.to_string()),
        ),
        (common::TRANSPORT, transport_name(input.transport.kind()).into()),
    ];
    fields.extend(transport_fields(&input.transport));
    fields
}

pub fn dialog(editing: Editing) -> AnyView {
    let versions = move |saved: Server| (fields(&editing.draft.to_input()), fields(&saved.into()));
    editing.saving.conflict_dialog(versions, move || editing.save())
}
