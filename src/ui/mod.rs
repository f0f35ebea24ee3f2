//! Buttons, fields, dialogs and the other parts that every feature is built from.

mod button;
mod choice;
mod code;
mod conflict;
pub mod credential;
mod dialog;
mod diff;
mod disclosure;
mod field;
mod form;
mod header;
mod icon;
mod listbox;
mod paging;
pub mod paste;
pub mod record;
mod row_editor;
mod rows;
mod search;
mod states;
mod table;
mod tags;
mod toast;

pub use button::{Button, Handler, IconButton, LinkButton, Look};
pub use choice::{Choice, Segmented, Select, Tabs};
pub use code::{Code, CopyButton};
pub use conflict::{ConflictDialog, Fields};
pub use dialog::{Confirm, Dialog, DialogActions};
pub use diff::Diff;
pub use disclosure::Disclosure;
pub use field::{Checkbox, Control, Field, Input, TextField};
pub use form::{Form, FormState};
pub use header::PageHeader;
pub use icon::Icon;
pub use listbox::Listbox;
pub use paging::{Paging, paged};
pub use record::{
    delete_button, deleted_link, deletion_note, has_history, off_badge, page_about, record_page,
    searchable_table,
};
pub use row_editor::{RowEditor, RowKind, Suggest, Suggestion};
pub use rows::{Row, Rows};
pub use search::SearchBox;
pub use states::{
    Badge, Empty, Notice, ProblemNotice, Spinner, Tone, facts, loaded, record_links, translated,
    with_state,
};
pub use table::{LongTable, Table};
pub use tags::{TagInput, tag_list};
pub use toast::{Toasts, toast};
