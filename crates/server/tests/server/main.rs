//! The `toolyard` binary, driven over HTTP as its users drive it.

mod agents;
mod bundle;
mod contract;
mod history;
mod imports;
mod leaks;
mod lifecycle;
mod oauth;
mod odd_text;
mod operating;
mod people;
mod postgres;
mod proxies;
mod registry;
mod runs;
mod secrets;
mod servers;
mod serving;
mod sign_in;
mod site;
mod streams;
mod support;
mod upstream_accounts;
mod watch;

#[test]
fn every_test_also_passes_on_postgres() {
    toolyard_testing::run_again_on_postgres();
}
