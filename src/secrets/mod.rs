//! The one place where secrets are masked. A report passes through here before any view, export or log sees it.

#[cfg(test)]
mod corpus;
mod credentials;
mod harmless;
mod keys;
mod known;
mod looks;
mod marker;
mod masker;
mod names;
mod narrow;
mod report;
mod text;
mod values;
mod withheld;
mod words;

pub use credentials::{expansion_is_secret, likely_credentials};
use marker::{Marker, Scope};
pub use masker::{Masker, mask_typed};
pub use narrow::narrow_to;
pub use report::{mask, mask_by_looks, mask_problems, mask_unknown_text, mask_value};

pub use withheld::withhold_rules;
