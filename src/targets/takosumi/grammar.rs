//! The pieces that the manifest's rules are built from. Every check reports its fault and lets the walk go on.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::credentials;
use crate::model::{Code, Diagnostic, KeyPath, Node, Place, Report};

pub const VERSIONS: [&str; 5] = [
    "takosumi.com/v1",
    "takosumi.com/v2",
    "takosumi.com/v2.1",
    "takosumi.com/v2.2",
    "takosumi.com/v2.3",
];
const MAX_FREE_DEPTH: usize = 32;

/// An index into [`VERSIONS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub usize);

impl Version {
    pub const V2: Self = Self(1);
    pub const V2_1: Self = Self(2);
    pub const V2_2: Self = Self(3);
    pub const V2_3: Self = Self(4);
}

/// White space as JavaScript trims it.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\u{85}' || c == '\u{feff}'
}

pub fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// A form of identifier.
#[derive(Clone, Copy)]
pub enum Name {
    Token(usize),
    Variable,
    Interface,
    Feature,
    Permission,
}

impl Name {
    fn accepts(self, text: &str) -> bool {
        let made_of = |extra: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
        };
        let starts = |test: fn(&char) -> bool| text.chars().next().is_some_and(|c| test(&c));
        match self {
            Self::Token(most) => {
                text.len() <= most && starts(char::is_ascii_alphanumeric) && made_of("._:/-")
            }
            Self::Variable => text.len() <= 128 && starts(|c| !c.is_ascii_digit()) && made_of("_"),
            Self::Interface => {
                text.len() <= 128 && starts(char::is_ascii_alphabetic) && made_of("_.-")
            }
            Self::Feature => {
                let edges = starts(char::is_ascii_alphanumeric)
                    && text.ends_with(|c: char| c.is_ascii_alphanumeric());
                text.len() <= 96
                    && edges
                    && made_of("._-")
                    && !text.contains(|c: char| c.is_ascii_uppercase())
            }
            Self::Permission => {
                (1..=256).contains(&text.len())
                    && text
                        .chars()
                        .all(|c| c.is_ascii_graphic() && !matches!(c, '"' | '\\'))
            }
        }
    }

    fn rule(self) -> String {
        match self {
            Self::Token(most) => format!(
                "up to {most} letters, digits and . _ : / -, starting with a letter or digit"
            ),
            Self::Variable => "up to 128 letters, digits and _, not starting with a digit".into(),
            Self::Interface => "up to 128 letters, digits and _ . -, starting with a letter".into(),
            Self::Feature => {
                "up to 96 lower-case letters and digits, with . _ - allowed inside".into()
            }
            Self::Permission => {
                "1 to 256 printable ASCII characters other than space, \" and \\".into()
            }
        }
    }
}

/// Whether `path` is canonical, leaving its length aside.
pub fn is_module_path(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    path == "."
        || !has_drive
            && path.trim_matches(is_space) == path
            && !path.contains(['\\', '\0'])
            && !path.split('/').any(|part| matches!(part, "" | "." | ".."))
}

/// A value and its key.
#[derive(Clone)]
pub struct At<'a> {
    pub node: &'a Node,
    pub key: KeyPath,
}

impl<'a> At<'a> {
    pub fn get(&self, name: &str) -> Option<Self> {
        self.node.get(name).map(|node| Self {
            node,
            key: self.key.child(name),
        })
    }

    pub fn at(&self, dotted: &str) -> Option<Self> {
        dotted
            .split('.')
            .try_fold(self.clone(), |at, name| at.get(name))
    }

    pub fn items(&self) -> Vec<Self> {
        self.node
            .items()
            .iter()
            .enumerate()
            .map(|(index, node)| Self {
                node,
                key: self.key.child(index),
            })
            .collect()
    }

    pub fn items_at(&self, dotted: &str) -> Vec<Self> {
        self.at(dotted).map_or_else(Vec::new, |list| list.items())
    }

    pub fn members(&self) -> Vec<(&'a str, Self)> {
        self.node
            .members()
            .map(|(name, node)| {
                (
                    name,
                    Self {
                        node,
                        key: self.key.child(name),
                    },
                )
            })
            .collect()
    }

    pub fn members_at(&self, dotted: &str) -> Vec<(&'a str, Self)> {
        self.at(dotted)
            .map_or_else(Vec::new, |table| table.members())
    }

    /// The last name in the key, and the index after it if there is one, for messages.
    pub fn label(&self) -> String {
        match self.key.segments() {
            [] => "the manifest".to_owned(),
            [.., list, index] if index.parse::<usize>().is_ok() => format!("{list}[{index}]"),
            [.., name] => name.clone(),
        }
    }
}

pub struct Checker<'r> {
    pub report: &'r Report,
    pub version: Version,
    pub found: Vec<Diagnostic>,
    /// The texts that are stored trimmed.
    pub trimmed: Vec<KeyPath>,
    /// The values that must not be shown.
    pub withheld: Vec<KeyPath>,
}

impl<'r> Checker<'r> {
    pub fn new(report: &'r Report) -> Self {
        Self {
            report,
            version: Version::V2_3,
            found: Vec::new(),
            trimmed: Vec::new(),
            withheld: Vec::new(),
        }
    }

    /// Reports a fault in the value at `at`. `problem` continues a sentence that starts with its label.
    pub fn fail(&mut self, at: &At, code: Code, problem: impl AsRef<str>) {
        let diagnostic = Diagnostic::fatal(code, format!("{} {}", at.label(), problem.as_ref()));
        self.found.push(
            diagnostic
                .at(self.report.place(at.node.origin))
                .about(at.key.clone()),
        );
    }

    /// The same for a fault in its name.
    pub fn fail_name(&mut self, at: &At, code: Code, problem: impl AsRef<str>) {
        self.fail(at, code, problem);
        let place = self.report.key_place(at.node.origin);
        self.amend(|diagnostic| diagnostic.at(place));
    }

    fn amend(&mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) {
        let last = self.found.pop().map(change);
        self.found.extend(last);
    }

    /// Adds the fix to the last fault.
    pub fn help(&mut self, help: impl Into<String>) {
        self.amend(|diagnostic| diagnostic.help(help));
    }

    /// Adds the other end to the last fault.
    pub fn see(&mut self, label: &str, place: Option<Place>) {
        self.amend(|diagnostic| diagnostic.see(label, place));
    }

    pub fn table(&mut self, at: &At) -> bool {
        if !at.node.is_table() {
            self.fail(
                at,
                Code::TypeMismatch,
                format!("must be an object, but is {}", at.node.type_name()),
            );
        }
        at.node.is_table()
    }

    /// A closed object. Members that end in `?` are optional.
    pub fn object(&mut self, at: &At, members: &[&str]) {
        if !self.table(at) {
            return;
        }
        let names: Vec<_> = members
            .iter()
            .map(|member| member.trim_end_matches('?'))
            .collect();
        let mut meant = Vec::new();
        for (name, unknown) in at
            .members()
            .iter()
            .filter(|(name, _)| !names.contains(name))
        {
            self.fail_name(
                unknown,
                Code::UnknownMember,
                format!("is not a member of {}", at.label()),
            );
            let nearest = names
                .iter()
                .find(|known| at.get(known).is_none() && strsim::osa_distance(name, known) <= 2);
            self.help(nearest.map_or_else(
                || format!("Its members are {}.", names.join(", ")),
                |nearest| format!("Did you mean {nearest}?"),
            ));
            meant.extend(nearest);
            self.withheld.push(unknown.key.clone());
        }
        for missing in members.iter().filter(|member| {
            !member.ends_with('?') && at.get(member).is_none() && !meant.contains(member)
        }) {
            self.fail(at, Code::MissingMember, format!("lacks {missing}"));
        }
    }

    /// Reports `at` if the document's version is older than `since`.
    pub fn needs(&mut self, at: &At, what: &str, since: Version) {
        if self.version < since {
            self.fail_name(
                at,
                Code::NeedsNewerVersion,
                format!("{what}is not part of {}", VERSIONS[self.version.0]),
            );
            self.help(format!("Set apiVersion to {} or later.", VERSIONS[since.0]));
        }
    }

    pub fn count(&mut self, at: &At, count: usize, allowed: RangeInclusive<usize>) {
        if !allowed.contains(&count) {
            self.fail(
                at,
                Code::BadCount,
                format!(
                    "has {count} entries, but must have {} to {}",
                    allowed.start(),
                    allowed.end()
                ),
            );
        }
    }

    pub fn list<'a>(&mut self, at: Option<At<'a>>, allowed: RangeInclusive<usize>) -> Vec<At<'a>> {
        let Some(at) = at else { return Vec::new() };
        match at.node.as_list() {
            Some(items) => self.count(&at, items.len(), allowed),
            None => self.fail(
                &at,
                Code::TypeMismatch,
                format!("must be an array, but is {}", at.node.type_name()),
            ),
        }
        at.items()
    }

    pub fn boolean(&mut self, at: Option<At>) {
        if let Some(at) = at.filter(|at| at.node.as_bool().is_none()) {
            self.fail(
                &at,
                Code::TypeMismatch,
                format!("must be true or false, but is {}", at.node.type_name()),
            );
        }
    }

    pub fn string<'a>(&mut self, at: &At<'a>) -> Option<&'a str> {
        if at.node.as_str().is_none() {
            self.fail(
                at,
                Code::TypeMismatch,
                format!("must be a string, but is {}", at.node.type_name()),
            );
        }
        at.node.as_str()
    }

    pub fn choice<'a>(&mut self, at: Option<At<'a>>, choices: &[&str]) -> Option<&'a str> {
        let at = at?;
        let word = at.node.as_str().filter(|word| choices.contains(word));
        if word.is_none() {
            self.fail(
                &at,
                Code::BadChoice,
                format!(
                    "must be {}{}",
                    if choices.len() > 1 { "one of " } else { "" },
                    choices.join(", ")
                ),
            );
        }
        word
    }

    /// Checks `text`, which is the value or the key of `at`.
    pub fn spelled(&mut self, at: &At, text: &str, form: Name) {
        if !form.accepts(text) {
            self.fail(at, Code::BadName, format!("must be {}", form.rule()));
        }
    }

    pub fn name(&mut self, at: Option<At>, form: Name) {
        if let Some((at, text)) = at.and_then(|at| self.string(&at).map(|text| (at, text))) {
            self.spelled(&at, text, form);
        }
    }

    /// Reports each string that an earlier one equals.
    pub fn distinct<'a>(&mut self, values: impl IntoIterator<Item = At<'a>>, among: &str) {
        let mut first: HashMap<&str, &Node> = HashMap::new();
        for at in values {
            let Some(text) = at.node.as_str() else {
                continue;
            };
            let earlier = *first.entry(text).or_insert(at.node);
            if !std::ptr::eq(earlier, at.node) {
                self.fail(&at, Code::Duplicate, format!("is used twice {among}"));
                self.see("first used here", self.report.place(earlier.origin));
            }
        }
    }

    /// One to sixteen distinct names.
    pub fn name_set(&mut self, at: Option<At>, form: Name) {
        let names = self.list(at, 1..=16);
        names
            .iter()
            .for_each(|name| self.name(Some(name.clone()), form));
        self.distinct(names, "in this list");
    }

    /// Gives the trimmed text, if it is valid.
    pub fn text<'a>(&mut self, at: &At<'a>, most: usize) -> Option<&'a str> {
        let text = self.string(at)?;
        let problem = match text.trim_matches(is_space) {
            _ if utf16_length(text) > most => format!("is longer than {most} UTF-16 units"),
            _ if text
                .contains(|c: char| c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r')) =>
            {
                "holds a control character".to_owned()
            }
            "" => "is blank".to_owned(),
            trimmed => {
                self.trimmed
                    .extend((trimmed != text).then(|| at.key.clone()));
                return Some(trimmed);
            }
        };
        self.fail(at, Code::BadText, problem);
        None
    }

    pub fn scan(&mut self, at: &At, text: &str) {
        if let Some(looks) = credentials::scan(text) {
            self.fail(
                at,
                Code::Credential,
                format!("looks like a credential: {looks}"),
            );
            self.help("Takosumi refuses such text even in prose. Reword it, or write the value as [REDACTED].");
        }
    }

    /// Text that users will read.
    pub fn prose(&mut self, at: Option<At>, most: usize) {
        if let Some((at, text)) = at.and_then(|at| self.text(&at, most).map(|text| (at, text))) {
            self.scan(&at, text);
        }
    }

    pub fn bilingual(&mut self, at: Option<At>, most: usize) {
        let Some(at) = at else { return };
        self.object(&at, &["ja", "en"]);
        ["ja", "en"]
            .into_iter()
            .for_each(|language| self.prose(at.get(language), most));
    }

    /// An object whose only member is `type`, a token.
    pub fn delivery(&mut self, at: Option<At>) {
        let Some(at) = at else { return };
        self.object(&at, &["type"]);
        self.name(at.get("type"), Name::Token(128));
    }

    /// Any JSON, within the limits and the vocabulary. `depth` counts the containers around it.
    pub fn free_json(&mut self, at: &At, depth: usize) {
        if depth > MAX_FREE_DEPTH {
            return self.fail(
                at,
                Code::TooDeep,
                format!("lies inside more than {MAX_FREE_DEPTH} arrays and objects"),
            );
        }
        if at.node.as_f64().is_some_and(|number| !number.is_finite()) {
            self.fail(at, Code::BadNumber, "is too large for a double");
        }
        at.node
            .as_str()
            .into_iter()
            .for_each(|text| self.scan(at, text));
        for (name, member) in at.members() {
            if let Some(why) = credentials::refused_key(name) {
                self.fail_name(
                    &member,
                    Code::ForbiddenKey,
                    format!("cannot be a key in public JSON, because {why}"),
                );
                self.withheld.push(member.key.clone());
            }
            self.free_json(&member, depth + 1);
        }
        at.items()
            .iter()
            .for_each(|item| self.free_json(item, depth + 1));
    }
}
