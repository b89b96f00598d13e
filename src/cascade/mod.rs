//! How layers and items compete. Every step keeps the losers and the reason.

mod check;
mod fields;
mod first_wins;
mod layers;
mod loader;
mod merge;
mod outside;
mod right_place;
mod steps;

pub use check::{Fault, Violation, check, check_value};
pub use fields::{fields, tie_problems_to_fields};
pub use first_wins::first_wins;
pub use layers::WHAT_IF;
pub use loader::{HeldDiagnostics, Loader, OnBroken, ParsedFile};
pub use merge::{RuleFor, by_key, merge};
pub use right_place::RightPlace;
pub use steps::{Misplaced, misplaced_keys, rename, rename_old_keys, resolve_paths};
