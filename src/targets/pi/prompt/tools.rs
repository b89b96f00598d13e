//! The built-in tools of a normal interactive start. The prompt names them, and has text for some.

use super::Composer;
use crate::model::Node;

/// A tool's name, its label, and when it is there.
pub struct Tool(pub &'static str, pub &'static str, pub When);

pub enum When {
    Always,
    /// This setting is on.
    On(&'static str),
    /// Child agents are allowed.
    MayDelegate,
    Test(fn(&Composer) -> bool),
}

impl Tool {
    /// Empty for a tool that is not in the table.
    pub fn label_in(table: &[Self], name: &str) -> &'static str {
        let known = table.iter().find(|Self(known, ..)| *known == name);
        known.map_or("", |Self(_, label, _)| label)
    }
}

impl Composer<'_, '_> {
    /// The names of the tools that are there, or else exactly those of `--tools`.
    pub fn tools(&self, table: &[Tool]) -> Vec<String> {
        if let Some(given) = &self.loader.env.options.tools {
            return given.clone();
        }
        let mut names = Vec::new();
        for Tool(name, _, when) in table {
            let is_there = match when {
                When::Always => true,
                When::On(key) => self.settings.truthy_at(key),
                When::MayDelegate => self.may_delegate(),
                When::Test(test) => test(self),
            };
            if is_there {
                names.push((*name).to_owned());
            }
        }
        names
    }

    pub fn may_delegate(&self) -> bool {
        let depth = self.settings.at("task.maxRecursionDepth");
        depth.and_then(Node::as_int) != Some(0)
    }
}
