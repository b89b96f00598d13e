//! `layers`, `items`, `compare` and `targets`.

use serde_json::json;

use super::json::{self as form, Lazy};
use super::{Context, Outcome};
use crate::inspect::Need;
use crate::model::{Capability, State};
use crate::present::compare::{LEGEND, Matrix, NOTHING_SEEN, Sight};
use crate::present::snapshot::{ItemRecord, LayerRecord};
use crate::present::{self, Line, Tone, item, layer};
use crate::targets::{self};

pub fn layers(context: &mut Context) -> Outcome {
    let report = context.report(Need::Items)?;
    if context.json {
        return Ok(context.out.json(&form::envelope(
            report,
            form::member("layers", LayerRecord::of_each(report, report.layer_ids())),
        ))?);
    }
    context.heading(report)?;
    let tallies = layer::tallies(report);
    let name_width = report
        .layers
        .iter()
        .map(|layer| present::width_of(&layer.id))
        .max()
        .unwrap_or(0)
        + 2;
    let tally_width = tallies
        .iter()
        .map(|tally| tally.line().width())
        .max()
        .unwrap_or(0)
        + 1;
    for id in report.layer_ids() {
        let status = &report.layer(id).status;
        let start = layer::status(status)
            .padded(11)
            .then(layer::name(report, id).padded(name_width));
        context.out.line(
            &start
                .then(tallies[id.index()].line().padded(tally_width))
                .plain(layer::file(report, id)),
        )?;
        status.reason().into_iter().try_for_each(|reason| {
            context
                .out
                .line(&Line::new().dim("└ ").hang().dim(reason).indented(11))
        })?;
    }
    Ok(())
}

pub fn items(context: &mut Context, capability: Option<Capability>) -> Outcome {
    let report = context.report(Need::Items)?;
    let order = item::in_order(report);
    let items: Vec<_> = order
        .iter()
        .map(|&index| &report.items[index])
        .filter(|item| capability.is_none_or(|wanted| wanted.is_like(item.capability)))
        .collect();
    if context.json {
        return Ok(context.out.json(&form::envelope(
            report,
            form::member(
                "items",
                Lazy(items.iter().map(|item| ItemRecord::of(report, item))),
            ),
        ))?);
    }
    context.heading(report)?;
    if items.is_empty() {
        context.out.line(&Line::new().dim(format!(
            "{} finds no {} here.",
            report.target,
            capability.map_or("items", Capability::id)
        )))?;
    }
    for group in items.chunk_by(|a, b| a.capability == b.capability) {
        context
            .out
            .line(&Line::of(Tone::Strong, group[0].capability.title()))?;
        let name_width = group
            .iter()
            .map(|item| present::width_of(&item.name))
            .max()
            .unwrap_or(0)
            .min(32);
        for entry in group {
            let start = item::state(entry.state)
                .padded(12)
                .indented(2)
                .then(Line::new().plain(&entry.name).padded(name_width));
            context.out.line(
                &start
                    .dim(format!("  {:<18}", item::provider(entry)))
                    .plain(" ")
                    .plain(item::file(report, entry)),
            )?;
            if !entry.reason.is_empty() {
                let fix = entry
                    .fix
                    .as_ref()
                    .map(|fix| {
                        present::fix::command(report, fix).unwrap_or_else(|| fix.summary.clone())
                    })
                    .map(|how| format!(" To switch it on: {how}"))
                    .unwrap_or_default();
                context.out.line(
                    &Line::new()
                        .dim("└ ")
                        .hang()
                        .dim(&entry.reason)
                        .dim(fix)
                        .indented(14),
                )?;
            }
        }
    }
    Ok(())
}

pub fn compare(context: &mut Context) -> Outcome {
    let report = context.report(Need::Values)?;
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

pub fn targets(context: &mut Context) -> Outcome {
    let inspector = &context.inspector;
    let mut rows = Vec::new();
    for found in targets::detect(&inspector.env) {
        let report = inspector.switched_to(found.target).report(Need::Values)?;
        let is_chosen = report.target == inspector.target.info().id;
        rows.push((
            present::presence(&inspector.env.home_folder(), &found),
            found,
            report,
            is_chosen,
        ));
    }
    if context.json {
        let entries = rows.iter().map(|(why, found, report, is_chosen)| {
            json!({
                "id": report.target,
                "version": report.version,
                "version_reason": report.version_reason,
                "detected": found.is_present(),
                "reason": why,
                "chosen": is_chosen,
            })
        });
        return Ok(context.out.json(&form::member("targets", Lazy(entries)))?);
    }
    let table = rows.iter().map(|(why, found, report, is_chosen)| {
        let reason = report
            .version_reason
            .as_ref()
            .map(|reason| format!(" ({reason})"))
            .unwrap_or_default();
        [
            Line::of(Tone::Accent, if *is_chosen { "▸ " } else { "  " })
                .add(Tone::Strong, report.target),
            Line::new().plain(&report.version).dim(reason),
            Line::of(
                if found.is_present() {
                    Tone::Good
                } else {
                    Tone::Dim
                },
                why,
            ),
        ]
    });
    Ok(context.out.table(table, 40)?)
}
