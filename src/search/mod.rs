//! Finds a key, a variable or an item by what it is called or what it does.

mod rank;
mod variables;
mod words;

use std::collections::HashSet;

pub use rank::{Entry, Query, rank, rank_with};
pub use variables::Variable;

use crate::model::{Diagnostic, Field, Item, KeyPath, LayerKind, Node, Report, Schema, Setting};

#[derive(Clone, Copy)]
pub enum Found<'r> {
    /// A key, or one element of a list.
    Field(&'r Field),
    /// A key with a name of the user's choosing in it, such as `mcp_servers.*.url`.
    Pattern(&'r Setting),
    Variable(&'static Variable),
    Item(&'r Item),
}

pub struct Matches<'r> {
    /// The best first.
    pub found: Vec<Found<'r>>,
    /// Nothing has every word, and these have most of them.
    pub are_partial: bool,
}

impl Found<'_> {
    /// The name that other commands know it by.
    pub fn key(&self) -> String {
        match self {
            Self::Field(field) => field.listed_key().to_string(),
            Self::Pattern(setting) => setting.key.to_owned(),
            Self::Variable(variable) => variable.name.to_owned(),
            Self::Item(item) => format!("{}:{}", item.capability.id(), item.name),
        }
    }

    pub fn about(&self) -> &str {
        match self {
            Self::Field(field) => field.setting.map_or("", |setting| setting.about),
            Self::Pattern(setting) => setting.about,
            Self::Variable(variable) => variable.about,
            Self::Item(item) => &item.description,
        }
    }

    fn entry(&self, report: &Report) -> Entry {
        match self {
            Self::Field(field) => field_entry(report, field),
            Self::Pattern(setting) => setting_entry(setting),
            Self::Variable(variable) => variable.entry(),
            Self::Item(item) => item_entry(report, item),
        }
    }
}

/// The report must be masked, so that no search can tell what a secret holds.
pub fn search<'r>(report: &'r Report, words: &str) -> Matches<'r> {
    let mut all: Vec<Found> = report.fields.iter().map(Found::Field).collect();
    for setting in report.schema.settings() {
        if setting.key.contains("*.") {
            all.push(Found::Pattern(setting));
        }
    }
    all.extend(Variable::known_to(report.target).map(Found::Variable));
    all.extend(report.items.iter().map(Found::Item));
    let entries: Vec<Entry> = all.iter().map(|found| found.entry(report)).collect();

    let query = Query::new(words);
    let mut indices = query.with_all_words(&entries);
    let are_partial = indices.is_empty();
    if are_partial {
        indices = query.with_most_words(&entries);
    }
    let mut found: Vec<Found> = indices.into_iter().map(|index| all[index]).collect();
    // A list stands once, with the element that matches best.
    let mut keys = HashSet::new();
    found.retain(|one| !matches!(one, Found::Field(_)) || keys.insert(one.key()));
    Matches { found, are_partial }
}

/// What to add to the message that `word` names nothing. It starts with a semicolon, or is empty.
pub fn hint(report: &Report, word: &str) -> String {
    if let Some(variable) = Variable::known_to(report.target).find(|known| known.name == word) {
        return format!("; it is an environment variable. {}", variable.about);
    }
    let key = word.parse().ok();
    if let Some(spelling) = key.and_then(|key| report.schema.likely_spelling(&key))
        && spelling.to_string() != word
    {
        return format!("; did you mean {spelling}?");
    }
    let matches = search(report, word);
    match matches.found.as_slice() {
        [] => String::new(),
        _ if matches.are_partial => String::new(),
        [only] => format!("; did you mean {}?", only.key()),
        [best, ..] => format!("; did you mean {}? `whyconf search` finds more", best.key()),
    }
}

fn described(setting: &Setting) -> String {
    let old_name = setting.old_name.unwrap_or_default();
    format!("{} {} {old_name}", setting.about, setting.choices.join(" "))
}

/// The key of `schema` that `words` describe best.
pub fn best_key(schema: &Schema, words: &str) -> Option<KeyPath> {
    let mut settings = schema.settings();
    settings.retain(|setting| !setting.key.contains('*'));
    let entries: Vec<Entry> = settings.iter().copied().map(setting_entry).collect();
    let best = *Query::new(words).with_all_words(&entries).first()?;
    Some(KeyPath::dotted(settings[best].key))
}

pub fn best_variable(target: &str, words: &str) -> Option<&'static Variable> {
    let known: Vec<&Variable> = Variable::known_to(target).collect();
    let entries: Vec<Entry> = known.iter().map(|variable| variable.entry()).collect();
    Some(known[*Query::new(words).with_all_words(&entries).first()?])
}

fn setting_entry(setting: &Setting) -> Entry {
    Entry::new(setting.key, &described(setting))
}

pub fn field_entry(report: &Report, field: &Field) -> Entry {
    let mut written = String::new();
    let mut rest = field.setting.map(described).unwrap_or_default();
    let is_default = |node: &Node| report.layer(node.origin.layer).kind == LayerKind::Defaults;
    let losers = field.losers.iter().map(|loser| &loser.node);
    for value in field.value.iter().chain(losers) {
        let text = if is_default(value) {
            &mut rest
        } else {
            &mut written
        };
        text.push(' ');
        text.push_str(&value.bare());
    }
    Entry::new(&field.listed_key().to_string(), &rest).with_value(&written)
}

pub fn item_entry(report: &Report, item: &Item) -> Entry {
    let file = item.file.as_ref().map(|file| report.short(file));
    let words = [
        item.capability.id(),
        item.provider,
        item.state.word(),
        item.alias.as_deref().unwrap_or_default(),
        file.as_deref().unwrap_or_default(),
        &item.description,
    ];
    let definition = item.definition.as_ref().map(Node::bare);
    Entry::new(&item.name, &words.join(" ")).with_value(&definition.unwrap_or_default())
}

pub fn problem_entry(problem: &Diagnostic) -> Entry {
    let file = problem.place.as_ref().and_then(|place| place.path());
    let file = file.map(|file| file.display().to_string());
    Entry::new(&problem.message, &file.unwrap_or_default())
}
