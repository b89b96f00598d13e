//! When Codex acts on a project's files.
//!
//! It reads instructions and skills at once. All in `.codex` waits for trust, in `codex exec` too, and
//! a hook also waits for its own review.

use super::permissions;
use crate::audit::{Auditor, Draft, Kind, When, is_off};
use crate::cascade::Loader;
use crate::model::{Capability, KeyPath, Node, Verdict};

pub fn add(loader: &Loader, rules: &permissions::RuleFiles, auditor: &mut Auditor) {
    let report = loader.report();
    auditor.settings(report, &when_of_setting);
    auditor.items(report, |item| match item.capability {
        Capability::Hooks => When::Approved,
        _ => When::Trusted,
    });
    for item in &report.items {
        if item.capability == Capability::Agents
            && let Some(file) = &item.file
        {
            let what = format!(
                "The role {} can have settings and servers of its own.",
                item.name
            );
            auditor.not_modelled(file, what);
        }
    }

    for rule in &rules.policy.rules {
        let cited = rule.cite("");
        if rule.verdict == Verdict::Allow
            && let Some(place) = &cited.place
            && let Some(file) = place.path()
        {
            let draft = Draft::new(Kind::Grants, When::Trusted, "a rule", file)
                .on_line(place.line())
                .saying_text(&cited.text)
                .noted("A command that starts like this runs without a question.");
            auditor.add(draft);
        }
    }
    if let Some(file) = rules.unmodelled.as_ref().or(rules.broken.as_ref()) {
        auditor.not_modelled(
            file,
            "Only the rules before the first unreadable one are listed.",
        );
    }
}

fn when_of_setting(key: &KeyPath, value: &Node) -> Option<When> {
    let is_an_item = matches!(key.prefix(1).last(), "hooks" | "mcp_servers");
    let is_the_careful_choice = matches!(
        (key.last(), value.as_str()),
        ("approval_policy", Some("on-request" | "untrusted"))
            | ("approvals_reviewer", Some("user"))
            | ("sandbox_mode", Some("read-only"))
    );
    if is_an_item || is_the_careful_choice || is_off(value) {
        return None;
    }
    Some(When::Trusted)
}
