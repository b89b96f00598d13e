//! Removes a value from a file, or moves it to another. If several files have it, the user says
//! which.

use super::{Inner, Selection, address, apply};
use crate::model::{Address, Change, Destination, Fix, KeyPath, LayerId, Node, Report};
use crate::present::{self, Line, field};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs::Menu;
use crate::tui::dialogs::edit::Placement;

const MAX_VALUE_WIDTH: usize = 28;

/// One place where the selected value is written, in a file that can be edited.
struct Written<'r> {
    value: &'r Node,
    at: Address,
    layer_name: &'r str,
}

pub fn remove(data: &Data, selection: &Selection) -> Command {
    let report = &data.report;
    if let Selection::Inner(inner) = selection
        && let Some(fix) = leave_out_of_default_list(inner)
    {
        return apply(fix);
    }
    let copies = match copies(report, selection) {
        Ok(copies) => copies,
        Err(why) => return Command::say(why),
    };
    let summary = format!("Remove {}", describe(selection));
    let removal = |copies: &[Written]| {
        let changes = copies.iter().map(|copy| Change::Delete {
            at: copy.at.clone(),
        });
        apply(Fix {
            summary: summary.clone(),
            changes: changes.collect(),
            is_safe: false,
        })
    };
    // A whole group is much to lose, so the user is always shown its size first.
    let is_group = matches!(selection, Selection::Table(_) | Selection::List(_));
    if copies.len() == 1 && !is_group {
        return removal(&copies);
    }
    let mut menu = Menu::new(format!("{summary} from"));
    for copy in &copies {
        let command = removal(std::slice::from_ref(copy));
        menu.add(copy.layer_name, hint(report, copy), command);
    }
    if copies.len() > 1 {
        menu.add("all of these", Line::new(), removal(&copies));
    }
    Command::open(menu)
}

/// A default list is in no file. Removing from it means writing the rest of it to the user's.
fn leave_out_of_default_list(inner: &Inner) -> Option<Fix> {
    if !inner.is_element || inner.value.origin.layer != LayerId::DEFAULTS {
        return None;
    }
    let list = inner.key.parent();
    let summary = format!("Remove an element of {list}");
    let change = Change::Remove {
        from: Destination::Global,
        list,
        value: inner.value.clone(),
    };
    Some(Fix::new(summary, change))
}

pub fn move_to_layer(data: &Data, selection: &Selection) -> Command {
    let report = &data.report;
    let key = match selection {
        Selection::Table(key) | Selection::List(key) | Selection::Tool { list: key, .. } => {
            key.clone()
        }
        Selection::Setting(field) => field.key.clone(),
        Selection::Inner(inner) if inner.is_element => inner.key.parent(),
        Selection::Inner(inner) => inner.key.clone(),
    };
    if report.effective.first_list_on_the_way(&key).is_some() {
        return Command::say("This is part of an element. Select the whole element to move it.");
    }
    let copies = match copies(report, selection) {
        Ok(copies) => copies,
        Err(why) => return Command::say(why),
    };
    let summary = format!("Move {}", describe(selection));
    let placement = |copy: &Written| {
        let change = Change::Move {
            at: copy.at.clone(),
            to: Destination::Global,
            key: key.clone(),
        };
        let title = format!("{summary} out of {}", copy.layer_name);
        let about = vec![field::value(copy.value).clipping()];
        Command::open(Placement::new(
            report,
            title,
            about,
            Fix::new(&summary, change),
        ))
    };
    if let [only] = copies.as_slice() {
        return placement(only);
    }
    let mut menu = Menu::new(format!("{summary} out of"));
    for copy in &copies {
        menu.add(copy.layer_name, hint(report, copy), placement(copy));
    }
    Command::open(menu)
}

/// Names the selection without its value, because the undo history keeps these words.
fn describe(selection: &Selection) -> String {
    match selection {
        Selection::Table(key) | Selection::List(key) | Selection::Tool { list: key, .. } => {
            format!("all of {key}")
        }
        Selection::Setting(field) => field.key.to_string(),
        Selection::Inner(inner) if inner.is_element => {
            format!("an element of {}", inner.key.parent())
        }
        Selection::Inner(inner) => inner.key.to_string(),
    }
}

fn hint(report: &Report, copy: &Written) -> Line {
    let value = match copy.value.as_list() {
        Some(elements) => Line::new().plain(present::count(elements.len(), "element")),
        None => field::value(copy.value).clipped(MAX_VALUE_WIDTH),
    };
    value.dim(format!("  {}", field::source(report, copy.value)))
}

/// The copies that can be edited, the strongest first. If there is none, a sentence on why.
fn copies<'r>(report: &'r Report, selection: &Selection<'r>) -> Result<Vec<Written<'r>>, String> {
    let (key, values) = match selection {
        Selection::Tool { .. } => return Err("Select one rule. Space unfolds them.".to_owned()),
        Selection::Table(key) | Selection::List(key) => (key, in_every_layer(report, key)),
        Selection::Setting(field) => (&field.key, in_every_layer(report, &field.key)),
        Selection::Inner(inner) => (&inner.key, with_duplicates(inner)),
    };
    let mut copies = Vec::new();
    let mut first_obstacle = None;
    for value in values {
        match address(report, value, key) {
            Ok(at) => copies.push(Written {
                value,
                at,
                layer_name: report.layer(value.origin.layer).name(),
            }),
            Err(why) => first_obstacle = first_obstacle.or(Some(why)),
        }
    }
    if copies.is_empty() {
        return Err(first_obstacle.unwrap_or_else(|| format!("No file sets {key}.")));
    }
    Ok(copies)
}

fn in_every_layer<'r>(report: &'r Report, key: &KeyPath) -> Vec<&'r Node> {
    let mut values = Vec::new();
    for id in report
        .layer_ids()
        .rev()
        .filter(|&id| id != LayerId::DEFAULTS)
    {
        if let Some(value) = report.layer(id).settings().and_then(|tree| tree.find(key)) {
            values.push(value);
        }
    }
    values
}

/// An element stays in effect for as long as any layer repeats it.
fn with_duplicates<'r>(inner: &Inner<'r>) -> Vec<&'r Node> {
    let mut values = vec![inner.value];
    if inner.key == inner.field.key {
        for loser in &inner.field.losers {
            if loser.node == *inner.value && loser.node.origin != inner.value.origin {
                values.push(&loser.node);
            }
        }
    }
    values
}
