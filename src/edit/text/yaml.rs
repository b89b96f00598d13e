//! One step on a YAML text. Only one-line values go in; later steps fill the collections.

use std::str::FromStr;

use yaml_edit::{Mapping, MappingEntry, Sequence, YamlFile, YamlNode};

use super::{Action, Revision, Step};
use crate::formats::{Dialect, parse_text};
use crate::model::{Node, Value};

pub fn apply(text: &str, step: &Step) -> Option<Revision> {
    let revision = |after| {
        Some(Revision {
            before: text.to_owned(),
            after,
        })
    };
    let file = YamlFile::from_str(text).ok()?;
    let Some(root) = file.document().and_then(|document| document.as_mapping()) else {
        return revision(first_entry(text, step)?);
    };
    let (mut slot, mut depth, mut in_flow) = (
        Slot::inside(YamlNode::Mapping(root), step.key.segments().first()?)?,
        1,
        false,
    );
    while let Some(segment) = step.key.segments().get(depth) {
        let Some(child) = slot
            .value()
            .filter(|child| !matches!(child, YamlNode::Alias(_)))
        else {
            // What comes through an alias or a merge key has no text of its own here, so it is spelled out afresh.
            slot.replace(step.current.find(&step.key.prefix(depth))?)?;
            return revision(file.to_string());
        };
        in_flow |= slot.is_flow();
        (slot, depth) = (Slot::inside(child, segment)?, depth + 1);
    }
    match step.action {
        Action::Add(value) => match open_block(text, step, value).filter(|_| !in_flow) {
            Some(opened) => return revision(opened),
            None => slot.add(value)?,
        },
        Action::Replace(value) => slot.replace(value)?,
        Action::Remove => slot.remove()?,
    }
    revision(keep_padding(text, file.to_string(), step))
}

/// Turns `{}` or `[]` into a block with its first entry, indented as the file's others are.
fn open_block(text: &str, step: &Step, value: &Node) -> Option<String> {
    let parent = step.current.find(&step.key.parent())?;
    let span = parent.origin.value?;
    let entry = match text.get(span.range())? {
        "{}" => format!(
            "{}: {}",
            string(step.key.last(), None, false),
            one_line(value, None, false)
        ),
        "[]" => format!("- {}", one_line(value, None, false)),
        _ => return None,
    };
    let (before, after) = (&text[..span.start()], &text[span.end()..]);
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    if before[line_start..]
        .split(' ')
        .all(|word| matches!(word, "" | "-"))
    {
        return Some([before, &entry, after].concat());
    }
    let key_column = text.get(line_start..parent.origin.key?.start())?.len();
    let indentation = " ".repeat(key_column + indent_unit(text, step.current).unwrap_or(2));
    let (comment, rest) = after.split_at(after.find('\n').unwrap_or(after.len()));
    Some(format!(
        "{}{comment}\n{indentation}{entry}{rest}",
        before.trim_end_matches(' ')
    ))
}

/// Starts the table of a file that has only comments and markers.
fn first_entry(text: &str, step: &Step) -> Option<String> {
    let Action::Add(value) = step.action else {
        return None;
    };
    let end = if text.starts_with("...") {
        0
    } else {
        text.find("\n...").map_or(text.len(), |at| at + 1)
    };
    let gap = if text[..end].is_empty() || text[..end].ends_with('\n') {
        ""
    } else {
        "\n"
    };
    Some(format!(
        "{}{gap}{}: {}\n{}",
        &text[..end],
        string(step.key.last(), None, false),
        one_line(value, None, false),
        &text[end..]
    ))
}

enum Slot<'a> {
    /// With the last entry of that name, which is the one that is read, and the number of such entries.
    Member(Mapping, &'a str, Option<MappingEntry>, usize),
    Element(Sequence, usize),
}

impl<'a> Slot<'a> {
    fn inside(collection: YamlNode, segment: &'a str) -> Option<Self> {
        match collection {
            YamlNode::Mapping(table) => {
                let is_named = |entry: &MappingEntry| {
                    entry.key_node().is_some_and(|key| {
                        key.as_scalar()
                            .is_some_and(|key| key.as_string() == segment)
                    })
                };
                let mut entries: Vec<_> = table.entries().filter(is_named).collect();
                let count = entries.len();
                Some(Self::Member(table, segment, entries.pop(), count))
            }
            YamlNode::Sequence(list) => Some(Self::Element(list, segment.parse().ok()?)),
            YamlNode::TaggedNode(tagged) => Self::inside(
                tagged
                    .as_mapping()
                    .map(YamlNode::Mapping)
                    .or_else(|| tagged.as_sequence().map(YamlNode::Sequence))?,
                segment,
            ),
            YamlNode::Scalar(_) | YamlNode::Alias(_) => None,
        }
    }

    fn value(&self) -> Option<YamlNode> {
        match self {
            Self::Member(_, _, entry, _) => entry.as_ref()?.value_node(),
            Self::Element(list, index) => list.get(*index),
        }
    }

    fn is_flow(&self) -> bool {
        match self {
            Self::Member(table, ..) => table.is_flow_style(),
            Self::Element(list, _) => list.is_flow_style(),
        }
    }

    fn add(&self, value: &Node) -> Option<()> {
        let new = parsed(&one_line(value, None, self.is_flow()))?;
        match self {
            Self::Member(table, name, ..) => {
                table.set(parsed(&string(name, None, self.is_flow()))?, new)
            }
            Self::Element(list, index) => list.insert(*index, new),
        }
        Some(())
    }

    fn replace(&self, value: &Node) -> Option<()> {
        let quote = self
            .value()
            .and_then(|old| old.as_scalar()?.to_string().chars().next())
            .filter(|first| matches!(first, '"' | '\''));
        let new = parsed(&one_line(value, quote, self.is_flow()))?;
        match self {
            Self::Member(_, _, Some(entry), _) => entry.set_value(new, self.is_flow()),
            Self::Member(..) => self.add(value)?,
            Self::Element(list, index) => drop(list.set(*index, new)),
        }
        Some(())
    }

    fn remove(&self) -> Option<()> {
        match self {
            Self::Member(table, _, Some(entry), count) => table
                .remove_nth_occurrence(entry.key_node()?, count - 1)
                .map(drop),
            // An inherited key goes with the merge key, and later steps restore the others.
            Self::Member(table, ..) => table.remove("<<").map(drop),
            Self::Element(list, index) => list.remove(*index).map(drop),
        }
    }
}

/// A value that we spelled, as the library's node.
fn parsed(spelled: &str) -> Option<YamlNode> {
    yaml_edit::Document::from_str(&format!("k: {spelled}"))
        .ok()?
        .get("k")
}

fn one_line(node: &Node, quote: Option<char>, in_flow: bool) -> String {
    match &node.value {
        Value::Table(_) => "{}".into(),
        Value::List(_) => "[]".into(),
        Value::Text(text) => string(text, quote, in_flow),
        Value::Float(number) if !number.is_finite() => number
            .to_string()
            .to_lowercase()
            .replace("inf", ".inf")
            .replace("nan", ".nan"),
        _ => node.to_string(),
    }
}

/// Spells a string without quotes only where every YAML reader, Bun's with its faults too, takes it as that string.
fn string(text: &str, quote: Option<char>, in_flow: bool) -> String {
    let is_unprintable = |c: char| {
        c.is_control()
            || matches!(
                c,
                '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
    };
    let is_plain = || {
        let old_boolean = ["y", "n", "yes", "no", "on", "off", "<<"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word));
        let numeric = text
            .chars()
            .all(|c| c.is_ascii_digit() || "+-._:eE".contains(c))
            && text.contains(|c: char| c.is_ascii_digit())
            && text.matches('.').count() < 2;
        let has_marks = text.contains("...")
            || text.contains("---")
            || text.starts_with(['-', '?', ':'])
            || in_flow && text.contains([',', '[', ']', '{', '}']);
        !(old_boolean || numeric || has_marks)
            && parse_text(&format!("k: {text}"), Dialect::YAML)
                .is_some_and(|root| root.str_at("k") == Some(text))
    };
    match quote {
        None if !text.contains(is_unprintable) && is_plain() => text.to_owned(),
        Some('\'') if !text.contains(is_unprintable) => format!("'{}'", text.replace('\'', "''")),
        _ => {
            let json = serde_json::Value::from(text).to_string();
            json.chars()
                .map(|c| {
                    if is_unprintable(c) {
                        format!("\\u{:04X}", u32::from(c))
                    } else {
                        c.into()
                    }
                })
                .collect()
        }
    }
}

/// The library takes the blank before the brace along with the last entry of `{ a: 1, b: 2 }`.
fn keep_padding(before: &str, mut after: String, step: &Step) -> String {
    let span_in = |tree: &Node| tree.find(&step.key.parent())?.origin.value;
    let old = span_in(step.current).and_then(|span| before.get(span.range()));
    if matches!(step.action, Action::Remove)
        && old.is_some_and(|old| old.ends_with(" }") && !old.contains('\n'))
        && let Some(brace) = parse_text(&after, Dialect::YAML)
            .as_ref()
            .and_then(span_in)
            .map(|span| span.end().saturating_sub(1))
        && after
            .get(..brace)
            .is_some_and(|head| !head.ends_with([' ', '{']))
    {
        after.insert(brace, ' ');
    }
    after
}

/// How far the file's first nested block table is indented.
fn indent_unit(text: &str, root: &Node) -> Option<usize> {
    root.members().find_map(|(_, table)| {
        let start = table.members().next()?.1.origin.key?.start();
        let indentation = text.get(..start)?.rsplit('\n').next()?;
        Some(indentation.len()).filter(|&width| width > 0 && indentation.trim().is_empty())
    })
}
