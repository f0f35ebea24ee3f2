//! What can be done with the form: test it, reveal its stored values, and save it.

use leptos::prelude::*;
use toolyard_api::catalog::{Filled, RegistryItem};
use toolyard_api::endpoint::RevealTransport;
use toolyard_api::{FieldError, MASK, Problem, Server, ServerInput, TestTools, Transport};

use super::draft::Draft;
use super::guide::{self, Guide};
use super::transport_draft::TransportDraft;
use crate::client::{self, Outcome};
use crate::routes::Route;
use crate::saving::{Saving, show_saved};
use crate::secrets::SecretHints;
use crate::test_run::Via;
use crate::ui::FormState;
use crate::upstream_account::count_lost;
use crate::{navigation, page};

/// The saved server that the form's masked values belong to.
#[derive(Clone)]
pub struct Stored {
    pub id: String,
    /// The form makes a new server out of it.
    pub is_copy: bool,
}

#[derive(Clone, Copy)]
pub struct Editing {
    pub draft: Draft,
    pub form: FormState,
    pub hints: Option<SecretHints>,
    /// Present when the form started from a registry entry.
    pub guide: Option<Guide>,
    /// The slug that the name would get.
    pub derived_slug: Signal<String>,
    pub saving: Saving<Server>,
    /// The stored transport, once its values have been revealed.
    pub revealed: RwSignal<Option<Transport>>,
    /// How many connected accounts a save would lose, while that is being asked about.
    pub losing: RwSignal<Option<u32>>,
    stored: StoredValue<Option<Stored>>,
    /// The record as the form first showed it.
    untouched: StoredValue<ServerInput>,
}

impl Editing {
    pub fn new(input: ServerInput, stored: Option<Stored>, entry: Option<RegistryItem>) -> Self {
        let id = stored.clone().filter(|stored| !stored.is_copy).map(|stored| stored.id);
        let saving = Saving::new(id, input.revision);
        let draft = Draft::new(input);
        let untouched = StoredValue::new(untrack(|| draft.to_input()));
        let guide = entry.map(|entry| Guide::new(entry, draft.name));
        navigation::guard(Signal::derive(move || {
            draft.to_input() != *untouched.read_value() || guide.is_some_and(Guide::is_changed)
        }));
        let derived_slug = Signal::derive(move || page::slug(&draft.name.read(), "server"));
        Self {
            draft,
            form: FormState::new(),
            hints: SecretHints::new(derived_slug),
            guide,
            derived_slug,
            saving,
            revealed: RwSignal::new(None),
            losing: RwSignal::new(None),
            stored: StoredValue::new(stored),
            untouched,
        }
    }

    pub fn is_new(self) -> bool {
        self.saving.id.read_value().is_none()
    }

    /// The guide, while its questions stand in for the transport's fields. Tracked.
    pub fn asking(self) -> Option<Guide> {
        self.guide.filter(|guide| guide.is_asking.get())
    }

    /// The transport as it stands, valid or not, tracked.
    pub fn transport(self) -> Transport {
        self.asking().map_or_else(|| self.draft.transport.get().to_transport(), Guide::answered)
    }

    fn filled(self) -> Result<Filled, Vec<FieldError>> {
        let typed = self.draft.transport.get().to_transport();
        match self.guide {
            Some(guide) => guide.fill(typed),
            None => Ok(typed.into()),
        }
    }

    /// The form as it stands, for Test Run; `None` after showing what is wrong with it.
    pub fn test(self) -> Option<Via> {
        let input = self.draft.to_input();
        let server_id = self.stored.get_value().map(|stored| stored.id);
        let test = self.filled().and_then(|filled| {
            let (transport, timeout_seconds) = (filled.inlined(), input.timeout_seconds);
            self.draft.check(TestTools { transport, server_id, timeout_seconds })
        });
        self.form.reset();
        let test = test.map_err(|errors| self.form.fail(Problem::from(errors).into())).ok()?;
        Some(Via { test, saved: None })
    }

    /// Whether a value is masked, tracked.
    pub fn has_masks(self) -> bool {
        self.draft.transport.get().to_transport().has_masks()
    }

    async fn stored_transport(self) -> Outcome<Option<Transport>> {
        match self.stored.get_value() {
            Some(stored) => client::send::<RevealTransport>(&stored.id, &()).await.map(Some),
            None => Ok(None),
        }
    }

    pub fn reveal(self) {
        self.form.submit(async move {
            let Some(stored) = self.stored_transport().await? else { return Ok(()) };
            self.draft.transport.get_untracked().pairs().change(|rows| {
                for row in rows.iter_mut().filter(|row| row.value == MASK) {
                    stored.pairs().get(&row.first_key).inspect(|value| row.value.clone_from(value));
                }
            });
            if let (TransportDraft::Remote(remote), Some(kept)) =
                (self.draft.transport.get_untracked(), stored.oauth())
                && remote.oauth.client_secret.get_untracked() == MASK
            {
                remote.oauth.client_secret.set(kept.client_secret.clone());
            }
            // Looking is not a change.
            _ = self.untouched.write_value().transport.unmask(Some(&stored));
            self.revealed.set(Some(stored));
            Ok(())
        });
    }

    pub fn save(self) {
        self.submit(self.untouched.read_value().transport.oauth().is_some());
    }

    pub fn save_losing_accounts(self) {
        self.losing.set(None);
        self.submit(false);
    }

    fn submit(self, guards_accounts: bool) {
        let mut input = self.draft.to_input();
        let checked = self.filled().and_then(|Filled { transport, secret }| {
            input.transport = transport;
            Ok((self.draft.check(input)?, secret))
        });
        let has_masks = self.has_masks();
        self.form.submit(async move {
            let (mut input, secret) = checked.map_err(Problem::from)?;
            if let Some(secret) = secret {
                let saved = guide::create_with(input, secret).await?;
                show_saved(&Route::Server(saved.id), &saved.name);
                return Ok(());
            }
            // A copy has no stored values of its own for its masks to keep.
            if has_masks && self.is_new() {
                let stored = self.stored_transport().await?;
                input.transport.unmask(stored.as_ref()).map_err(Problem::from)?;
            }
            if let Some(id) = self.saving.id.get_value().filter(|_| guards_accounts)
                && let lost @ 1.. = count_lost(id, input.transport.clone()).await?
            {
                self.losing.set(Some(lost));
                return Ok(());
            }
            self.saving.store(input).await
        });
    }
}
