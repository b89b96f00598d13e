//! Finds the user's running text in a request: instruction files, rules, prompts from settings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Tracer;
use super::sent::{Alignment, Claim, DISTINCT_BYTES, reduce};
use crate::model::{Capability, Part, PartKind, traced_lines};

/// A text of which less than half is found must have this many bytes found to count.
const CONVINCING_BYTES: usize = 200;

/// How many missing lines are looked for inside other lines, which takes a pass over all of them.
const MAX_INNER_SEARCHES: usize = 200;

/// The kinds of item whose file goes into a prompt whole.
const PROSE: &[Capability] = &[
    Capability::ContextFiles,
    Capability::Instructions,
    Capability::Rules,
    Capability::SystemPrompt,
];

/// Lines from one source that may be in the request. Blank ones are left out.
pub struct Text {
    /// Says where they come from, and holds no text itself.
    source: Part,
    is_predicted: bool,
    lines: Vec<Written>,
    /// The lines, reduced.
    wanted: Vec<String>,
    /// Where they were found, once they have been.
    found: Option<Alignment>,
}

struct Written {
    text: String,
    line: Option<usize>,
}

impl Text {
    fn new(source: Part, is_predicted: bool) -> Self {
        Self {
            source,
            is_predicted,
            lines: Vec::new(),
            wanted: Vec::new(),
            found: None,
        }
    }

    fn push(&mut self, text: &str, line: Option<usize>) {
        let reduced = reduce(text);
        if !reduced.is_empty() {
            self.wanted.push(reduced);
            let text = text.to_owned();
            self.lines.push(Written { text, line });
        }
    }

    fn bytes(&self) -> usize {
        self.wanted.iter().map(String::len).sum()
    }
}

impl Tracer<'_> {
    /// The predicted texts in their order, and then the files that may have been sent after all.
    pub(super) fn texts(&self) -> Vec<Text> {
        let mut texts = self.predicted_texts();
        let items = self.report.items.iter();
        let prose = items.filter(|item| PROSE.contains(&item.capability));
        let mut files: Vec<PathBuf> = prose.filter_map(|item| item.file.clone()).collect();
        files.extend(self.headings().into_keys());
        files.extend(self.report.outside.iter().map(|file| file.path.clone()));
        files.sort();
        files.dedup();
        for file in files {
            if let Ok(source) = self.env.read(&file) {
                let part = Part::from_file("instructions", &file, "").with_line("", None);
                let mut text = Text::new(self.with_item(part), false);
                for (index, line) in source.text().lines().enumerate() {
                    text.push(line, Some(index + 1));
                }
                texts.push(text);
            }
        }
        texts
    }

    fn predicted_texts(&self) -> Vec<Text> {
        let Some(prompt) = &self.report.prompt else {
            return Vec::new();
        };
        let mut texts = Vec::new();
        for run in traced_lines(&prompt.parts).chunk_by(|one, next| one.part == next.part) {
            let part = &prompt.parts[run[0].part];
            // A placeholder that has a file stands for words in it, such as an import that fails.
            let stands_for_users = part.kind == PartKind::Placeholder && part.file.is_some();
            if part.kind != PartKind::User && !stands_for_users {
                continue;
            }
            let mut source = self.with_item(part.with_line("", None));
            source.kind = PartKind::User;
            let mut text = Text::new(source, true);
            for traced in run {
                text.push(&traced.text, traced.line);
            }
            texts.push(text);
        }
        texts
    }

    fn with_item(&self, mut part: Part) -> Part {
        let file = part.file.as_deref();
        part.item = file.and_then(|file| self.item_of_file.get(file).copied());
        // Text is withheld by the path that the prediction has, and an agent may print another.
        let mut outside = self.report.outside.iter();
        let named = outside.find(|outside| Some(&*outside.leads_to) == file);
        if let Some(outside) = named
            && part.item.is_none()
        {
            part.file = Some(outside.path.clone());
        }
        part
    }

    /// The files that the agent introduces by name, each with the index of the line after that.
    fn headings(&self) -> HashMap<PathBuf, usize> {
        let mut headings = HashMap::new();
        let Some(heading) = self.recipe.file_heading else {
            return headings;
        };
        for (index, line) in self.sent.lines.iter().enumerate() {
            if let Some(path) = heading.name_in(line.text) {
                let path = self.env.cwd.join(path);
                // In the sandbox, machine-wide files lie at their usual paths.
                let redirected = self.env.system_path(&path.to_string_lossy());
                let path = if self.env.exists(&redirected) {
                    redirected
                } else {
                    path
                };
                headings.entry(path).or_insert(index + 1);
            }
        }
        headings
    }

    /// Claims the texts that stand below their file's name, and the predicted ones that are there
    /// in full. They go first, because two files often have lines in common.
    pub(super) fn claim_sure_texts(&mut self, texts: &mut [Text]) {
        let mut headings: HashMap<PathBuf, usize> = HashMap::new();
        for (path, index) in self.headings() {
            headings.insert(self.env.real(&path), index);
        }
        for text in texts.iter_mut() {
            if let Some(file) = &text.source.file
                && let Some(start) = headings.remove(&self.env.real(file))
            {
                let alignment = self.sent.follow(&text.wanted, 0, start);
                if alignment.bytes > 0 {
                    self.claim_text(text, alignment);
                }
            }
        }
        self.claim_texts_if(texts, |text, found| {
            text.is_predicted && found == text.bytes()
        });
    }

    /// Claims the texts of which a good part is there.
    pub(super) fn claim_other_texts(&mut self, texts: &mut [Text]) {
        self.claim_texts_if(texts, |text, found| {
            let is_most = 2 * found >= text.bytes() && found >= DISTINCT_BYTES;
            is_most || found >= CONVINCING_BYTES
        });
        let mut searches_left = MAX_INNER_SEARCHES;
        for text in texts.iter_mut().filter(|text| text.is_predicted) {
            self.claim_inside_other_lines(text, &mut searches_left);
        }
    }

    /// `is_enough` is given a text and how many of its bytes were found.
    fn claim_texts_if(&mut self, texts: &mut [Text], is_enough: impl Fn(&Text, usize) -> bool) {
        // A text most likely follows the one before it.
        let mut near = 0;
        for text in texts {
            if text.found.is_none() {
                let alignment = self.sent.find(&text.wanted, near);
                if is_enough(text, alignment.bytes) {
                    self.claim_text(text, alignment);
                }
            }
            if let Some(found) = &text.found
                && let Some(last) = found.places.iter().flatten().last()
            {
                near = last + 1;
            }
        }
    }

    fn claim_text(&mut self, text: &mut Text, alignment: Alignment) {
        let source = self.add_source(text.source.clone());
        if !text.is_predicted {
            self.unpredicted.insert(source);
        }
        for (written, place) in text.lines.iter().zip(&alignment.places) {
            if let Some(place) = *place {
                let line = written.line;
                self.sent.claim(place, Claim { source, line });
            }
        }
        text.found = Some(alignment);
    }

    /// Claims every line that a file outside the project has too, wherever it stands. A line that
    /// was missed would be shown as the agent's own.
    pub(super) fn claim_withheld_lines(&mut self, texts: &[Text]) {
        let mut claims = HashMap::new();
        for text in texts {
            if let Some(file) = &text.source.file
                && self.report.is_outside(file)
            {
                let source = self.add_source(text.source.clone());
                for (wanted, written) in text.wanted.iter().zip(&text.lines) {
                    let line = written.line;
                    claims.entry(wanted).or_insert(Claim { source, line });
                }
            }
        }
        for line in &mut self.sent.lines {
            if line.claim.is_none() && line.reduced.contains(char::is_alphanumeric) {
                line.claim = claims.get(&line.reduced).copied();
            }
        }
    }

    /// An agent may put words of its own on the same line as the user's.
    fn claim_inside_other_lines(&mut self, text: &mut Text, searches_left: &mut usize) {
        let mut alignment = text.found.take().unwrap_or_default();
        alignment.places.resize(text.wanted.len(), None);
        let mut has_found_more = false;
        for (wanted, place) in text.wanted.iter().zip(&mut alignment.places) {
            if place.is_none() && wanted.len() >= DISTINCT_BYTES && *searches_left > 0 {
                *searches_left -= 1;
                let mut lines = self.sent.lines.iter();
                *place =
                    lines.position(|line| line.claim.is_none() && line.reduced.contains(wanted));
                has_found_more |= place.is_some();
            }
        }
        if has_found_more {
            self.claim_text(text, alignment);
        } else {
            text.found = Some(alignment);
        }
    }
}

/// The predicted lines that were not found. An item in `listed` was found by its name, so its
/// entry counts as sent however it is worded.
pub fn not_sent(texts: &[Text], listed: &HashSet<&Path>) -> Vec<Part> {
    let mut parts = Vec::new();
    for text in texts {
        let file = text.source.file.as_deref();
        let is_listed = file.is_some_and(|file| listed.contains(file));
        if !text.is_predicted || is_listed {
            continue;
        }
        let mut part = text.source.clone();
        for (index, written) in text.lines.iter().enumerate() {
            let place = text.found.as_ref().and_then(|found| found.places[index]);
            if place.is_none() {
                part.text += &format!("{}\n", written.text);
                part.lines.extend(written.line);
            }
        }
        if !part.text.is_empty() {
            parts.push(part);
        }
    }
    parts
}
