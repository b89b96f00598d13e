//! Takosumi's parser: the rules that a manifest must meet by itself, and the choice of a module.

mod checker;
mod inputs;
mod interfaces;
mod names;
mod requirements;
mod source_build;

use std::sync::Arc;

pub use checker::MAX_TYPO_DISTANCE;
pub use interfaces::inputs_from_outputs;

use super::faults::Faults;
use super::located::Located;
use super::words::Version;
use crate::model::{Code, Diagnostic, KeyPath, Node, Origin, Source};
use crate::targets::javascript;
use checker::Checker;
use names::{PATH_RULE, is_module_path};

pub struct Parsed {
    pub faults: Vec<Diagnostic>,
    pub selection: Selection,
    /// The values that may be credentials because of the name that they stand under.
    pub to_hide: Vec<KeyPath>,
}

/// Which module would be installed.
pub enum Selection {
    /// Its path, with the place that chose it as the origin and the reason as the note.
    Module(Node),
    Impossible,
    /// The manifest is of a version whose rules whyconf does not know.
    NotModelled,
}

/// Checks `document`, and trims the texts in it that Takosumi stores trimmed.
pub fn parse(source: &Arc<Source>, document: &mut Node) -> Parsed {
    let mut checker = Checker::new(Faults::new(source));
    let root = Located::root(document);
    checker.object(&root, &["apiVersion", "kind", "install"], &[]);
    // Under a misspelt version, the rest is held against the newest.
    if let Some(version) = checker.word(root.get("apiVersion")) {
        checker.version = version;
    }
    checker.one_of(root.get("kind"), &["Repository"]);
    let selected = root
        .get("install")
        .and_then(|install| check_install(&mut checker, &install));
    let mut selection = selected.map_or(Selection::Impossible, Selection::Module);

    if let Some(version) = root.get("apiVersion")
        && version.text().is_some_and(Version::is_newer_than_known)
    {
        // What the older rules found may be right in the newer version, so none of it is advice.
        checker.faults.found = vec![newer_version(&checker.faults, &version)];
        selection = Selection::NotModelled;
    }

    for key in &checker.to_trim {
        if let Some(node) = document.find_mut(key) {
            node.value = javascript::trim(&node.bare()).into();
        }
    }
    Parsed {
        faults: checker.faults.found,
        selection,
        to_hide: checker.to_hide,
    }
}

fn newer_version(faults: &Faults, version: &Located) -> Diagnostic {
    let problem = format!(
        "is newer than {}, the newest that whyconf models, so the manifest is not checked",
        Version::NEWEST
    );
    let help = format!(
        "Takosumi {} refuses this version. A later Takosumi may well accept the manifest as it is.",
        super::VERSION
    );
    let fault = faults.in_value(version, Code::NewerVersion, problem);
    fault.help(help)
}

/// Checks every module, selected or not, and returns the selected one's path.
fn check_install(checker: &mut Checker, install: &Located) -> Option<Node> {
    checker.object(install, &["modules"], &["defaultModule"]);
    let table = install.get("modules")?;
    if !checker.open_object(&table) {
        return None;
    }
    let modules = table.members();
    checker.count(&table, modules.len(), 1..=32);
    for module in &modules {
        check_module(checker, module);
    }
    let selected = match install.get("defaultModule") {
        Some(default) => select_default(checker, &default, &table),
        None => select_only(checker, &table),
    };
    selected.filter(|path| is_module_path(&path.bare()))
}

fn check_module(checker: &mut Checker, module: &Located) {
    if !is_module_path(&module.label) {
        let problem = "is not a canonical module path";
        let fault = checker.faults.in_name(module, Code::BadModulePath, problem);
        checker.faults.add(fault.help(PATH_RULE));
    }
    let optional = ["requires", "features", "interfaces", "sourceBuild"];
    checker.object(module, &["inputs"], &optional);
    inputs::check_inputs(checker, module);
    requirements::check(checker, module);
    inputs::check_features(checker, module);
    if let Some(list) = module.get("interfaces") {
        checker.needs_version(&list, Version::V2);
        interfaces::check(checker, module);
    }
    if let Some(build) = module.get("sourceBuild") {
        checker.needs_version(&build, Version::V2_3);
        source_build::check(checker, &build);
    }
}

fn select_default(checker: &mut Checker, default: &Located, modules: &Located) -> Option<Node> {
    checker.needs_version(default, Version::V2_1);
    let path = checker.string(default)?;
    if modules.get(path).is_some() {
        let selected = default.node.clone();
        return Some(selected.noted("Selected because defaultModule names it."));
    }
    let paths: Vec<_> = modules.node.members().map(|(path, _)| path).collect();
    let faults = &mut checker.faults;
    let problem = "is not a key of modules, byte for byte";
    let fault = faults.in_value(default, Code::DefaultModuleUnknown, problem);
    faults.add(fault.help(format!("The keys are: {}.", paths.join(", "))));
    None
}

fn select_only(checker: &mut Checker, modules: &Located) -> Option<Node> {
    match modules.members().as_slice() {
        [] => None,
        [only] => {
            // The path is written as a key, so that is where this value points.
            let origin = Origin {
                value: only.node.origin.key,
                ..only.node.origin
            };
            let selected = Node::new(only.label.as_ref(), origin);
            Some(selected.noted("Selected because it is the only module."))
        }
        _ => {
            let step = if checker.version < Version::V2_1 {
                "Set apiVersion to takosumi.com/v2.1 or later, and add install.defaultModule."
            } else {
                "Add install.defaultModule."
            };
            let faults = &mut checker.faults;
            let problem = "has several entries, and no defaultModule says which to install";
            let fault = faults.in_name(modules, Code::DefaultModuleMissing, problem);
            faults.add(fault.help(format!("{step} Takosumi never guesses, not even \".\".")));
            None
        }
    }
}
