//! The dialogs that lead to a write. Every one of them ends in the [`Preview`].

mod history;
mod new_key;
mod placement;
mod places;
mod preview;
mod reorder;
mod value;
mod value_input;

pub use history::History;
pub use new_key::NewKey;
pub use placement::Placement;
pub use preview::Preview;
pub use reorder::Reorder;
pub use value::{Goal, ValueEditor};

use super::Reply;
use crate::edit::Request;
use crate::model::Fix;

/// Opens the preview of `fix` on top of the dialog that made it.
fn preview(fix: Fix) -> Reply {
    Reply::Open(Box::new(Preview::of(Request::Apply(fix))))
}
