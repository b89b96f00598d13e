//! `targets`: which were detected, why, and the version that is modelled.

use serde::Serialize;

use super::{Context, Outcome, json as form};
use crate::inspect::Need;
use crate::present::{self, Line, Tone};
use crate::targets::{self, UsageError};
use crate::{parallel, secrets};

#[derive(Serialize)]
struct TargetRow {
    id: &'static str,
    version: String,
    version_reason: Option<String>,
    detected: bool,
    reason: String,
    chosen: bool,
}

pub fn targets(context: &mut Context) -> Outcome {
    let inspector = &context.inspector;
    let rows = parallel::map(&targets::detect(&inspector.env), |found| {
        // No value is shown, so none needs to be masked or explained.
        let (mut report, ()) = inspector
            .switched_to(found.target)
            .load(Need::Values, |_, _| ())?;
        if let Some(reason) = &mut report.version_reason {
            secrets::mask_by_looks(reason);
        }
        Ok(TargetRow {
            id: report.target,
            detected: found.is_present(),
            reason: present::presence(&report.home, found),
            chosen: report.target == inspector.target.info().id,
            version: report.version,
            version_reason: report.version_reason,
        })
    });
    let rows = rows.into_iter().collect::<Result<Vec<_>, UsageError>>()?;
    if context.json {
        return Ok(context.out.json(&form::member("targets", rows))?);
    }
    Ok(context.out.table(rows.iter().map(TargetRow::cells), 40)?)
}

impl TargetRow {
    fn cells(&self) -> [Line; 3] {
        let pointer = if self.chosen { "▸ " } else { "  " };
        let name = Line::of(Tone::Accent, pointer).add(Tone::Strong, self.id);
        let mut version = Line::new().plain(&self.version);
        if let Some(reason) = &self.version_reason {
            version = version.dim(format!(" ({reason})"));
        }
        let tone = if self.detected { Tone::Good } else { Tone::Dim };
        [name, version, Line::of(tone, &self.reason)]
    }
}
