//! The root view: reach the backend, have someone sign in, then show the page of the address.

use leptos::prelude::*;
use leptos_router::components::Router;
use leptos_router::hooks::use_location;
use toolyard_api::{Feature, Role};

use crate::deferred::StandIn;
use crate::load::Load;
use crate::navigation::Navigation;
use crate::routes::Route;
use crate::servers::ServerListPage;
use crate::shell::Shell;
use crate::sign_in::{Entrance, SignInAgain};
use crate::ui::{self, Toasts};
use crate::{backend, deferred, page};

#[component]
pub fn App() -> impl IntoView {
    // The list alone does without the second download, and asks for it once its rows are shown.
    if Route::current() != Route::Servers {
        deferred::prefetch();
    }
    let connection = Load::new(backend::connect);
    view! {
        <Router base=page::base_path()>
            <Navigation />
            {ui::loaded(connection, |()| view! { <Gate /> }.into_any())}
            <Toasts />
        </Router>
    }
}

#[component]
fn Gate() -> impl IntoView {
    let pathname = use_location().pathname;
    let route = Memo::new(move |_| Route::at(&pathname.read()));
    // Signing in again as the same person leaves the page, and so its form, as it is.
    let person = Memo::new(|_| backend::session().user.map(|user| (user.id, user.role)));
    let is_consent = Memo::new(move |_| route.get() == Route::Authorize);
    move || {
        if person.read().is_none() && backend::offers(Feature::SignIn) {
            deferred::prefetch_after_paint();
            return view! { <Entrance route /> }.into_any();
        }
        if is_consent.get() && Route::Authorize.is_open() {
            let page = deferred::view(StandIn::Bare, |views| (views.consent_page)());
            return view! { {page} <SignInAgain /> }.into_any();
        }
        if !backend::has_role(Role::Viewer) {
            let route = route.get();
            let page =
                deferred::view(StandIn::Bare, move |views| (views.guest_page)(route.clone()));
            return view! { {page} <SignInAgain /> }.into_any();
        }
        view! {
            <Shell route>{move || { let route = route.get(); untrack(|| page_of(route)) }}</Shell>
            <SignInAgain />
        }
        .into_any()
    }
}

fn page_of(route: Route) -> AnyView {
    match route {
        Route::Servers | Route::Setup => view! { <ServerListPage /> }.into_any(),
        _ => deferred::view(StandIn::Page(route.title()), move |views| (views.page)(route.clone())),
    }
}
