//! What the commands' JSON objects have in common. `present::snapshot` has their parts.

use serde::Serialize;

use crate::model::Report;
pub use crate::present::snapshot::path_text as file;

/// A sequence that is made while it is written.
pub struct Lazy<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Lazy<I> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

/// What every object starts with, and then `body`.
#[derive(Serialize)]
pub struct Envelope<'a, T> {
    target: &'a str,
    version: &'a str,
    #[serde(flatten)]
    body: T,
}

pub fn envelope<T>(report: &Report, body: T) -> Envelope<'_, T> {
    Envelope {
        target: report.target,
        version: &report.version,
        body,
    }
}

/// An object with one member.
pub fn member<T>(name: &'static str, value: T) -> std::collections::BTreeMap<&'static str, T> {
    [(name, value)].into()
}
