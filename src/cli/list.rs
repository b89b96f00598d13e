//! `layers` and `items`.

use std::io;

use super::json::{self as form, Lazy};
use super::output::Output;
use super::{Context, Outcome};
use crate::inspect::Need;
use crate::model::{Capability, Item, Report};
use crate::present::snapshot::{ItemRecord, LayerRecord};
use crate::present::{Line, Tone, item, layer, width_of};

const STATUS_WIDTH: usize = 11;
const STATE_WIDTH: usize = 12;
/// A longer name pushes only its own row aside.
const WIDEST_NAME: usize = 32;

pub fn layers(context: &mut Context) -> Outcome {
    let report = &*context.report(Need::Items)?;
    if context.json {
        let body = form::member("layers", LayerRecord::of_each(report, report.layer_ids()));
        return Ok(context.out.json(&form::envelope(report, body))?);
    }
    context.heading(report)?;
    let tallies: Vec<Line> = layer::tallies(report)
        .iter()
        .map(|tally| tally.line())
        .collect();
    let name_width = widest(report.layers.iter().map(|layer| width_of(&layer.id)));
    let tally_width = widest(tallies.iter().map(Line::width));
    for (id, tally) in report.layer_ids().zip(tallies) {
        let status = &report.layer(id).status;
        let row = layer::status(status)
            .padded(STATUS_WIDTH)
            .then(layer::id(report, id).padded(name_width + 2))
            .then(tally.padded(tally_width + 1))
            .plain(layer::file(report, id));
        context.out.line(&row)?;
        if let Some(reason) = status.reason() {
            context.out.line(&footnote(reason).indented(STATUS_WIDTH))?;
        }
    }
    Ok(())
}

pub fn items(context: &mut Context, wanted: Option<Capability>) -> Outcome {
    let report = &*context.report_without_fields(Need::Items)?;
    let mut items = Vec::new();
    for index in item::in_order(report) {
        let item = &report.items[index];
        if wanted.is_none_or(|wanted| wanted.is_like(item.capability)) {
            items.push(item);
        }
    }
    if context.json {
        let records = Lazy(items.iter().map(|item| ItemRecord::of(report, item)));
        let body = form::member("items", records);
        return Ok(context.out.json(&form::envelope(report, body))?);
    }

    context.heading(report)?;
    if items.is_empty() {
        let kind = wanted.map_or("items", Capability::id);
        let sentence = format!("{} finds no {kind} here.", report.target);
        context.out.line(&Line::new().dim(sentence))?;
    }
    for group in items.chunk_by(|one, next| one.capability == next.capability) {
        print_group(&mut context.out, report, group)?;
    }
    Ok(())
}

/// The items of one capability, under its title.
fn print_group(out: &mut Output, report: &Report, group: &[&Item]) -> io::Result<()> {
    out.line(&Line::of(Tone::Strong, group[0].capability.title()))?;
    let name_width = widest(group.iter().map(|item| width_of(&item.name))).min(WIDEST_NAME);
    for entry in group {
        let row = item::state(entry.state)
            .padded(STATE_WIDTH)
            .then(Line::new().plain(&entry.name).padded(name_width))
            .dim(format!("  {:<18} ", item::provider(entry)))
            .plain(item::file(report, entry));
        out.line(&row.indented(2))?;
        if entry.reason.is_empty() {
            continue;
        }
        let mut note = entry.reason.clone();
        if let Some(how) = item::how_to_switch_on(report, entry) {
            note.push_str(&format!(" To switch it on: {how}"));
        }
        out.line(&footnote(&note).indented(2 + STATE_WIDTH))?;
    }
    Ok(())
}

/// A remark on the row above.
pub fn footnote(text: &str) -> Line {
    Line::new().dim("└ ").hang().dim(text)
}

fn widest(widths: impl Iterator<Item = usize>) -> usize {
    widths.max().unwrap_or(0)
}
