//! Sets up the build tools and builds the console's bundle, for `cargo xtask` or a build script.

pub mod archive;
pub mod bundle;
pub mod process;
pub mod project;
pub mod setup;
pub mod stamp;
