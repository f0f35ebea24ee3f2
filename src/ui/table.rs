//! Plain tables of records: short ones, and long ones that are searched and paged.

use std::sync::Arc;

use leptos::prelude::*;

use super::SearchBox;
use super::paging::{PAGE, paged};
use crate::i18n::{Text, common};

texts! {
    FILTER = "Filter: {}", "絞り込み: {}";
}

/// The first cell names its row. A column headed [`common::ACTIONS`] holds the row's buttons.
#[component]
pub fn Table(
    #[prop(into)] label: String,
    columns: Vec<Text>,
    rows: Vec<Vec<AnyView>>,
) -> impl IntoView {
    let rows = rows.into_iter().map(|cells| row(&columns, cells)).collect_view();
    frame(label, &columns, rows.into_any())
}

/// As [`Table`], for a list that is loaded whole and may hold thousands.
pub struct LongTable {
    pub label: Text,
    pub columns: Vec<Text>,
    /// What each record is found by.
    pub texts: Vec<String>,
    /// Gives the cells of the record at this index.
    pub row: Arc<dyn Fn(usize) -> Vec<AnyView> + Send + Sync>,
}

impl LongTable {
    /// With a search box once there is more than a page.
    pub fn view(self, search: RwSignal<String>) -> AnyView {
        let is_needed = self.texts.len() > PAGE || !search.read_untracked().is_empty();
        let label = t::FILTER.with(self.label.get());
        let toolbar = is_needed.then(|| view! { <div class="toolbar"><SearchBox label value=search on_input=move |text| search.set(text) /></div> });
        (toolbar, self.matching(search.into())).into_any()
    }

    pub(super) fn matching(mut self, search: Signal<String>) -> AnyView {
        self.texts.iter_mut().for_each(|text| text.make_ascii_lowercase());
        let table = move || {
            let search = search.read().trim().to_ascii_lowercase();
            let found: Vec<_> = (0..self.texts.len())
                .filter(|index| self.texts[*index].contains(&search))
                .collect();
            if found.is_empty() {
                return view! { <p class="hint" role="status">{common::NO_MATCH}</p> }.into_any();
            }
            let (columns, cells) = (self.columns.clone(), self.row.clone());
            let (rows, more) =
                paged(found.len(), Arc::new(move |index| row(&columns, cells(found[index]))));
            (frame(self.label.into(), &self.columns, rows), more).into_any()
        };
        table.into_any()
    }
}

fn frame(label: String, columns: &[Text], rows: AnyView) -> AnyView {
    let head = |column: &Text| {
        let class = (*column == common::ACTIONS).then_some("visually-hidden");
        view! { <th scope="col"><span class=class>{*column}</span></th> }
    };
    view! {
        <div class="table-frame">
            <table class="table records" aria-label=label>
                <thead><tr>{columns.iter().map(head).collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn row(columns: &[Text], cells: Vec<AnyView>) -> AnyView {
    let cell = |(index, content): (usize, AnyView)| match columns.get(index).copied() {
        _ if index == 0 => view! { <th scope="row">{content}</th> }.into_any(),
        Some(common::ACTIONS) => view! { <td class="actions">{content}</td> }.into_any(),
        label => view! { <td data-label=label.map(Text::get)><div>{content}</div></td> }.into_any(),
    };
    view! { <tr>{cells.into_iter().enumerate().map(cell).collect_view()}</tr> }.into_any()
}
