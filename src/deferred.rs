//! The console's second download: all but the frame, signing in and the server list.
//!
//! A release build moves whatever is reached through [`Views`] alone into a second module. Naming
//! such a view anywhere else still works, but brings its code back into the first download.

use std::sync::OnceLock;
use std::time::Duration;

use leptos::prelude::*;
use leptos::wasm_split::SplitLoaderError;

use crate::catalog::Source;
use crate::client::Outcome;
use crate::i18n::{Text, common};
use crate::load::Load;
use crate::routes::Route;
use crate::servers::Bulk;
use crate::ui::{self, Button, Dialog, Handler, PageHeader};
use crate::{page, pages, shell};

#[derive(Clone, Copy)]
pub struct Views {
    pub page: fn(Route) -> AnyView,
    pub guest_page: fn(Route) -> AnyView,
    pub consent_page: fn() -> AnyView,
    pub source_dialog: fn(Source, Handler, Handler) -> AnyView,
    pub palette: fn(Handler) -> AnyView,
    pub bulk_actions: fn(Bulk) -> AnyView,
}

static ARRIVED: OnceLock<Views> = OnceLock::new();

#[cfg_attr(
    feature = "split",
    leptos::wasm_split::wasm_split(deferred, wasm_split_path = leptos::wasm_split, fallible)
)]
fn views() -> Result<Views, SplitLoaderError> {
    Ok(Views {
        page: pages::in_frame,
        guest_page: pages::for_guest,
        consent_page: pages::consent,
        source_dialog: Source::dialog,
        palette: shell::palette,
        bulk_actions: Bulk::actions,
    })
}

async fn fetch() -> Outcome<Views> {
    let views = views();
    #[cfg(feature = "split")]
    let views = views.await;
    let views = views.map_err(|_| Box::default())?;
    Ok(*ARRIVED.get_or_init(|| views))
}

/// Starts the download, so that it is there by the next click. A view that needs it tries again.
pub fn prefetch() {
    leptos::task::spawn_local(async { _ = fetch().await });
}

/// As [`prefetch`], but only once what is being drawn now is on screen.
pub fn prefetch_after_paint() {
    request_animation_frame(|| set_timeout(prefetch, Duration::ZERO));
}

/// What stands around the spinner, or around Retry, until a view has arrived.
#[derive(Clone)]
pub enum StandIn {
    Bare,
    Page(Text),
    Dialog(Text, Handler),
}

/// Shows one of the views: at once if they have arrived, and else when they do.
pub fn view(stand_in: StandIn, show: impl Fn(Views) -> AnyView + Send + 'static) -> AnyView {
    when_arrived(stand_in, Box::new(show))
}

fn when_arrived(stand_in: StandIn, show: Box<dyn Fn(Views) -> AnyView + Send>) -> AnyView {
    if let Some(&views) = ARRIVED.get() {
        return untrack(|| show(views));
    }
    let load = Load::new(fetch);
    let opener = document().active_element().filter(|_| matches!(stand_in, StandIn::Dialog(..)));
    let opener = StoredValue::new_local(opener);
    let arrived = move |views| {
        // The stand-in has just gone, and the dialog must find the focus where that found it.
        opener.get_value().inspect(page::focus);
        untrack(|| show(views))
    };
    let waiting = move || stand_in.clone().around(ui::with_state(load.state, Box::new(|| None)));
    let waiting = move || {
        page::keep_focus();
        load.value.read().is_none().then(|| untrack(&waiting))
    };
    // Two places, so that a dialog opens anew and does not inherit its stand-in's element.
    (waiting, move || load.value.get().map(&arrived)).into_any()
}

impl StandIn {
    fn around(self, state: AnyView) -> AnyView {
        match self {
            Self::Bare => state,
            Self::Page(title) => view! { <PageHeader title /> {state} }.into_any(),
            Self::Dialog(title, on_close) => view! {
                <Dialog title on_close=on_close.clone()>
                    {state}
                    <div class="dialog-actions"><Button label=common::CANCEL on_press=on_close /></div>
                </Dialog>
            }
            .into_any(),
        }
    }
}
