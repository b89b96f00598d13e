//! The front matter of skills and agents, found and parsed as Gemini does it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::barriers::skip;
use crate::cascade::Loader;
use crate::formats;
use crate::model::{Code, Dialect, Item, LayerId, Node, Part, Place, Source, Span};
use crate::targets::quoted_lines;

// Each completes "it is skipped, because".
const MISSING: &str = "it does not start with front matter between two lines of ---";
const NOT_UTF8: &str = "its file is not UTF-8, which hides its front matter";

pub struct FrontMatter {
    source: Arc<Source>,
    /// The bytes between the two `---` lines.
    range: Range<usize>,
}

/// Why a skill or an agent is skipped.
pub struct Fault {
    /// Completes "it is skipped, because".
    pub cause: String,
    pub place: Place,
}

/// An active skill or agent, as the prompt lists it.
pub struct Listed {
    pub name: String,
    pub file: PathBuf,
    pub description: Part,
    pub is_from_extension: bool,
}

/// An item that may yet lose its name to another.
pub struct Candidate {
    pub item: Item,
    /// `None` if its front matter could not be read.
    pub listed: Option<Listed>,
}

impl AsMut<Item> for Candidate {
    fn as_mut(&mut self) -> &mut Item {
        &mut self.item
    }
}

impl FrontMatter {
    pub fn find(source: &Arc<Source>) -> Result<Self, Fault> {
        let is_dashes = |line: &str| line.trim_end() == "---";
        let mut lines = source.text().split_inclusive('\n');
        if let Some(first) = lines.next().filter(|first| is_dashes(first)) {
            let mut range = first.len()..first.len();
            for line in lines {
                if is_dashes(line) {
                    let source = Arc::clone(source);
                    return Ok(Self { source, range });
                }
                range.end += line.len();
            }
        }
        let is_misread = source.invalid_utf8_at == Some(0) || source.text().contains('\0');
        let cause = if is_misread { NOT_UTF8 } else { MISSING };
        Err(Fault {
            cause: cause.to_owned(),
            place: Place::on_line(source, 1),
        })
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }

    /// The origins in the result count from the start of the front matter.
    pub fn parse(&self) -> Result<Node, Fault> {
        let parse =
            |text: &str| formats::parse(&Source::inline(text), Dialect::YAML, LayerId::DEFAULTS);
        let parsed = parse(self.text())
            .or_else(|first| parse(&quoted_lines::joined(self.text())).or(Err(first)));
        let error = match parsed {
            Ok(document) => {
                // Gemini's parser takes a repeated key for an error.
                let mut warnings = document.warnings.into_iter();
                match warnings.find(|warning| warning.code == Code::DuplicateKey) {
                    Some(repeated) => {
                        return Err(self.fault("it gives a key twice", Some(repeated.span)));
                    }
                    None => return Ok(document.root),
                }
            }
            Err(errors) => errors.into_iter().next(),
        };
        let span = error.as_ref().map(|error| error.span);
        let why = error.map(|error| error.message).unwrap_or_default();
        Err(self.fault(format!("its front matter is not valid YAML: {why}"), span))
    }

    /// A fault at `span`, which counts from the start of the front matter.
    pub fn fault(&self, cause: impl Into<String>, span: Option<Span>) -> Fault {
        let start = self.range.start;
        let place = match span {
            Some(span) => Place::new(
                &self.source,
                Span::from(start + span.start()..start + span.end()),
            ),
            None => Place::on_line(&self.source, 1),
        };
        let cause = cause.into();
        Fault { cause, place }
    }

    /// The entry in the prompt for an item that has its name and description from here.
    pub fn listed(&self, item: &Item, label: &str) -> Listed {
        let place = Place::new(&self.source, Span::from(self.range.clone()));
        let label = format!("{label} {}", item.name);
        Listed {
            name: item.name.clone(),
            file: item.file.clone().unwrap_or_default(),
            description: Part::from_value(label, Some(place), &item.description),
            is_from_extension: item.provider == "extension",
        }
    }
}

impl Fault {
    /// Warns of the fault, and invalidates the item. `noun` is "skill" or "agent".
    pub fn report(self, loader: &mut Loader, mut item: Item, noun: &str) -> Candidate {
        let warning = skip(&mut item, noun, Code::BadFrontMatter, &self.cause);
        loader.emit(warning.at(self.place));
        Candidate { item, listed: None }
    }
}

/// Adds the items, and gives the prompt's entries for the active ones.
pub fn add_all(loader: &mut Loader, candidates: Vec<Candidate>) -> Vec<Listed> {
    let mut active = Vec::new();
    for Candidate { item, listed } in candidates {
        if item.is_active() {
            active.extend(listed);
        }
        loader.add_item(item);
    }
    active
}
