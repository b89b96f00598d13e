//! YAML, TOML and JSON, each read into one value tree with a span on every key and value.

pub mod dotenv;
pub mod front_matter;
pub mod json;
mod look_alikes;
mod toml;
mod yaml;

use crate::model::{Code, LayerId, MAX_DEPTH, Node, Origin, Source, Span, Table};

pub use crate::model::{Blank, Dialect, Format};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub code: Code,
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    fn new(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self {
            code: Code::Syntax,
            message: message.into(),
            span: span.into(),
        }
    }

    fn limit(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self {
            code: Code::Limit,
            ..Self::new(message, span)
        }
    }

    fn with_likely_cause(mut self, text: &str) -> Self {
        if let Some(cause) =
            look_alikes::near(text, self.span.start()).filter(|_| self.code == Code::Syntax)
        {
            self.message = format!("{}; there is {cause}", self.message);
        }
        self
    }

    fn too_deep(span: impl Into<Span>) -> Self {
        Self::limit(
            format!("nested more than {MAX_DEPTH} levels deep, which is whyconf's limit"),
            span,
        )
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
    let origin = origin.into();
    let text = source.text();
    let not_utf8 = source.invalid_utf8_at.map(|at| SyntaxError {
        code: Code::Encoding,
        ..SyntaxError::new(
            "the file is not UTF-8; save it as UTF-8, not as UTF-16 or a local code page",
            at..at,
        )
    });
    if let Some(error) = not_utf8.clone().filter(|_| !dialect.allows_invalid_utf8) {
        return Err(vec![error]);
    }
    if source.has_bom && !dialect.allows_bom {
        let message = "the file starts with a byte order mark; save it as UTF-8 without one";
        return Err(vec![SyntaxError {
            code: Code::Encoding,
            ..SyntaxError::new(message, 0..0)
        }]);
    }
    let mut builder = Builder {
        origin,
        warnings: Vec::new(),
    };
    let root = match (dialect.format, dialect.blank) {
        (Format::Yaml, _) => yaml::parse(text, &mut builder).map_err(|error| vec![error]),
        (Format::Toml, _) => toml::parse(text, &builder),
        (_, Blank::ZeroBytes) if text.is_empty() => Ok(Node::empty_table(origin)),
        (_, Blank::WhiteSpace) if text.trim().is_empty() => Ok(Node::empty_table(origin)),
        (format, _) => json::parse(text, format, &mut builder).map_err(|error| vec![error]),
    };
    // Bad bytes at or before the first error are its likely cause.
    let root = root.map_err(|errors| match not_utf8 {
        Some(cause)
            if errors
                .iter()
                .all(|error| error.span.start() >= cause.span.start()) =>
        {
            vec![cause]
        }
        _ => errors
            .into_iter()
            .map(|error| error.with_likely_cause(text))
            .collect(),
    })?;
    Ok(Document {
        root,
        warnings: builder.warnings,
    })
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
    fn node(&self, value: impl Into<crate::model::Value>, span: impl Into<Span>) -> Node {
        Node::new(
            value,
            Origin {
                value: Some(span.into()),
                ..self.origin
            },
        )
    }

    /// Adds a member. Of two with one name, the last wins.
    fn insert(&mut self, table: &mut Table, name: String, key: Option<Span>, mut node: Node) {
        node.origin.key = key;
        let (index, replaced) = table.insert_full(name, node);
        if let (Some(replaced), Some((name, _))) = (replaced, table.get_index(index)) {
            let message =
                format!("{name} is written again further down, and only the last one counts");
            self.warnings.push(SyntaxError {
                code: Code::DuplicateKey,
                message,
                span: replaced.origin.key.unwrap_or_default(),
            });
        }
    }
}
