//! The parser's rules for the envelope, modules, inputs, features and builds, and the choice of a module.

use super::grammar::{
    At, Checker, Name, VERSIONS, Version, is_module_path, is_space, utf16_length,
};
use super::{interfaces, requirements};
use crate::cascade::Loader;
use crate::model::{Code, KeyPath, Node, Place, Secrecy, Value};

const CANONICAL_PATH: &str =
    "A path is relative, with / between parts, none of them empty, . or .., and at most 1024 long.";

/// Reports every fault, trims the text that is stored trimmed, and gives the selected module's name.
pub fn check(loader: &mut Loader, document: &mut Node) -> Option<Node> {
    let mut checker = Checker::new(loader.report());
    let root = At {
        node: document,
        key: KeyPath::default(),
    };
    checker.object(&root, &["apiVersion", "kind", "install"]);
    // Under an unknown version, the rest is held against the newest.
    if let Some(known) = checker.choice(root.get("apiVersion"), &VERSIONS) {
        checker.version = Version(
            VERSIONS
                .iter()
                .take_while(|version| **version != known)
                .count(),
        );
    }
    checker.choice(root.get("kind"), &["Repository"]);
    let selected = root
        .get("install")
        .and_then(|at| install(&mut checker, &at));

    let Checker {
        found,
        trimmed,
        withheld,
        ..
    } = checker;
    loader.emit_all(found);
    for key in trimmed {
        if let Some(Node {
            value: Value::Text(text),
            ..
        }) = document.find_mut(&key)
        {
            *text = text.trim_matches(is_space).to_owned();
        }
    }
    for key in withheld {
        let Some(value) = document.find_mut(&key) else {
            continue;
        };
        value.walk_mut(&mut |_, node| {
            if node.as_str().is_some() || node.as_f64().is_some() {
                node.secrecy = Secrecy::Secret;
                let place: Option<Place> = loader.report().place(node.origin);
                loader.secret_hints().places.extend(place);
            }
        });
    }
    selected
}

fn install(checker: &mut Checker, install: &At) -> Option<Node> {
    checker.object(install, &["modules", "defaultModule?"]);
    let table = install
        .get("modules")
        .filter(|modules| checker.table(modules))?;
    let modules = table.members();
    checker.count(&table, modules.len(), 1..=32);
    let is_usable = |path: &str| is_module_path(path) && utf16_length(path) <= 1024;
    for (path, entry) in &modules {
        if !is_usable(path) {
            checker.fail_name(entry, Code::BadModulePath, "is not a canonical module path");
            checker.help(CANONICAL_PATH);
        }
        module(checker, entry);
    }

    let selected = match (install.get("defaultModule"), modules.as_slice()) {
        (Some(default), _) => {
            checker.needs(&default, "", Version::V2_1);
            if table.get(checker.string(&default)?).is_none() {
                checker.fail(
                    &default,
                    Code::DefaultModuleUnknown,
                    "is not a key of modules, byte for byte",
                );
                checker.help(format!(
                    "The keys are: {}.",
                    modules
                        .iter()
                        .map(|(path, _)| *path)
                        .collect::<Vec<_>>()
                        .join(", ")
                ));
                return None;
            }
            default
                .node
                .clone()
                .noted("Selected because defaultModule names it.")
        }
        (None, []) => return None,
        (None, [(path, only)]) => {
            let origin = crate::model::Origin {
                value: only.node.origin.key,
                ..only.node.origin
            };
            Node::new(*path, origin).noted("Selected because it is the only module.")
        }
        (None, _) => {
            checker.fail_name(
                &table,
                Code::DefaultModuleMissing,
                "has several entries, and no defaultModule says which to install",
            );
            let upgrade = if checker.version < Version::V2_1 {
                "Set apiVersion to takosumi.com/v2.1 or later, and add"
            } else {
                "Add"
            };
            checker.help(format!(
                "{upgrade} install.defaultModule. Takosumi never guesses, not even \".\"."
            ));
            return None;
        }
    };
    selected.as_str().is_some_and(is_usable).then_some(selected)
}

fn module(checker: &mut Checker, module: &At) {
    checker.object(
        module,
        &[
            "inputs",
            "requires?",
            "features?",
            "interfaces?",
            "sourceBuild?",
        ],
    );
    let inputs = checker.list(module.get("inputs"), 0..=128);
    inputs.iter().for_each(|entry| input(checker, entry));
    for member in ["name", "role"] {
        checker.distinct(
            inputs.iter().filter_map(|input| input.get(member)),
            "among this module's inputs",
        );
    }
    requirements::check(checker, module);
    features(checker, module, &inputs);
    if let Some(list) = module.get("interfaces") {
        checker.needs(&list, "", Version::V2);
        interfaces::check(checker, list);
    }
    if let Some(build) = module.get("sourceBuild") {
        checker.needs(&build, "", Version::V2_3);
        source_build(checker, &build);
    }
}

fn input(checker: &mut Checker, input: &At) {
    checker.object(
        input,
        &[
            "name",
            "source",
            "label",
            "helper?",
            "placeholder?",
            "format?",
            "role?",
            "type?",
            "required?",
            "advanced?",
            "secret?",
        ],
    );
    checker.name(input.get("name"), Name::Variable);
    input
        .get("source")
        .iter()
        .for_each(|source| checker.object(source, &["kind"]));
    let source = checker.choice(
        input.at("source.kind"),
        &[
            "user",
            "capsule_name",
            "workspace_scoped_capsule_name",
            "module_default",
        ],
    );
    checker.bilingual(input.get("label"), 160);
    checker.bilingual(input.get("helper"), 2000);
    checker.prose(input.get("placeholder"), 256);
    checker.name(input.get("format"), Name::Token(64));
    checker.choice(input.get("role"), &["service_name", "initial_secret"]);
    checker.choice(input.get("type"), &["string", "number", "boolean", "json"]);
    ["required", "advanced", "secret"]
        .into_iter()
        .for_each(|flag| checker.boolean(input.get(flag)));

    let set = |flag| input.get(flag).filter(|at| at.node.as_bool() == Some(true));
    if let Some(secret) = set("secret").filter(|_| source.is_some_and(|kind| kind != "user")) {
        checker.fail(
            &secret,
            Code::SecretNeedsUser,
            "can be true only where source.kind is user",
        );
    }
    if let Some(required) = set("required").filter(|_| source == Some("module_default")) {
        checker.fail(
            &required,
            Code::RequiredDefault,
            "cannot be true where source.kind is module_default",
        );
    }
    let exposed = set("secret").or(input
        .get("role")
        .filter(|role| role.node.as_str() == Some("initial_secret")));
    if let Some(exposed) = exposed.filter(|_| input.node.str_at("name") == Some("env")) {
        checker.fail(
            &exposed,
            Code::EnvAsSecret,
            "cannot make the plain map env a secret",
        );
    }
}

fn features(checker: &mut Checker, module: &At, inputs: &[At]) {
    let features = checker.list(module.get("features"), 0..=32);
    let mut grouped = Vec::new();
    for feature in &features {
        checker.object(feature, &["id", "optional", "label", "inputs"]);
        checker.name(feature.get("id"), Name::Feature);
        checker.boolean(feature.get("optional"));
        checker.bilingual(feature.get("label"), 160);
        for name in checker.list(feature.get("inputs"), 1..=128) {
            if checker.string(&name).is_some_and(|name| {
                !inputs
                    .iter()
                    .any(|input| input.node.str_at("name") == Some(name))
            }) {
                checker.fail(
                    &name,
                    Code::UnknownInput,
                    "is not the name of one of this module's inputs",
                );
            }
            grouped.push(name);
        }
    }
    checker.distinct(
        features.iter().filter_map(|feature| feature.get("id")),
        "among this module's features",
    );
    checker.distinct(grouped, "among this module's features");
}

/// Lengths here are in code points, unlike everywhere else.
fn source_build(checker: &mut Checker, build: &At) {
    let path = |checker: &mut Checker, at: &At, may_be_root: bool| {
        let is_valid = |path: &str| {
            let has_control = path
                .contains(|c: char| c.is_ascii_control() || matches!(c, '\u{2028}' | '\u{2029}'));
            is_module_path(path)
                && !has_control
                && path.chars().count() <= 1024
                && (may_be_root || path != ".")
        };
        if checker.string(at).is_some_and(|path| !is_valid(path)) {
            checker.fail(
                at,
                Code::BadPath,
                "is not a canonical path inside the repository",
            );
            checker.help(CANONICAL_PATH);
        }
    };
    checker.object(build, &["commands", "outputs"]);
    for command in checker.list(build.get("commands"), 1..=8) {
        checker.object(&command, &["argv", "workingDirectory?"]);
        for argument in checker.list(command.get("argv"), 1..=32) {
            match checker.string(&argument) {
                Some(text)
                    if !(1..=4096).contains(&text.chars().count()) || text.contains('\0') =>
                {
                    checker.fail(
                        &argument,
                        Code::BadText,
                        "must have 1 to 4096 characters, none of them NUL",
                    );
                }
                Some(text) => checker.scan(&argument, text),
                None => {}
            }
        }
        command
            .get("workingDirectory")
            .iter()
            .for_each(|folder| path(checker, folder, true));
    }
    checker
        .list(build.get("outputs"), 1..=16)
        .iter()
        .for_each(|output| path(checker, output, false));
}
