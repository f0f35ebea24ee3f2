//! The frame around every page: the sidebar and the keyboard shortcuts.

mod palette;

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use toolyard_api::endpoint::SignOut;
use wasm_bindgen::JsCast;

use crate::deferred::StandIn;
use crate::routes::Route;
use crate::settings::role_name;
use crate::ui::{Handler, Icon, IconButton, toast};
use crate::{backend, client, deferred, page, problems};
use palette::Palette;

texts! {
    MAIN = "Main", "メイン";
    SKIP = "Skip to content", "本文へ移動";
    JUMP = "Jump to…", "移動…";
    SIGN_OUT = "Sign out", "サインアウト";
}

/// The sidebar's entries that this backend and this person have.
fn sections() -> impl Iterator<Item = (Route, Icon)> {
    let all = [
        (Route::Servers, Icon::SERVER),
        (Route::Toolsets, Icon::TOOLSET),
        (Route::Agents, Icon::AGENT),
        (Route::Secrets, Icon::LOCK),
        (Route::Access, Icon::KEY),
        (Route::Activity, Icon::PULSE),
        (Route::Settings, Icon::SETTINGS),
    ];
    all.into_iter().filter(|(route, _)| route.is_open())
}

#[component]
pub fn Shell(route: Memo<Route>, children: Children) -> impl IntoView {
    let is_jumping = RwSignal::new(false);
    let shortcuts = window_event_listener(ev::keydown, move |event| shortcut(&event, is_jumping));
    on_cleanup(move || shortcuts.remove());
    // A new page starts at its top for the keyboard too, unless it focuses a field itself.
    let focus_page = move || page::find("main").iter().for_each(page::focus);
    Effect::watch(move || route.track(), move |(), _, _| focus_page(), false);

    let entry = |(target, icon): (Route, Icon)| {
        let (href, label) = (target.href(), target.title());
        let current = move || (route.read().section() == target).then_some("page");
        view! { <a href=href aria-current=current>{icon} <span>{label}</span></a> }
    };
    let close = move || is_jumping.set(false);
    let palette = move || {
        deferred::view(StandIn::Dialog(t::JUMP, close.into()), move |views| {
            (views.palette)(close.into())
        })
    };
    view! {
        <div class="shell">
            <nav class="sidebar" aria-label=t::MAIN>
                <button type="button" class="skip button" on:click=move |_| focus_page()>{t::SKIP}</button>
                <p class="brand">{Icon::LOGO} <span>"Toolyard"</span></p>
                <button type="button" class="jump" on:click=move |_| is_jumping.set(true)>
                    {Icon::SEARCH} <span>{t::JUMP}</span> <kbd>"Ctrl K"</kbd>
                </button>
                {sections().map(entry).collect_view()}
                {account()}
            </nav>
            <main tabindex="-1">{children()}</main>
        </div>
        {move || is_jumping.get().then(palette)}
    }
}

pub fn palette(on_close: Handler) -> AnyView {
    view! { <Palette on_close /> }.into_any()
}

fn shortcut(event: &KeyboardEvent, is_jumping: RwSignal<bool>) {
    // A browser's autofill sends key events that have no key.
    if !event.is_instance_of::<KeyboardEvent>()
        || event.default_prevented()
        || page::find("dialog[open]").is_some()
    {
        return;
    }
    let is_typing =
        page::find("input:not([type=checkbox]):focus, textarea:focus, select:focus").is_some();
    match event.key().as_str() {
        "k" | "K" if event.ctrl_key() || event.meta_key() => is_jumping.set(true),
        "/" if !is_typing => match page::find("main input[type=search]") {
            Some(search) => page::focus(&search),
            None => return,
        },
        _ => return,
    }
    event.prevent_default();
}

pub fn account() -> Option<impl IntoView> {
    let user = backend::user()?;
    let sign_out = || {
        leptos::task::spawn_local(async {
            // A client's request must still be there for whoever signs in next.
            let is_consent = Route::current() == Route::Authorize;
            match client::send::<SignOut>(&(), &()).await {
                // A new page holds nothing that the person was shown.
                Ok(()) if is_consent => _ = window().location().reload(),
                Ok(()) => _ = window().location().assign(&Route::Servers.href()),
                Err(problem) => toast(problems::describe(&problem)),
            }
        });
    };
    Some(view! {
        <div class="account">
            <p><span>{user.username}</span> <span class="hint">{role_name(user.role)}</span></p>
            <IconButton icon=Icon::SIGN_OUT label=t::SIGN_OUT.get() on_press=sign_out />
        </div>
    })
}
