//! What a row is about, in terms that outlast a reload.

use std::path::PathBuf;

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
}

impl Subject {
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
            Self::Key(key) => report
                .value(key)
                .or_else(|| report.field(key)?.value_or_loser()),
            _ => self.item(report)?.definition.as_ref(),
        }
    }

    /// Where this was written.
    pub fn location(&self, report: &Report) -> Option<Location> {
        match self {
            Self::Key(key) => {
                let mut fields = report.fields_under(key).chain(report.field_holding(key));
                let origin = fields.find_map(written_value)?.origin;
                Some(Location {
                    file: report.layer(origin.layer).file.clone()?,
                    line: report.line(origin),
                })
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
            Self::Capability(_) => None,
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
