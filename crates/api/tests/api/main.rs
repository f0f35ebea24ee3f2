//! The contract's rules, as behaviour.

mod contract;
mod masks;
mod properties;
mod syntax;
mod validation;
