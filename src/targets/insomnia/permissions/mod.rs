//! Which tool calls the pod may make. The first rule that matches decides.

mod pitfalls;
mod wildcard;

use std::fmt;

pub use pitfalls::check;

use crate::model::{Answer, CitedRule, Node, Report, Verdict};
use wildcard::TextStar;

const RULES: &str = "permissions.rule";

struct Rule<'a> {
    entry: &'a Node,
    tool: &'a str,
    pattern: &'a str,
    action: Verdict,
}

impl<'a> Rule<'a> {
    /// The rules of all layers, the weakest layer's first.
    fn all(report: &'a Report) -> Vec<Self> {
        let entries = report.effective.items_at(RULES).iter();
        entries.filter_map(Self::from_entry).collect()
    }

    fn from_entry(entry: &'a Node) -> Option<Self> {
        Some(Self {
            entry,
            tool: entry.str_at("tool")?,
            pattern: entry.str_at("pattern")?,
            action: Verdict::from_word(entry.str_at("action")?)?,
        })
    }

    fn matches(&self, tool: &str, argument: &str, text_star: TextStar) -> bool {
        self.tool.eq_ignore_ascii_case(tool) && wildcard::matches(self.pattern, argument, text_star)
    }

    fn cite(&self, report: &Report, note: &str) -> CitedRule {
        let pattern = self.entry.get("pattern").unwrap_or(self.entry);
        CitedRule {
            text: self.to_string(),
            place: report.place(pattern.origin),
            note: note.to_owned(),
        }
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.action.word();
        write!(out, "{action} {} \"{}\"", self.tool, self.pattern)
    }
}

pub fn answer(report: &Report, tool: &str, argument: &str) -> Answer {
    let rules = Rule::all(report);
    let winner = first_match(&rules, tool, argument);
    let mut answer = match winner {
        Some(rule) => {
            let reason = "The first matching rule decides, and a lower layer's rules come first.";
            let mut answer = Answer::new(rule.action, reason);
            answer.decided_by = Some(rule.cite(report, ""));
            answer
        }
        None => answer_by_default(report),
    };
    if answer.verdict == Verdict::Ask {
        let consequence = " pod cannot ask yet, so it refuses the call.";
        answer.reason.push_str(consequence);
    }
    for rule in &rules {
        if winner.is_some_and(|winner| std::ptr::eq(winner, rule)) {
            continue;
        }
        let note = if rule.matches(tool, argument, TextStar::PairsUp) {
            "It matches too, but comes later."
        } else if rule.matches(tool, argument, TextStar::Ordinary) {
            "It seems to match, but pod pairs its * with the * in the argument as literals."
        } else {
            continue;
        };
        answer.lost.push(rule.cite(report, note));
    }
    answer
}

fn first_match<'r, 'a>(rules: &'r [Rule<'a>], tool: &str, argument: &str) -> Option<&'r Rule<'a>> {
    let is_match = |rule: &&Rule| rule.matches(tool, argument, TextStar::PairsUp);
    rules.iter().find(is_match)
}

/// The answer for a call that no rule matches.
fn answer_by_default(report: &Report) -> Answer {
    let Some(section) = report.effective.get("permissions") else {
        let reason = "No layer has a [permissions] section, so every call is allowed.";
        return Answer::new(Verdict::Allow, reason);
    };
    if let Some(default) = section.get("default_action")
        && let Some(verdict) = Verdict::from_word(&default.bare())
    {
        let mut answer = Answer::new(verdict, "No rule matches, so the default action decides.");
        answer.decided_by = Some(CitedRule {
            text: format!("default_action = {}", verdict.word()),
            place: report.place(default.origin),
            note: String::new(),
        });
        return answer;
    }
    let reason =
        "No rule matches and there is no default_action, without which pod does not start.";
    Answer::new(Verdict::Deny, reason)
}
