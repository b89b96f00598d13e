//! One step on a TOML text.

use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::{Action, Revision, Step};
use crate::model::{KeyPath, Node, Value};

pub fn apply(text: &str, step: &Step) -> Option<Revision> {
    // A plain value is replaced by its span, which keeps the comment after it.
    if let (Action::Replace(value), Some(old)) = (
        step.action,
        step.current.find(&step.key).filter(|old| old.is_scalar()),
    ) {
        let span = old.origin.value?;
        let was_literal = text.get(span.range())?.starts_with('\'');
        let literal = value
            .as_str()
            .filter(|new| was_literal && !new.contains(|c: char| c == '\'' || c.is_control()));
        let written = literal.map_or_else(
            || inline(value).map(|value| value.to_string()),
            |new| Some(format!("'{new}'")),
        )?;
        return Some(Revision {
            before: text.to_owned(),
            after: [text.get(..span.start())?, &written, text.get(span.end()..)?].concat(),
        });
    }
    let mut document: DocumentMut = text.parse().ok()?;
    let before = document.to_string();
    if document.is_empty() {
        // The library would put the first key above the comments of a file that has nothing else.
        document = DocumentMut::new();
        change(document.as_item_mut(), step)?;
        return Some(Revision {
            after: format!(
                "{before}{}{document}",
                if before.is_empty() || before.ends_with('\n') {
                    ""
                } else {
                    "\n"
                }
            ),
            before,
        });
    }
    change(document.as_item_mut(), step)?;
    let after = keep_comments_above(&before, document.to_string());
    Some(Revision { before, after })
}

fn item_at<'a>(root: &'a mut Item, key: &KeyPath) -> Option<&'a mut Item> {
    key.segments()
        .iter()
        .try_fold(root, |item, segment| match item.is_table_like() {
            true => item.get_mut(segment.as_str()),
            false => item.get_mut(segment.parse::<usize>().ok()?),
        })
}

fn change(root: &mut Item, step: &Step) -> Option<()> {
    let holder = step.key.parent();
    let fits_headers = |tables: &toml_edit::ArrayOfTables| match step.action {
        Action::Add(value) | Action::Replace(value) => value.is_table(),
        Action::Remove => tables.len() > 1,
    };
    // `[[name]]` headers cannot say an empty list, or one that holds anything but tables.
    if let Some(tables) = item_at(root, &holder)?
        .as_array_of_tables()
        .filter(|tables| !fits_headers(tables))
    {
        let list = toml_edit::value(tables.clone().into_array());
        item_at(root, &holder.parent())?
            .as_table_mut()?
            .insert(holder.last(), list);
    }
    let parent = item_at(root, &holder)?;
    let (name, index) = (step.key.last(), step.key.last().parse::<usize>().ok());
    match (parent, step.action) {
        (Item::Table(table), Action::Add(value) | Action::Replace(value)) => {
            // A dotted table has no header that a new one could follow.
            let item = if table.is_dotted() {
                Item::Value(inline(value)?)
            } else {
                block(value)?
            };
            table.insert(name, item);
        }
        (Item::Table(table), Action::Remove) => {
            table.remove(name)?;
            if table.is_empty() {
                table.set_implicit(false);
                table.set_dotted(false);
            }
        }
        (Item::ArrayOfTables(tables), Action::Add(value)) => {
            tables.insert(index?, block(value)?.into_table().ok()?)
        }
        (Item::ArrayOfTables(tables), Action::Remove) => drop(tables.remove(index?)),
        (Item::Value(toml_edit::Value::InlineTable(table)), action) => {
            change_inline_table(table, name, action)?
        }
        (Item::Value(toml_edit::Value::Array(list)), action) => change_array(list, index?, action)?,
        _ => return None,
    }
    Some(())
}

fn change_inline_table(table: &mut InlineTable, name: &str, action: Action) -> Option<()> {
    // The space before the closing brace belongs to the last value, and has to move with that role.
    let closing = table.iter_mut().last().and_then(|(_, last)| {
        let suffix = last.decor().suffix().cloned();
        last.decor_mut().set_suffix("");
        suffix
    });
    match action {
        Action::Add(value) | Action::Replace(value) => drop(table.insert(name, inline(value)?)),
        Action::Remove => drop(table.remove(name)?),
    }
    if let Some(((_, last), closing)) = table.iter_mut().last().zip(closing) {
        last.decor_mut().set_suffix(closing);
    }
    Some(())
}

fn change_array(list: &mut toml_edit::Array, index: usize, action: Action) -> Option<()> {
    let prefix = |list: &toml_edit::Array, index: usize| {
        Some(list.get(index)?.decor().prefix()?.as_str()?.to_owned())
    };
    // A comment after an element is kept in front of the next, so the text between elements stays in its place.
    let here = prefix(list, index)
        .unwrap_or_else(|| list.trailing().as_str().unwrap_or_default().to_owned());
    let line_start = prefix(list, 0).and_then(|first| Some(first[first.rfind('\n')?..].to_owned()));
    let comment = here
        .split('\n')
        .next()
        .filter(|first| first.contains('#'))
        .unwrap_or_default()
        .to_owned();
    match action {
        Action::Replace(value) => drop(list.replace(index, inline(value)?)),
        Action::Add(value) => {
            let gap = line_start
                .clone()
                .unwrap_or_else(|| if index == 0 { here.clone() } else { " ".into() });
            let next = if line_start.is_some() {
                here[comment.len()..].to_owned()
            } else {
                " ".into()
            };
            match list.get_mut(index) {
                Some(displaced) => displaced.decor_mut().set_prefix(next),
                None if line_start.is_some() => list.set_trailing(next),
                None => {}
            }
            let closing = (index == list.len())
                .then(|| list.iter_mut().last())
                .flatten()
                .and_then(|last| {
                    let suffix =
                        last.decor().suffix().cloned().filter(|suffix| {
                            !suffix.as_str().is_some_and(|text| text.contains('#'))
                        })?;
                    last.decor_mut().set_suffix("");
                    Some(suffix)
                });
            list.insert_formatted(
                index,
                inline(value)?.decorated(format!("{comment}{gap}"), closing.unwrap_or_default()),
            );
        }
        Action::Remove => {
            let removed = list.remove(index);
            let after_own_comment = |text: &str| {
                text.find('\n').map(|at| {
                    format!(
                        "{}{}",
                        here.rsplit_once('\n').map_or("", |(above, _)| above),
                        &text[at..]
                    )
                })
            };
            match prefix(list, index) {
                Some(next) => list
                    .get_mut(index)?
                    .decor_mut()
                    .set_prefix(after_own_comment(&next).unwrap_or_else(|| here.clone())),
                None => {
                    let closing = [removed.decor().suffix(), Some(list.trailing())]
                        .map(|raw| raw.and_then(|raw| raw.as_str()).unwrap_or_default())
                        .concat();
                    list.set_trailing(after_own_comment(&closing).unwrap_or(closing));
                }
            }
        }
    }
    Some(())
}

/// The library removes the comments above a key together with the key. They are put back.
fn keep_comments_above(before: &str, after: String) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (
        before.split_inclusive('\n').collect(),
        after.split_inclusive('\n').collect(),
    );
    let start = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old == new)
        .count();
    let gone = &old[start..start + old.len().saturating_sub(new.len())];
    let above = gone
        .iter()
        .take_while(|line| line.trim().is_empty() || line.trim_start().starts_with('#'))
        .count();
    if gone[..above].iter().all(|line| line.trim().is_empty()) {
        return after;
    }
    [&new[..start], &gone[..above], &new[start..]]
        .concat()
        .concat()
}

/// Tables get headers, and lists of tables become `[[name]]`.
fn block(node: &Node) -> Option<Item> {
    if !node.items().is_empty() && node.items().iter().all(Node::is_table) {
        let tables = node
            .items()
            .iter()
            .map(|item| block(item)?.into_table().ok());
        return Some(Item::ArrayOfTables(tables.collect::<Option<_>>()?));
    }
    if !node.is_table() {
        return inline(node).map(Item::Value);
    }
    let mut table = Table::new();
    for (name, member) in node.members() {
        table.insert(name, block(member)?);
    }
    table.set_implicit(!table.is_empty());
    Some(Item::Table(table))
}

/// `None` for null, which TOML cannot say.
fn inline(node: &Node) -> Option<toml_edit::Value> {
    match &node.value {
        Value::Null => None,
        Value::List(items) => Some(
            items
                .iter()
                .map(inline)
                .collect::<Option<toml_edit::Array>>()?
                .into(),
        ),
        Value::Table(table) => Some(
            table
                .iter()
                .map(|(name, member)| Some((name.as_str(), inline(member)?)))
                .collect::<Option<InlineTable>>()?
                .into(),
        ),
        Value::Date(date) => date.parse().ok(),
        // JSON's spelling is TOML's too, and keeps a string on one line.
        _ => node.to_string().replace('\u{7f}', "\\u007F").parse().ok(),
    }
}
