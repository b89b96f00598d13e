//! All integration tests but the cases, in one binary so that the crate is linked once.

#![allow(
    clippy::disallowed_methods,
    reason = "tests look at their own scratch files"
)]
#![expect(
    clippy::unwrap_used,
    reason = "a test fails by panicking, in its helpers too"
)]

#[cfg(unix)]
mod against;
mod audit;
mod bun;
mod ci;
#[cfg(unix)]
mod claude;
mod codex;
mod commands;
#[cfg(unix)]
mod drift;
mod edits;
#[cfg(unix)]
mod faults;
mod fixes;
mod gemini;
#[cfg(unix)]
mod gemini_ownership;
#[cfg(unix)]
mod identity;
mod insomnia;
mod invisible;
mod json;
mod layer_edits;
mod list_properties;
#[cfg(unix)]
mod live;
#[cfg(unix)]
mod outside;
mod permissions;
#[cfg(unix)]
mod pi;
mod properties;
mod random_files;
mod recipes;
mod rewriting;
#[cfg(unix)]
mod saving;
mod screen_edits;
mod screens;
mod search;
mod secrets;
mod session;
mod takosumi;
mod targets;
#[cfg(unix)]
mod terminal;
mod tree;
mod undo;
mod verdicts;
