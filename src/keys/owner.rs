//! Whom a new key belongs to.

use leptos::prelude::*;
use toolyard_api::Role;
use toolyard_api::endpoint::ListUsers;

use crate::load::Load;
use crate::ui::{Choice, Control, Field, Select};
use crate::{backend, client};

texts! {
    OWNER = "Owner", "所有者";
    SERVICE = "A service", "サービス";
}

/// `owner` is a user's id, or `None` for a service. Only an admin is offered other people.
#[component]
pub fn OwnerField(owner: RwSignal<Option<String>>) -> impl IntoView {
    let everyone =
        backend::has_role(Role::Admin).then(|| Load::new(|| client::send::<ListUsers>(&(), &())));
    let control = Control::new(Signal::default());
    let select = move || {
        let people = everyone
            .and_then(|users| users.value.get())
            .map_or_else(|| backend::user().into_iter().collect(), |users| users.items);
        let people = people
            .into_iter()
            .filter(|user| !user.disabled)
            .map(|user| (Some(user.id), user.username));
        view! { <Select control choice=Choice::of([(None, t::SERVICE.into())].into_iter().chain(people), owner) /> }
    };
    view! { <Field label=t::OWNER control>{select}</Field> }
}
