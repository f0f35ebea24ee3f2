//! Child processes, their isolation, package environments and script hosts.
//!
//! [`Runner::start`] turns a stdio or script transport into a confined process with pipes. Every
//! child sits under a supervisor, which is the running program executed again. So a program that
//! starts children calls [`enter_helper_mode`] first in `main`, and a test binary, whose `main` is
//! not its own, says this once at the top level:
//!
//! ```
//! toolyard_runner::helper_mode_in_tests!();
//! # fn main() {}
//! ```
//!
//! Children are confined in tests too: a fixture outside the system's folders must be listed in
//! the transport's `folders`. `docs/isolation.md` has the rules.

mod config;
mod environment;
mod folders;
mod launcher;
mod packages;
mod process;
mod reach;
mod runner;
mod runtimes;
mod scripts;
mod stderr;
mod storage;
mod supervisor;
mod trial;

pub use config::Config;
pub use process::{Child, ChildStdout, Exit, Process};
pub use runner::{Launch, Runner};
pub use scripts::{SCRIPT_LOAD_ERROR, SyntaxError};
pub use stderr::LogSink;
pub use supervisor::enter_helper_mode;
pub use tokio::process::ChildStdin;

/// Calls [`enter_helper_mode`] before the test harness's `main`.
#[macro_export]
macro_rules! helper_mode_in_tests {
    () => {
        #[used]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
        static ENTER_HELPER_MODE: extern "C" fn() = {
            extern "C" fn enter() {
                $crate::enter_helper_mode();
            }
            enter
        };
    };
}
