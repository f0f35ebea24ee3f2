//! The Toolyard backend: its command line, its routes and the console that it serves.

mod activity;
mod app;
pub mod cli;
mod commands;
mod door;
mod drain;
mod endpoints;
mod handlers;
mod logging;
mod metrics;
mod oauth;
mod registry;
mod rest;
mod serve;
mod upstream_accounts;
mod vault;
mod watch;
pub mod web;
