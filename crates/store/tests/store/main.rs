//! The store, on a real database.

mod activity;
mod history;
mod imports;
mod keys;
mod list;
mod replicas;
mod secrets;
mod servers;
mod support;
mod users;

#[test]
fn every_test_also_passes_on_postgres() {
    toolyard_testing::run_again_on_postgres();
}
