//! Which tool calls the pod may make.

use crate::cascade::Loader;
use crate::model::{Answer, CitedRule, Code, Diagnostic, KeyPath, Place, Report, Verdict};

/// Comparing every pair is quadratic, so the search for dead rules looks this far down the list.
const MAX_COMPARED_RULES: usize = 500;

struct Rule<'a> {
    index: usize,
    tool: &'a str,
    pattern: &'a str,
    action: Verdict,
    place: Option<Place>,
}

impl Rule<'_> {
    fn matches(&self, tool: &str, argument: &str, stars: Stars) -> bool {
        self.tool.eq_ignore_ascii_case(tool) && wildcard(self.pattern, argument, stars)
    }

    fn text(&self) -> String {
        format!("{} {} \"{}\"", self.action.word(), self.tool, self.pattern)
    }

    fn cite(&self, note: &str) -> CitedRule {
        CitedRule {
            text: self.text(),
            place: self.place.clone(),
            note: note.to_owned(),
        }
    }
}

fn rules(report: &Report) -> Vec<Rule<'_>> {
    let entries = report
        .effective
        .items_at("permissions.rule")
        .iter()
        .enumerate();
    entries
        .filter_map(|(index, entry)| {
            let (action, place) = (
                Verdict::from_word(entry.str_at("action")?)?,
                report.place(entry.get("pattern")?.origin),
            );
            Some(Rule {
                index,
                tool: entry.str_at("tool")?,
                pattern: entry.str_at("pattern")?,
                action,
                place,
            })
        })
        .collect()
}

/// How a `*` in the text is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stars {
    /// As `pod` does: meeting a `*` of the pattern, the two pair up as literals.
    PairUp,
    /// As a reader expects: like any other byte.
    Plain,
    /// The text is a pattern too, so only a `*` can cover it.
    Wild,
}

fn wildcard(pattern: &str, text: &str, stars: Stars) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while let Some(&byte) = text.get(t) {
        match pattern.get(p) {
            Some(b'*') if byte != b'*' || stars != Stars::PairUp => {
                p += 1;
                retry = Some((p, t));
            }
            Some(&wanted)
                if wanted == byte || wanted == b'?' && !(stars == Stars::Wild && byte == b'*') =>
            {
                (p, t) = (p + 1, t + 1)
            }
            _ => {
                let Some((after_star, start)) = retry else {
                    return false;
                };
                (p, t) = (after_star, start + 1);
                retry = Some((p, t));
            }
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

pub fn answer(report: &Report, tool: &str, argument: &str) -> Answer {
    decide(report, &rules(report), tool, argument)
}

fn decide(report: &Report, rules: &[Rule], tool: &str, argument: &str) -> Answer {
    let Some(section) = report.effective.get("permissions") else {
        return Answer::new(
            Verdict::Allow,
            "No layer has a [permissions] section, so every call is allowed.",
        );
    };
    let winner = rules
        .iter()
        .find(|rule| rule.matches(tool, argument, Stars::PairUp));
    let default = section
        .get("default_action")
        .and_then(|node| Some((Verdict::from_word(node.as_str()?)?, node.origin)));
    let mut answer = match (winner, default) {
        (Some(rule), _) => Answer {
            decided_by: Some(rule.cite("")),
            ..Answer::new(
                rule.action,
                "The first matching rule decides, and a lower layer's rules come first.",
            )
        },
        (None, Some((verdict, origin))) => Answer {
            decided_by: Some(CitedRule {
                text: format!("default_action = {}", verdict.word()),
                place: report.place(origin),
                note: String::new(),
            }),
            ..Answer::new(verdict, "No rule matches, so the default action decides.")
        },
        (None, None) => Answer::new(
            Verdict::Deny,
            "No rule matches and there is no default_action, without which pod does not start.",
        ),
    };
    if answer.verdict == Verdict::Ask {
        answer
            .reason
            .push_str(" pod cannot ask yet, so it refuses the call.");
    }
    for rule in rules
        .iter()
        .filter(|rule| Some(rule.index) != winner.map(|winner| winner.index))
    {
        if rule.matches(tool, argument, Stars::PairUp) {
            answer
                .lost
                .push(rule.cite("It matches too, but comes later."));
        } else if rule.matches(tool, argument, Stars::Plain) {
            answer.lost.push(rule.cite(
                "It seems to match, but pod pairs its * with the * in the argument as literals.",
            ));
        }
    }
    answer
}

pub fn check(loader: &mut Loader) {
    let report = loader.report();
    let rules = rules(report);
    let mut found = Vec::new();
    for (position, rule) in rules.iter().enumerate().take(MAX_COMPARED_RULES) {
        let warn = |code, message: String| {
            Diagnostic::warning(code, message)
                .at(rule.place.clone())
                .about(KeyPath::dotted("permissions.rule").child(rule.index))
        };
        if let Some(earlier) = rules[..position]
            .iter()
            .find(|earlier| earlier.matches(rule.tool, rule.pattern, Stars::Wild))
        {
            // One with the same action may be there to close the gap that is described below.
            if earlier.action != rule.action
                || earlier.matches(rule.tool, rule.pattern, Stars::PairUp)
            {
                let message = format!(
                    "{} can never fire, because the earlier {} covers it",
                    rule.text(),
                    earlier.text()
                );
                found.push(
                    warn(Code::DeadRule, message).see("the earlier rule", earlier.place.clone()),
                );
            }
            continue;
        }
        // Only these tools take arguments in which a star is usual.
        let takes_stars = ["bash", "glob", "grep"]
            .iter()
            .any(|tool| rule.tool.eq_ignore_ascii_case(tool));
        let Some((head, tail)) = rule
            .pattern
            .split_once('*')
            .filter(|_| rule.action == Verdict::Deny && takes_stars)
        else {
            continue;
        };
        let example = format!("{head}*.txt{}", tail.replace('*', "")).replace('?', "x");
        if !rule.matches(rule.tool, &example, Stars::PairUp)
            && decide(report, &rules, rule.tool, &example).verdict == Verdict::Allow
        {
            let message = format!(
                "{} lets \"{example}\" through: pod pairs the two stars as literals",
                rule.text()
            );
            found.push(warn(Code::LeakyRule, message).help(format!(
                "Add a second deny rule with the pattern \"{head}?*{tail}\"."
            )));
        }
    }
    loader.emit_all(found);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(pattern: &[u8], text: &[u8]) -> bool {
        match pattern.split_first() {
            None => text.is_empty(),
            Some((b'*', rest)) => {
                (0..=text.len()).any(|skipped| by_definition(rest, &text[skipped..]))
            }
            Some((&wanted, rest)) => text.split_first().is_some_and(|(&byte, tail)| {
                (wanted == b'?' || wanted == byte) && by_definition(rest, tail)
            }),
        }
    }

    #[test]
    fn the_matcher_strays_from_the_definition_only_at_stars_in_the_text() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let mut word = || {
                (0..random.usize(..7))
                    .filter_map(|_| random.choice(['a', 'b', 'é', '*', '?']))
                    .collect::<String>()
            };
            let (pattern, text) = (word(), word());
            let expected = by_definition(pattern.as_bytes(), text.as_bytes());
            assert_eq!(
                wildcard(&pattern, &text, Stars::Plain),
                expected,
                "{pattern} {text}"
            );
            assert!(
                text.contains('*') || wildcard(&pattern, &text, Stars::PairUp) == expected,
                "{pattern} {text}"
            );
        }
        assert!(!wildcard("rm *", "rm *.txt", Stars::PairUp));
    }
}
