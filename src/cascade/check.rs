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
    let mut report = |fault| {
        found.push(Violation {
            key: key.clone(),
            origin: node.origin,
            fault,
            right_place: None,
        })
    };
    let fault = match rows.setting.as_deref() {
        // A key can be both a setting and the parent of others.
        Some(_) if node.is_table() && rows.named_children().next().is_some() => None,
        Some(setting) => mismatch(setting, node),
        None if node.is_table() => None,
        None => Some(wrong_type("a table".to_owned(), node)),
    };
    if let Some(fault) = fault {
        return report(fault);
    }
    let required = rows.setting.iter().flat_map(|setting| &setting.required);
    required
        .filter(|name| node.is_table() && node.get(name).is_none())
        .for_each(|name| report(Fault::Lacks(name)));
    if !rows.has_children() {
        return;
    }
    for (name, member) in node.members() {
        key.push(name);
        match rows.child(name) {
            Some(child) => visit(child, member, key, found),
            None if member.dropped => {}
            None => found.push(Violation {
                key: key.clone(),
                origin: member.origin,
                fault: Fault::Unknown,
                right_place: None,
            }),
        }
        key.pop();
    }
    for (index, (item, child)) in node
        .items()
        .iter()
        .filter_map(|item| Some((item, rows.child("*")?)))
        .enumerate()
    {
        key.push(index);
        visit(child, item, key, found);
        key.pop();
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
    // The value is not quoted: it may be a secret in the wrong place. The excerpt shows it, masked if need be.
    let outside = |found: &str, code| {
        Some(Fault::Mismatch {
            expected: setting.expectation(),
            found: found.into(),
            code,
        })
    };
    if node
        .as_str()
        .is_some_and(|word| !setting.choices.is_empty() && !setting.choices.contains(&word))
    {
        return outside("another word", Code::BadChoice);
    }
    if setting
        .min
        .zip(node.as_f64())
        .is_some_and(|(min, number)| number < min as f64)
    {
        return outside("a smaller one", Code::OutOfRange);
    }
    if setting
        .max
        .zip(node.as_int())
        .is_some_and(|(max, number)| number > i128::from(max))
    {
        return outside("a larger one", Code::OutOfRange);
    }
    None
}

impl Violation {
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
        if !self.is_unknown() {
            return diagnostic;
        }
        if let Some(place) = &self.right_place {
            return place.explain(report, &self.key, self.origin, diagnostic);
        }
        let nested: KeyPath = self
            .key
            .segments()
            .iter()
            .flat_map(|segment| segment.split('.'))
            .collect();
        if nested != self.key && report.schema.knows(&nested) {
            let message = format!(
                "{} is one key with a dot in its name, so it does not set {nested}",
                self.key
            );
            return Diagnostic {
                code: Code::DottedKey,
                message,
                ..diagnostic
            }
            .help("Nest it: one table for each part.");
        }
        diagnostic.help(match report.schema.nearest(&self.key) {
            Some(nearest) => format!("Did you mean {nearest}?"),
            None => format!(
                "It may be newer than the version modelled: {} {}.",
                report.target, report.version
            ),
        })
    }
}
