//! The rules for a module's `inputs`, which make the install form, and the `features` that group them.

use std::collections::HashSet;

use super::checker::Checker;
use super::names::NameForm;
use crate::model::Code;
use crate::targets::takosumi::located::{Located, member_of_each, word_at};
use crate::targets::takosumi::words::{Role, SourceKind, VariableType};

const MAX_LABEL_LENGTH: usize = 160;
const OPTIONAL_MEMBERS: [&str; 8] = [
    "helper",
    "placeholder",
    "format",
    "role",
    "type",
    "required",
    "advanced",
    "secret",
];

pub fn check_inputs(checker: &mut Checker, module: &Located) {
    let inputs = checker.list(module.get("inputs"), 0..=128);
    for input in &inputs {
        check_members(checker, input);
        check_combinations(checker, input);
    }
    for member in ["name", "role"] {
        let values = member_of_each(&inputs, member);
        checker.distinct(&values, "among this module's inputs");
    }
}

fn check_members(checker: &mut Checker, input: &Located) {
    checker.object(input, &["name", "source", "label"], &OPTIONAL_MEMBERS);
    checker.name(input.get("name"), NameForm::Variable);
    checker.object_of(input.get("source"), &["kind"]);
    checker.word::<SourceKind>(input.at("source.kind"));
    checker.bilingual(input.get("label"), MAX_LABEL_LENGTH);
    checker.bilingual(input.get("helper"), 2000);
    checker.prose(input.get("placeholder"), 256);
    checker.name(input.get("format"), NameForm::Token(64));
    checker.word::<Role>(input.get("role"));
    checker.word::<VariableType>(input.get("type"));
    for flag in ["required", "advanced", "secret"] {
        checker.boolean(input.get(flag));
    }
}

/// Members that are each valid, but not together.
fn check_combinations(checker: &mut Checker, input: &Located) {
    let faults = &mut checker.faults;
    let source = word_at::<SourceKind>(input.node, "source.kind");
    if let Some(secret) = input.switched_on("secret")
        && source.is_some_and(|source| source != SourceKind::User)
    {
        let problem = "can be true only where source.kind is user";
        faults.fail(&secret, Code::SecretNeedsUser, problem);
    }
    if let Some(required) = input.switched_on("required")
        && source == Some(SourceKind::ModuleDefault)
    {
        let problem = "cannot be true where source.kind is module_default";
        faults.fail(&required, Code::RequiredDefault, problem);
    }
    if input.node.str_at("name") == Some("env")
        && let Some(marker) = secret_marker(input)
    {
        let problem = "cannot make the plain map env a secret";
        faults.fail(&marker, Code::EnvAsSecret, problem);
    }
}

/// The member that makes `input` a secret, if one does.
fn secret_marker<'a>(input: &Located<'a>) -> Option<Located<'a>> {
    if let Some(secret) = input.switched_on("secret") {
        return Some(secret);
    }
    match word_at(input.node, "role")? {
        Role::InitialSecret => input.get("role"),
        Role::ServiceName => None,
    }
}

pub fn check_features(checker: &mut Checker, module: &Located) {
    let inputs = module.node.items_at("inputs").iter();
    let input_names: HashSet<_> = inputs.filter_map(|input| input.str_at("name")).collect();

    let features = checker.list(module.get("features"), 0..=32);
    let mut grouped = Vec::new();
    for feature in &features {
        checker.object(feature, &["id", "optional", "label", "inputs"], &[]);
        checker.name(feature.get("id"), NameForm::Feature);
        checker.boolean(feature.get("optional"));
        checker.bilingual(feature.get("label"), MAX_LABEL_LENGTH);
        for listed in checker.list(feature.get("inputs"), 1..=128) {
            if let Some(name) = checker.string(&listed)
                && !input_names.contains(name)
            {
                let problem = "is not the name of one of this module's inputs";
                checker.faults.fail(&listed, Code::UnknownInput, problem);
            }
            grouped.push(listed);
        }
    }
    let among = "among this module's features";
    checker.distinct(&member_of_each(&features, "id"), among);
    checker.distinct(&grouped, among);
}
