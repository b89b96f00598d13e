//! Holds a tree against a schema. What a violation means is the target's business.

use super::RightPlace;
use crate::model::{
    Code, Diagnostic, KeyPath, Kind, Node, Origin, Report, Schema, SchemaNode, Setting, Severity,
    Value,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The wrong type, or outside the enum or range.
    Mismatch {
        expected: String,
        found: String,
        code: Code,
    },
    Unknown,
    /// A table lacks this member.
    Lacks(&'static str),
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub key: KeyPath,
    pub origin: Origin,
    pub fault: Fault,
    /// For an unknown key that is old or misplaced.
    pub right_place: Option<RightPlace>,
}

/// Every violation in `tree`, leaving out what was dropped.
pub fn check(schema: &Schema, tree: &Node) -> Vec<Violation> {
    check_value(schema, &KeyPath::default(), tree)
}

/// Every violation in `value`, were it at `key`.
pub fn check_value(schema: &Schema, key: &KeyPath, value: &Node) -> Vec<Violation> {
    let mut found = violations(schema, key, value);
    for violation in found.iter_mut().filter(|violation| violation.is_unknown()) {
        let below: KeyPath = violation.key.segments()[key.len()..].iter().collect();
        if let Some(unknown) = value.find(&below) {
            violation.right_place = RightPlace::of(schema, &violation.key, unknown);
        }
    }
    found
}

/// As [`check_value`], without looking for the right places of unknown keys.
pub(super) fn violations(schema: &Schema, key: &KeyPath, value: &Node) -> Vec<Violation> {
    let mut found = Vec::new();
    if let Some(rows) = schema.node(key) {
        visit(rows, value, &mut key.clone(), &mut found);
    }
    found
}

fn visit(rows: &SchemaNode, node: &Node, key: &mut KeyPath, found: &mut Vec<Violation>) {
    if node.dropped {
        return;
    }
    if let Some(fault) = own_fault(rows, node) {
        found.push(Violation::new(key, node, fault));
        return;
    }
    if let Some(setting) = &rows.setting {
        for name in &setting.required {
            if node.is_table() && node.get(name).is_none() {
                found.push(Violation::new(key, node, Fault::Lacks(name)));
            }
        }
    }
    // A row without rows below it leaves the inside of its value open.
    if !rows.has_children() {
        return;
    }
    for (name, member) in node.members() {
        key.push(name);
        match rows.child(name) {
            Some(child) => visit(child, member, key, found),
            None if member.dropped => {}
            None => found.push(Violation::new(key, member, Fault::Unknown)),
        }
        key.pop();
    }
    if let Some(element_rows) = rows.child("*") {
        for (index, element) in node.items().iter().enumerate() {
            key.push(index);
            visit(element_rows, element, key, found);
            key.pop();
        }
    }
}

/// What is wrong with the value itself, whatever is inside it.
fn own_fault(rows: &SchemaNode, node: &Node) -> Option<Fault> {
    match rows.setting.as_deref() {
        // A key can be both a setting and the parent of others.
        Some(_) if node.is_table() && rows.has_named_children() => None,
        Some(setting) => mismatch(setting, node),
        None if node.is_table() => None,
        None => Some(wrong_type("a table".to_owned(), node)),
    }
}

fn wrong_type(expected: String, node: &Node) -> Fault {
    Fault::Mismatch {
        expected,
        found: node.type_name().to_owned(),
        code: Code::TypeMismatch,
    }
}

fn mismatch(setting: &Setting, node: &Node) -> Option<Fault> {
    let fits = match node.value {
        Value::Bool(_) => setting.takes(Kind::Boolean),
        Value::Int(_) => setting.takes(Kind::Integer) || setting.takes(Kind::Number),
        Value::Float(_) => setting.takes(Kind::Number),
        Value::Text(_) => setting.takes(Kind::String) || setting.takes(Kind::Path),
        Value::List(_) => setting.takes(Kind::List),
        Value::Table(_) => setting.takes(Kind::Table),
        Value::Null | Value::Date(_) => setting.kinds.is_empty(),
    };
    if !fits {
        return Some(wrong_type(setting.expectation(), node));
    }
    let outside = |found: &str, code| Fault::Mismatch {
        expected: setting.expectation(),
        found: found.into(),
        code,
    };
    if let Some(word) = node.as_str()
        && !setting.choices.is_empty()
        && !setting.choices.contains(&word)
    {
        return Some(outside(&name_of_word(word), Code::BadChoice));
    }
    if let (Some(min), Some(number)) = (setting.min, node.as_f64())
        && number < min as f64
    {
        return Some(outside("a smaller one", Code::OutOfRange));
    }
    if let (Some(max), Some(number)) = (setting.max, node.as_int())
        && number > i128::from(max)
    {
        return Some(outside("a larger one", Code::OutOfRange));
    }
    None
}

/// Anything but a plain word stays out of the message, because it may be a secret in the wrong
/// place. The excerpt shows it, masked if need be.
fn name_of_word(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphabetic() || matches!(letter, '-' | '_');
    if word.len() <= 20 && word.chars().all(is_plain) {
        format!("\"{word}\"")
    } else {
        "something else".to_owned()
    }
}

impl Violation {
    fn new(key: &KeyPath, value: &Node, fault: Fault) -> Self {
        Self {
            key: key.clone(),
            origin: value.origin,
            fault,
            right_place: None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.fault == Fault::Unknown
    }

    pub fn message(&self) -> String {
        let key = &self.key;
        match &self.fault {
            Fault::Mismatch {
                expected, found, ..
            } => format!("{key} must be {expected}, but is {found}"),
            Fault::Unknown => format!("unknown key {key}"),
            Fault::Lacks(member) if key.is_empty() => format!("{member} is missing"),
            Fault::Lacks(member) => format!("{key} lacks {member}"),
        }
    }

    pub fn diagnostic(&self, report: &Report, severity: Severity) -> Diagnostic {
        let (code, place) = match self.fault {
            Fault::Mismatch { code, .. } => (code, report.place(self.origin)),
            Fault::Unknown => (Code::UnknownKey, report.key_place(self.origin)),
            Fault::Lacks(_) => (Code::MissingKey, report.place(self.origin)),
        };
        let diagnostic = Diagnostic::new(severity, code, self.message())
            .at(place)
            .about(self.key.clone());
        if self.is_unknown() {
            return self.explain_unknown(report, diagnostic);
        }
        diagnostic
    }

    /// Gives the likeliest cause. That the key is too new for whyconf is the last resort.
    fn explain_unknown(&self, report: &Report, mut diagnostic: Diagnostic) -> Diagnostic {
        let key = &self.key;
        if let Some(place) = &self.right_place {
            return place.explain(report, key, self.origin, diagnostic);
        }
        let nested = key.split_at_dots();
        if nested != *key && report.schema.knows(&nested) {
            diagnostic.code = Code::DottedKey;
            diagnostic.message =
                format!("{key} is one key with a dot in its name, so it does not set {nested}");
            return diagnostic.help("Nest it: one table for each part.");
        }
        if let Some(nearest) = report.schema.likely_spelling(key) {
            return diagnostic.help(format!("Did you mean {nearest}?"));
        }
        let Report {
            target, version, ..
        } = report;
        diagnostic.help(format!(
            "It may be newer than the version modelled: {target} {version}."
        ))
    }
}
