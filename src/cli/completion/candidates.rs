//! What can stand for each argument of each command.

use std::collections::HashSet;

use super::Request;
use crate::cli::{Context, Failure};
use crate::edit::why_not_editable;
use crate::inspect::Need;
use crate::model::{KeyPath, Kind, Layer, Report, Setting};
use crate::present::diff::Side;
use crate::present::layer;

pub struct Candidate {
    pub text: String,
    pub about: String,
}

impl Candidate {
    fn new(text: impl Into<String>, about: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            about: about.into(),
        }
    }
}

/// All of them, whatever has been typed of the word, and each only once.
pub fn of(context: &Context, request: &Request) -> Result<Vec<Candidate>, Failure> {
    let command = request.command.as_str();
    let lists_items = command == "explain" || request.argument == "without";
    let need = if lists_items {
        Need::Items
    } else {
        Need::Values
    };
    let report = &*context.report(need)?;
    let mut candidates = match (command, request.argument.as_str()) {
        ("explain", "subject") => subjects(report),
        ("diff", "left" | "right") => sides(report),
        (_, "without") => layers(report, |layer| layer.source.is_some()),
        (_, "layer" | "from" | "to") => {
            layers(report, |layer| why_not_editable(report, layer).is_none())
        }
        ("add" | "remove", "key" | "list") => keys(report, is_a_list),
        (_, "key" | "prefix") => keys(report, |_| true),
        (_, "text" | "element") => match (&request.key, command) {
            (Some(key), "set") => choices(report.schema.setting(key)),
            (Some(list), "add") => choices(report.schema.setting(&list.child(0))),
            (Some(list), _) => elements(report, list),
            (None, _) => Vec::new(),
        },
        _ => Vec::new(),
    };
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.insert(candidate.text.clone()));
    Ok(candidates)
}

fn is_a_list(setting: Option<&Setting>) -> bool {
    setting.is_some_and(|setting| setting.takes(Kind::List))
}

fn keys(report: &Report, is_wanted: impl Fn(Option<&Setting>) -> bool) -> Vec<Candidate> {
    let mut keys = Vec::new();
    for field in report
        .fields
        .iter()
        .filter(|field| is_wanted(field.setting))
    {
        let about = field.setting.map_or("", |setting| setting.about);
        keys.push(Candidate::new(field.listed_key().to_string(), about));
    }
    keys
}

fn layers(report: &Report, is_wanted: impl Fn(&Layer) -> bool) -> Vec<Candidate> {
    let mut layers = Vec::new();
    for id in report.layer_ids().filter(|&id| is_wanted(report.layer(id))) {
        layers.push(Candidate::new(
            &report.layer(id).id,
            layer::file(report, id),
        ));
    }
    layers
}

fn sides(report: &Report) -> Vec<Candidate> {
    let ids = Side::all(report).into_iter().map(|side| side.id(report));
    ids.map(|id| Candidate::new(id, "")).collect()
}

fn subjects(report: &Report) -> Vec<Candidate> {
    let mut subjects = keys(report, |_| true);
    for item in &report.items {
        subjects.push(Candidate::new(&item.name, item.capability.id()));
    }
    subjects.extend(layers(report, |layer| layer.source.is_some()));
    subjects
}

fn choices(setting: Option<&Setting>) -> Vec<Candidate> {
    let Some(setting) = setting else {
        return Vec::new();
    };
    let mut words = setting.choices.clone();
    if setting.kinds.contains(&Kind::Boolean) {
        words.extend(["true", "false"]);
    }
    words
        .into_iter()
        .map(|word| Candidate::new(word, ""))
        .collect()
}

/// Those of every layer, since one that has lost can be removed or moved as well.
fn elements(report: &Report, list: &KeyPath) -> Vec<Candidate> {
    let mut elements = Vec::new();
    for layer in &report.layers {
        if let Some(written) = layer.tree.as_ref().and_then(|tree| tree.find(list)) {
            for element in written.items() {
                elements.push(Candidate::new(element.bare(), &layer.id));
            }
        }
    }
    elements
}
