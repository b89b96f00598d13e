//! JSON files that the program reads in passing, and whose faults it says nothing about.

use std::path::Path;

use crate::environment::Environment;
use crate::formats::parse_text;
use crate::model::{Dialect, Node};

/// The file's value. Null if it is missing or broken.
pub fn json_file(env: &Environment, path: &Path) -> Node {
    let Ok(source) = env.read(path) else {
        return Node::default();
    };
    parse_text(source.text(), Dialect::JSON).unwrap_or_default()
}
