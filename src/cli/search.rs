//! `search`: finds a key, a variable or an item by what it does.

use serde_json::{Value, json};

use super::json as form;
use super::{Context, Failure, Outcome, usage};
use crate::inspect::Need;
use crate::model::{Report, Setting};
use crate::present::{self, Line, Tone, field, item};
use crate::search::{self, Found};

const USUAL_COUNT: usize = 10;
const WIDEST_VALUE: usize = 44;
const WIDEST_DESCRIPTION: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// Words from its name, its description or its value, in any order
    #[arg(required = true)]
    words: Vec<String>,
    /// List every match, and not only the best ten
    #[arg(long)]
    all: bool,
}

pub fn search(context: &mut Context, arguments: &Arguments) -> Outcome {
    let words = arguments.words.join(" ");
    if words.trim().is_empty() {
        return Err(usage("search needs a word to look for"));
    }
    let report = &*context.report(Need::Items)?;
    let matches = search::search(report, &words);
    if context.json {
        let found = matches.found.iter().map(|found| as_json(report, found));
        let body = json!({
            "matches": found.collect::<Value>(),
            "partial": matches.are_partial && !matches.found.is_empty(),
        });
        context.out.json(&form::envelope(report, body))?;
    }
    if matches.found.is_empty() {
        let target = report.target;
        let message = format!("no key, variable or item of {target} has these words");
        return Err(Failure::Absent(message));
    }
    if context.json {
        return Ok(());
    }

    context.heading(report)?;
    if matches.are_partial {
        let remark = "Nothing has every word. These have some.";
        context.out.line(&Line::new().dim(remark))?;
    }
    let count = if arguments.all {
        usize::MAX
    } else {
        USUAL_COUNT
    };
    for found in matches.found.iter().take(count) {
        context.out.lines(&describe(report, found))?;
    }
    if let Some(more @ 1..) = matches.found.len().checked_sub(count) {
        let remark = format!("And {more} more; --all lists them.");
        context.out.blank()?;
        context.out.line(&Line::new().dim(remark))?;
    }
    Ok(())
}

fn setting_of<'r>(found: &Found<'r>) -> Option<&'r Setting> {
    match *found {
        Found::Field(field) => field.setting,
        Found::Pattern(setting) => Some(setting),
        Found::Variable(_) | Found::Item(_) => None,
    }
}

/// The name and the present state, and below them what it is for.
fn describe(report: &Report, found: &Found) -> Vec<Line> {
    let state = match found {
        Found::Field(own) => match own.value_or_loser() {
            Some(_) => {
                let value = field::shown_value(own).clipped(WIDEST_VALUE);
                value.plain("  ").then(field::badge(report, own))
            }
            None => Line::new().dim("not set"),
        },
        Found::Pattern(_) => Line::new().dim("with a name of yours for the *"),
        Found::Variable(_) => Line::new().dim("environment variable"),
        Found::Item(own) => {
            let (tone, mark) = item::mark(own.state);
            let file = own.file.as_ref();
            let place = file.map(|file| present::location(report, file, own.line));
            let state = Line::of(tone, format!("{mark} {}", own.state.word()));
            state.dim(format!("  {}", place.unwrap_or_default()))
        }
    };
    let name = Line::of(Tone::Strong, found.key());
    let mut lines = vec![name.plain("  ").then(state).clipping()];

    let about = found
        .about()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let mut details = Line::new().plain(&about).clipped(WIDEST_DESCRIPTION);
    if let Some(setting) = setting_of(found)
        && !setting.kinds.is_empty()
    {
        let gap = if about.is_empty() { "" } else { " " };
        details = details.dim(format!("{gap}Takes {}.", setting.expectation()));
    }
    if details.width() > 0 {
        lines.push(details.indented(4));
    }
    lines
}

fn as_json(report: &Report, found: &Found) -> Value {
    let mut object = json!({
        "key": found.key(),
        "kind": "key",
        "about": found.about(),
        "takes": setting_of(found).map(Setting::expectation),
        "value": null,
        "file": null,
        "line": null,
    });
    match found {
        Found::Field(field) => {
            if let Some(value) = &field.value {
                object["value"] = json!(value);
                object["file"] = json!(form::file(report.file_of(value.origin)));
                object["line"] = json!(report.line(value.origin));
            }
        }
        Found::Pattern(_) => {}
        Found::Variable(_) => object["kind"] = json!("variable"),
        Found::Item(item) => {
            object["kind"] = json!("item");
            object["file"] = json!(form::file(item.file.as_deref()));
            object["line"] = json!(item.line);
        }
    }
    object
}
