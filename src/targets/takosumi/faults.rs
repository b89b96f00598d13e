//! Collects what is wrong with a manifest. Takosumi stops at the first fault; whyconf lists them all.

use std::fmt::Display;
use std::sync::Arc;

use super::located::Located;
use crate::model::{Code, Diagnostic, Node, Place, Source};

pub struct Faults {
    manifest: Arc<Source>,
    pub found: Vec<Diagnostic>,
}

impl Faults {
    pub fn new(manifest: &Arc<Source>) -> Self {
        Self {
            manifest: Arc::clone(manifest),
            found: Vec::new(),
        }
    }

    /// Where a value of the manifest is written.
    pub fn place(&self, node: &Node) -> Place {
        Place::new(&self.manifest, node.origin.value)
    }

    /// Words a fault in a value, without reporting it yet. `problem` continues a sentence that
    /// starts with the value's label, as in "bytes *must be a whole number*".
    pub fn in_value(&self, at: &Located, code: Code, problem: impl Display) -> Diagnostic {
        Diagnostic::fatal(code, format!("{} {problem}", at.label))
            .at(self.place(at.node))
            .about(at.key())
    }

    /// The same for a fault in a member's name.
    pub fn in_name(&self, at: &Located, code: Code, problem: impl Display) -> Diagnostic {
        let span = at.node.origin.key.or(at.node.origin.value);
        self.in_value(at, code, problem)
            .at(Place::new(&self.manifest, span))
    }

    pub fn add(&mut self, fault: Diagnostic) {
        self.found.push(fault);
    }

    /// Reports a fault in a value that needs no further explanation.
    pub fn fail(&mut self, at: &Located, code: Code, problem: impl Display) {
        self.add(self.in_value(at, code, problem));
    }
}
