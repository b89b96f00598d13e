//! Files that a target reads in passing, and whose faults it says nothing about.

use std::path::Path;

use crate::environment::Environment;
use crate::formats::parse_text;
use crate::model::{Dialect, Node};

/// The file's value. `None` if it is missing or broken.
pub fn read(env: &Environment, path: &Path, dialect: Dialect) -> Option<Node> {
    parse_text(env.read(path).ok()?.text(), dialect)
}
