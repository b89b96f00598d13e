//! A report as plain data: what `show --json` prints, and what can be read back from it.
//!
//! Users keep such files, so this is a stored format. Members are only ever added, and a new one
//! needs `#[serde(default)]`. A snapshot borrows from its report when it is made, and owns its data
//! when it is read.

mod compare;
mod records;
mod texts;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use compare::{Difference, Side, Subject, compare, compare_wanting};
pub use records::{
    DiagnosticRecord, FieldRecord, FixRecord, ItemRecord, LayerRecord, LoserRecord, OriginRecord,
    Position, path_text,
};
pub use texts::TextRecord;

use crate::model::{Field, Node, Report};

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot<'a> {
    pub target: Cow<'a, str>,
    pub version: Cow<'a, str>,
    /// The target would start.
    pub ok: bool,
    pub effective: Cow<'a, Node>,
    pub layers: Vec<LayerRecord<'a>>,
    pub fields: Vec<FieldRecord<'a>>,
    /// Keys for which something was written, and nothing counts.
    pub unused: Vec<FieldRecord<'a>>,
    pub items: Vec<ItemRecord<'a>>,
    pub diagnostics: Vec<DiagnosticRecord<'a>>,
    /// `None` if the report has no prompt, or was saved by 0.1.0.
    #[serde(default)]
    pub instructions: Option<Vec<TextRecord>>,
    /// The whole text of skills, commands and the like. Only a comparison reads them.
    #[serde(skip)]
    pub item_texts: Option<Vec<TextRecord>>,
}

impl<'a> Snapshot<'a> {
    pub fn of(report: &'a Report) -> Self {
        Self::with_fields(report, &report.fields)
    }

    /// A snapshot that lists only some of the report's fields.
    pub fn with_fields(report: &'a Report, chosen: impl IntoIterator<Item = &'a Field>) -> Self {
        let mut fields = Vec::new();
        let mut unused = Vec::new();
        for field in chosen {
            if field.value.is_some() {
                fields.push(FieldRecord::of(report, field));
            } else if field.is_changed() {
                unused.push(FieldRecord::of(report, field));
            }
        }
        let items = report.items.iter().map(|item| ItemRecord::of(report, item));
        let problems = report.diagnostics.iter();
        Self {
            target: report.target.into(),
            version: report.version.as_str().into(),
            ok: report.ok(),
            effective: Cow::Borrowed(&report.effective),
            layers: LayerRecord::of_each(report, report.layer_ids()),
            fields,
            unused,
            items: items.collect(),
            diagnostics: problems
                .map(|problem| DiagnosticRecord::of(report, problem))
                .collect(),
            instructions: TextRecord::instructions(report),
            item_texts: None,
        }
    }
}
