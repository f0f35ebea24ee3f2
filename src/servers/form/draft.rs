//! The form's state, shaped like the screen, and its conversion to a record.

use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use toolyard_api::{FieldError, ServerInput, Transport, TransportKind, Validate};

use super::transport_draft::TransportDraft;

#[derive(Clone, Copy)]
pub struct Draft {
    pub name: RwSignal<String>,
    pub slug: RwSignal<String>,
    pub description: RwSignal<String>,
    pub tags: RwSignal<Vec<String>>,
    pub enabled: RwSignal<bool>,
    pub per_caller: RwSignal<bool>,
    pub version: RwSignal<String>,
    pub timeout: RwSignal<String>,
    /// Empty while health checks are off.
    pub health_check: RwSignal<String>,
    pub transport: RwSignal<TransportDraft>,
    /// What the last switch of transport cleared.
    pub cleared: RwSignal<Option<TransportDraft>>,
    /// A transport's signals must outlive the button that asked for them.
    owner: StoredValue<Option<WeakOwner>>,
}

impl Draft {
    pub fn new(input: ServerInput) -> Self {
        Self {
            name: RwSignal::new(input.name),
            slug: RwSignal::new(input.slug.unwrap_or_default()),
            description: RwSignal::new(input.description),
            tags: RwSignal::new(input.tags),
            enabled: RwSignal::new(input.enabled),
            per_caller: RwSignal::new(input.per_caller),
            version: RwSignal::new(input.version),
            timeout: RwSignal::new(input.timeout_seconds.to_string()),
            health_check: RwSignal::new(
                input.health_check_seconds.map(|s| s.to_string()).unwrap_or_default(),
            ),
            transport: RwSignal::new(TransportDraft::new(input.transport)),
            cleared: RwSignal::new(None),
            owner: StoredValue::new(Owner::current().map(|owner| owner.downgrade())),
        }
    }

    /// Puts other fields in place of the transport's, keeping nothing of the old ones but an Undo.
    pub fn replace_transport(self, transport: Transport) {
        let Some(owner) = self.owner.read_value().as_ref().and_then(WeakOwner::upgrade) else {
            return;
        };
        let old = self.transport.get_untracked();
        // Passing through a transport on the way to another must not use up the Undo.
        if untrack(|| old.to_transport()) != TransportDraft::blank(old.kind()) {
            self.cleared.set(Some(old));
        }
        self.transport.set(owner.with(|| TransportDraft::new(transport)));
    }

    pub fn switch(self, kind: TransportKind) {
        self.replace_transport(TransportDraft::blank(kind));
    }

    pub fn undo(self) {
        if let Some(cleared) = self.cleared.get_untracked() {
            self.transport.set(cleared);
            self.cleared.set(None);
        }
    }

    /// The record as it stands, valid or not, tracked.
    pub fn to_input(self) -> ServerInput {
        let mut input = ServerInput::new(self.name.get(), self.transport.get().to_transport());
        input.slug = Some(self.slug.get()).filter(|slug| !slug.is_empty());
        input.description = self.description.get();
        input.tags = self.tags.get();
        input.enabled = self.enabled.get();
        input.per_caller = self.per_caller.get();
        input.version = self.version.get();
        // Zero is out of range, which is what a text that is no number should be told.
        input.timeout_seconds = self.timeout.read().trim().parse().unwrap_or(0);
        let seconds = self.health_check.read().trim().to_owned();
        input.health_check_seconds = (!seconds.is_empty()).then(|| seconds.parse().unwrap_or(0));
        input
    }

    /// Runs the backend's rules, and those that only rows can break.
    pub fn check<T: Validate>(self, mut input: T) -> Result<T, Vec<FieldError>> {
        let transport = self.transport.get_untracked();
        let mut errors = input.validate().err().unwrap_or_default();
        errors.extend(transport.pairs().faults(transport.kind().pairs_field()));
        if errors.is_empty() { Ok(input) } else { Err(errors) }
    }
}

#[cfg(test)]
mod tests {
    use toolyard_api::{FieldCode, Language};

    use super::*;
    use crate::ui::Row;

    fn draft(transport: &str) -> (Owner, Draft) {
        let owner = Owner::new();
        let draft = owner.with(|| {
            Draft::new(ServerInput::new("Weather", serde_json::from_str(transport).unwrap()))
        });
        (owner, draft)
    }

    const STDIO: &str = r#"{"type":"stdio","command":"npx","args":["","a b"],"env":{"A":"1\n2"}}"#;

    #[test]
    fn a_record_comes_back_as_it_went_in() {
        let (_owner, draft) = draft(STDIO);
        assert_eq!(serde_json::to_string(&draft.to_input().transport).unwrap(), STDIO);
    }

    #[test]
    fn switching_transport_clears_the_variables_and_undo_brings_all_back() {
        let (_owner, draft) = draft(STDIO);
        let before = draft.to_input();
        draft.switch(TransportKind::Script);
        assert!(draft.to_input().transport.pairs().is_empty());
        draft.switch(TransportKind::StreamableHttp);
        draft.switch(TransportKind::Stdio);
        assert_eq!(draft.to_input().transport, TransportDraft::blank(TransportKind::Stdio));
        draft.undo();
        assert_eq!(draft.to_input(), before);
    }

    #[test]
    fn a_repeated_variable_is_refused_and_not_merged() {
        let (owner, draft) = draft(STDIO);
        owner.set();
        draft.transport.get().pairs().append([Row::given(" A".into(), "other".into())]);
        let errors = draft.check(draft.to_input()).unwrap_err();
        assert_eq!(
            (errors[0].field.as_str(), errors[0].code),
            ("transport.env.A", FieldCode::Duplicate)
        );
    }

    #[test]
    fn changing_language_swaps_the_example_and_keeps_typed_code() {
        let (_owner, draft) = draft(STDIO);
        draft.switch(TransportKind::Script);
        let TransportDraft::Script(script) = draft.transport.get() else { panic!() };
        script.set_language(Language::Javascript);
        assert!(script.source.get().starts_with("export function"));
        script.source.set("typed".into());
        script.set_language(Language::Python);
        assert_eq!(script.source.get(), "typed");
    }
}
