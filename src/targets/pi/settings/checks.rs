//! What is wrong with the settings. The program checks next to nothing, so most faults are only
//! warnings. A few values make it crash at launch.

use super::legacy;
use crate::cascade::{Loader, check};
use crate::model::{
    Change, Code, Diagnostic, Fix, KeyPath, LayerKind, Node, Report, Severity, Value,
};
use crate::targets::pi::Launch;

/// Something that stops the program at launch. The keys are dotted.
pub enum Fatal {
    Null(&'static str),
    /// The program starts with this null, and crashes only when it first asks the model.
    NullAtFirstRequest(&'static str),
    NeitherListNorText(&'static str),
    /// A value that is none of the key's words.
    UnknownChoice(&'static str),
    /// A member of this table that is not a positive number.
    MemberNotPositive(&'static str),
    /// `agent.db` holds something other than a database.
    DamagedDatabase,
}

/// Holds each layer against the schema.
pub fn check_layers(loader: &mut Loader) {
    let report = loader.report();
    let uses_as_is = format!(
        "{} neither checks nor converts values: it uses this one as it is.",
        report.target
    );
    let mut warnings = Vec::new();
    for layer in &report.layers {
        let Some(tree) = layer.applied() else {
            continue;
        };
        if layer.kind == LayerKind::Defaults {
            continue;
        }
        for violation in check(report.schema, tree) {
            if violation.is_unknown() && layer.kind == LayerKind::Foreign {
                continue;
            }
            let mut warning = violation.diagnostic(report, Severity::Warning);
            if report.schema.setting(&violation.key).is_some() {
                warning = warning.help(&uses_as_is);
            }
            warnings.push(warning);
        }
    }
    loader.emit_all(warnings);
}

pub fn check_fatal(loader: &mut Loader, launch: &Launch) {
    for fatal in launch.brand.settings.fatal {
        let errors = fatal.errors(loader.report(), launch);
        loader.emit_all(errors);
    }
}

impl Fatal {
    fn errors(&self, report: &Report, launch: &Launch) -> Vec<Diagnostic> {
        let key = match *self {
            Self::DamagedDatabase => return Vec::from_iter(legacy::damaged_database(launch)),
            Self::Null(key)
            | Self::NullAtFirstRequest(key)
            | Self::NeitherListNorText(key)
            | Self::UnknownChoice(key)
            | Self::MemberNotPositive(key) => KeyPath::dotted(key),
        };
        let Some(node) = report.effective.find(&key) else {
            return Vec::new();
        };
        let mut errors = Vec::new();
        match self {
            Self::Null(_) if node.is_null() => errors.push(stops(report, key, node, "null")),
            Self::NullAtFirstRequest(_) if node.is_null() => {
                let program = report.target;
                errors.push(Diagnostic {
                    message: format!("{key} is null, which crashes {program} at its first request"),
                    fatal: false,
                    ..stops(report, key, node, "null")
                });
            }
            Self::NeitherListNorText(_)
                if !matches!(node.value, Value::List(_) | Value::Text(_)) =>
            {
                errors.push(stops(report, key, node, node.type_name()));
            }
            Self::UnknownChoice(_) => {
                let choices = report.schema.setting(&key).map(|row| &row.choices[..]);
                let choices = choices.unwrap_or_default();
                if !node.as_str().is_some_and(|word| choices.contains(&word)) {
                    let found = format!("none of {}", choices.join(", "));
                    errors.push(stops(report, key, node, &found));
                }
            }
            Self::MemberNotPositive(_) => {
                for (name, member) in node.members() {
                    if !member.as_f64().is_some_and(|n| n > 0.0 && n.is_finite()) {
                        let found = "not a positive number";
                        errors.push(stops(report, key.child(name), member, found));
                    }
                }
            }
            _ => {}
        }
        errors
    }
}

/// `found` completes "the key is".
fn stops(report: &Report, key: KeyPath, node: &Node, found: &str) -> Diagnostic {
    let message = format!("{key} is {found}, which stops {} at launch", report.target);
    let removal = report
        .address(node.origin, &key)
        .map(|at| Fix::new(format!("Remove {key}"), Change::Delete { at }));
    Diagnostic::fatal(Code::FatalValue, message)
        .at(report.place(node.origin))
        .about(key)
        .help("Remove the key, or give it a value that it takes.")
        .with_fix(removal)
}
