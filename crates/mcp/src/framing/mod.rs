//! Where one message ends and the next begins, on stdio and in an event stream.

mod events;
mod line;

pub use events::{Event, Events, TooLarge};
pub(crate) use line::without_separators;
pub use line::{Piece, split_line};
