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
use crate::load::Load;
use crate::routes::Route;
use crate::ui::{self, Handler};
use crate::{pages, shell};

#[derive(Clone, Copy)]
pub struct Views {
    pub page: fn(Route) -> AnyView,
    pub guest_page: fn(Route) -> AnyView,
    pub consent_page: fn() -> AnyView,
    pub source_dialog: fn(Source, Handler, Handler) -> AnyView,
    pub palette: fn(Handler) -> AnyView,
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

/// Shows one of the views: at once if they have arrived, and else when they do.
pub fn view(show: impl Fn(Views) -> AnyView + Send + Sync + 'static) -> AnyView {
    when_arrived(Box::new(show))
}

fn when_arrived(show: Box<dyn Fn(Views) -> AnyView + Send + Sync>) -> AnyView {
    match ARRIVED.get() {
        Some(&views) => untrack(|| show(views)),
        None => ui::loaded(Load::new(fetch), show),
    }
}
