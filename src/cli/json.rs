//! The JSON form of a report's parts. Members are only ever added.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use crate::model::{self, LayerId, Node, Place, Report};
use crate::present::{self, layer::Tally};

type File<'a> = Option<Cow<'a, str>>;

pub fn file(path: Option<&Path>) -> File<'_> {
    path.map(Path::to_string_lossy)
}

/// A sequence that is made while it is written.
pub struct Lazy<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Lazy<I> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

/// What every object starts with, and then `body`.
#[derive(Serialize)]
pub struct Envelope<'a, T> {
    target: &'a str,
    version: &'a str,
    #[serde(flatten)]
    body: T,
}

pub fn envelope<T>(report: &Report, body: T) -> Envelope<'_, T> {
    Envelope {
        target: report.target,
        version: &report.version,
        body,
    }
}

/// An object with one member.
pub fn member<T>(name: &'static str, value: T) -> std::collections::BTreeMap<&'static str, T> {
    [(name, value)].into()
}

#[derive(Serialize)]
struct Origin<'a> {
    layer: &'a str,
    file: File<'a>,
    line: Option<usize>,
}

fn origin<'a>(report: &'a Report, node: &Node) -> Origin<'a> {
    let layer = report.layer(node.origin.layer);
    Origin {
        layer: &layer.id,
        file: file(layer.file.as_deref()),
        line: layer.file.as_ref().and_then(|_| report.line(node.origin)),
    }
}

#[derive(Serialize)]
struct Loser<'a> {
    #[serde(flatten)]
    origin: Origin<'a>,
    value: &'a Node,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
pub struct Field<'a> {
    key: String,
    pointer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Origin<'a>>,
    overridden: Vec<Loser<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

pub fn field<'a>(report: &'a Report, field: &'a model::Field) -> Field<'a> {
    let loser = |loser: &'a model::Loser| Loser {
        origin: origin(report, &loser.node),
        value: &loser.node,
        reason: present::field::loss(report, field, loser),
    };
    Field {
        key: field.key.to_string(),
        pointer: field.key.pointer(),
        value: field.value.as_ref(),
        origin: field.value.as_ref().map(|node| origin(report, node)),
        overridden: field.losers.iter().map(loser).collect(),
        note: field.value.as_ref().and_then(|node| node.note.as_deref()),
        rule: None,
    }
}

#[derive(Serialize)]
pub struct Layer<'a> {
    id: &'a str,
    file: File<'a>,
    status: &'static str,
    reason: Option<&'a str>,
    wins: usize,
    loses: usize,
}

pub fn layers(report: &Report, ids: impl IntoIterator<Item = LayerId>) -> Vec<Layer<'_>> {
    let tallies = present::layer::tallies(report);
    let layer = |id: LayerId| {
        let (layer, Tally { wins, loses }) = (report.layer(id), tallies[id.index()]);
        Layer {
            id: &layer.id,
            file: file(layer.file.as_deref()),
            status: layer.status.word(),
            reason: layer.status.reason(),
            wins,
            loses,
        }
    };
    ids.into_iter().map(layer).collect()
}

#[derive(Serialize)]
struct Fix<'a> {
    key: String,
    value: &'a Node,
}

#[derive(Serialize)]
pub struct Item<'a> {
    capability: &'static str,
    name: &'a str,
    provider: &'static str,
    level: &'static str,
    file: File<'a>,
    line: Option<usize>,
    state: &'static str,
    reason: Option<&'a str>,
    shadowed_by: File<'a>,
    fix: Option<Fix<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<&'a Node>,
}

pub fn item(item: &model::Item) -> Item<'_> {
    Item {
        capability: item.capability.id(),
        name: &item.name,
        provider: item.provider,
        level: item.level.word(),
        file: file(item.file.as_deref()),
        line: item.line,
        state: item.state.word(),
        reason: Some(item.reason.as_str()).filter(|reason| !reason.is_empty()),
        shadowed_by: file(item.shadowed_by.as_deref()),
        fix: match item.fix.as_ref().and_then(|fix| fix.changes.first()) {
            Some(model::Change::Set { key, value, .. }) => Some(Fix {
                key: key.to_string(),
                value,
            }),
            _ => None,
        },
        definition: item.definition.as_ref(),
    }
}

#[derive(Serialize)]
pub struct Position<'a> {
    file: File<'a>,
    line: Option<usize>,
    column: Option<usize>,
}

pub fn position(place: Option<&Place>) -> Position<'_> {
    Position {
        file: file(place.and_then(Place::path)),
        line: place.and_then(Place::line),
        column: place.and_then(Place::column),
    }
}

#[derive(Serialize)]
pub struct Diagnostic<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    #[serde(flatten)]
    position: Position<'a>,
    pointer: Option<String>,
    help: Option<&'a str>,
    related: Option<Position<'a>>,
    fatal: bool,
    from_launcher: bool,
}

pub fn diagnostic(diagnostic: &model::Diagnostic) -> Diagnostic<'_> {
    Diagnostic {
        severity: diagnostic.severity.word(),
        code: diagnostic.code.name(),
        message: &diagnostic.message,
        position: position(diagnostic.place.as_ref()),
        pointer: diagnostic.key.as_ref().map(model::KeyPath::pointer),
        help: diagnostic.help.as_deref(),
        related: diagnostic
            .related
            .as_ref()
            .map(|(_, place)| position(Some(place))),
        fatal: diagnostic.fatal,
        from_launcher: diagnostic.from_launcher,
    }
}
