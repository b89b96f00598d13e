//! The parser's rules for `interfaces`: what a module offers to others.

use std::collections::HashMap;

use super::grammar::{At, Checker, Name};
use crate::model::Code;

pub fn check(checker: &mut Checker, list: At) {
    let interfaces = checker.list(Some(list), 0..=32);
    for interface in &interfaces {
        checker.object(interface, &["key", "name", "spec", "bindingRequests?"]);
        checker.name(interface.get("key"), Name::Token(128));
        checker.name(interface.get("name"), Name::Interface);
        interface
            .get("spec")
            .iter()
            .for_each(|at| spec(checker, at));
        for request in checker.list(interface.get("bindingRequests"), 0..=1) {
            checker.object(&request, &["key", "subject", "permissions", "delivery"]);
            checker.name(request.get("key"), Name::Token(128));
            request
                .get("subject")
                .iter()
                .for_each(|subject| checker.object(subject, &["source"]));
            checker.choice(request.at("subject.source"), &["installing_principal"]);
            checker.name_set(request.get("permissions"), Name::Permission);
            checker.delivery(request.get("delivery"));
        }
    }
    for member in ["key", "name"] {
        checker.distinct(
            interfaces
                .iter()
                .filter_map(|interface| interface.get(member)),
            "among this module's interfaces",
        );
    }

    let mut types = HashMap::new();
    for (name, kind) in outputs_used(&interfaces)
        .iter()
        .filter_map(|input| input.node.str_at("outputName").zip(input.get("outputType")))
    {
        let first = *types.entry(name).or_insert(kind.node);
        if first != kind.node {
            checker.fail(
                &kind,
                Code::OutputTypeConflict,
                "differs from the type that this output has elsewhere in the module",
            );
            checker.see("the other use", checker.report.place(first.origin));
        }
    }
}

/// The interface inputs that come from a module output.
pub fn outputs_used<'a>(interfaces: &[At<'a>]) -> Vec<At<'a>> {
    let inputs = interfaces
        .iter()
        .flat_map(|interface| interface.members_at("spec.inputs"));
    inputs
        .map(|(_, input)| input)
        .filter(|input| input.node.str_at("source") == Some("output"))
        .collect()
}

fn spec(checker: &mut Checker, spec: &At) {
    checker.object(spec, &["type", "version", "document", "inputs?", "access"]);
    ["type", "version"]
        .into_iter()
        .for_each(|member| checker.name(spec.get(member), Name::Token(256)));
    spec.get("document")
        .iter()
        .for_each(|document| checker.free_json(document, 0));
    if let Some(inputs) = spec.get("inputs").filter(|inputs| checker.table(inputs)) {
        checker.count(&inputs, inputs.members().len(), 0..=64);
        for (name, entry) in inputs.members() {
            checker.spelled(&entry, name, Name::Interface);
            input(checker, &entry);
        }
    }
    let Some(access) = spec.get("access") else {
        return;
    };
    checker.object(&access, &["visibility", "resourceUriInput?"]);
    checker.choice(access.get("visibility"), &["workspace"]);
    if let Some(named) = access.get("resourceUriInput")
        && checker.string(&named).is_some_and(|name| {
            spec.get("inputs")
                .and_then(|inputs| inputs.get(name))
                .is_none()
        })
    {
        checker.fail(
            &named,
            Code::UnknownInput,
            "is not a key of this spec's inputs",
        );
    }
}

fn input(checker: &mut Checker, input: &At) {
    match checker.choice(input.get("source"), &["literal", "output"]) {
        Some("literal") => {
            checker.object(input, &["source", "value"]);
            input
                .get("value")
                .iter()
                .for_each(|value| checker.free_json(value, 0));
        }
        Some(_) => {
            checker.object(input, &["source", "outputName", "outputType"]);
            checker.name(input.get("outputName"), Name::Variable);
            checker.choice(
                input.get("outputType"),
                &["string", "url", "hostname", "number", "boolean", "json"],
            );
        }
        None => checker.object(input, &["source", "value?", "outputName?", "outputType?"]),
    }
}
