//! The commands that end by themselves.

pub mod backup;
pub mod doctor;
pub mod reset_password;
