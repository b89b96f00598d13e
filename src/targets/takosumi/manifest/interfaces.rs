//! The rules for `interfaces`: what a module offers to others.

use std::collections::HashMap;

use super::checker::Checker;
use super::names::NameForm;
use crate::model::Code;
use crate::targets::takosumi::credentials;
use crate::targets::takosumi::located::{Located, member_of_each, word_at};
use crate::targets::takosumi::words::InterfaceSource;

const MAX_FREE_DEPTH: usize = 32;
const OUTPUT_TYPES: [&str; 6] = ["string", "url", "hostname", "number", "boolean", "json"];

pub fn check(checker: &mut Checker, module: &Located) {
    let interfaces = checker.list(module.get("interfaces"), 0..=32);
    for interface in &interfaces {
        checker.object(interface, &["key", "name", "spec"], &["bindingRequests"]);
        checker.name(interface.get("key"), NameForm::TOKEN);
        checker.name(interface.get("name"), NameForm::Interface);
        if let Some(spec) = interface.get("spec") {
            check_spec(checker, &spec);
        }
        for request in checker.list(interface.get("bindingRequests"), 0..=1) {
            check_binding_request(checker, &request);
        }
    }
    for member in ["key", "name"] {
        let values = member_of_each(&interfaces, member);
        checker.distinct(&values, "among this module's interfaces");
    }
    check_output_types_agree(checker, module);
}

/// The inputs of all of a module's interfaces that come from one of its outputs.
pub fn inputs_from_outputs<'a>(module: &Located<'a>) -> Vec<Located<'a>> {
    let mut inputs = Vec::new();
    for interface in module.items_at("interfaces") {
        inputs.extend(interface.members_at("spec.inputs"));
    }
    inputs.retain(|input| word_at(input.node, "source") == Some(InterfaceSource::Output));
    inputs
}

fn check_output_types_agree(checker: &mut Checker, module: &Located) {
    let faults = &mut checker.faults;
    let mut first_types = HashMap::new();
    for input in inputs_from_outputs(module) {
        let (Some(name), Some(stated)) = (input.node.str_at("outputName"), input.get("outputType"))
        else {
            continue;
        };
        let first = *first_types.entry(name).or_insert(stated.node);
        if first != stated.node {
            let problem = "differs from the type that this output has elsewhere in the module";
            let fault = faults.in_value(&stated, Code::OutputTypeConflict, problem);
            faults.add(fault.see("the other use", faults.place(first)));
        }
    }
}

fn check_binding_request(checker: &mut Checker, request: &Located) {
    checker.object(request, &["key", "subject", "permissions", "delivery"], &[]);
    checker.name(request.get("key"), NameForm::TOKEN);
    checker.object_of(request.get("subject"), &["source"]);
    checker.one_of(request.at("subject.source"), &["installing_principal"]);
    checker.access_request(request);
}

fn check_spec(checker: &mut Checker, spec: &Located) {
    let required = ["type", "version", "document", "access"];
    checker.object(spec, &required, &["inputs"]);
    checker.name(spec.get("type"), NameForm::Token(256));
    checker.name(spec.get("version"), NameForm::Token(256));
    if let Some(document) = spec.get("document") {
        check_free_json(checker, &document, 0);
    }
    if let Some(inputs) = spec.get("inputs")
        && checker.open_object(&inputs)
    {
        let members = inputs.members();
        checker.count(&inputs, members.len(), 0..=64);
        for input in &members {
            check_input(checker, input);
        }
    }
    if let Some(access) = spec.get("access") {
        check_access(checker, &access, spec);
    }
}

fn check_access(checker: &mut Checker, access: &Located, spec: &Located) {
    checker.object(access, &["visibility"], &["resourceUriInput"]);
    checker.one_of(access.get("visibility"), &["workspace"]);
    let is_input = |name| spec.get("inputs").and_then(|all| all.get(name)).is_some();
    if let Some(named) = access.get("resourceUriInput")
        && let Some(name) = checker.string(&named)
        && !is_input(name)
    {
        let problem = "is not a key of this spec's inputs";
        checker.faults.fail(&named, Code::UnknownInput, problem);
    }
}

fn check_input(checker: &mut Checker, input: &Located) {
    if !NameForm::Interface.accepts(&input.label) {
        let problem = format!("must be {}", NameForm::Interface);
        checker.faults.fail(input, Code::BadName, problem);
    }
    match checker.word(input.get("source")) {
        Some(InterfaceSource::Literal) => {
            checker.object(input, &["source", "value"], &[]);
            if let Some(value) = input.get("value") {
                check_free_json(checker, &value, 0);
            }
        }
        Some(InterfaceSource::Output) => {
            checker.object(input, &["source", "outputName", "outputType"], &[]);
            checker.name(input.get("outputName"), NameForm::Variable);
            checker.one_of(input.get("outputType"), &OUTPUT_TYPES);
        }
        None => checker.object(input, &["source"], &["value", "outputName", "outputType"]),
    }
}

/// JSON of any shape. It will be public, so it may hold no credential and no id that the host owns.
///
/// `depth` counts the arrays and objects around `at`.
fn check_free_json(checker: &mut Checker, at: &Located, depth: usize) {
    if depth > MAX_FREE_DEPTH {
        let problem = format!("lies inside more than {MAX_FREE_DEPTH} arrays and objects");
        checker.faults.fail(at, Code::TooDeep, problem);
        return;
    }
    if at.node.as_f64().is_some_and(|number| !number.is_finite()) {
        let problem = "is too large for a double";
        checker.faults.fail(at, Code::BadNumber, problem);
    }
    if let Some(text) = at.text() {
        checker.no_credential(at, text);
    }
    for member in at.members() {
        if let Some(why) = credentials::refusal_of_key(&member.label) {
            let problem = format!("cannot be a key in public JSON, because {why}");
            let fault = checker.faults.in_name(&member, Code::ForbiddenKey, problem);
            checker.faults.add(fault);
            checker.to_hide.push(member.key());
        }
        check_free_json(checker, &member, depth + 1);
    }
    for item in at.items() {
        check_free_json(checker, &item, depth + 1);
    }
}
