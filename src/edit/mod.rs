//! The one write path.
//!
//! ```text
//! Request ─▶ Changes ─▶ one Draft per file ─▶ Plan ─▶ save
//! ```
//!
//! A [`Request`] is what the user asked for. It becomes [`crate::model::Change`]s, which are made
//! to the data of each file concerned. [`text`] then finds the smallest change of each file's text
//! that gives that data, and the target is run on the new texts, in memory. The result is a
//! [`Plan`], or a [`Refusal`]. Nothing is written before [`save`].

#![allow(
    clippy::disallowed_methods,
    reason = "the write path works on the real disk"
)]

mod destination;
mod draft;
mod drafts;
mod elements;
mod file_change;
mod fixes;
mod journal;
mod lists;
mod lock;
mod masking;
mod other_agents;
mod plan;
mod refusal;
mod request;
mod revert;
mod review;
mod save;
pub mod store;
mod suggest;
pub mod text;
mod trial;
mod undo;
mod value;
mod wanted;

pub use destination::{LayerChoice, layer_choices, layer_that_counts, why_not_editable};
pub use file_change::FileChange;
pub use fixes::{SafeFixes, plan_safe_fixes};
pub use masking::mask_message;
pub use other_agents::OtherAgent;
pub use plan::{Detail, Plan, plan, plan_in_detail};
pub use refusal::Refusal;
pub use request::Request;
pub use save::{apply, save};
pub use suggest::suggest_fixes;
pub use undo::{HistoryEntry, Which, history};
pub use value::{allowed_words, parse_element, parse_value};
