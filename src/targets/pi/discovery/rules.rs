//! Rules, and the role that a rule's front matter gives it.

use std::path::Path;
use std::sync::Arc;

use super::locations::Location;
use super::markdown::Markdown;
use super::patterns::NamePatterns;
use super::switches::listed;
use super::{Content, Discovery};
use crate::model::{Capability, Code, Diagnostic, Fix, Item, KeyPath, Node, Place};

const DISABLED_RULES: &str = "ttsr.disabledRules";
/// The time that it takes to compile a regular expression grows faster than its length.
const MAX_CONDITION_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleStyle {
    /// Only a rule's condition, `alwaysApply` and description matter.
    Basic,
    /// A rule can also be switched off, by its header or by the settings under `ttsr`, and be
    /// limited to some agents. It may have a condition on syntax trees, or flags such as `(?i)`.
    Extended,
}

/// A rule takes the first role that fits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleRole {
    /// It fires when the model's output matches a condition. Nothing of it is in the prompt.
    Stream,
    AlwaysApply,
    /// It is listed in the prompt by name and description.
    Rulebook,
}

/// What its place adds to a rule's front matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RuleKind {
    Ordinary,
    /// A file with a fixed name, which is skipped if it is empty.
    Single,
    /// The same, and it always applies.
    Sticky,
    /// Copilot's `applyTo` takes the place of `alwaysApply` and `globs`.
    Copilot,
}

pub struct RuleFile {
    pub markdown: Markdown,
    /// It is set once the rule has won its name.
    pub role: Option<RuleRole>,
    pub globs: Vec<String>,
    always_applies: bool,
    /// The program makes up a description, because the header has none.
    pub has_generated_description: bool,
}

impl RuleFile {
    fn new(markdown: Markdown, kind: RuleKind) -> Self {
        let header = markdown.header();
        let mut globs: Vec<String> = header.strings_at("globs").map(str::to_owned).collect();
        let mut always_applies =
            kind == RuleKind::Sticky || header.bool_at("alwaysApply") == Some(true);
        if kind == RuleKind::Copilot {
            let listed = header
                .strings_at("applyTo")
                .flat_map(|text| text.split(','));
            globs = non_blank(listed).into_iter().map(str::to_owned).collect();
            always_applies = globs
                .iter()
                .any(|glob| ["*", "**", "**/*"].contains(&&**glob));
        }
        Self {
            role: None,
            globs,
            always_applies,
            has_generated_description: kind == RuleKind::Copilot
                && header.str_at("description").is_none(),
            markdown,
        }
    }

    fn role_in_prompt(&self) -> Option<RuleRole> {
        if self.always_applies {
            Some(RuleRole::AlwaysApply)
        } else if self.has_generated_description || !self.markdown.document.description().is_empty()
        {
            Some(RuleRole::Rulebook)
        } else {
            None
        }
    }
}

impl Discovery<'_, '_> {
    pub(super) fn rule(&mut self, location: &Location, name: &str, path: &Path, kind: RuleKind) {
        let Some(source) = self.read_item(Capability::Rules, path) else {
            return;
        };
        if source.text().is_empty() && matches!(kind, RuleKind::Single | RuleKind::Sticky) {
            return;
        }
        let markdown = Markdown::parse(source, self.launch.brand);
        let mut candidate = location.candidate(Capability::Rules, name, path);
        candidate.item.description = markdown.document.description().to_owned();
        if !markdown.has_body {
            candidate.flaw.get_or_insert("Its body is empty.");
        }
        if self.rules.rules == RuleStyle::Extended
            && markdown.header().bool_at("enabled") == Some(false)
        {
            let reason = "Its front matter says enabled: false.";
            candidate.item.disable(reason);
        }
        candidate.content = Content::Rule(Box::new(RuleFile::new(markdown, kind)));
        self.found.push(candidate);
    }

    /// Gives each winner its role. One without a role is never used.
    pub(super) fn finish_rules(&mut self) {
        let style = self.rules.rules;
        let settings = Arc::clone(&self.settings);
        let streams_are_on = style == RuleStyle::Basic || settings.truthy_at("ttsr.enabled");
        let mut limits = Vec::new();
        for candidate in self.active(Capability::Rules) {
            let Content::Rule(rule) = &mut candidate.content else {
                continue;
            };
            let item = &mut candidate.item;
            let header = rule.markdown.header();
            if style == RuleStyle::Extended {
                limits.extend(disable_if_filtered(item, header, &settings));
            }
            let conditions = Conditions::of(header, style);
            limits.extend(conditions.limit_error(item));
            let can_fire = conditions.can_fire();
            rule.role = if can_fire && streams_are_on {
                Some(RuleRole::Stream)
            } else {
                rule.role_in_prompt()
            };
            if item.is_active() {
                explain_role(item, rule, can_fire);
            }
        }
        self.loader.emit_all(limits);
    }
}

fn explain_role(item: &mut Item, rule: &RuleFile, can_fire: bool) {
    let reason = match rule.role {
        Some(RuleRole::Stream) => {
            "Fires when the model's output matches its condition. It is not in the prompt."
        }
        Some(RuleRole::AlwaysApply) => "Always applies: its body is in the prompt.",
        Some(RuleRole::Rulebook) => {
            "In the rulebook: the prompt has its name and description only."
        }
        None if can_fire => {
            let fix = Fix::set(KeyPath::dotted("ttsr.enabled"), true);
            return item.disable_with_fix("It has only a condition, and ttsr.enabled is off.", fix);
        }
        None if rule.markdown.is_all_text => {
            return item.invalidate(
                "Its front matter is not valid YAML (an unquoted * is the usual cause), so \
                 alwaysApply is read as a string and does not count.",
            );
        }
        None => {
            return item.invalidate(
                "It has no description, alwaysApply or condition, so nothing uses it.",
            );
        }
    };
    item.reason = reason.to_owned();
}

/// Applies the list of disabled rules and the rule's own `agents`. Gives an error if that has too
/// many patterns.
fn disable_if_filtered(item: &mut Item, header: &Node, settings: &Node) -> Option<Diagnostic> {
    if let Some(entry) = listed(settings, DISABLED_RULES).find(|name| name.trim() == item.name) {
        let fix = Fix::remove(KeyPath::dotted(DISABLED_RULES), entry);
        item.disable_with_fix(format!("It is in {DISABLED_RULES}."), fix);
    }
    let agents: Vec<String> = tokens(header, "agents", RuleStyle::Extended)
        .into_iter()
        .map(|pattern| pattern.to_lowercase().replace(' ', ""))
        .collect();
    let patterns = NamePatterns::new(agents.iter().map(String::as_str));
    if !patterns.is_empty() && patterns.find("main").is_none() {
        item.disable("Its front matter limits it to agents other than the main one.");
    }
    patterns.limit_error("agents", item.file.as_deref().map(Place::file))
}

/// What a rule says about when it fires.
struct Conditions<'h> {
    patterns: Vec<&'h str>,
    has_syntax_pattern: bool,
    scopes: Vec<&'h str>,
    style: RuleStyle,
}

impl<'h> Conditions<'h> {
    fn of(header: &'h Node, style: RuleStyle) -> Self {
        let key = ["condition", "ttsr_trigger", "ttsrTrigger"]
            .into_iter()
            .find(|key| header.get(key).is_some_and(|value| !value.is_null()));
        Self {
            patterns: key.map_or(Vec::new(), |key| non_blank(header.strings_at(key))),
            has_syntax_pattern: style == RuleStyle::Extended
                && !non_blank(header.strings_at("astCondition")).is_empty(),
            scopes: tokens(header, "scope", style),
            style,
        }
    }

    fn is_too_long(&self) -> bool {
        self.patterns
            .iter()
            .map(|pattern| pattern.len())
            .sum::<usize>()
            > MAX_CONDITION_BYTES
    }

    fn limit_error(&self, item: &Item) -> Option<Diagnostic> {
        if !self.is_too_long() {
            return None;
        }
        let message = format!(
            "this rule's conditions are longer than {MAX_CONDITION_BYTES} bytes, which is \
             whyconf's limit, so they are taken to be valid"
        );
        Some(Diagnostic::warning(Code::Limit, message).at(item.file.as_deref().map(Place::file)))
    }

    /// A rule needs a condition that compiles, and a scope that some output falls in.
    fn can_fire(&self) -> bool {
        // A file glob stands for "any edit of such a file", which is both.
        if self.patterns.iter().any(|pattern| looks_like_glob(pattern)) {
            return true;
        }
        let has_condition = self.has_syntax_pattern
            || self.is_too_long()
            || self.patterns.iter().any(|pattern| self.compiles(pattern));
        let has_scope = self.scopes.is_empty() || self.scopes.iter().any(|scope| is_scope(scope));
        has_condition && has_scope
    }

    fn compiles(&self, mut pattern: &str) -> bool {
        if self.style == RuleStyle::Extended
            && let Some((flags, rest)) = pattern.strip_prefix("(?").and_then(|p| p.split_once(')'))
            && !flags.is_empty()
            && flags.chars().all(|flag| "ims".contains(flag))
        {
            pattern = rest;
        }
        regress::Regex::new(pattern).is_ok()
    }
}

fn non_blank<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
    texts
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .collect()
}

/// The comma-separated tokens of a string, or of each string in a list.
fn tokens<'h>(header: &'h Node, key: &str, style: RuleStyle) -> Vec<&'h str> {
    let mut tokens = non_blank(header.strings_at(key).flat_map(split_at_outer_commas));
    if style == RuleStyle::Extended {
        for token in &mut tokens {
            let unquoted = ['"', '\'']
                .into_iter()
                .find_map(|quote| token.strip_prefix(quote)?.strip_suffix(quote));
            *token = unquoted.map_or(token, str::trim);
        }
    }
    tokens
}

/// Splits at the commas that are outside brackets and quotes.
fn split_at_outer_commas(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut open_quote = None;
    for (at, letter) in text.char_indices() {
        if let Some(quote) = open_quote {
            if letter == quote {
                open_quote = None;
            }
            continue;
        }
        match letter {
            '"' | '\'' => open_quote = Some(letter),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                pieces.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

fn looks_like_glob(text: &str) -> bool {
    let has_regex_syntax = text.contains(['\\', '^', '$', '+', '|', '(', ')']);
    let has_wildcard = text.contains(['?', '*', '[', ']', '{', '}']);
    let is_extension_only = text
        .strip_prefix("*.")
        .is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace));
    !has_regex_syntax && has_wildcard && (text.contains('/') || is_extension_only)
}

/// `WORD` or `tool:WORD`, which `(PATTERN)` may follow.
fn is_scope(token: &str) -> bool {
    let with_pattern = token
        .strip_suffix(')')
        .and_then(|rest| rest.split_once('('));
    let word = with_pattern.map_or(token, |(word, _)| word);
    let word = word.strip_prefix("tool:").unwrap_or(word);
    let is_word_letter = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    !word.is_empty() && word.chars().all(is_word_letter)
}
