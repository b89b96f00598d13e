//! The terminal UI.
//!
//! [`App::update`] turns an [`Event`] into [`Effect`]s and does no I/O. [`view`] draws the state
//! and changes nothing. [`run`] connects the two to the terminal and the disk.
//!
//! | module | owns |
//! | --- | --- |
//! | `keys` | The actions, and the one table that gives each its keys and its name |
//! | `screens` | One file for each screen: its rows, its side pane, and what it does with an action |
//! | `dialogs` | One file for each popup: its content, and what it does with input |
//! | `editing` | From the selected row to the dialog that changes it |
//! | `command` | What a screen or a dialog can ask the app to do |
//! | `app` | The state. It routes input, and carries out commands |
//! | `jobs` | Everything that needs files. It runs on the worker thread |
//! | `view`, `layout` | Drawing, and where things are |
//! | `runtime` | The event loop, the real terminal, the worker thread and the file watcher |
//!
//! To add an action, add a variant to `keys::Action`, a row to `keys::BINDINGS`, and an arm to the
//! screen's `Screen::act`. To add a screen, implement `Screen` and add it to `screens::Tab`.

mod app;
mod changes;
mod command;
mod data;
mod dialogs;
mod editing;
mod jobs;
mod keys;
mod layout;
mod pane;
mod problem_count;
mod runtime;
mod screens;
mod subject;
mod text_field;
mod view;

pub use app::{App, Effect, Event};
pub use command::Draft;
pub use jobs::{Job, Outcome, Setup, perform};
pub use keys::{bound_keys, markdown_table};
pub use layout::Size;
pub use runtime::run;
pub use subject::Location;
pub use view::view;
