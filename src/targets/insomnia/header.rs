//! The YAML headers of workflows, skills and knowledge files, read as `pod` reads them.
//!
//! `pod` hands each header to serde_yaml together with a struct, and the result has that library's
//! habits. `description: 2026` is the text "2026", `yes` is no boolean, and a known key may not be
//! written twice while an unknown one may. The same library is used here, so that all of this holds.

// Most members below are declared only to have their types checked.
#![expect(dead_code)]

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

use crate::capped::{Ask, Job, Worker};
use crate::model::Source;

const FENCE: &str = "---";
const MAX_SLUG_LENGTH: usize = 64;
pub const SLUG_RULE: &str = "1 to 64 of a-z and 0-9, with single hyphens inside";

/// A header with more brackets than this is read in a capped process.
const HARMLESS_BRACKETS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DocumentKind {
    Knowledge,
    Workflow,
    Skill,
}

/// What a valid header means for the prompt.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// Only a skill has one.
    pub name: Option<String>,
    pub description: String,
    /// Whether the document asks to be listed in the prompt.
    pub is_resident: bool,
}

/// Why there is no header. Each reason can follow "because".
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flaw {
    /// `pod` refuses the document.
    Invalid { reason: String, line: Option<usize> },
    /// whyconf gave up at one of its own limits.
    Unknown(String),
}

impl Flaw {
    fn on_line(reason: &str, line: usize) -> Self {
        Self::Invalid {
            reason: reason.to_owned(),
            line: Some(line),
        }
    }
}

/// The rule for the names of workflows and skills.
pub fn is_slug(name: &str) -> bool {
    let is_word = |word: &str| {
        let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
        !word.is_empty() && word.bytes().all(is_allowed)
    };
    name.len() <= MAX_SLUG_LENGTH && name.split('-').all(is_word)
}

/// Reads the header of `source`. `worker` is started only for one that could take long.
pub fn read(
    source: &Source,
    kind: DocumentKind,
    worker: &mut Worker<ParseHeader>,
) -> Result<Header, Flaw> {
    let yaml = between_fences(source)?;
    if is_harmless(yaml) {
        return parse(yaml, kind);
    }
    if worker.has_stopped() {
        let reason = "its header was not read, as another has reached whyconf's limit";
        return Err(Flaw::Unknown(reason.to_owned()));
    }
    let yaml = yaml.to_owned();
    match worker.run(ParseHeader { yaml, kind }, Arc::new(|()| ())) {
        Ok(parsed) => parsed,
        Err(stopped) => Err(Flaw::Unknown(format!("its header {stopped}"))),
    }
}

/// serde_yaml takes quadratic time over nested brackets, and copies a value for each alias to it.
fn is_harmless(yaml: &str) -> bool {
    let may_have_aliases = yaml.contains('&') && yaml.contains('*');
    !may_have_aliases && yaml.matches(['[', '{']).count() <= HARMLESS_BRACKETS
}

/// The header's text. It starts right after the opening fence, so its lines are those of the file.
fn between_fences(source: &Source) -> Result<&str, Flaw> {
    if let Some(offset) = source.invalid_utf8_at {
        return Err(Flaw::on_line("it is not UTF-8", source.line_of(offset)));
    }
    let Some(rest) = source.text().strip_prefix(FENCE) else {
        return Err(Flaw::on_line("it does not start with a --- line", 1));
    };
    if source.has_bom {
        let reason = "a byte order mark hides its header; save it as UTF-8 without one";
        return Err(Flaw::on_line(reason, 1));
    }
    let mut length = 0;
    let mut near_miss = None;
    for (index, line) in rest.split_inclusive('\n').enumerate() {
        if line.trim_end_matches(['\n', '\r']) == FENCE {
            return Ok(&rest[..length]);
        }
        if near_miss.is_none() && line.starts_with(FENCE) {
            near_miss = Some(index + 1);
        }
        length += line.len();
    }
    Err(match near_miss {
        Some(line) => {
            let reason =
                "the line that ends its header must be exactly ---, with no space after it";
            Flaw::on_line(reason, line)
        }
        None => Flaw::on_line("no --- line ends its header", 1),
    })
}

/// The line on which the header's description starts.
pub fn description_line(source: &Source) -> Option<usize> {
    let is_description = |line: &str| {
        let key = line.split(':').next().unwrap_or_default();
        key.trim_matches([' ', '"', '\'']) == "description"
    };
    let yaml = between_fences(source).ok()?;
    Some(yaml.lines().position(is_description)? + 1)
}

/// The parsing of one header, for a capped process.
#[derive(Serialize, Deserialize)]
pub struct ParseHeader {
    yaml: String,
    kind: DocumentKind,
}

impl Job for ParseHeader {
    const NAME: &'static str = "header";
    type Question = ();
    type Answer = ();
    type Output = Result<Header, Flaw>;

    fn run(self, _: Ask<Self>) -> Self::Output {
        parse(&self.yaml, self.kind)
    }
}

fn parse(yaml: &str, kind: DocumentKind) -> Result<Header, Flaw> {
    parse_as(yaml, kind).map_err(|error| {
        let message = error.to_string();
        // The library ends its message with the position, which a diagnostic shows by itself.
        let message = match message.split_once(" at line ") {
            Some((problem, _)) => problem,
            None => &message,
        };
        Flaw::Invalid {
            reason: format!("of its header: {message}"),
            line: error.location().map(|location| location.line()),
        }
    })
}

fn parse_as(yaml: &str, kind: DocumentKind) -> Result<Header, serde_yaml::Error> {
    Ok(match kind {
        DocumentKind::Knowledge => {
            let knowledge: Knowledge = serde_yaml::from_str(yaml)?;
            Header {
                name: None,
                description: knowledge.description,
                is_resident: knowledge.model_invokation,
            }
        }
        DocumentKind::Workflow => {
            let workflow: Workflow = serde_yaml::from_str(yaml)?;
            Header {
                name: None,
                description: workflow.description,
                is_resident: workflow.model_invokation,
            }
        }
        DocumentKind::Skill => {
            let skill: Skill = serde_yaml::from_str(yaml)?;
            Header {
                name: Some(skill.name),
                description: skill.description,
                is_resident: true,
            }
        }
    })
}

#[derive(Deserialize)]
#[serde(expecting = "a table of keys")]
struct Knowledge {
    description: String,
    kind: String,
    model_invokation: bool,
    user_invocable: bool,
    created_at: Timestamp,
    updated_at: Timestamp,
    last_sources: Vec<KnowledgeSource>,
}

#[derive(Deserialize)]
#[serde(expecting = "a table with segment_id and range")]
struct KnowledgeSource {
    segment_id: String,
    range: [u64; 2],
}

#[derive(Deserialize)]
#[serde(expecting = "a table of keys")]
struct Workflow {
    description: String,
    #[serde(default)]
    model_invokation: bool,
    #[serde(default)]
    user_invocable: bool,
    #[serde(default)]
    requires: Vec<Slug>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(expecting = "a table of keys", rename_all = "kebab-case")]
struct Skill {
    name: String,
    description: String,
    license: Option<String>,
    compatibility: Option<String>,
    metadata: Option<serde_yaml::Value>,
    allowed_tools: Option<serde_yaml::Value>,
}

struct Slug;

impl<'de> Deserialize<'de> for Slug {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_str(TextRule {
            expected: SLUG_RULE,
            accepts: is_slug,
        })?;
        Ok(Self)
    }
}

struct Timestamp;

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_str(TextRule {
            expected: "a date, a time and a zone, such as 2026-05-04T03:02:01Z",
            accepts: |text| text.parse::<chrono::DateTime<chrono::Utc>>().is_ok(),
        })?;
        Ok(Self)
    }
}

/// Checks a piece of text while it is being read, so that the error has the line of that text.
struct TextRule {
    expected: &'static str,
    accepts: fn(&str) -> bool,
}

impl Visitor<'_> for TextRule {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if (self.accepts)(text) {
            Ok(())
        } else {
            Err(E::custom(format_args!("expected {}", self.expected)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_text(text: &str, kind: DocumentKind) -> Result<Header, Flaw> {
        read(&Source::inline(text), kind, &mut Worker::default())
    }

    #[test]
    fn a_flaw_names_its_cause_and_its_line() {
        for (header, expected_line, cause) in [
            ("description: d\nrequires: [Bad]\n---", 3, "requires[0]"),
            ("description: d\nuser_invocable: yes\n---", 3, "a boolean"),
            ("description: d\ncreated_at: 2026-05-04\n---", 3, "a zone"),
            ("description: a\ndescription: b\n---", 2, "duplicate"),
            ("description: [a]\n---", 2, "a string"),
            ("requires: []\n---", 2, "`description`"),
            ("description: d\n--- \nbody", 3, "exactly ---"),
            ("description: d\n----\nbody", 3, "exactly ---"),
            ("description: d\n", 1, "no --- line"),
        ] {
            let result = read_text(&format!("---\n{header}"), DocumentKind::Workflow);
            let Err(Flaw::Invalid { reason, line }) = result else {
                panic!("{header}: {result:?}");
            };
            assert!(reason.contains(cause), "{header}: {reason}");
            assert_eq!(line, Some(expected_line), "{header}: {reason}");
        }
    }

    #[test]
    fn a_plain_scalar_is_text_as_it_was_written() {
        for written in ["2026", "1.50", "0x1F", "true", "null"] {
            let text = format!("---\r\nname: 404\r\ndescription: {written}\r\nx: 1\r\nx: 2\r\n---");
            let header = read_text(&text, DocumentKind::Skill).unwrap();
            assert_eq!(header.name.as_deref(), Some("404"));
            assert_eq!(header.description, written);
        }
    }
}
