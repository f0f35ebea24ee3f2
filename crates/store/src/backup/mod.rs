//! Copies a database of either kind to a file, and loads such a file into an empty one.
//!
//! Rows are copied as they are stored, so sealed values stay sealed and no key is needed.

mod format;
mod restore;
mod write;

pub use restore::{Restored, restore};
pub use write::backup;
