//! The `masked` check.
//!
//! A command that prints nothing leaks nothing, so a secret's absence alone proves little. Each
//! command is therefore run with `--reveal` too, and a mask must stand where that shows a secret.

use serde_json::Value;

use crate::mismatches::Mismatches;
use crate::trial::Trial;

const MASK: &str = "••••••";
const COMMANDS: [&[&str]; 7] = [
    &["show"],
    &["show", "--json"],
    &["layers"],
    &["items"],
    &["check"],
    &["check", "--json"],
    &["prompt"],
];

pub fn check(trial: &Trial, mismatches: &mut Mismatches) {
    let secrets = &trial.case.expect.masked;
    if secrets.is_empty() {
        return;
    }
    let mut any_was_revealed = false;
    for command in COMMANDS {
        let subject = format!("`{}`", command.join(" "));
        let Some(masked) = printed(trial, command, mismatches) else {
            continue;
        };
        let Some(revealed) = printed(trial, &[command, &["--reveal"]].concat(), mismatches) else {
            continue;
        };
        for secret in secrets {
            any_was_revealed |= revealed.contains(secret);
            if masked.contains(secret) {
                mismatches.add(&subject, format!("no {secret:?}"), &masked);
            } else if !is_masked(secret, &structured(&revealed), &structured(&masked)) {
                mismatches.add(&subject, format!("a mask for {secret:?}"), &masked);
            }
        }
    }
    if !any_was_revealed {
        let subject = "secrets that some command prints with --reveal";
        mismatches.add(subject, "at least one", "none");
    }
}

/// Both of a command's outputs. A refused command is a mismatch, and gives nothing.
fn printed(trial: &Trial, command: &[&str], mismatches: &mut Mismatches) -> Option<String> {
    let run = trial.run(command);
    if run.status == 2 {
        let subject = format!("status of `{}`", command.join(" "));
        mismatches.add(subject, "0 or 1", format!("2\n{}", run.err));
        return None;
    }
    Some(run.out + &run.err)
}

/// The output as JSON. Plain text becomes one string, because a mask can move its line breaks.
fn structured(output: &str) -> Value {
    serde_json::from_str(output).unwrap_or_else(|_| Value::from(output))
}

/// Whether `masked` has a mask in every place where `revealed` has the secret.
fn is_masked(secret: &str, revealed: &Value, masked: &Value) -> bool {
    if !revealed.to_string().contains(secret) {
        return true;
    }
    let revealed_parts = parts(revealed);
    let masked_parts = parts(masked);
    if revealed_parts.is_empty() || revealed_parts.len() != masked_parts.len() {
        return masked.to_string().contains(MASK);
    }
    let mut pairs = revealed_parts.iter().zip(&masked_parts);
    pairs.all(|(revealed, masked)| is_masked(secret, revealed, masked))
}

/// The elements of a list, or the keys and values of an object.
fn parts(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(elements) => elements.clone(),
        Value::Object(members) => {
            let keys = members.keys().map(|key| Value::from(key.as_str()));
            keys.chain(members.values().cloned()).collect()
        }
        _ => Vec::new(),
    }
}
