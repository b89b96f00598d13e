//! The deny rules, as far as they decide what loads. They can hide agents and skills from the
//! model, and keep a project's instruction files out of the prompt.

use std::path::Path;

use super::files::{Spellings, rules_covering};
use super::rules::{self, Rule};
use crate::cascade::Loader;
use crate::environment::{Environment, paths};
use crate::model::{Node, Verdict};
use crate::targets::claude::settings::Launch;

#[derive(Default)]
pub struct Denials {
    /// The rules that name tools and nothing else.
    of_tools: Vec<Rule>,
    of_paths: Vec<PathRule>,
}

/// A rule `Read(pattern)`.
struct PathRule {
    rule: Rule,
    /// In lower case. A path without it cannot match, which is quick to tell.
    required_text: String,
}

impl Denials {
    pub const KEY: &str = "permissions.deny";

    pub fn of(loader: &Loader, launch: &Launch) -> Self {
        let mut denials = Self::default();
        let report = loader.report();
        if report.effective.items_at(Self::KEY).is_empty() {
            return denials;
        }
        let consults_model = false;
        for rule in rules::collect(loader.env, report, launch, consults_model) {
            if rule.verdict != Verdict::Deny || !rule.counts() {
                continue;
            }
            if let Some(pattern) = rule.pattern.content_for("Read") {
                let required_text = required_text(pattern);
                denials.of_paths.push(PathRule {
                    rule,
                    required_text,
                });
            } else if rule.pattern.content.is_none() {
                denials.of_tools.push(rule);
            }
        }
        denials
    }

    /// The element of the list that takes the whole tool away.
    pub fn of_tool(&self, tool: &str) -> Option<Node> {
        let mut rules = self.of_tools.iter();
        rules.find(|it| it.pattern.covers_tool(tool)).map(element)
    }

    /// The element of the list that forbids reading the file.
    pub fn of_reading(&self, env: &Environment, file: &Path) -> Option<Node> {
        if let Some(element) = self.of_tool("Read") {
            return Some(element);
        }
        if self.of_paths.is_empty() {
            return None;
        }
        let path = Spellings::of(env, file);
        let both_spellings = paths::text_of(&path.spelled) + &paths::text_of(&path.real);
        let both_spellings = both_spellings.to_ascii_lowercase();
        let could_match = |it: &&PathRule| both_spellings.contains(&it.required_text);
        let candidates = self.of_paths.iter().filter(could_match).map(|it| &it.rule);
        let matching = rules_covering(env, candidates, &path, "Read", &[Verdict::Deny]);
        matching.first().copied().map(element)
    }
}

fn element(rule: &Rule) -> Node {
    Node::new(rule.text.as_str(), rule.origin)
}

/// The longest run of plain letters before any bracket or escape.
fn required_text(pattern: &str) -> String {
    let plain_start = pattern.split(['[', '{', '\\']).next().unwrap_or_default();
    let words = plain_start.split(|c: char| !c.is_ascii_alphanumeric());
    let longest = words.max_by_key(|word| word.len()).unwrap_or_default();
    longest.to_ascii_lowercase()
}
