//! Explains the layered configuration of coding agents.
//!
//! Data flows one way: an [`environment::Environment`] goes through a [`targets::Target`] and becomes a
//! [`model::Report`], which [`present`] words and [`cli`] or [`tui`] displays. Only [`edit`] writes.

pub mod against;
pub mod audit;
pub mod capped;
pub mod cascade;
pub mod cli;
pub mod demo;
pub mod discover;
pub mod drift;
pub mod edit;
pub mod environment;
pub mod formats;
pub mod inspect;
pub mod live;
pub mod model;
mod parallel;
pub mod present;
pub mod search;
pub mod secrets;
pub mod shell;
pub mod targets;
pub mod tui;
