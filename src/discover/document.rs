//! A Markdown file with front matter: a skill, a command, an agent or a rule.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::cascade::Loader;
use crate::formats::{self, front_matter::FrontMatter};
use crate::model::{
    Capability, Code, Diagnostic, Dialect, Item, LayerId, Level, Node, Place, Source, Span,
};

pub struct Document {
    pub source: Arc<Source>,
    /// Null if there is no front matter, or if it is not valid YAML. A target with a more forgiving
    /// reader puts its own result here.
    pub header: Node,
    /// The bytes between the two `---` lines.
    pub header_range: Option<Range<usize>>,
    /// Why the front matter is not valid YAML, and where.
    pub header_error: Option<(String, Place)>,
}

impl Document {
    /// `None` if there is no such file.
    pub fn read(loader: &mut Loader, path: &Path) -> Option<Self> {
        loader.read(path).map(Self::parse)
    }

    /// A document whose front matter has not been looked for.
    pub fn without_header(source: Arc<Source>) -> Self {
        Self {
            source,
            header: Node::default(),
            header_range: None,
            header_error: None,
        }
    }

    pub fn parse(source: Arc<Source>) -> Self {
        let mut document = Self::without_header(Arc::clone(&source));
        let Some(front) = FrontMatter::split(source.text()) else {
            return document;
        };
        let end = source.text().len() - front.body.len() - "\n---".len();
        let start = end - front.header.len();
        document.header_range = Some(start..end);

        let header = Source::inline(front.header);
        match formats::parse(&header, Dialect::YAML, LayerId::DEFAULTS) {
            Ok(parsed) => document.header = parsed.root,
            Err(errors) => {
                document.header_error = errors.into_iter().next().map(|error| {
                    let span = start + error.span.start()..start + error.span.end();
                    (error.message, Place::new(&source, Span::from(span)))
                });
            }
        }
        document
    }

    /// Reads invalid front matter as `KEY: VALUE` lines of text, which several agents fall back on.
    pub fn fall_back_on_lines(&mut self) {
        if self.header_error.is_some()
            && let Some(front) = FrontMatter::split(self.source.text())
        {
            self.header = front.parse_lines();
        }
    }

    pub fn description(&self) -> &str {
        self.header.str_at("description").unwrap_or_default()
    }

    pub fn item(
        &self,
        capability: Capability,
        name: &str,
        provider: &'static str,
        level: Level,
    ) -> Item {
        let mut item = Item::new(capability, name, provider, level, self.source.path.clone());
        item.description = self.description().to_owned();
        item
    }

    /// The warning for front matter that did not parse. `consequence` is a sentence.
    pub fn header_warning(&self, consequence: &str) -> Option<Diagnostic> {
        let (why, place) = self.header_error.as_ref()?;
        let message = format!("the front matter is not valid YAML: {why}");
        let warning = Diagnostic::warning(Code::BadFrontMatter, message);
        Some(warning.at(place.clone()).help(consequence))
    }
}
