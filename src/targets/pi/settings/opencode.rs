//! OpenCode's files: JSON with comments, in which `{env:NAME}` and `{file:PATH}` stand for text
//! from elsewhere.
//!
//! The program replaces these placeholders before it parses. We parse first and replace them in
//! the values, so that every value keeps its place in the file. A placeholder may also stand
//! outside a string. Swapping its braces for quotes makes that parse, without moving any byte:
//!
//! ```text
//! {"topK": {env:TOP_K}}     as written
//! {"topK": "env:TOP_K"}     as parsed
//! ```
//!
//! The program leaves a `{file:PATH}` alone if its line starts with `//`. For that test only a line
//! feed ends a line, whereas its parser also ends a comment at a carriage return. So in a file with
//! CR line ends that starts with a comment, the settings count but no file is filled in.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::cascade::{Loader, OnBroken};
use crate::environment::paths::folder_of;
use crate::formats::{self, Document, SyntaxError};
use crate::model::{
    Blank, Code, Diagnostic, Dialect, Format, Layer, LayerId, Node, Origin, Place, Secrecy, Source,
    Span,
};
use crate::targets::pi::Launch;

const DIALECT: Dialect = Dialect {
    format: Format::LooseJsonc,
    blank: Blank::ZeroBytes,
    ..Dialect::JSON
};
/// A short file could otherwise ask for a large one many thousands of times.
const MAX_INSERTED_BYTES: usize = 4 << 20;
const FILE_LEFT_ALONE: &str = "this {file:PATH} is not filled in, because no line feed separates \
    it from the // comment before it; save the file with LF or CRLF line ends";

pub(super) fn add_layer(
    loader: &mut Loader,
    launch: &Launch,
    mut layer: Layer,
    path: &Path,
) -> LayerId {
    let source = match loader.env.read(path) {
        Ok(source) if layer.is_loaded() => source,
        _ => return loader.add_file(layer, path, DIALECT, OnBroken::Skips),
    };
    layer.dialect = Some(DIALECT);
    let parsed = parse(loader, launch, &source, loader.next_layer().into());
    loader.add_parsed(layer.at(path), source, parsed, OnBroken::Skips)
}

/// Bun is more lenient than JSON in three ways. A file that counts on one is not broken.
fn with_buns_leniency(mut errors: Vec<SyntaxError>) -> Vec<SyntaxError> {
    const TOLERATED: [(&str, &str); 3] = [
        ("single-quoted strings", "single quotes"),
        ("hexadecimal numbers", "a hexadecimal number"),
        (
            "text cannot contain more than one",
            "text after the closing brace",
        ),
    ];
    for error in &mut errors {
        let mut tolerated = TOLERATED.iter();
        if let Some((_, what)) = tolerated.find(|(start, _)| error.message.starts_with(start)) {
            error.code = Code::NotModelled;
            error.message =
                format!("omp accepts {what}, but whyconf does not, and leaves this file out");
        }
    }
    errors
}

fn has_placeholders(text: &str) -> bool {
    text.contains("{env:") || text.contains("{file:")
}

/// Parses `source`, and fills in its placeholders.
pub fn parse(
    loader: &mut Loader,
    launch: &Launch,
    source: &Arc<Source>,
    origin: Origin,
) -> Result<Document, Vec<SyntaxError>> {
    if !has_placeholders(source.text()) {
        return formats::parse(source, DIALECT, origin).map_err(with_buns_leniency);
    }
    let file = source.path.as_deref().unwrap_or(&launch.env.cwd);
    let (quoted, bare_starts) = quote_bare_placeholders(source.text());
    let mut document =
        formats::parse(&Source::inline(&quoted), DIALECT, origin).map_err(with_buns_leniency)?;
    let mut filler = Filler {
        loader,
        launch,
        source,
        file,
        bare_starts,
        comment_lines: comment_lines(source.text()),
        first_left_alone: None,
        inserted_bytes: 0,
    };
    let mut errors = Vec::new();
    document.root.walk_mut(&mut |_, node| {
        if errors.is_empty()
            && let Err(error) = filler.fill(node)
        {
            errors.push(error);
        }
    });
    if !errors.is_empty() {
        return Err(errors);
    }
    if let Some(span) = filler.first_left_alone {
        // A project's file is parsed for its settings, and later again for its servers.
        let report = loader.report();
        let layer = report.layer_of_file(file);
        let has_warning = layer.is_some_and(|id| report.layer(id).is_loaded());
        if !has_warning {
            let warning = Diagnostic::warning(Code::Misread, FILE_LEFT_ALONE);
            loader.emit(warning.at(Place::new(source, span)));
        }
    }
    Ok(document)
}

/// The numbers of the lines that start with `//`, where only a line feed ends a line.
fn comment_lines(text: &str) -> HashSet<usize> {
    let mut numbers = HashSet::new();
    for (index, line) in text.split('\n').enumerate() {
        if line.trim_start().starts_with("//") {
            numbers.insert(index + 1);
        }
    }
    numbers
}

/// The placeholder at the start of `text`, braces included.
fn placeholder_at(text: &str) -> Option<&str> {
    if !text.starts_with("{env:") && !text.starts_with("{file:") {
        return None;
    }
    // Stopping at the next opening brace keeps the search linear.
    let end = 1 + text[1..].find(['{', '}', '"', '\n'])?;
    text[end..].starts_with('}').then(|| &text[..=end])
}

/// Gives the changed text, and where each placeholder that was changed starts.
fn quote_bare_placeholders(text: &str) -> (String, HashSet<usize>) {
    let mut quoted = String::with_capacity(text.len());
    let mut starts = HashSet::new();
    let mut rest = text;
    while !rest.is_empty() {
        let length = match placeholder_at(rest) {
            Some(placeholder) => {
                starts.insert(quoted.len());
                quoted.extend(["\"", &placeholder[1..placeholder.len() - 1], "\""]);
                placeholder.len()
            }
            None => {
                let length = length_of_token(rest);
                quoted.push_str(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    (quoted, starts)
}

/// The length of the string, the comment or the single character that `text` starts with.
fn length_of_token(text: &str) -> usize {
    if text.starts_with("//") {
        return text.find(['\n', '\r']).unwrap_or(text.len());
    }
    if let Some(inside) = text.strip_prefix("/*") {
        let after = inside.split_once("*/").map_or("", |(_, after)| after);
        return text.len() - after.len();
    }
    if !text.starts_with('"') {
        return text.ceil_char_boundary(1);
    }
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == '"' {
            return at + 1;
        }
        if letter == '\\' {
            letters.next();
        }
    }
    text.len()
}

/// Replaces the placeholders in the values of one file.
struct Filler<'a, 'e> {
    loader: &'a mut Loader<'e>,
    launch: &'a Launch,
    source: &'a Source,
    file: &'a Path,
    /// Where the placeholders start that were written outside any string.
    bare_starts: HashSet<usize>,
    comment_lines: HashSet<usize>,
    /// The first value with a `{file:PATH}` that the program takes for part of a comment.
    first_left_alone: Option<Span>,
    inserted_bytes: usize,
}

/// What becomes of the `{file:PATH}` placeholders in one value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Files {
    FilledIn,
    LeftAlone,
}

impl Filler<'_, '_> {
    fn fill(&mut self, node: &mut Node) -> Result<(), SyntaxError> {
        let span = node.origin.value.unwrap_or_default();
        let is_bare = self.bare_starts.contains(&span.start());
        let written = match node.as_str() {
            Some(text) if is_bare => format!("{{{text}}}"),
            Some(text) if has_placeholders(text) => text.to_owned(),
            _ => return Ok(()),
        };
        let error = |code, message: &str| SyntaxError {
            code,
            message: message.to_owned(),
            span,
        };
        let mut files = Files::FilledIn;
        let line = self.source.line_of(span.start());
        if written.contains("{file:") && self.comment_lines.contains(&line) {
            if is_bare {
                return Err(error(Code::Syntax, FILE_LEFT_ALONE));
            }
            self.first_left_alone.get_or_insert(span);
            files = Files::LeftAlone;
        }
        let Some(filled) = self.replace_in(&written, files) else {
            let message = "the placeholders bring in more than 4 MiB, which is whyconf's limit";
            return Err(error(Code::Limit, message));
        };
        if files == Files::LeftAlone && filled == written {
            return Ok(());
        }
        if is_bare {
            let json = serde_json::from_str(&filled)
                .map_err(|_| error(Code::Syntax, "this placeholder gives no JSON value"))?;
            // Its span is taken away, or an element of the new value would be filled in turn.
            let inner = Origin {
                value: None,
                ..node.origin
            };
            node.value = Node::from_json(&json, inner).value;
        } else {
            node.value = filled.into();
        }
        // Placeholders are how people keep secrets out of these files.
        let is_number_or_switch = node.as_f64().is_some() || node.as_bool().is_some();
        if !is_number_or_switch || written.contains("{file:") {
            node.secrecy = Secrecy::Secret;
        }
        node.note = Some("Filled in from a variable or a file.".into());
        Ok(())
    }

    /// `None` if that is too much text. A variable or a file that is missing gives nothing.
    fn replace_in(&mut self, mut rest: &str, files: Files) -> Option<String> {
        let mut filled = String::new();
        while let Some(start) = rest.find('{') {
            filled.push_str(&rest[..start]);
            let counts = |found: &&str| files == Files::FilledIn || found.starts_with("{env:");
            let Some(placeholder) = placeholder_at(&rest[start..]).filter(counts) else {
                filled.push('{');
                rest = &rest[start + 1..];
                continue;
            };
            let text = self.text_for(&placeholder[1..placeholder.len() - 1]);
            self.inserted_bytes += text.len();
            if self.inserted_bytes > MAX_INSERTED_BYTES {
                return None;
            }
            filled.push_str(&text);
            rest = &rest[start + placeholder.len()..];
        }
        Some(filled + rest)
    }

    fn text_for(&mut self, inside_braces: &str) -> String {
        if let Some(name) = inside_braces.strip_prefix("env:") {
            let value = self.launch.variables.raw(name);
            return value.unwrap_or_default().to_owned();
        }
        let written = inside_braces.strip_prefix("file:").unwrap_or_default();
        let path = self.loader.env.expand(written, folder_of(self.file));
        self.loader.named_by(&path, self.file);
        let Some(source) = self.loader.read(&path) else {
            return String::new();
        };
        let text = source.text().trim();
        // White space costs as much to read as anything else.
        self.inserted_bytes += source.text().len() - text.len();
        text.to_owned()
    }
}
