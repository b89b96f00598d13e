//! `verify`: the prediction against the installed agent's own account.

use serde_json::{Value, json};

use super::watch::watched;
use super::{Context, Failure, Outcome, json as form};
use crate::live::{self, Verification};
use crate::present::verification as present;

pub fn verify(context: &mut Context, bug_report: bool, seconds: u64) -> Outcome {
    let verification = watched(seconds, |watch| live::verify(&context.inspector, watch))?;
    let report = &verification.report;
    if context.json {
        let body = verification_json(&verification);
        context.out.json(&form::envelope(report, body))?;
    } else if bug_report {
        context.out.exact(&present::bug_report(&verification))?;
    } else {
        context.heading(report)?;
        context.out.lines(&present::lines(&verification))?;
    }
    if verification.agrees() {
        Ok(())
    } else {
        Err(Failure::Reported(1))
    }
}

fn verification_json(verification: &Verification) -> Value {
    let mut compared = serde_json::Map::new();
    let mut differences = Vec::new();
    let mut not_compared = Vec::new();
    for check in &verification.checks {
        let topic = check.topic.word();
        compared.insert(topic.to_owned(), json!(check.compared));
        for difference in &check.differences {
            differences.push(json!({
                "topic": topic,
                "subject": difference.subject,
                "file": form::file(difference.file.as_deref()),
                "line": difference.line,
                "predicted": difference.predicted,
                "actual": difference.actual,
            }));
        }
        if let Some(reason) = &check.not_compared {
            not_compared.push(json!({"topic": topic, "reason": reason}));
        }
    }
    json!({
        "installed_version": verification.version,
        "agrees": verification.agrees(),
        "compared": compared,
        "differences": differences,
        "not_compared": not_compared,
    })
}
