//! One handler for each call of the endpoint table.

mod access_checks;
mod account;
mod activity;
mod agents;
mod api_keys;
mod capabilities;
mod endpoints;
mod grants;
mod history;
mod imports;
mod providers;
mod registry;
mod run;
mod secrets;
mod servers;
mod session;
mod test_runs;
mod toolsets;
mod upstream_accounts;
mod users;
mod watch;
mod workbench;

use std::sync::Arc;

use axum::Router;

use crate::app::App;
use crate::rest::Routes;

pub fn routes() -> Router<Arc<App>> {
    Routes::default()
        .on(capabilities::get)
        .on(servers::list)
        .on(servers::create)
        .on(servers::get)
        .on(servers::update)
        .on(servers::delete)
        .on(servers::tags)
        .on(servers::change_many)
        .on(servers::reveal_transport)
        .on(test_runs::list_tools)
        .on(test_runs::call_tool)
        .on(workbench::list_tools)
        .on(workbench::call_tool)
        .on(workbench::list_resources)
        .on(workbench::read_resource)
        .on(workbench::list_prompts)
        .on(workbench::get_prompt)
        .on(watch::review)
        .on(watch::accept)
        .on(watch::health_checks)
        .on(watch::status)
        .on(watch::status_changes)
        .on(upstream_accounts::get)
        .on(upstream_accounts::options)
        .on(upstream_accounts::disconnect)
        .on(upstream_accounts::begin)
        .on(upstream_accounts::finish)
        .on(upstream_accounts::progress)
        .on(upstream_accounts::cancel)
        .on(registry::search)
        .on(imports::preview)
        .on(imports::import)
        .on(imports::export)
        .on(session::get)
        .on(session::sign_in)
        .on(session::sign_out)
        .on(session::set_up)
        .on(account::change_password)
        .on(account::list_tokens)
        .on(account::create_token)
        .on(account::delete_token)
        .on(users::list)
        .on(users::create)
        .on(users::update)
        .on(users::delete)
        .on(secrets::list)
        .on(secrets::create)
        .on(secrets::update)
        .on(secrets::delete)
        .on(endpoints::list)
        .on(endpoints::get)
        .on(endpoints::set_access)
        .on(endpoints::set_recording)
        .on(api_keys::list)
        .on(api_keys::create)
        .on(api_keys::get)
        .on(api_keys::update)
        .on(api_keys::rotate)
        .on(api_keys::delete)
        .on(providers::list)
        .on(providers::check)
        .on(providers::create)
        .on(providers::update)
        .on(providers::delete)
        .on(providers::begin_sign_in)
        .on(grants::people)
        .on(grants::consent)
        .on(grants::answer_consent)
        .on(grants::list_own)
        .on(grants::revoke_own)
        .on(grants::list)
        .on(grants::revoke)
        .on(access_checks::check_token)
        .on(access_checks::test_authorizer)
        .on(toolsets::list)
        .on(toolsets::create)
        .on(toolsets::get)
        .on(toolsets::update)
        .on(toolsets::delete)
        .on(agents::list)
        .on(agents::create)
        .on(agents::get)
        .on(agents::update)
        .on(agents::delete)
        .on(agents::ask)
        .on(agents::draft_descriptions)
        .on(history::list)
        .on(history::purge)
        .on(history::compare)
        .on(history::plan)
        .on(history::restore)
        .on(history::list_deleted)
        .on(history::purge_deleted)
        .on(history::audit)
        .on(activity::list)
        .on(activity::payload)
        .on(activity::usage)
        .on(activity::recent_log)
        .finish()
}
