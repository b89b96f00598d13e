//! The checks that are answered by `show --json`: values, origins, diagnostics and items.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use crate::case::Pattern;
use crate::mismatches::Mismatches;
use crate::tree::elements;
use crate::trial::Trial;

/// The members of a diagnostic and of an item that a failure prints.
const DIAGNOSTIC_MEMBERS: [&str; 6] = ["severity", "code", "file", "line", "pointer", "message"];
const ITEM_MEMBERS: [&str; 5] = ["name", "state", "provider", "level", "file"];

pub fn check(trial: &Trial, report: &Value, mismatches: &mut Mismatches) {
    if let Some(ok) = trial.case.expect.ok
        && report["ok"] != ok
    {
        let diagnostics = listing(elements(&report["diagnostics"]), &DIAGNOSTIC_MEMBERS);
        let got = format!("{}, with the diagnostics\n{diagnostics}", report["ok"]);
        mismatches.add("ok", ok, got);
    }
    check_values(trial, report, mismatches);
    check_origins(trial, report, mismatches);
    check_diagnostics(trial, report, mismatches);
    check_items(trial, report, mismatches);
}

fn check_values(trial: &Trial, report: &Value, mismatches: &mut Mismatches) {
    for (pointer, expected) in &trial.case.expect.values {
        let subject = format!("value of {pointer}");
        match report["effective"].pointer(pointer) {
            Some(got) if is_same_value(expected, got) => {}
            Some(got) => mismatches.add(subject, expected, got),
            None => mismatches.add(subject, expected, "no value"),
        }
    }
    for pointer in &trial.case.expect.absent {
        if let Some(got) = report["effective"].pointer(pointer)
            && !got.is_null()
        {
            mismatches.add(format!("value of {pointer}"), "no value", got);
        }
    }
}

fn check_origins(trial: &Trial, report: &Value, mismatches: &mut Mismatches) {
    for (pointer, expected) in &trial.case.expect.origins {
        let subject = format!("origin of {pointer}");
        let Some(field) = field_at_or_above(report, pointer) else {
            mismatches.add(subject, expected, "no field");
            continue;
        };
        if !is_same_file(&trial.tree.root, expected, &field["origin"]["file"]) {
            mismatches.add(subject, expected, &field["origin"]);
        }
    }
}

fn field_at_or_above<'a>(report: &'a Value, mut pointer: &str) -> Option<&'a Value> {
    let fields = elements(&report["fields"]);
    loop {
        if let Some(field) = fields.iter().find(|field| field["pointer"] == pointer) {
            return Some(field);
        }
        let (parent, _) = pointer.rsplit_once('/')?;
        pointer = parent;
    }
}

fn check_diagnostics(trial: &Trial, report: &Value, mismatches: &mut Mismatches) {
    let expect = &trial.case.expect;
    let diagnostics = elements(&report["diagnostics"]);
    let is_reported = |pattern: &Pattern, severity: &str| {
        diagnostics.iter().any(|diagnostic| {
            diagnostic["severity"] == severity && matches(&trial.tree.root, pattern, diagnostic)
        })
    };
    let got = listing(diagnostics, &DIAGNOSTIC_MEMBERS);

    for pattern in &expect.errors {
        if !is_reported(pattern, "error") {
            mismatches.add("an error", json!(pattern), &got);
        }
    }
    for pattern in &expect.warnings {
        // whyconf may take a problem more seriously than the real program does.
        if !is_reported(pattern, "warning") && !is_reported(pattern, "error") {
            mismatches.add("a warning", json!(pattern), &got);
        }
    }
    if expect.clean && is_reported(&Pattern::new(), "error") {
        mismatches.add("diagnostics", "no error", &got);
    }
}

fn check_items(trial: &Trial, report: &Value, mismatches: &mut Mismatches) {
    let items_of = |capability: &str| -> Vec<&Value> {
        let mut items = Vec::from_iter(elements(&report["items"]));
        items.retain(|item| item["capability"] == capability);
        items
    };

    for (capability, patterns) in &trial.case.expect.active {
        let mut items = items_of(capability);
        let got = listing(items.iter().copied(), &ITEM_MEMBERS);
        items.retain(|item| item["state"] == "active");
        for pattern in take_matches(&trial.tree.root, patterns, &mut items) {
            mismatches.add(format!("active among {capability}"), json!(pattern), &got);
        }
        if !items.is_empty() {
            let extra = listing(items, &ITEM_MEMBERS);
            mismatches.add(format!("other active {capability}"), "none", extra);
        }
    }
    for (capability, patterns) in &trial.case.expect.inactive {
        let mut items = items_of(capability);
        let got = listing(items.iter().copied(), &ITEM_MEMBERS);
        items.retain(|item| item["state"] != "active");
        for pattern in take_matches(&trial.tree.root, patterns, &mut items) {
            mismatches.add(format!("inactive among {capability}"), json!(pattern), &got);
        }
    }
}

/// Removes one item for each pattern, and gives the patterns that no item was left for.
fn take_matches<'a>(
    root: &Path,
    patterns: &'a [Pattern],
    items: &mut Vec<&Value>,
) -> Vec<&'a Pattern> {
    let mut unmatched = Vec::new();
    for pattern in patterns {
        if let Some(index) = items.iter().position(|item| matches(root, pattern, item)) {
            items.remove(index);
        } else {
            unmatched.push(pattern);
        }
    }
    unmatched
}

fn matches(root: &Path, pattern: &Pattern, object: &Value) -> bool {
    pattern.iter().all(|(member, expected)| {
        if member == "file" {
            is_same_file(root, expected, &object[member])
        } else {
            *expected == object[member]
        }
    })
}

/// Whether two paths are spelled alike once they are absolute, or are both null.
fn is_same_file(root: &Path, expected: &Value, got: &Value) -> bool {
    let expected = expected.as_str().map(|file| absolute(root, file));
    let got = got.as_str().map(|file| absolute(root, file));
    expected == got
}

/// Resolves `..` without following links: a case may expect a link's name and not its target's.
fn absolute(root: &Path, file: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for component in root.join(file).components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    path
}

/// JSON equality, but decimals need only agree as far as an `f32` holds them.
fn is_same_value(expected: &Value, got: &Value) -> bool {
    match (expected, got) {
        (Value::Number(expected), Value::Number(got)) if expected.is_f64() || got.is_f64() => {
            expected.as_f64().unwrap() as f32 == got.as_f64().unwrap() as f32
        }
        (Value::Array(expected), Value::Array(got)) => {
            let mut pairs = expected.iter().zip(got);
            expected.len() == got.len() && pairs.all(|(left, right)| is_same_value(left, right))
        }
        (Value::Object(expected), Value::Object(got)) => {
            let is_in_got = |(key, left): (&String, &Value)| {
                got.get(key).is_some_and(|right| is_same_value(left, right))
            };
            expected.len() == got.len() && expected.iter().all(is_in_got)
        }
        _ => expected == got,
    }
}

/// Some members of each object, one object to a line.
fn listing<'a>(objects: impl IntoIterator<Item = &'a Value>, members: &[&str]) -> String {
    let mut lines = Vec::new();
    for object in objects {
        let mut shown = Pattern::new();
        for &member in members {
            shown.insert(member.to_owned(), object[member].clone());
        }
        lines.push(Value::Object(shown).to_string());
    }
    if lines.is_empty() {
        return "none".to_owned();
    }
    lines.join("\n")
}
