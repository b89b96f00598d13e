//! How layers and items compete. Every step keeps the losers and the reason.

mod check;
mod fields;
mod first_wins;
mod loader;
mod merge;

pub use check::{Fault, Violation, check, check_value};
pub use fields::fields;
pub use first_wins::first_wins;
pub use loader::{Data, Loader, OnBroken, WHAT_IF};
pub use merge::{by_key, merge};
