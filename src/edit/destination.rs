//! Which layers can be edited, and in which of them a change would count.

use super::trial::{Trials, Verdict};
use super::{Refusal, Request, elements, lists};
use crate::environment::git::{self, Sharing};
use crate::environment::{Boundary, Environment};
use crate::inspect::{Inspector, Need};
use crate::model::{
    Change, Destination, KeyPath, Layer, LayerId, LayerKind, Node, Report, Role, Status,
};

/// Why whyconf does not edit this layer, if it does not. It completes "it cannot be edited:".
pub fn why_not_editable(report: &Report, layer: &Layer) -> Option<&'static str> {
    if report.global_layer().is_none() {
        return Some("whyconf only reads the files of this target");
    }
    match layer.role {
        Role::Builtin => Some("it is built in"),
        Role::Managed => Some("it is an administrator's, or machine-wide"),
        Role::Variables => Some("it comes from environment variables"),
        Role::AgentState => Some("the agent keeps it for itself"),
        Role::WhatIf => Some("it is only being tried out"),
        _ if layer.file.is_none() => Some("it comes from the command line"),
        _ if layer.dialect.is_none() => Some("it holds no settings in a form that whyconf writes"),
        Role::Global | Role::User | Role::Project | Role::Private | Role::CommandLine => None,
    }
}

/// The layers that a user might choose for a setting.
fn editable_layers(report: &Report) -> Vec<LayerId> {
    let mut layers: Vec<LayerId> = report.layer_ids().collect();
    layers.retain(|&id| {
        let layer = report.layer(id);
        layer.kind != LayerKind::Support && why_not_editable(report, layer).is_none()
    });
    layers
}

pub(super) fn check_editable(
    env: &Environment,
    report: &Report,
    id: LayerId,
) -> Result<(), Refusal> {
    let layer = report.layer(id);
    let not_editable = |why: String| Refusal::NotEditable {
        id: layer.id.clone(),
        why,
    };
    if let Some(why) = why_not_editable(report, layer) {
        return Err(not_editable(why.to_owned()));
    }
    let Some(file) = &layer.file else {
        return Ok(());
    };
    // A missing file is not read, so the report does not know where it would be created.
    if report.is_outside(file) || Boundary::around(env).link_out(file).is_some() {
        let leads_to = report.short_from_home(&env.destination(file));
        let file = report.short(file);
        return Err(not_editable(format!(
            "the project leads {file} out of itself, to {leads_to}"
        )));
    }
    Ok(())
}

pub(super) fn layer_named(report: &Report, id: &str) -> Result<LayerId, Refusal> {
    report.layer_named(id).ok_or_else(|| {
        let editable = editable_layers(report).into_iter();
        Refusal::NoSuchLayer {
            target: report.target,
            id: id.to_owned(),
            editable: editable.map(|id| report.layer(id).id.clone()).collect(),
        }
    })
}

/// The layer for a destination. One that is [`Destination::Effective`] must have been settled.
pub(super) fn layer_of(report: &Report, destination: &Destination) -> Result<LayerId, Refusal> {
    if let Destination::Layer(id) = destination {
        return layer_named(report, id);
    }
    let id = report
        .global_layer()
        .ok_or(Refusal::NoGlobalFile(report.target))?;
    let layer = report.layer(id);
    match &layer.saving.must_be_named {
        Some(why) => Err(Refusal::MustBeNamed {
            id: layer.id.clone(),
            why: why.clone(),
        }),
        None => Ok(id),
    }
}

fn sent_to(change: &Change, destination: Destination) -> Change {
    let mut change = change.clone();
    if let Some(own) = change.destination_mut() {
        *own = destination;
    }
    change
}

fn sent_to_layer(report: &Report, change: &Change, layer: LayerId) -> Change {
    sent_to(change, Destination::Layer(report.layer(layer).id.clone()))
}

/// Replaces [`Destination::Effective`] by the layers where the change counts. `report` is unmasked.
pub(super) fn settle(
    inspector: &Inspector,
    report: &Report,
    change: &Change,
) -> Result<Vec<Change>, Refusal> {
    let (Some(Destination::Effective), Some(key)) = (change.destination(), change.key()) else {
        return Ok(vec![change.clone()]);
    };
    if let Change::Remove { list, value, .. } = change
        && lists::are_joined(report, list)
    {
        // The element is in effect for as long as any layer has it.
        let mut layers = lists::layers_with(report, list, value);
        layers.retain(|&id| report.layer(id).is_loaded());
        let changes = layers
            .into_iter()
            .map(|id| sent_to_layer(report, change, id));
        return Ok(changes.collect());
    }
    if let Some(element) = elements::locate(report, key, None)? {
        return Ok(vec![sent_to(
            change,
            Destination::Layer(element.address.layer),
        )]);
    }

    let candidates = candidates(report, change, key);
    let trials = Trials::new(inspector, report, key);
    match candidates.iter().find(|candidate| trials.counts(candidate)) {
        Some(chosen) => Ok(vec![chosen.clone()]),
        None => Err(why_none_counts(&trials, key, &candidates)),
    }
}

/// `change` in each layer where it might count, in the order in which they are preferred.
fn candidates(report: &Report, change: &Change, key: &KeyPath) -> Vec<Change> {
    let winner = strongest_layer_at(report, key);
    let mut candidates = Vec::new();
    if !matches!(change, Change::Unset { .. }) {
        candidates.push(sent_to(change, Destination::Global));
        for layer in private_layers(report) {
            candidates.push(sent_to_layer(report, change, layer));
        }
    }
    if let Some(id) = winner
        && report.layer(id).role != Role::CommandLine
        && why_not_editable(report, report.layer(id)).is_none()
    {
        candidates.push(sent_to_layer(report, change, id));
    }
    candidates
}

fn why_none_counts(trials: &Trials, key: &KeyPath, candidates: &[Change]) -> Refusal {
    let mut first_refusal = None;
    let mut why = None;
    for candidate in candidates {
        match trials.run(candidate) {
            Ok(reason) => why = reason,
            Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
        }
    }
    match (why, first_refusal) {
        (None, Some(refusal)) => refusal,
        (why, _) => Refusal::CannotCount {
            key: key.clone(),
            why: why.unwrap_or_else(|| "no file of yours sets it".to_owned()),
        },
    }
}

/// The id of the layer that `request` would go to, were its destination [`Destination::Effective`].
pub fn layer_that_counts(
    inspector: &Inspector,
    request: &Request,
) -> Result<Option<String>, Refusal> {
    let inspector = &inspector.without_what_if();
    let (report, ()) = inspector.load(Need::Values, |_, _| ())?;
    let fix = request.to_fix(&report)?;
    let Some(change) = fix.changes.first() else {
        return Ok(None);
    };
    let key = change.key().cloned().unwrap_or_default();
    let settled = settle(inspector, &report, &sent_to(change, Destination::Effective))
        .map_err(|refusal| refusal.masked(inspector, &key))?;
    let Some(destination) = settled.first().and_then(Change::destination) else {
        return Ok(None);
    };
    let layer = layer_of(&report, destination)?;
    Ok(Some(report.layer(layer).id.clone()))
}

/// Those that exist come first, so that a second one is not created without need.
fn private_layers(report: &Report) -> Vec<LayerId> {
    let mut layers = editable_layers(report);
    layers.retain(|&id| report.layer(id).role == Role::Private);
    layers.sort_by_key(|&id| report.layer(id).status == Status::Missing);
    layers
}

/// The strongest layer whose value is in effect at, above or below `key`.
fn strongest_layer_at(report: &Report, key: &KeyPath) -> Option<LayerId> {
    let mut node: &Node = &report.effective;
    for name in key.segments() {
        if !node.is_table() {
            break;
        }
        node = node.get(name)?;
    }
    let mut strongest = node.origin.layer;
    node.walk(&mut |_, inner| strongest = strongest.max(inner.origin.layer));
    Some(strongest)
}

/// One layer that an edit could go to.
#[derive(Debug)]
pub struct LayerChoice {
    pub id: String,
    pub role: Role,
    pub file: std::path::PathBuf,
    pub exists: bool,
    pub sharing: Sharing,
    pub outcome: Verdict,
}

/// What a request that names a key would do in each layer that can be edited, weakest first.
pub fn layer_choices(
    inspector: &Inspector,
    request: &Request,
) -> Result<Vec<LayerChoice>, Refusal> {
    let inspector = &inspector.without_what_if();
    let (report, ()) = inspector.load(Need::Values, |_, _| ())?;
    let fix = request.to_fix(&report)?;
    let mut choices = Vec::new();
    let Some(change) = fix.changes.first() else {
        return Ok(choices);
    };
    let key = change.key().cloned().unwrap_or_default();
    let trials = Trials::new(inspector, &report, &key);
    for id in editable_layers(&report) {
        let layer = report.layer(id);
        let Some(file) = layer.file.clone() else {
            continue;
        };
        let change = sent_to_layer(&report, change, id);
        choices.push(LayerChoice {
            id: layer.id.clone(),
            role: layer.role,
            exists: layer.status != Status::Missing,
            sharing: git::sharing(&inspector.env, &file),
            outcome: trials.run(&change),
            file,
        });
    }
    Ok(choices)
}
