//! `explain`: a key, an item, a layer or any file.

use std::path::Path;

use serde_json::json;

use super::{Context, Failure, Outcome, json as form, show};
use crate::inspect::{FileReport, Need};
use crate::model::{Field, Item, KeyPath, LayerId, Reading, Report};
use crate::present::snapshot::{FieldRecord, ItemRecord, LayerRecord};
use crate::present::{Line, Tone, field, fix, item, layer};
use crate::search;

/// More fields than this get a row each, and not a page.
const MAX_IN_FULL: usize = 8;

/// Everything that the user's word stands for. One word can be a key and an item at once.
#[derive(Default)]
struct Found<'r> {
    fields: Vec<&'r Field>,
    items: Vec<&'r Item>,
    layers: Vec<LayerId>,
    file: Option<&'r FileReport>,
}

struct Section {
    title: Line,
    body: Vec<Line>,
}

pub fn explain(context: &mut Context, subject: &Path) -> Outcome {
    let word = subject.to_string_lossy();
    let key = word.parse::<KeyPath>().ok();
    // A key of several parts needs no search for items. One word could name an item too.
    if let Some(key) = &key
        && key.len() > 1
    {
        let report = context.report(Need::Values)?;
        let found = Found {
            fields: fields_at(&report, key),
            ..Found::default()
        };
        if !found.is_empty() {
            return print(context, &report, &found);
        }
    }

    let env = &context.inspector.env;
    let path = match subject.to_str() {
        Some(text) => env.expand(text, &env.cwd),
        None => env.cwd.join(subject),
    };
    if env.exists(&path) || env.is_link(&path) || word.contains('/') {
        let (report, file) = context.inspector.explain_file(&path)?;
        let named = Found::named(&report, &word, key.as_ref());
        // `explain deploy` means the skill, even if the project has a folder of that name.
        let means_the_file = named.is_empty() || named.fields.is_empty() && env.is_file(&path);
        if means_the_file {
            return print(context, &report, &Found::in_file(&report, &file));
        }
        return print(context, &report, &named);
    }

    let report = context.report(Need::Items)?;
    let named = Found::named(&report, &word, key.as_ref());
    if !named.is_empty() {
        return print(context, &report, &named);
    }
    let target = report.target;
    let hint = search::hint(&report, &word);
    let message = format!("{word} is no key, item or layer of {target}, and no file{hint}");
    Err(Failure::Absent(message))
}

impl<'r> Found<'r> {
    fn named(report: &'r Report, word: &str, key: Option<&KeyPath>) -> Self {
        Self {
            fields: key.map(|key| fields_at(report, key)).unwrap_or_default(),
            items: report
                .items
                .iter()
                .filter(|item| item.is_called(word))
                .collect(),
            layers: Vec::from_iter(report.layer_named(word)),
            file: None,
        }
    }

    fn in_file(report: &'r Report, file: &'r FileReport) -> Self {
        Self {
            fields: Vec::new(),
            items: file.items.iter().map(|&at| &report.items[at]).collect(),
            layers: file.layers.clone(),
            file: Some(file),
        }
    }

    fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.items.is_empty() && self.layers.is_empty()
    }
}

/// The fields at or below `key`, or else the one whose value holds it.
fn fields_at<'r>(report: &'r Report, key: &KeyPath) -> Vec<&'r Field> {
    let below: Vec<&Field> = report.fields_under(key).collect();
    if !below.is_empty() {
        return below;
    }
    if report.effective.find(key).is_none() && !report.schema.knows(key) {
        return Vec::new();
    }
    Vec::from_iter(report.field_holding(key))
}

fn print(context: &mut Context, report: &Report, found: &Found) -> Outcome {
    if context.json {
        let body = as_json(report, found);
        return Ok(context.out.json(&form::envelope(report, body))?);
    }
    context.heading(report)?;
    if found.fields.len() > MAX_IN_FULL {
        print_overview(context, report, &found.fields)?;
    }
    for (index, section) in sections(report, found).into_iter().enumerate() {
        if index > 0 {
            context.out.blank()?;
        }
        context.out.line(&section.title)?;
        for line in section.body {
            context.out.line(&line.indented(2))?;
        }
    }
    Ok(())
}

/// One row for each field, and then how to ask about one of them.
fn print_overview(context: &mut Context, report: &Report, fields: &[&Field]) -> Outcome {
    show::print_table(&mut context.out, report, fields.iter().copied())?;
    context.out.blank()?;
    let example = fields.iter().find(|field| !field.losers.is_empty());
    let Some(example) = example.or(fields.first()) else {
        return Ok(());
    };
    let command = fix::command_line(report, &["explain", &example.key.to_string()]);
    let advice = Line::new().dim("To explain one of these: ").hang();
    Ok(context.out.line(&advice.add(Tone::Accent, command))?)
}

fn sections(report: &Report, found: &Found) -> Vec<Section> {
    let section = |title: String, body| Section {
        title: Line::of(Tone::Accent, title),
        body,
    };
    let mut sections = Vec::new();
    if let Some(file) = found.file {
        sections.push(file_section(report, file));
    }
    if found.fields.len() <= MAX_IN_FULL {
        for entry in &found.fields {
            sections.push(section(
                entry.key.to_string(),
                field::explain(report, entry),
            ));
        }
    }
    for &id in &found.layers {
        let title = format!("layer {}", report.layer(id).id);
        sections.push(section(title, layer::explain(report, id)));
    }
    for entry in &found.items {
        let title = format!("{}:{}", entry.capability.id(), entry.name);
        sections.push(section(title, item::explain(report, entry)));
    }
    sections
}

fn file_section(report: &Report, file: &FileReport) -> Section {
    let (tone, verdict) = match file.usage.reading {
        Reading::Read => (Tone::Good, "is used"),
        Reading::NotRead => (Tone::Warning, "is not used"),
        Reading::OnDemand => (Tone::Plain, "is loaded on demand"),
        Reading::NotModelled => (Tone::Warning, "may be used: whyconf does not model it"),
    };
    let path = Line::of(Tone::Accent, report.short(&file.path));
    let mut body = Vec::new();
    if !file.usage.reason.is_empty() {
        body.push(Line::new().plain(&file.usage.reason));
    }
    Section {
        title: path.plain(" ").add(tone, verdict),
        body,
    }
}

fn as_json(report: &Report, found: &Found) -> serde_json::Value {
    let mut fields = Vec::new();
    for entry in &found.fields {
        let mut record = FieldRecord::of(report, entry);
        record.rule = Some(field::rule(report, entry));
        fields.push(record);
    }
    let items = found
        .items
        .iter()
        .map(|entry| ItemRecord::of(report, entry));
    let file = found.file.map(|file| {
        json!({
            "path": form::file(Some(&file.path)),
            "read": file.usage.reading.is_read(),
            "reason": file.usage.reason,
        })
    });
    json!({
        "fields": fields,
        "items": items.collect::<Vec<_>>(),
        "layers": LayerRecord::of_each(report, found.layers.iter().copied()),
        "file": file,
    })
}
