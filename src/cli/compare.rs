//! `compare`: which agent sees what.

use serde_json::json;

use super::{Context, Outcome, json as form};
use crate::inspect::Need;
use crate::model::State;
use crate::present::compare::{LEGEND, Matrix, NOTHING_SEEN, Sight};
use crate::present::{Line, Tone};

pub fn compare(context: &mut Context) -> Outcome {
    let report = &*context.report(Need::Values)?;
    let matrix = Matrix::of(&context.inspector.agents()?);
    if context.json {
        let rows = matrix.rows.iter().map(|row| {
            let sights = row
                .sights
                .iter()
                .map(|sight| json!({ "state": sight.word(), "reason": sight.reason() }));
            let sights = matrix
                .agents
                .iter()
                .map(|agent| (*agent).to_owned())
                .zip(sights);
            json!({
                "capability": row.capability.id(),
                "name": row.name,
                "file": form::file(row.file.as_deref()),
                "agents": sights.collect::<serde_json::Map<_,
                _>>(),
            })
        });
        return Ok(context
            .out
            .json(&json!({ "agents": matrix.agents, "rows": rows.collect::<Vec<_>>() }))?);
    }
    if matrix.rows.is_empty() {
        let advice = Line::new()
            .plain(NOTHING_SEEN)
            .plain(" `whyconf targets` says where it looked.");
        return Ok(context.out.line(&advice)?);
    }
    let width = matrix
        .rows
        .iter()
        .map(|row| row.label(report).width() + 2)
        .max()
        .unwrap_or(0)
        .clamp(14, 60);
    for group in matrix.rows.chunk_by(|a, b| a.capability == b.capability) {
        context.out.line(
            &Line::of(Tone::Strong, group[0].capability.title())
                .padded(width)
                .then(matrix.header()),
        )?;
        for row in group {
            context.out.line(
                &row.label(report)
                    .indented(2)
                    .padded(width)
                    .then(matrix.marks(row)),
            )?;
            for (agent, sight) in matrix.agents.iter().zip(&row.sights).filter(
                |(_, sight)| matches!(sight, Sight::Finds(state, _) if *state != State::Active),
            ) {
                context.out.line(
                    &Line::new()
                        .dim("    └ ")
                        .hang()
                        .dim(format!("{agent}: {}", sight.reason())),
                )?;
            }
        }
        context.out.blank()?;
    }
    Ok(context.out.line(&Line::new().dim(LEGEND.join("  ")))?)
}
