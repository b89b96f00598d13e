//! What the merged manifest must have, whichever layer supplies it.

use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Report};

pub fn check(loader: &mut Loader) {
    let report = loader.report();
    let faults = [
        check_name(report),
        check_scope(report),
        check_default_action(report),
    ];
    let mut faults: Vec<_> = faults.into_iter().flatten().collect();
    faults.retain(|fault| !is_explained(report, fault));
    loader.emit_all(faults);
}

/// A value of the wrong type was dropped, and so is missing now. It has its own error already.
fn is_explained(report: &Report, fault: &Diagnostic) -> bool {
    let Some(key) = &fault.key else {
        return false;
    };
    let errors = report.diagnostics.iter().filter(|earlier| earlier.fatal);
    let mut faulty_keys = errors.filter_map(|error| error.key.as_ref());
    faulty_keys.any(|faulty| faulty.starts_with(key))
}

fn missing(key: &str, help: &str) -> Diagnostic {
    Diagnostic::fatal(Code::MissingKey, format!("no layer sets {key}"))
        .about(KeyPath::dotted(key))
        .help(help)
}

fn check_name(report: &Report) -> Option<Diagnostic> {
    let Some(node) = report.effective.at("pod.name") else {
        let help = "To see it as launched, pass --overlay 'pod.name = \"dev\"'.";
        return Some(missing("pod.name", help).launcher_supplies());
    };
    let name = node.as_str()?;
    if !matches!(name, "" | "." | "..") && !name.contains('/') {
        return None;
    }
    let message = "pod.name becomes a folder name, so it cannot be empty, . or .., or hold a /";
    let fault = Diagnostic::fatal(Code::BadName, message)
        .at(report.place(node.origin))
        .about(KeyPath::dotted("pod.name"));
    Some(fault)
}

fn check_scope(report: &Report) -> Option<Diagnostic> {
    if !report.effective.items_at("scope.allow").is_empty() {
        return None;
    }
    let help =
        "insomnia's own launcher adds write access to the working folder. A bare pod does not.";
    Some(missing("scope.allow", help).launcher_supplies())
}

fn check_default_action(report: &Report) -> Option<Diagnostic> {
    let section = report.effective.get("permissions")?;
    if section.get("default_action").is_some() {
        return None;
    }
    let mut strongest_first = report.layers.iter().rev();
    let written = strongest_first.find_map(|layer| layer.applied()?.get("permissions"));
    let help = "Once any layer has [permissions], one must set allow, deny or ask.";
    let place = report.key_place(written.unwrap_or(section).origin);
    Some(missing("permissions.default_action", help).at(place))
}
