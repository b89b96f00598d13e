//! What a row is about, in terms that outlast a reload.

use std::path::{Path, PathBuf};

use crate::model::{Capability, Diagnostic, Field, Item, KeyPath, LayerId, Node, Report};

/// A file, and perhaps a line of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: PathBuf,
    pub line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Key(KeyPath),
    /// One element of a list. Its value names it, because its index changes with its neighbours.
    Element {
        list: KeyPath,
        value: String,
    },
    /// The heading above one tool's rules in a list.
    Tool {
        list: KeyPath,
        tool: String,
    },
    /// The layer with this id.
    Layer(String),
    /// The heading above the items of one kind.
    Capability(Capability),
    Item {
        capability: Capability,
        name: String,
        file: Option<PathBuf>,
    },
    Problem {
        message: String,
        file: Option<PathBuf>,
    },
    Line(Location),
    /// A difference between agents, by its id.
    Drift(String),
    /// A source of the prompt, by its kind and its name.
    PromptSource(&'static str, String),
}

impl Location {
    /// Where the value was written, if in a file.
    pub fn of(report: &Report, value: &Node) -> Option<Self> {
        Some(Self {
            file: report.file_of(value.origin)?.to_owned(),
            line: report.line(value.origin),
        })
    }
}

impl Subject {
    pub fn of_field(field: &Field) -> Self {
        match field.value_or_loser() {
            Some(value) if field.is_element => Self::of_element(field.key.parent(), value),
            _ => Self::Key(field.key.clone()),
        }
    }

    pub fn of_element(list: KeyPath, value: &Node) -> Self {
        let value = value.bare();
        Self::Element { list, value }
    }

    pub fn of_layer(report: &Report, id: LayerId) -> Self {
        Self::Layer(report.layer(id).id.clone())
    }

    pub fn of_item(item: &Item) -> Self {
        Self::Item {
            capability: item.capability,
            name: item.name.clone(),
            file: item.file.clone(),
        }
    }

    pub fn of_problem(problem: &Diagnostic) -> Self {
        let place = problem.place.as_ref();
        Self::Problem {
            message: problem.message.clone(),
            file: place.and_then(|place| place.source.path.clone()),
        }
    }

    /// The key that this has in `report`. An element that is not there has none.
    pub fn key(&self, report: &Report) -> Option<KeyPath> {
        match self {
            Self::Key(key) | Self::Tool { list: key, .. } => Some(key.clone()),
            Self::Element { list, value } => {
                let mut fields = report.fields_under(list).filter(|field| field.is_element);
                if let Some(field) = fields.find(|field| Self::of_field(field) == *self) {
                    return Some(field.key.clone());
                }
                let mut elements = report.value(list)?.items().iter();
                Some(list.child(elements.position(|element| element.bare() == *value)?))
            }
            _ => None,
        }
    }

    /// The file that an item, a problem or a line belongs to.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Item { file, .. } | Self::Problem { file, .. } => file.as_deref(),
            Self::Line(location) => Some(&location.file),
            _ => None,
        }
    }

    /// The item that this stands for in `report`.
    pub fn item<'r>(&self, report: &'r Report) -> Option<&'r Item> {
        let Self::Item {
            capability,
            name,
            file,
        } = self
        else {
            return None;
        };
        report
            .items
            .iter()
            .find(|item| item.capability == *capability && item.name == *name && item.file == *file)
    }

    /// A key's value, or an item's definition.
    pub fn value<'r>(&self, report: &'r Report) -> Option<&'r Node> {
        match self {
            Self::Key(key) => report.value(key).or_else(|| {
                let field = report.field_holding(key)?;
                let inside = key.segments()[field.key.len()..].iter().collect();
                field.value_or_loser()?.find(&inside)
            }),
            _ => self.item(report)?.definition.as_ref(),
        }
    }

    /// Where this was written.
    pub fn location(&self, report: &Report) -> Option<Location> {
        match self {
            Self::Key(key) => {
                let mut fields = report.fields_under(key).chain(report.field_holding(key));
                Location::of(report, fields.find_map(written_value)?)
            }
            Self::Layer(id) => {
                let layer = report.layer(report.layer_named(id)?);
                Some(Location {
                    file: layer.file.clone()?,
                    line: layer.place(layer.fault).and_then(|place| place.line()),
                })
            }
            Self::Item { file, .. } => Some(Location {
                file: file.clone()?,
                line: self.item(report).and_then(|item| item.line),
            }),
            Self::Problem { file, .. } => Some(Location {
                file: file.clone()?,
                line: None,
            }),
            Self::Line(location) => Some(location.clone()),
            Self::Element { .. }
            | Self::Tool { .. }
            | Self::Capability(_)
            | Self::Drift(_)
            | Self::PromptSource(..) => None,
        }
    }
}

/// The strongest value that somebody wrote for the field, whether or not it is used.
pub fn written_value(field: &Field) -> Option<&Node> {
    if field.is_set && field.value.is_some() {
        return field.value.as_ref();
    }
    field.losers.first().map(|loser| &loser.node)
}
