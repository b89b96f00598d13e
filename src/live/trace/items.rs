//! Finds what an agent writes about the user's things: its lists of skills, commands and agents,
//! its notes on MCP servers, and its sentences that quote a setting.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::Tracer;
use super::sent::{Claim, DISTINCT_BYTES, reduce};
use crate::model::{Capability, Item, Part};

/// The kinds of item that an agent lists by name and description.
const LISTED: &[Capability] = &[
    Capability::Skills,
    Capability::Commands,
    Capability::SlashCommands,
    Capability::Agents,
    Capability::Rules,
];

/// The most lines that an entry such as `<skill>…</skill>` is expected to have.
const MAX_ELEMENT_LINES: usize = 40;

/// One entry of a list in the request.
struct Entry<'r> {
    name: &'r str,
    lines: Range<usize>,
}

impl<'a> Tracer<'a> {
    /// Returns the files of the items that were found.
    pub(super) fn claim_listed_items(&mut self) -> HashSet<&'a Path> {
        let mut entries: HashMap<&str, Vec<Entry>> = HashMap::new();
        for index in 0..self.sent.lines.len() {
            if let Some(entry) = self.entry_at(index) {
                entries.entry(entry.name).or_default().push(entry);
            }
        }
        let mut items: Vec<(usize, &Item)> = self.report.items.iter().enumerate().collect();
        items.retain(|(_, item)| LISTED.contains(&item.capability));
        items.sort_by_key(|(_, item)| !item.is_active());
        let mut listed = HashSet::new();
        for (index, item) in items {
            let Some(named) = entries.get_mut(item.name.as_str()) else {
                continue;
            };
            // The name alone will do if nothing else can be meant.
            // A rule may also be sent whole. It is listed with its patterns if it has no description.
            let is_listed_kind = item.capability != Capability::Rules
                || item.description.is_empty() && named.iter().all(|it| self.has_patterns(it));
            let is_sole = item.is_active() && is_listed_kind && named.len() == 1;
            let described = named.iter().position(|entry| self.describes(entry, item));
            if let Some(position) = described.or(is_sole.then_some(0)) {
                self.claim_entry(named.remove(position), index);
                listed.extend(item.file.as_deref());
            }
        }
        listed
    }

    /// Reads `- NAME: description`, or an element with `<name>NAME</name>` or `name="NAME"`.
    fn entry_at(&self, index: usize) -> Option<Entry<'a>> {
        let lines = &self.sent.lines;
        if !self.sent.is_free(index) {
            return None;
        }
        let text = lines[index].text.trim();
        if let Some(rest) = text.strip_prefix("- ") {
            let name = rest.split(": ").next()?.split(" (").next()?;
            return Some(Entry {
                name: name.trim_end_matches(':'),
                lines: index..index + 1,
            });
        }
        let (name, opening) = match text.strip_prefix("<name>") {
            Some(rest) => (rest.strip_suffix("</name>")?, index.checked_sub(1)?),
            None => (text.split_once(" name=\"")?.1.strip_suffix("\">")?, index),
        };
        let tag = lines[opening].text.trim().strip_prefix('<')?;
        let closing = format!("</{}>", tag.split([' ', '>']).next()?);
        let mut following = lines[index..].iter().take(MAX_ELEMENT_LINES);
        let length = following.position(|line| line.text.trim() == closing)?;
        Some(Entry {
            name,
            lines: opening..index + length + 1,
        })
    }

    /// As in `- go (**/*.go): …`.
    fn has_patterns(&self, entry: &Entry) -> bool {
        let line = self.sent.lines[entry.lines.start].text;
        line.trim_start()
            .starts_with(&format!("- {} (", entry.name))
    }

    /// Whether the entry has the beginning of the item's description, or the path of its file.
    fn describes(&self, entry: &Entry, item: &Item) -> bool {
        let lines = &self.sent.lines[entry.lines.clone()];
        let description = reduce(item.description.lines().next().unwrap_or_default());
        let beginning = &description[..description.floor_char_boundary(DISTINCT_BYTES)];
        let folder = item
            .file
            .as_deref()
            .and_then(Path::parent)
            .and_then(Path::file_name);
        let path_end = folder.map(|folder| format!("/{}/SKILL.md", folder.display()));
        lines.iter().any(|line| {
            let has_description = !beginning.is_empty() && line.reduced.contains(beginning);
            has_description || path_end.as_ref().is_some_and(|end| line.text.contains(end))
        })
    }

    fn claim_entry(&mut self, entry: Entry, index: usize) {
        let item = &self.report.items[index];
        let mut end = entry.lines.end;
        // A description of several lines goes on below its entry, perhaps cut short.
        let description = reduce(&item.description);
        let block = self.sent.lines[entry.lines.start].block;
        for (at, line) in self.sent.lines.iter().enumerate().skip(end) {
            let beginning = &line.reduced[..line.reduced.floor_char_boundary(2 * DISTINCT_BYTES)];
            if line.block != block || line.claim.is_some() || !description.contains(beginning) {
                break;
            }
            if !beginning.is_empty() && item.description.contains('\n') {
                end = at + 1;
            }
        }
        let claim = Claim {
            source: self.add_source(self.part_for_item(index)),
            line: self.description_line(item),
        };
        for line in entry.lines.start..end {
            self.sent.claim(line, claim);
        }
    }

    fn description_line(&self, item: &Item) -> Option<usize> {
        let source = self.env.read(item.file.as_deref()?).ok()?;
        let mut lines = source.text().lines();
        let index = lines.position(|line| line.starts_with("description"));
        index.map(|index| index + 1).or(item.line).or(Some(1))
    }

    /// The index of the server that a tool or namespace such as `mcp__my_tracker__find` belongs to.
    pub(super) fn server_of(&self, tool: &str) -> Option<usize> {
        // Agents replace the characters that a tool's name cannot have.
        let plain = |name: &str| {
            name.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "_")
        };
        let tool = plain(tool.strip_prefix("mcp_")?.trim_start_matches('_'));
        let owners = self.servers().filter(|(_, server)| {
            let rest = tool.strip_prefix(&plain(&server.name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        });
        let best = owners.max_by_key(|(_, server)| (server.name.len(), server.is_active()));
        best.map(|(index, _)| index)
    }

    fn servers(&self) -> impl Iterator<Item = (usize, &'a Item)> + use<'a> {
        let items = self.report.items.iter().enumerate();
        items.filter(|(_, item)| item.capability == Capability::Mcps)
    }

    /// Claims the lines that list a server's tools, and the instructions that a server gives.
    pub(super) fn claim_server_lines(&mut self) {
        let mut sources = HashMap::new();
        let mut speaking = None;
        for index in 0..self.sent.lines.len() {
            let text = self.sent.lines[index].text;
            let starts_block =
                index == 0 || self.sent.lines[index - 1].block != self.sent.lines[index].block;
            if let Some(server) = self.server_introduced_by(text) {
                speaking = Some(server);
            } else if starts_block || !self.sent.is_free(index) || self.ends_server_text(text) {
                speaking = None;
            }
            let mut words = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
            if let Some(server) = speaking.or_else(|| words.find_map(|word| self.server_of(word)))
                && !text.trim().is_empty()
            {
                let part = self.part_for_item(server);
                let source = *sources
                    .entry(server)
                    .or_insert_with(|| self.add_source(part));
                let line = self.report.items[server].line;
                self.sent.claim(index, Claim { source, line });
            }
        }
    }

    fn server_introduced_by(&self, text: &str) -> Option<usize> {
        let heading = self.recipe.server_text.as_ref()?.heading;
        let name = heading.name_in(text)?;
        let named = self.servers().filter(|(_, server)| server.name == name);
        named
            .max_by_key(|(_, server)| server.is_active())
            .map(|(index, _)| index)
    }

    fn ends_server_text(&self, text: &str) -> bool {
        let Some(framing) = &self.recipe.server_text else {
            return false;
        };
        framing.followed_by.iter().any(|end| text.starts_with(end))
    }

    pub(super) fn claim_quoted_settings(&mut self) {
        for key in self.recipe.quoted_settings {
            let Some(node) = self.report.effective.at(key) else {
                continue;
            };
            let value = node.as_str().unwrap_or_default();
            if matches!(value, "" | "default") {
                continue;
            }
            let part = Part::from_value(*key, self.report.place(node.origin), value);
            let claim = Claim {
                source: self.add_source(part.with_line("", None)),
                line: part.first_line(),
            };
            for index in 0..self.sent.lines.len() {
                if has_word(self.sent.lines[index].text, value) {
                    self.sent.claim(index, claim);
                }
            }
        }
    }
}

/// Whether `word` is in `text`, and not as a part of a longer word.
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}
