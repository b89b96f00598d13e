//! `explain`: a key, an item, a layer or any file.

use std::path::Path;

use serde_json::json;

use super::{Context, Failure, Outcome, json as form};
use crate::inspect::FileReport;
use crate::inspect::Need;
use crate::model::{Field, Item, KeyPath, LayerId, Reading, Report};
use crate::present::snapshot::{FieldRecord, ItemRecord, LayerRecord};
use crate::present::{Line, Tone, field, item, layer};

#[derive(Default)]
struct Found<'r> {
    fields: Vec<&'r Field>,
    items: Vec<&'r Item>,
    layers: Vec<LayerId>,
    file: Option<&'r FileReport>,
}

pub fn explain(context: &mut Context, subject: &Path) -> Outcome {
    let text = subject.to_string_lossy();
    let key = text.parse::<KeyPath>().ok();
    // A key needs no scan of the items, unless it is one word, which an item could be named too.
    if let Some(key) = key.as_ref().filter(|key| key.len() > 1) {
        let report = context.report(Need::Values)?;
        let fields = fields_at(report, key);
        if !fields.is_empty() {
            return print(
                context,
                report,
                &Found {
                    fields,
                    ..Found::default()
                },
            );
        }
    }

    let env = &context.inspector.env;
    let path = match subject.to_str() {
        Some(text) => env.expand(text, &env.cwd),
        None => env.cwd.join(subject),
    };
    let exists = env.exists(&path) || env.is_link(&path);
    let could_be_a_file = exists || text.contains('/');
    let (report, file) = if could_be_a_file {
        let (report, file) = context.inspector.explain_file(&path)?;
        (report, Some(file))
    } else {
        (context.inspector.report(Need::Items)?, None)
    };
    let report = &report;

    let is_named = |item: &&Item| item.is_called(&text);
    let mut found = Found {
        fields: key
            .as_ref()
            .map_or_else(Vec::new, |key| fields_at(report, key)),
        items: report.items.iter().filter(is_named).collect(),
        layers: report.layer_named(&text).into_iter().collect(),
        file: None,
    };
    let means_the_file = found.fields.is_empty() && (exists || found.items.is_empty());
    if let Some(file) = &file
        && means_the_file
    {
        found.items = file
            .items
            .iter()
            .map(|&index| &report.items[index])
            .collect();
        found.layers.clone_from(&file.layers);
        found.file = Some(file);
    } else if found.fields.is_empty() && found.items.is_empty() && found.layers.is_empty() {
        let mut message = format!(
            "{text} is no key, item or layer of {}, and no file",
            report.target
        );
        if let Some(nearest) = key.and_then(|key| report.schema.nearest(&key)) {
            message.push_str(&format!("; did you mean {nearest}?"));
        }
        return Err(Failure::Absent(message));
    }
    print(context, report, &found)
}

fn fields_at<'r>(report: &'r Report, key: &KeyPath) -> Vec<&'r Field> {
    let below: Vec<_> = report.fields_under(key).collect();
    let holder = report.field_holding(key).filter(|_| {
        below.is_empty() && (report.effective.find(key).is_some() || report.schema.knows(key))
    });
    below.into_iter().chain(holder).collect()
}

fn print(context: &mut Context, report: &Report, found: &Found) -> Outcome {
    if context.json {
        let fields: Vec<_> = found
            .fields
            .iter()
            .map(|entry| {
                let mut explained = FieldRecord::of(report, entry);
                explained.rule = Some(field::rule(report, entry));
                explained
            })
            .collect();
        let file = found
            .file
            .as_ref()
            .map(|file| json!({ "path": form::file(Some(&file.path)), "read": file.usage.reading.is_read(), "reason": file.usage.reason }));
        let items: Vec<_> = found
            .items
            .iter()
            .map(|entry| ItemRecord::of(report, entry))
            .collect();
        let body = json!({
            "fields": fields,
            "items": items,
            "layers": LayerRecord::of_each(report, found.layers.iter().copied()),
            "file": file,
        });
        return Ok(context.out.json(&form::envelope(report, body))?);
    }
    context.heading(report)?;
    let verdict = found.file.iter().map(|file| {
        let (path, why) = (&file.path, &file.usage.reason);
        let (tone, word) = match file.usage.reading {
            Reading::Read => (Tone::Good, "is used"),
            Reading::NotRead => (Tone::Warning, "is not used"),
            Reading::OnDemand => (Tone::Plain, "is loaded on demand"),
            Reading::NotModelled => (Tone::Warning, "may be used: whyconf does not model it"),
        };
        (
            Line::of(Tone::Accent, report.short(path))
                .plain(" ")
                .add(tone, word),
            Some(Line::new().plain(why))
                .filter(|_| !why.is_empty())
                .into_iter()
                .collect(),
        )
    });
    let title = |text: String| Line::of(Tone::Accent, text);
    let sections = verdict
        .chain(
            found
                .fields
                .iter()
                .map(|entry| (title(entry.key.to_string()), field::explain(report, entry))),
        )
        .chain(found.layers.iter().map(|&id| {
            (
                title(format!("layer {}", report.layer(id).id)),
                layer::explain(report, id),
            )
        }))
        .chain(found.items.iter().map(|entry| {
            (
                title(format!("{}:{}", entry.capability.id(), entry.name)),
                item::explain(report, entry),
            )
        }));
    for (index, (title, lines)) in sections.enumerate() {
        if index > 0 {
            context.out.blank()?;
        }
        context.out.line(&title)?;
        lines
            .into_iter()
            .try_for_each(|line| context.out.line(&line.indented(2)))?;
    }
    Ok(())
}
