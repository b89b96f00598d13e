//! The JSON form of each part of a report. `docs/commands.md` lists the members.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};

use crate::model::{
    Change, Diagnostic, Field, Fix, Item, KeyPath, LayerId, Node, Place, Report, State,
};
use crate::present::{field, fix, layer};

type Text<'a> = Cow<'a, str>;

/// JSON has no way to spell a path that is not UTF-8.
pub fn path_text(path: Option<&Path>) -> Option<Text<'_>> {
    path.map(Path::to_string_lossy)
}

/// Keeps `"value": null`, which is a value, apart from a member that is missing.
fn present_even_if_null<'de, 'a, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<Cow<'a, Node>>, D::Error> {
    Node::deserialize(input).map(|node| Some(Cow::Owned(node)))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OriginRecord<'a> {
    pub layer: Text<'a>,
    pub file: Option<Text<'a>>,
    pub line: Option<usize>,
}

impl<'a> OriginRecord<'a> {
    fn of(report: &'a Report, node: &Node) -> Self {
        let file = report.file_of(node.origin);
        Self {
            layer: report.layer(node.origin.layer).id.as_str().into(),
            file: path_text(file),
            line: file.and_then(|_| report.line(node.origin)),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoserRecord<'a> {
    #[serde(flatten)]
    pub origin: OriginRecord<'a>,
    pub value: Cow<'a, Node>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FieldRecord<'a> {
    pub key: String,
    pub pointer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "present_even_if_null")]
    pub value: Option<Cow<'a, Node>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<OriginRecord<'a>>,
    pub overridden: Vec<LoserRecord<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Text<'a>>,
    /// Only `explain` has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl<'a> FieldRecord<'a> {
    pub fn of(report: &'a Report, field: &'a Field) -> Self {
        let mut overridden = Vec::new();
        for loser in &field.losers {
            overridden.push(LoserRecord {
                origin: OriginRecord::of(report, &loser.node),
                value: Cow::Borrowed(&loser.node),
                reason: field::loss(report, field, loser),
            });
        }
        let value = field.value.as_ref();
        Self {
            key: field.key.to_string(),
            pointer: field.key.pointer(),
            value: value.map(Cow::Borrowed),
            origin: value.map(|node| OriginRecord::of(report, node)),
            overridden,
            note: value
                .and_then(|node| node.note.as_deref())
                .map(Cow::Borrowed),
            rule: None,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LayerRecord<'a> {
    pub id: Text<'a>,
    #[serde(default)]
    pub role: Option<Text<'a>>,
    pub file: Option<Text<'a>>,
    pub status: Text<'a>,
    pub reason: Option<Text<'a>>,
    pub wins: usize,
    pub loses: usize,
}

impl<'a> LayerRecord<'a> {
    pub fn of_each(report: &'a Report, ids: impl IntoIterator<Item = LayerId>) -> Vec<Self> {
        let tallies = layer::tallies(report);
        let mut records = Vec::new();
        for id in ids {
            let layer = report.layer(id);
            records.push(Self {
                id: layer.id.as_str().into(),
                role: Some(layer.role.word().into()),
                file: path_text(layer.file.as_deref()),
                status: layer.status.word().into(),
                reason: layer.status.reason().map(Cow::Borrowed),
                wins: tallies[id.index()].wins,
                loses: tallies[id.index()].loses,
            });
        }
        records
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FixRecord<'a> {
    /// With `value`: the fix as one setting, where it can be put so. For a list that is the whole
    /// list as it should be.
    pub key: Option<String>,
    pub value: Option<Cow<'a, Node>>,
    #[serde(default)]
    pub summary: Text<'a>,
    /// The command line that applies it.
    #[serde(default)]
    pub command: Option<String>,
    /// `check --fix` applies it.
    #[serde(default)]
    pub safe: bool,
}

impl<'a> FixRecord<'a> {
    fn of(report: &'a Report, fix: &'a Fix, command: Option<String>) -> Self {
        let setting = match fix.changes.as_slice() {
            [change] => as_one_setting(report, change),
            _ => None,
        };
        let (key, value) = setting.unzip();
        Self {
            key: key.map(KeyPath::to_string),
            value,
            summary: fix.summary.as_str().into(),
            command,
            safe: fix.is_safe,
        }
    }
}

fn as_one_setting<'a>(report: &Report, change: &'a Change) -> Option<(&'a KeyPath, Cow<'a, Node>)> {
    let elements_of = |list: &KeyPath| report.effective.find(list).map_or(&[][..], Node::items);
    let (list, elements): (_, Vec<Node>) = match change {
        Change::Set { key, value, .. } => return Some((key, Cow::Borrowed(value))),
        Change::Add { list, value, .. } => (
            list,
            elements_of(list).iter().chain([value]).cloned().collect(),
        ),
        Change::Remove { list, value, .. } => {
            let others = elements_of(list).iter().filter(|element| *element != value);
            (list, others.cloned().collect())
        }
        _ => return None,
    };
    Some((list, Cow::Owned(Node::new(elements, Default::default()))))
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ItemRecord<'a> {
    pub capability: Text<'a>,
    pub name: Text<'a>,
    pub provider: Text<'a>,
    pub level: Text<'a>,
    pub file: Option<Text<'a>>,
    pub line: Option<usize>,
    pub state: Text<'a>,
    #[serde(default)]
    pub on_demand: bool,
    pub reason: Option<Text<'a>>,
    /// `None` only in a report that 0.1.0 saved.
    #[serde(default)]
    pub description: Option<Text<'a>>,
    pub shadowed_by: Option<Text<'a>>,
    pub fix: Option<FixRecord<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<Cow<'a, Node>>,
}

impl<'a> ItemRecord<'a> {
    pub fn of(report: &'a Report, item: &'a Item) -> Self {
        let fix_record = |own: &'a Fix| FixRecord::of(report, own, fix::command(report, own));
        Self {
            capability: item.capability.id().into(),
            name: item.name.as_str().into(),
            provider: item.provider.into(),
            level: item.level.word().into(),
            file: path_text(item.file.as_deref()),
            line: item.line,
            // Scripts know four states, so one that waits counts as disabled.
            state: match item.state {
                State::OnDemand => State::Disabled.word().into(),
                other => other.word().into(),
            },
            on_demand: item.state == State::OnDemand,
            reason: (!item.reason.is_empty()).then(|| item.reason.as_str().into()),
            description: Some(item.description.as_str().into()),
            shadowed_by: path_text(item.shadowed_by.as_deref()),
            fix: item.fix.as_deref().map(fix_record),
            definition: item.definition.as_ref().map(Cow::Borrowed),
        }
    }

    pub fn is_active(&self) -> bool {
        self.state == State::Active.word()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Position<'a> {
    pub file: Option<Text<'a>>,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl<'a> Position<'a> {
    fn of(place: Option<&'a Place>) -> Self {
        Self {
            file: path_text(place.and_then(Place::path)),
            line: place.and_then(Place::line),
            column: place.and_then(Place::column),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DiagnosticRecord<'a> {
    pub severity: Text<'a>,
    pub code: Text<'a>,
    pub message: Text<'a>,
    #[serde(flatten)]
    pub position: Position<'a>,
    pub pointer: Option<String>,
    pub help: Option<Text<'a>>,
    pub related: Option<Position<'a>>,
    pub fatal: bool,
    pub from_launcher: bool,
    #[serde(default)]
    pub fix: Option<FixRecord<'a>>,
}

impl<'a> DiagnosticRecord<'a> {
    pub fn of(report: &'a Report, diagnostic: &'a Diagnostic) -> Self {
        let related = diagnostic.related.as_ref().map(|(_, place)| place);
        let fix_record =
            |own: &'a Fix| FixRecord::of(report, own, fix::command_for(report, diagnostic));
        Self {
            severity: diagnostic.severity.word().into(),
            code: diagnostic.code.name().into(),
            message: diagnostic.message.as_str().into(),
            position: Position::of(diagnostic.place.as_ref()),
            pointer: diagnostic.key.as_ref().map(KeyPath::pointer),
            help: diagnostic.help.as_deref().map(Cow::Borrowed),
            related: related.map(|place| Position::of(Some(place))),
            fatal: diagnostic.fatal,
            from_launcher: diagnostic.from_launcher,
            fix: diagnostic.fix.as_deref().map(fix_record),
        }
    }
}
