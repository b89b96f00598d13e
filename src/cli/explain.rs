//! `explain`: a key, an item, a layer or any file.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Context, Failure, Outcome, json as form};
use crate::environment::{Environment, Footprint};
use crate::model::{Field, Item, KeyPath, LayerId, Report};
use crate::present::{Line, Tone, field, item, layer};
use crate::targets::Need;

#[derive(Default)]
struct Found<'r> {
    fields: Vec<&'r Field>,
    items: Vec<&'r Item>,
    layers: Vec<LayerId>,
    /// For a file: whether it is read, and a sentence if nothing above says why.
    file: Option<(PathBuf, bool, String)>,
}

pub fn explain(context: &mut Context, subject: &Path) -> Outcome {
    let text = subject.to_string_lossy();
    let key = text.parse::<KeyPath>().ok();
    // A key needs no scan of the items, unless it is one word, which an item could be named too.
    let need = if key.as_ref().is_some_and(|key| key.len() > 1) {
        Need::Values
    } else {
        Need::Items
    };
    let mut report = context.report(need)?;
    let mut found = Found {
        fields: key
            .as_ref()
            .map(|key| fields_at(report, key))
            .unwrap_or_default(),
        ..Found::default()
    };
    if found.fields.is_empty() {
        context.inspector.env = context.inspector.env.recording();
        report = context.report(Need::Prompt)?;
    }
    let is_named = |item: &&Item| {
        item.name == text || text.split_once(':') == Some((item.capability.id(), &item.name))
    };
    found.items = report.items.iter().filter(is_named).collect();
    found.layers.extend(report.layer_named(&text));
    let env = &context.inspector.env;
    let path = env.expand(&text, &env.cwd);
    let path = if subject.to_str().is_some() {
        path
    } else {
        env.cwd.join(subject)
    };
    if found.fields.is_empty()
        && (env.unrecorded().exists(&path)
            || env.unrecorded().is_link(&path)
            || text.contains('/') && found.items.is_empty())
    {
        found = about_file(env, report, path);
    }
    if found.fields.is_empty()
        && found.items.is_empty()
        && found.layers.is_empty()
        && found.file.is_none()
    {
        let nearest = key
            .and_then(|key| report.schema.nearest(&key))
            .map(|nearest| format!("; did you mean {nearest}?"));
        return Err(Failure::Absent(format!(
            "{text} is no key, item or layer of {}, and no file{}",
            report.target,
            nearest.unwrap_or_default()
        )));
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

fn about_file<'r>(env: &Environment, report: &'r Report, path: PathBuf) -> Found<'r> {
    let footprint = env.take_footprint();
    let real = env.real(&path);
    let is_it = |file: &Path| {
        file == path || file.file_name() == real.file_name() && env.real(file) == real
    };
    let layers: Vec<_> = report
        .layer_ids()
        .filter(|&id| report.layer(id).file.as_deref().is_some_and(is_it))
        .collect();
    let items: Vec<_> = report
        .items
        .iter()
        .filter(|item| {
            item.file
                .as_deref()
                .is_some_and(|file| is_it(file) || file.parent() == Some(&path))
        })
        .collect();
    let in_prompt = report
        .prompt
        .iter()
        .flat_map(|prompt| &prompt.parts)
        .any(|part| part.file.as_deref().is_some_and(is_it));
    let is_used = in_prompt
        || layers.iter().any(|&id| report.layer(id).is_loaded())
        || items.iter().any(|item| item.is_active());
    let (is_read, sentence) = match () {
        () if in_prompt => (true, "Its text is in the prompt.".to_owned()),
        () if !layers.is_empty() || !items.is_empty() => (is_used, String::new()),
        () => unlisted(env, report, &footprint, &path),
    };
    Found {
        fields: Vec::new(),
        items,
        layers,
        file: Some((path, is_read, sentence)),
    }
}

/// For a path that is no layer and no item, what the load did with it tells.
fn unlisted(
    env: &Environment,
    report: &Report,
    footprint: &Footprint,
    path: &Path,
) -> (bool, String) {
    let target = report.target;
    let listed = path
        .ancestors()
        .skip(1)
        .take(2)
        .find(|folder| footprint.folders.contains(*folder));
    if footprint.read.contains(path) {
        (
            true,
            format!(
                "{target} reads it to decide other things, but takes no setting, item or prompt text from it."
            ),
        )
    } else if !env.exists(path) {
        let would = if footprint.paths.contains(path) || footprint.folders.contains(path) {
            "would look at it"
        } else {
            "has no fixed place there"
        };
        (false, format!("It does not exist. {target} {would}."))
    } else if footprint.folders.contains(path)
        || env.is_dir(path) && footprint.paths.iter().any(|known| known.starts_with(path))
    {
        (
            true,
            format!(
                "{target} looks inside this folder. `whyconf layers` and `whyconf items` list what it finds."
            ),
        )
    } else if let Some(folder) = listed {
        (
            false,
            format!(
                "{target} scans {} but passes this over: for its name, its extension, its depth or an ignore file.",
                report.short(folder)
            ),
        )
    } else {
        let namesake = report
            .layers
            .iter()
            .filter(|layer| layer.status.reason().is_none())
            .filter_map(|layer| layer.file.as_deref())
            .find(|file| file.file_stem() == path.file_stem());
        let hint = namesake
            .map(|file| format!(" It does look for {}.", report.short(file)))
            .unwrap_or_default();
        (
            false,
            format!("From this folder, {target} never looks there.{hint}"),
        )
    }
}

fn print(context: &mut Context, report: &Report, found: &Found) -> Outcome {
    if context.json {
        let fields: Vec<_> = found
            .fields
            .iter()
            .map(|entry| {
                let mut explained = form::field(report, entry);
                explained.rule = Some(field::rule(report, entry));
                explained
            })
            .collect();
        let file = found
            .file
            .as_ref()
            .map(|(path, is_read, why)| json!({ "path": form::file(Some(path)), "read": is_read, "reason": why }));
        let items: Vec<_> = found.items.iter().map(|entry| form::item(entry)).collect();
        let body = json!({
            "fields": fields,
            "items": items,
            "layers": form::layers(report, found.layers.iter().copied()),
            "file": file,
        });
        return Ok(context.out.json(&form::envelope(report, body))?);
    }
    context.heading(report)?;
    let verdict = found.file.iter().map(|(path, is_read, why)| {
        let (tone, word) = if *is_read {
            (Tone::Good, "is used")
        } else {
            (Tone::Warning, "is not used")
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
