//! The Toolyard console: a browser app for a team's MCP servers.

#[macro_use]
mod i18n;

mod activity;
mod agents;
mod app;
mod backend;
mod catalog;
mod client;
mod cursor;
mod deferred;
mod editor;
mod endpoints;
mod history;
mod json;
mod keys;
mod load;
mod navigation;
mod oauth;
mod page;
mod pages;
mod preferences;
mod problems;
mod routes;
mod saving;
mod secrets;
mod servers;
mod settings;
mod shell;
mod sign_in;
mod test_run;
mod time;
mod toolsets;
mod ui;
mod upstream_account;

/// Mounts the console in the page.
pub fn start() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    preferences::apply();
    leptos::mount::mount_to_body(app::App);
}
