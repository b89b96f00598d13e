//! A value as styled text.

use super::{Line, Tone};
use crate::model::{Node, Secrecy, Value};

/// More of a value than any row has room for.
const MAX_BYTES: usize = 400;
const MAX_ONE_LINE_WIDTH: usize = 60;
const MAX_SPELLED_LINES: usize = 60;

/// A value on one line. Strings are quoted only where they could be taken for something else.
pub fn value(node: &Node) -> Line {
    let mut writer = Writer { room: MAX_BYTES };
    writer.write(Line::new(), node)
}

/// A value in full, as YAML if it is too long for one line.
pub fn spelled_out(node: &Node) -> Vec<Line> {
    let short = value(node);
    if short.width() <= MAX_ONE_LINE_WIDTH {
        return vec![short];
    }
    let text = match node.as_str() {
        Some(text) if text.contains('\n') => text.to_owned(),
        _ if node.is_scalar() => return vec![short],
        _ => serde_yaml::to_string(node).unwrap_or_default(),
    };
    let mut lines = Vec::new();
    for line in text.lines() {
        if lines.len() == MAX_SPELLED_LINES {
            lines.push(Line::new().dim("…"));
            break;
        }
        lines.push(Line::of(Tone::String, line));
    }
    lines
}

/// Stops early, so that a huge value costs no more than a small one.
struct Writer {
    /// Roughly how many more bytes may be written.
    room: usize,
}

impl Writer {
    fn write(&mut self, line: Line, node: &Node) -> Line {
        match &node.value {
            Value::Text(text) if matches!(node.secrecy, Secrecy::Masked(_)) => {
                self.scalar(line, Tone::Warning, text)
            }
            Value::Text(text) if needs_quotes(text) => {
                self.scalar(line, Tone::String, &node.to_string())
            }
            Value::Text(text) => self.scalar(line, Tone::String, text),
            Value::List(elements) => {
                let entries = elements.iter().map(|element| (None, element));
                self.entries(line.dim("["), entries, "]")
            }
            Value::Table(_) => {
                let entries = node.members().map(|(name, member)| (Some(name), member));
                self.entries(line.dim("{"), entries, "}")
            }
            _ => self.scalar(line, Tone::Number, &node.to_string()),
        }
    }

    fn scalar(&mut self, line: Line, tone: Tone, text: &str) -> Line {
        let kept = &text[..text.floor_char_boundary(self.room)];
        self.room = self.room.saturating_sub(text.len() + ", ".len());
        let line = line.add(tone, kept);
        if kept.len() < text.len() {
            return line.dim("…");
        }
        line
    }

    fn entries<'n>(
        &mut self,
        mut line: Line,
        entries: impl Iterator<Item = (Option<&'n str>, &'n Node)>,
        closing: &str,
    ) -> Line {
        for (index, (name, node)) in entries.enumerate() {
            if index > 0 {
                line = line.dim(", ");
            }
            if self.room == 0 {
                return line.dim("…");
            }
            if let Some(name) = name {
                line = line.plain(name).dim(": ");
            }
            // Every entry costs something, even an empty list under an empty name.
            let cost = name.unwrap_or_default().len().max(1);
            self.room = self.room.saturating_sub(cost);
            line = self.write(line, node);
        }
        line.dim(closing)
    }
}

fn needs_quotes(text: &str) -> bool {
    let looks_like_another_type = text.parse::<f64>().is_ok()
        || matches!(text, "true" | "false" | "null")
        || text.starts_with(['[', '{']);
    let is_hard_to_see = text.is_empty() || text.trim() != text || text.contains(char::is_control);
    looks_like_another_type || is_hard_to_see
}
