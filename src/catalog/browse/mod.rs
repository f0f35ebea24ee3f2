//! The dialog that searches the MCP registry.

mod entry;

use std::time::Duration;

use futures::channel::oneshot;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use toolyard_api::catalog::{RegistryItem, RegistryPage, RegistryQuery};
use toolyard_api::endpoint::SearchRegistry;
use toolyard_api::{FailureCode, Problem, ProblemCode};
use web_sys::Element;

use crate::i18n::common;
use crate::load::Task;
use crate::ui::{Button, Dialog, Empty, Handler, Notice, SearchBox, Spinner, Tone};
use crate::{client, page, problems};
pub use entry::{about, chosen_entry, load_entry};

texts! {
    SEARCH = "Search the registry by name", "レジストリを名前で検索";
    RESULTS = "Registry entries", "レジストリのエントリー";
    SEARCHING = "Searching…", "検索中…";
    NONE = "No server that Toolyard can run has this in its name.", "この名前を含み、Toolyard で実行できるサーバーはありません。";
    NONE_YET = "Nothing that Toolyard can run so far, but the registry has more.", "ここまでに Toolyard で実行できるものはありませんが、レジストリには続きがあります。";
    SHOWN = "{} shown.", "{} 件を表示中。";
    LEFT_OUT = "{} left out, since only remotes and npm or PyPI packages run here.", "実行できるのはリモートと npm・PyPI パッケージのみのため、{} 件を除外しました。";
    LIMITED = "The registry is limiting requests. Try again in {} s.", "レジストリがリクエストを制限しています。{} 秒後に再試行してください。";
    SLOW = "The registry did not answer within {} s.", "レジストリが {} 秒以内に応答しませんでした。";
    UNREACHABLE = "The backend cannot reach the registry ({}). Check its network and --registry-url.", "バックエンドがレジストリに接続できません（{}）。ネットワークと --registry-url を確認してください。";
    REFUSED = "The registry answered with HTTP {}.", "レジストリが HTTP {} を返しました。";
}

/// Every keystroke would otherwise count against the registry's rate limit.
const TYPING_PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Search {
    id: StoredValue<String>,
    words: RwSignal<String>,
    /// Every page so far, as one; `None` until the first for these words has come.
    found: RwSignal<Option<RegistryPage>>,
    problem: RwSignal<Option<Box<Problem>>>,
    task: Task,
}

impl Search {
    fn start(self, words: String) {
        self.words.set(words);
        self.found.set(None);
        self.fetch(TYPING_PAUSE);
    }

    /// Asks for the next page, in place of any request that is under way.
    fn fetch(self, delay: Duration) {
        let cursor = self.found.read_untracked().as_ref().and_then(|page| page.next_cursor.clone());
        let query = RegistryQuery { q: Some(self.words.get_untracked()), cursor };
        self.problem.set(None);
        self.task.run(async move {
            let (timer, elapsed) = oneshot::channel::<()>();
            set_timeout(move || drop(timer), delay);
            _ = elapsed.await;
            match client::send::<SearchRegistry>(&(), &query).await {
                Ok(page) => append(self.found.write().get_or_insert_default(), page),
                Err(problem) => self.problem.set(Some(problem)),
            }
        });
    }

    /// Tracked. After a failure only Retry asks again.
    fn can_go_on(self) -> bool {
        self.found.read().as_ref().is_some_and(|page| page.next_cursor.is_some())
            && self.problem.read().is_none()
    }

    fn more(self) {
        if untrack(|| self.can_go_on() && !self.task.is_busy()) {
            self.fetch(Duration::ZERO);
        }
    }

    fn choose(self, index: usize) {
        let item = self.found.read_untracked().as_ref().and_then(|p| p.items.get(index).cloned());
        item.into_iter().for_each(entry::choose);
    }

    /// The arrow keys go from the search box through the entries, and Enter there takes the first.
    fn steer(self, event: KeyboardEvent) {
        let (id, target) = (self.id.get_value(), event_target::<Element>(&event));
        let row = target.closest("[data-index]").ok().flatten();
        let at = row.and_then(|row| row.get_attribute("data-index")?.parse::<usize>().ok());
        let entry = |index: usize| format!("[data-index='{index}'] button");
        let next = match (event.key().as_str(), at) {
            _ if page::is_composing(&event) => return,
            ("Enter", None) if target.tag_name() == "INPUT" => return self.choose(0),
            ("ArrowDown", _) => entry(at.map_or(0, |at| at + 1)),
            ("ArrowUp", Some(0)) => "input".to_owned(),
            ("ArrowUp", Some(at)) => entry(at - 1),
            _ => return,
        };
        event.prevent_default();
        match page::find(&format!("#{id} {next}")) {
            Some(element) => page::focus(&element),
            None => self.more(),
        }
    }

    fn row(self, index: usize, item: &RegistryItem) -> AnyView {
        view! {
            <li data-index=index>
                <button type="button" class="entry-title" on:click=move |_| self.choose(index)>{item.title.clone()}</button>
                <p class="entry-description">{item.description.clone()}</p>
                {about(item)}
            </li>
        }
        .into_any()
    }

    /// Tracked.
    fn count(self) -> Option<String> {
        let found = self.found.read();
        let RegistryPage { items, skipped, .. } = found.as_ref()?;
        let left_out = (!skipped.is_empty()).then(|| t::LEFT_OUT.with(skipped.len()));
        Some(format!("{} {}", t::SHOWN.with(items.len()), left_out.unwrap_or_default()))
    }

    /// What stands below the entries, tracked.
    fn state(self) -> Option<AnyView> {
        if let Some(problem) = &*self.problem.read() {
            let (message, retry) = (describe(problem), move || self.fetch(Duration::ZERO));
            return Some(view! { <Notice tone=Tone::Failed><p>{message}</p><Button label=common::RETRY on_press=retry /></Notice> }.into_any());
        }
        let is_empty = self.found.read().as_ref().map(|page| page.items.is_empty());
        match is_empty {
            None => Some(view! { <Spinner label=t::SEARCHING /> }.into_any()),
            Some(true) if self.can_go_on() => {
                Some(view! { <Empty message=t::NONE_YET /> }.into_any())
            }
            Some(true) => Some(view! { <Empty message=t::NONE /> }.into_any()),
            Some(false) => None,
        }
    }
}

pub fn dialog(on_close: Handler) -> AnyView {
    let search = Search {
        id: StoredValue::new(page::unique_id()),
        words: RwSignal::default(),
        found: RwSignal::default(),
        problem: RwSignal::default(),
        task: Task::new(),
    };
    search.fetch(Duration::ZERO);
    let rows = move || {
        let found = search.found.read();
        let items = found.iter().flat_map(|page| &page.items).enumerate();
        items.map(|(index, item)| search.row(index, item)).collect_view()
    };
    let scrolled = move |event: leptos::ev::Event| {
        let list = event_target::<Element>(&event);
        if list.scroll_height() - list.scroll_top() < 2 * list.client_height() {
            search.more();
        }
    };
    let can_go_on = Memo::new(move |_| search.can_go_on());
    let busy = Signal::derive(move || search.task.is_busy());
    let more = move || {
        can_go_on.get().then(|| view! { <div class="line centred"><Button label=common::SHOW_MORE busy on_press=move || search.more() /></div> })
    };
    let close = on_close.clone();
    view! {
        <Dialog title=super::t::BROWSE class="wide catalog" on_close>
            <div class="catalog-body" id=search.id.get_value() on:keydown=move |event| search.steer(event)>
                <SearchBox label=t::SEARCH value=search.words on_input=move |words| search.start(words) />
                <div class="catalog-scroll registry-results" on:scroll=scrolled tabindex="-1">
                    <ul class="entries" aria-label=t::RESULTS>{rows}</ul>
                    {move || search.state()}
                    {more}
                </div>
            </div>
            <div class="dialog-actions">
                <p class="hint" role="status">{move || search.count()}</p>
                <Button label=common::CLOSE on_press=close />
            </div>
        </Dialog>
    }
    .into_any()
}

fn append(found: &mut RegistryPage, page: RegistryPage) {
    for item in page.items {
        // An entry that is published between two pages can come twice.
        if found.items.iter().all(|shown| shown.name != item.name) {
            found.items.push(item);
        }
    }
    found.skipped.extend(page.skipped);
    found.next_cursor = page.next_cursor;
}

fn describe(problem: &Problem) -> String {
    let failure = problem.failure.as_ref();
    let Some(failure) = failure.filter(|_| problem.code == ProblemCode::RegistryUnavailable) else {
        return problems::describe(problem);
    };
    let subject = failure.subject.as_deref().unwrap_or_default();
    match (problem.retry_after_seconds, failure.code) {
        (Some(seconds), _) => t::LIMITED.with(seconds),
        (_, FailureCode::Timeout) => t::SLOW.with(subject),
        (_, FailureCode::HttpStatus) => t::REFUSED.with(subject),
        _ => t::UNREACHABLE.with(subject),
    }
}
