//! What a rule file is used for.

use super::document::Document;
use crate::model::{Node, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Fires when the model's output matches a condition. Nothing of it is in the prompt.
    Stream,
    AlwaysApply,
    /// Listed in the prompt by name and description.
    Rulebook,
}

pub struct RuleFile {
    pub role: Option<Role>,
    pub description: String,
    pub globs: Vec<String>,
    pub body: String,
    pub body_line: usize,
    /// The front matter is not valid YAML.
    pub rescued: bool,
}

impl RuleFile {
    pub fn parse(source: &Source) -> Self {
        let Document {
            header,
            body,
            rescued,
        } = Document::parse(source.text());
        let description = header.str_at("description").unwrap_or_default().to_owned();
        let role = match () {
            () if is_stream_rule(&header) => Some(Role::Stream),
            () if header.bool_at("alwaysApply") == Some(true) => Some(Role::AlwaysApply),
            () => (!description.is_empty()).then_some(Role::Rulebook),
        };
        let after_header = source
            .text()
            .find("\n---")
            .filter(|_| header.is_table())
            .unwrap_or(0);
        let start = source.text()[after_header..]
            .find(body.lines().next().unwrap_or_default())
            .unwrap_or(0);
        let globs = header.strings_at("globs").map(str::to_owned).collect();
        Self {
            role,
            description,
            globs,
            body_line: source.line_of(after_header + start),
            body,
            rescued,
        }
    }
}

fn is_stream_rule(header: &Node) -> bool {
    let present = ["condition", "ttsr_trigger", "ttsrTrigger"]
        .iter()
        .find_map(|key| header.get(key).filter(|node| !node.is_null()));
    let conditions: Vec<_> = present
        .into_iter()
        .flat_map(Node::strings)
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .collect();
    if conditions
        .iter()
        .any(|condition| looks_like_glob(condition))
    {
        return true;
    }
    let scopes: Vec<_> = header
        .strings_at("scope")
        .flat_map(split_scope)
        .map(str::trim)
        .filter(|token| !token.is_empty())
        .collect();
    conditions
        .iter()
        .any(|condition| regress::Regex::new(condition).is_ok())
        && (scopes.is_empty() || scopes.iter().any(|token| is_scope_token(token)))
}

fn looks_like_glob(text: &str) -> bool {
    let extension_only = text
        .strip_prefix("*.")
        .is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace));
    !text.contains(['\\', '^', '$', '+', '|', '(', ')'])
        && text.contains(['?', '*', '[', ']', '{', '}'])
        && (text.contains('/') || extension_only)
}

/// Splits at commas outside brackets and quotes.
fn split_scope(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote) = (0usize, None);
    text.split(move |c| {
        match (c, quote) {
            (_, Some(open)) => quote = (c != open).then_some(open),
            ('"' | '\'', _) => quote = Some(c),
            ('(' | '[' | '{', _) => depth += 1,
            (')' | ']' | '}', _) => depth = depth.saturating_sub(1),
            (',', _) => return depth == 0,
            _ => {}
        }
        false
    })
}

fn is_scope_token(token: &str) -> bool {
    let word = token
        .strip_suffix(')')
        .and_then(|rest| rest.split_once('('))
        .map_or(token, |(word, _)| word);
    let word = word.strip_prefix("tool:").unwrap_or(word);
    !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
