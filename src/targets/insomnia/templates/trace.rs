//! Works out which template, and which line of it, wrote each stretch of the output.
//!
//! minijinja does not say. But it writes a template's own text as a slice of that template's
//! source, so the address of the bytes gives the template and the offset. Anything else is the value
//! of an expression, whose line follows from the template's own text on either side of it.
//!
//! ```text
//! 1  Hello                       "Hello\n"    own text, line 1
//! 2  {% if false %}
//! 3  never
//! 4  {% endif %}Date: {{ date }} "Date: "     own text, line 4
//!                                "2026-05-04" an expression, right after that text: line 4
//! ```

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::Environment;
use serde::{Deserialize, Serialize};

pub const MAX_OUTPUT_MIB: usize = 64;
/// Each line gets a line number, which takes far more memory than a bare line break does.
pub const MAX_OUTPUT_LINES: usize = 1_000_000;

/// Past this many stretches, the rest of the output is one piece without a line.
const MAX_STRETCHES: usize = 100_000;

/// A stretch of the output with one source.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub text: String,
    /// The name of the template that wrote it.
    pub template: String,
    /// The line on which the text starts, or on which the expression stands, if that is known.
    pub line: Option<usize>,
    /// Whether this is the value of an expression, rather than the template's own text.
    pub is_printed: bool,
}

/// One call of `write`.
struct Stretch {
    output: Range<usize>,
    /// Where the bytes lay in memory when they were handed over.
    address: usize,
    /// The template that printed an expression most recently.
    last_printer: Option<Arc<str>>,
}

/// Collects the output of one rendering.
#[derive(Default)]
pub struct Recorder {
    output: Vec<u8>,
    line_breaks: usize,
    stretches: Vec<Stretch>,
    last_printer: Arc<Mutex<Option<Arc<str>>>>,
}

impl io::Write for Recorder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let output = self.output.len()..self.output.len() + bytes.len();
        if output.end > MAX_OUTPUT_MIB << 20 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.line_breaks += memchr::memchr_iter(b'\n', bytes).count();
        if self.line_breaks > MAX_OUTPUT_LINES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        if self.stretches.len() < MAX_STRETCHES {
            let last_printer = self.last_printer.lock();
            self.stretches.push(Stretch {
                output,
                address: bytes.as_ptr().addr(),
                last_printer: last_printer.unwrap_or_else(PoisonError::into_inner).clone(),
            });
        }
        self.output.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Recorder {
    /// Has `jinja` report which template each expression belongs to.
    pub fn watch_expressions(&self, jinja: &mut Environment) {
        let last_printer = Arc::clone(&self.last_printer);
        jinja.set_formatter(move |out, state, value| {
            *last_printer.lock().unwrap_or_else(PoisonError::into_inner) =
                Some(state.name().into());
            minijinja::escape_formatter(out, state, value)
        });
    }

    /// Forgets the stretches that end after `length` bytes of output.
    pub fn truncate(&mut self, length: usize) {
        self.stretches
            .retain(|stretch| stretch.output.end <= length);
        let kept = self.stretches.last().map_or(0, |last| last.output.end);
        self.output.truncate(kept);
    }

    /// Cuts the output into pieces. `root` names the template that was rendered.
    pub fn into_pieces(self, jinja: &Environment, root: &str) -> Vec<Piece> {
        let loaded: Vec<_> = jinja.templates().collect();
        let mut templates = Vec::new();
        for (name, template) in &loaded {
            templates.push(Template::new(name, template.source()));
        }
        let text_of = |range: Range<usize>| String::from_utf8_lossy(&self.output[range]);

        let mut tracer = Tracer::default();
        for stretch in &self.stretches {
            let text = text_of(stretch.output.clone());
            let owner = templates
                .iter()
                .find(|template| template.addresses().contains(&stretch.address));
            match owner {
                Some(template) => {
                    let offset = stretch.address - template.addresses().start;
                    tracer.own_text(template, offset, &text);
                }
                None => tracer.printed(stretch.last_printer.as_deref().unwrap_or(root), &text),
            }
        }
        for template in &templates {
            tracer.settle(template, template.source.len());
        }

        let traced = self.stretches.last().map_or(0, |last| last.output.end);
        if traced < self.output.len() {
            tracer.printed(root, &text_of(traced..self.output.len()));
        }
        tracer.pieces
    }
}

/// The source of a loaded template, as minijinja holds it.
struct Template<'a> {
    name: &'a str,
    source: &'a str,
    line_breaks: Vec<usize>,
}

impl<'a> Template<'a> {
    fn new(name: &'a str, source: &'a str) -> Self {
        let line_breaks = source.match_indices('\n').map(|(offset, _)| offset);
        Self {
            name,
            source,
            line_breaks: line_breaks.collect(),
        }
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.source.as_ptr().addr();
        start..start + self.source.len()
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_breaks.partition_point(|&at| at < offset) + 1
    }

    /// The line of an expression that was printed after the text that ends at `after`, and before
    /// the text that starts at `before`. `None` if a branch or a loop leaves it in doubt.
    fn line_of_expression(&self, after: usize, before: usize) -> Option<usize> {
        let following = self.source.get(after..)?.trim_start();
        if following.starts_with("{{") {
            return Some(self.line_of(self.source.len() - following.len()));
        }
        let preceding = self.source.get(..before)?.trim_end();
        if preceding.ends_with("}}") {
            return Some(self.line_of(preceding.rfind("{{")?));
        }
        let between = self.source.get(after..before)?;
        let first = self.line_of(after + between.find("{{")?);
        let last = self.line_of(after + between.rfind("{{")?);
        (first == last).then_some(first)
    }
}

/// How far one template has got.
#[derive(Default)]
struct Progress {
    /// The offset at which its latest own text ended.
    offset: usize,
    /// The pieces that it has printed since then, as indices. Their lines are not known yet.
    unsettled: Vec<usize>,
}

#[derive(Default)]
struct Tracer<'a> {
    pieces: Vec<Piece>,
    progress: HashMap<&'a str, Progress>,
}

impl<'a> Tracer<'a> {
    fn own_text(&mut self, template: &Template<'a>, offset: usize, text: &str) {
        self.settle(template, offset);
        self.progress.entry(template.name).or_default().offset = offset + text.len();
        self.pieces.push(Piece {
            text: text.to_owned(),
            template: template.name.to_owned(),
            line: Some(template.line_of(offset)),
            is_printed: false,
        });
    }

    fn printed(&mut self, template: &'a str, text: &str) {
        let unsettled = &mut self.progress.entry(template).or_default().unsettled;
        // One value can take many writes: a list takes one for each element and each comma.
        if let Some(&index) = unsettled.last()
            && index + 1 == self.pieces.len()
        {
            self.pieces[index].text.push_str(text);
            return;
        }
        unsettled.push(self.pieces.len());
        self.pieces.push(Piece {
            text: text.to_owned(),
            template: template.to_owned(),
            line: None,
            is_printed: true,
        });
    }

    /// Gives a line to what `template` printed before it reached its own text at `offset`.
    fn settle(&mut self, template: &Template<'a>, offset: usize) {
        let progress = self.progress.entry(template.name).or_default();
        for index in progress.unsettled.drain(..) {
            self.pieces[index].line = template.line_of_expression(progress.offset, offset);
        }
    }
}
