//! YAML, TOML and JSON, each read into one value tree with a span on every key and value.

pub mod dotenv;
pub mod front_matter;
pub mod invisible;
mod json;
mod json_parts;
mod look_alikes;
mod toml;
mod yaml;

use crate::model::{Code, KeyPath, LayerId, MAX_DEPTH, Node, Origin, Source, Span, Table, Value};

pub use crate::model::{Blank, Dialect, Format, YamlParser};
pub(crate) use yaml::{is_plain_text as is_plain_yaml_text, key_name as yaml_key};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub code: Code,
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    fn of(code: Code, message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self {
            code,
            message: message.into(),
            span: span.into(),
        }
    }

    fn new(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self::of(Code::Syntax, message, span)
    }

    fn too_deep(span: impl Into<Span>) -> Self {
        let message = format!("nested more than {MAX_DEPTH} levels deep, which is whyconf's limit");
        Self::of(Code::Limit, message, span)
    }

    fn not_utf8(at: usize) -> Self {
        let message = "the file is not UTF-8; save it as UTF-8, not as UTF-16 or a local code page";
        Self::of(Code::Encoding, message, at..at)
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    pub root: Node,
    /// What parses, but hardly as its author meant.
    pub warnings: Vec<SyntaxError>,
}

/// Reads `source`. A failure has at least one error; TOML can give several.
pub fn parse(
    source: &Source,
    dialect: Dialect,
    origin: impl Into<Origin>,
) -> Result<Document, Vec<SyntaxError>> {
    check_encoding(source, dialect).map_err(|error| vec![error])?;
    let text = source.text();
    let mut builder = Builder::new(origin.into());
    let counts_as_empty = match dialect.blank {
        Blank::Refused => false,
        Blank::ZeroBytes => text.is_empty(),
        Blank::WhiteSpace => text.trim().is_empty(),
    };
    let root = match dialect.format {
        Format::Yaml => yaml::parse(text, dialect.yaml_parser, &mut builder).map_err(|e| vec![e]),
        Format::Toml => toml::parse(text, &builder),
        _ if counts_as_empty => Ok(Node::empty_table(builder.origin)),
        format => json::parse(text, format, &mut builder).map_err(|e| vec![e]),
    };
    match root {
        Ok(root) => Ok(builder.finish(root)),
        Err(errors) => Err(with_likely_causes(errors, source)),
    }
}

/// As [`parse`], but the tree need only hold the values at `keys`, and the tables that lead to them.
///
/// For strict JSON this is many times faster, and takes no memory for the rest. The whole text is
/// still checked, and gives the same errors. Each key leads through tables only.
pub fn parse_parts(
    source: &Source,
    dialect: Dialect,
    origin: impl Into<Origin>,
    keys: &[KeyPath],
) -> Result<Document, Vec<SyntaxError>> {
    let origin = origin.into();
    if dialect.format == Format::Json && check_encoding(source, dialect).is_ok() {
        let mut builder = Builder::new(origin);
        if let Some(root) = json_parts::parse(source.text(), keys, &mut builder) {
            return Ok(builder.finish(root));
        }
    }
    parse(source, dialect, origin)
}

fn check_encoding(source: &Source, dialect: Dialect) -> Result<(), SyntaxError> {
    if let Some(at) = source.invalid_utf8_at
        && !dialect.allows_invalid_utf8
    {
        return Err(SyntaxError::not_utf8(at));
    }
    if source.has_bom && !dialect.allows_bom {
        let message = "the file starts with a byte order mark; save it as UTF-8 without one";
        return Err(SyntaxError::of(Code::Encoding, message, 0..0));
    }
    Ok(())
}

fn with_likely_causes(mut errors: Vec<SyntaxError>, source: &Source) -> Vec<SyntaxError> {
    // Bad bytes at or before the first error explain all that follows.
    if let Some(at) = source.invalid_utf8_at
        && errors.iter().all(|error| error.span.start() >= at)
    {
        return vec![SyntaxError::not_utf8(at)];
    }
    for error in &mut errors {
        if error.code == Code::Syntax
            && let Some(cause) = look_alikes::near(source.text(), error.span.start())
        {
            error.message = format!("{}; there is {cause}", error.message);
        }
    }
    errors
}

/// Reads a YAML text that an edit has left with values that the target cannot read, such as an
/// alias whose anchor is gone. Each of those comes out unequal to any real value.
pub(crate) fn parse_draft(text: &str, dialect: Dialect) -> Option<Node> {
    if dialect.format != Format::Yaml {
        return None;
    }
    let mut builder = Builder::new(Origin::default());
    yaml::parse_draft(text, dialect.yaml_parser, &mut builder).ok()
}

/// The value of a text that is no layer, if it parses.
pub fn parse_text(text: &str, dialect: Dialect) -> Option<Node> {
    parse(&Source::inline(text), dialect, LayerId::DEFAULTS)
        .ok()
        .map(|document| document.root)
}

/// The SHA-256 of `bytes`, in lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// What the three tree builders share.
struct Builder {
    origin: Origin,
    warnings: Vec<SyntaxError>,
}

impl Builder {
    fn new(origin: Origin) -> Self {
        let warnings = Vec::new();
        Self { origin, warnings }
    }

    fn finish(self, root: Node) -> Document {
        let warnings = self.warnings;
        Document { root, warnings }
    }

    fn warn(&mut self, code: Code, message: impl Into<String>, span: impl Into<Span>) {
        self.warnings.push(SyntaxError::of(code, message, span));
    }

    fn node(&self, value: impl Into<Value>, span: impl Into<Span>) -> Node {
        Node::new(
            value,
            Origin {
                value: Some(span.into()),
                ..self.origin
            },
        )
    }

    /// Adds a member. Of two with one name, the last wins.
    fn insert(&mut self, table: &mut Table, name: String, key: impl Into<Span>, mut node: Node) {
        node.origin.key = Some(key.into());
        let (index, replaced) = table.insert_full(name, node);
        if let Some(replaced) = replaced
            && let Some((name, _)) = table.get_index(index)
        {
            let message =
                format!("{name} is written again further down, and only the last one counts");
            let span = replaced.origin.key.unwrap_or_default();
            self.warn(Code::DuplicateKey, message, span);
        }
    }
}
