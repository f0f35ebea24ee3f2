//! How one version of a record lets callers reach more than another. In doubt, it does.

use std::collections::HashSet;

use toolyard_api::{Access, Authorizer, Folder, OauthAccess, ServerInput, ToolsetInput, Widening};

use super::Snapshot;

pub(super) fn widenings(today: &Snapshot, wanted: &Snapshot) -> Vec<Widening> {
    let mut found = vec![(Widening::SwitchedOn, wanted.is_enabled() && !today.is_enabled())];
    found.extend(of_access(&today.access(), &wanted.access()));
    match (today, wanted) {
        (Snapshot::Server(today), Snapshot::Server(wanted)) => {
            found.extend(of_server(today, wanted))
        }
        (Snapshot::Toolset(today), Snapshot::Toolset(wanted)) => {
            let releases_held = today.hold_changes && !wanted.hold_changes;
            let adds = !tools(wanted).is_subset(&tools(today));
            found.push((Widening::MoreTools, adds || releases_held));
        }
        (Snapshot::Agent(today), Snapshot::Agent(wanted)) => {
            let is_another = wanted.toolset_id.is_some() && wanted.toolset_id != today.toolset_id;
            found.push((Widening::MoreTools, is_another));
        }
        _ => unreachable!("a record never changes its kind"),
    }
    found.into_iter().filter_map(|(widening, holds)| holds.then_some(widening)).collect()
}

fn of_access(today: &Access, wanted: &Access) -> [(Widening, bool); 7] {
    let both = today.oauth.as_ref().zip(wanted.oauth.as_ref());
    let is_other_issuer = both.is_some_and(|(today, wanted)| {
        today.provider != wanted.provider || today.audience != wanted.audience
    });
    let loses_authorizer = today.authorizer.is_some() && wanted.authorizer != today.authorizer;
    [
        (Widening::Public, wanted.public && !today.public),
        (Widening::ApiKeys, wanted.api_key && !today.api_key),
        (Widening::Oauth, wanted.oauth.is_some() && today.oauth.is_none()),
        (Widening::OauthChanged, is_other_issuer),
        (Widening::MorePeople, both.is_some_and(|(today, wanted)| admits_more(today, wanted))),
        (Widening::AuthorizerDropped, loses_authorizer && wanted.authorizer.is_none()),
        (Widening::AuthorizerChanged, loses_authorizer && wanted.authorizer.is_some()),
    ]
}

fn admits_more(today: &OauthAccess, wanted: &OauthAccess) -> bool {
    if today.required_scopes().any(|scope| !wanted.required_scopes().any(|kept| kept == scope)) {
        return true;
    }
    let names_more = wanted.people.iter().any(|person| !today.people.contains(person));
    if wanted.is_builtin() {
        return names_more || wanted.roles.iter().any(|role| !today.roles.contains(role));
    }
    // With nobody named, all that the provider knows get as far as the authorizer.
    let is_open = |oauth: &OauthAccess| oauth.everyone || oauth.people.is_empty();
    !is_open(today) && (is_open(wanted) || names_more)
}

fn of_server(today: &ServerInput, wanted: &ServerInput) -> [(Widening, bool); 3] {
    let (now, then) = (&today.transport, &wanted.transport);
    let is_function = |input: &ServerInput| {
        matches!(input.access, Some(Access { authorizer: Some(Authorizer::Function(_)), .. }))
    };
    let is_granted = |folder: &Folder| {
        now.folders().iter().any(|had| had.path == folder.path && had.writable >= folder.writable)
    };
    let is_apart = |input: &ServerInput| input.per_caller || input.transport.is_personal();
    let is_shared =
        (is_apart(today) && !is_apart(wanted)) || (now.is_personal() && !then.is_personal());
    // The function may read its allow-list from a variable, so all of the transport counts.
    let decides_anew = is_function(today) && is_function(wanted) && now != then;
    [
        (Widening::AuthorizerScript, decides_anew),
        (Widening::Shared, is_shared),
        (Widening::MoreFolders, !then.folders().iter().all(is_granted)),
    ]
}

fn tools(toolset: &ToolsetInput) -> HashSet<(&str, &str)> {
    toolset.tools.iter().map(|tool| (&*tool.server_id, &*tool.tool)).collect()
}
