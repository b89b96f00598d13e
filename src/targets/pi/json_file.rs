//! JSON files that the program reads in passing, and whose faults it says nothing about.

use std::path::Path;

use crate::environment::Environment;
use crate::model::{Dialect, Node};
use crate::targets::in_passing;

/// The file's value. Null if it is missing or broken.
pub fn json_file(env: &Environment, path: &Path) -> Node {
    in_passing::read(env, path, Dialect::JSON).unwrap_or_default()
}
