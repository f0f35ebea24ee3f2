//! Ctrl or Cmd+K: jump to any server, tool or action.

use leptos::prelude::*;
use toolyard_api::endpoint::ListServers;
use toolyard_api::{Feature, ServerQuery, ServerSummary, limits};

use crate::i18n::{Text, common};
use crate::load::Load;
use crate::routes::Route;
use crate::ui::{Dialog, Handler, Icon, Listbox, ProblemNotice};
use crate::{backend, catalog, client, navigation};

const SERVERS_SHOWN: u32 = 8;

texts! {
    TITLE = "Jump to", "移動";
    SEARCH = "Server, tool or action", "サーバー、ツール、操作";
    RESULTS = "Results", "検索結果";
}

#[derive(Clone, PartialEq)]
struct Entry {
    icon: Icon,
    label: String,
    detail: String,
    href: String,
}

fn actions(typed: &str) -> impl Iterator<Item = Entry> {
    let entry =
        |icon, label: Text, href| Entry { icon, label: label.into(), detail: String::new(), href };
    let pages = [
        (Route::NewServer, common::NEW_SERVER),
        (Route::NewToolset, common::NEW_TOOLSET),
        (Route::NewAgent, common::NEW_AGENT),
    ];
    let pages = pages
        .into_iter()
        .filter(|(route, _)| route.is_open())
        .map(move |(route, label)| entry(Icon::PLUS, label, route.href()));
    let dialogs = [
        (Feature::Registry, catalog::t::BROWSE, "registry"),
        (Feature::Imports, catalog::t::IMPORT, "import"),
    ];
    let dialogs = dialogs
        .into_iter()
        .filter(|(feature, ..)| backend::can_write() && backend::offers(*feature));
    let dialogs = dialogs.map(move |(_, label, name)| {
        entry(Icon::PLUS, label, Route::Servers.href_with([("open", name)]))
    });
    let sections =
        super::sections().map(move |(route, icon)| entry(icon, route.title(), route.href()));
    let typed = typed.trim().to_ascii_lowercase();
    pages
        .chain(dialogs)
        .chain(sections)
        .filter(move |entry| entry.label.to_ascii_lowercase().contains(&typed))
}

fn server_and_tools(server: ServerSummary) -> Vec<Entry> {
    let route = Route::Server(server.id);
    let tools = server.matched_tools.into_iter().map(|tool| Entry {
        icon: Icon::TOOL,
        href: route.href_with([("item", tool.as_str())]),
        label: tool,
        detail: server.name.clone(),
    });
    let own = Entry {
        icon: Icon::SERVER,
        label: server.name.clone(),
        detail: server.transport.target,
        href: route.href(),
    };
    [own].into_iter().chain(tools).collect()
}

#[component]
pub fn Palette(#[prop(into)] on_close: Handler) -> impl IntoView {
    let typed = RwSignal::new(String::new());
    // Entries change only with a reply, so Enter never picks from a half-updated list.
    let found = Load::new(move || {
        let typed = typed.get();
        let query = ServerQuery {
            q: Some(typed.clone()),
            limit: Some(SERVERS_SHOWN),
            ..Default::default()
        };
        async move {
            let page = client::send::<ListServers>(&(), &query).await?;
            Ok(actions(&typed)
                .chain(page.items.into_iter().flat_map(server_and_tools))
                .collect::<Vec<_>>())
        }
    });
    let entries = Memo::new(move |_| found.value.get().unwrap_or_default());
    let close = on_close.clone();
    let pick = Callback::new(move |index: usize| {
        let href = entries.read()[index].href.clone();
        close.run();
        navigation::go(&href);
    });
    let listbox = Listbox::new(Signal::derive(move || entries.read().len()), pick);
    let is_open = move || !entries.read().is_empty();
    let option = |entry: Entry| {
        view! { {entry.icon} <span>{entry.label}</span> <span class="hint">{entry.detail}</span> }
            .into_any()
    };
    let results = move || match found.state.problem.get() {
        Some(problem) => view! { <ProblemNotice problem /> }.into_any(),
        None if is_open() => {
            listbox.view(t::RESULTS.get(), entries.get().into_iter().map(option).collect())
        }
        None => found
            .value
            .read()
            .is_some()
            .then(|| view! { <p class="hint" role="status">{common::NO_MATCH}</p> })
            .into_any(),
    };
    view! {
        <Dialog title=t::TITLE class="palette" on_close>
            <input
                class="input"
                role="combobox"
                autocomplete="off"
                maxlength=limits::SEARCH
                placeholder=t::SEARCH
                aria-label=t::SEARCH
                aria-expanded=move || if is_open() { "true" } else { "false" }
                aria-controls=move || is_open().then(|| listbox.id())
                aria-activedescendant=move || listbox.active_id()
                on:input=move |event| {
                    typed.set(event_target_value(&event));
                    listbox.rewind();
                }
                on:keydown=move |event| listbox.steer(&event)
            />
            {results}
        </Dialog>
    }
}
