//! Tests of the set-up and bundle code.

mod archive;
mod cache;
mod docs;
mod process;
mod publish;
mod stamp;
