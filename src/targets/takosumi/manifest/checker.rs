//! The checks that the manifest's rules are built from: objects, lists, words, names and texts.
//!
//! A check reports its fault and lets the walk go on. One that takes an `Option` does nothing for
//! an absent member, because [`Checker::object`] has already reported those that are required.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use strum::VariantNames;

use super::names::NameForm;
use crate::model::{Code, KeyPath, Node};
use crate::targets::javascript;
use crate::targets::takosumi::credentials;
use crate::targets::takosumi::faults::Faults;
use crate::targets::takosumi::located::Located;
use crate::targets::takosumi::words::Version;

/// How many edits a name may be away from another to count as a misspelling of it.
pub const MAX_TYPO_DISTANCE: usize = 2;

pub struct Checker {
    pub faults: Faults,
    /// The version whose rules apply.
    pub version: Version,
    /// The texts that Takosumi stores without their outer white space.
    pub to_trim: Vec<KeyPath>,
    /// The values that stand under a refused name, and so may be credentials.
    pub to_hide: Vec<KeyPath>,
}

impl Checker {
    pub fn new(faults: Faults) -> Self {
        Self {
            faults,
            version: Version::NEWEST,
            to_trim: Vec::new(),
            to_hide: Vec::new(),
        }
    }

    fn wrong_type(&mut self, at: &Located, wanted: &str) {
        let problem = format!("must be {wanted}, but is {}", at.node.type_name());
        self.faults.fail(at, Code::TypeMismatch, problem);
    }

    /// An object with any members. Returns whether it is one.
    pub fn open_object(&mut self, at: &Located) -> bool {
        if !at.node.is_table() {
            self.wrong_type(at, "an object");
        }
        at.node.is_table()
    }

    /// An object that has all of `required`, and nothing else but `optional`.
    pub fn object(&mut self, at: &Located, required: &[&str], optional: &[&str]) {
        if !self.open_object(at) {
            return;
        }
        let known = [required, optional].concat();
        let mut absent = known.clone();
        absent.retain(|name| at.node.get(name).is_none());

        // A misspelt member is one mistake, so the member that was meant is not reported as well.
        let mut misspelt = Vec::new();
        for (name, _) in at.node.members() {
            if known.contains(&name) {
                continue;
            }
            let meant = absent
                .iter()
                .find(|absent| strsim::osa_distance(name, absent) <= MAX_TYPO_DISTANCE);
            let help = match meant {
                Some(meant) => {
                    misspelt.push(*meant);
                    format!("Did you mean {meant}?")
                }
                None => format!("Its members are {}.", known.join(", ")),
            };
            self.unknown_member(at, name, help);
        }
        for name in required {
            if absent.contains(name) && !misspelt.contains(name) {
                self.faults
                    .fail(at, Code::MissingMember, format!("lacks {name}"));
            }
        }
    }

    fn unknown_member(&mut self, object: &Located, name: &str, help: String) {
        let Some(member) = object.get(name) else {
            return;
        };
        let problem = format!("is not a member of {}", object.label);
        let fault = self.faults.in_name(&member, Code::UnknownMember, problem);
        self.faults.add(fault.help(help));
        self.to_hide.push(member.key());
    }

    /// An optional object whose members are all required.
    pub fn object_of(&mut self, at: Option<Located>, members: &[&str]) {
        if let Some(at) = at {
            self.object(&at, members, &[]);
        }
    }

    /// Something that a manifest may have only from the version `since` on.
    pub fn needs_version(&mut self, at: &Located, since: Version) {
        if self.version < since {
            let problem = format!("is not part of {}", self.version);
            let fault = self.faults.in_name(at, Code::NeedsNewerVersion, problem);
            self.faults
                .add(fault.help(format!("Set apiVersion to {since} or later.")));
        }
    }

    pub fn count(&mut self, at: &Located, count: usize, allowed: RangeInclusive<usize>) {
        if !allowed.contains(&count) {
            let (least, most) = allowed.into_inner();
            let problem = format!("has {count} entries, but must have {least} to {most}");
            self.faults.fail(at, Code::BadCount, problem);
        }
    }

    /// An array with an allowed number of elements. Returns them, however many there are.
    pub fn list<'a>(
        &mut self,
        at: Option<Located<'a>>,
        allowed: RangeInclusive<usize>,
    ) -> Vec<Located<'a>> {
        let Some(at) = at else {
            return Vec::new();
        };
        match at.node.as_list() {
            Some(items) => self.count(&at, items.len(), allowed),
            None => self.wrong_type(&at, "an array"),
        }
        at.items()
    }

    pub fn boolean(&mut self, at: Option<Located>) {
        if let Some(at) = at
            && at.node.as_bool().is_none()
        {
            self.wrong_type(&at, "true or false");
        }
    }

    pub fn string<'a>(&mut self, at: &Located<'a>) -> Option<&'a str> {
        if at.text().is_none() {
            self.wrong_type(at, "a string");
        }
        at.text()
    }

    /// One of `words`.
    pub fn one_of(&mut self, at: Option<Located>, words: &[&str]) {
        let Some(at) = at else { return };
        if at.text().is_some_and(|text| words.contains(&text)) {
            return;
        }
        let problem = match words {
            [only] => format!("must be {only}"),
            _ => format!("must be one of {}", words.join(", ")),
        };
        self.faults.fail(&at, Code::BadChoice, problem);
    }

    /// One of the words of `W`. Returns it if it is valid.
    pub fn word<W: FromStr + VariantNames>(&mut self, at: Option<Located>) -> Option<W> {
        let text = at.as_ref()?.text();
        self.one_of(at, W::VARIANTS);
        text?.parse().ok()
    }

    pub fn name(&mut self, at: Option<Located>, form: NameForm) {
        if let Some(at) = at
            && let Some(text) = self.string(&at)
            && !form.accepts(text)
        {
            self.faults
                .fail(&at, Code::BadName, format!("must be {form}"));
        }
    }

    /// One to sixteen names, all different.
    pub fn name_set(&mut self, at: Option<Located>, form: NameForm) {
        let names = self.list(at, 1..=16);
        for name in &names {
            self.name(Some(name.clone()), form);
        }
        self.distinct(&names, "in this list");
    }

    /// Strings that must all differ. `among` ends the sentence "... is used twice".
    pub fn distinct(&mut self, values: &[Located], among: &str) {
        let mut first_uses: HashMap<&str, &Node> = HashMap::new();
        for at in values {
            let Some(text) = at.text() else { continue };
            let Some(first) = first_uses.get(text) else {
                first_uses.insert(text, at.node);
                continue;
            };
            let problem = format!("is used twice {among}");
            let fault = self.faults.in_value(at, Code::Duplicate, problem);
            self.faults
                .add(fault.see("first used here", self.faults.place(first)));
        }
    }

    /// Text that is not blank and has no control characters. Returns it trimmed, if it is valid.
    pub fn text<'a>(&mut self, at: &Located<'a>, max_length: usize) -> Option<&'a str> {
        let text = self.string(at)?;
        let trimmed = javascript::trim(text);
        let is_control = |c: char| c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r');
        let problem = if javascript::length(text) > max_length {
            format!("is longer than {max_length} UTF-16 units")
        } else if text.contains(is_control) {
            "holds a control character".to_owned()
        } else if trimmed.is_empty() {
            "is blank".to_owned()
        } else {
            if trimmed != text {
                self.to_trim.push(at.key());
            }
            return Some(trimmed);
        };
        self.faults.fail(at, Code::BadText, problem);
        None
    }

    /// `text`, which is the value of `at`, must not look like a credential.
    pub fn no_credential(&mut self, at: &Located, text: &str) {
        let Some(likeness) = credentials::likeness(text) else {
            return;
        };
        let problem = format!("looks like a credential: {likeness}");
        let help = "Takosumi refuses such text even in prose. Reword it, or write the value as \
                    [REDACTED].";
        let fault = self.faults.in_value(at, Code::Credential, problem);
        self.faults.add(fault.help(help));
    }

    /// Text that the person who installs will read.
    pub fn prose(&mut self, at: Option<Located>, max_length: usize) {
        if let Some(at) = at
            && let Some(text) = self.text(&at, max_length)
        {
            self.no_credential(&at, text);
        }
    }

    /// The same prose in Japanese and in English.
    pub fn bilingual(&mut self, at: Option<Located>, max_length: usize) {
        let Some(at) = at else { return };
        let languages = ["ja", "en"];
        self.object(&at, &languages, &[]);
        for language in languages {
            self.prose(at.get(language), max_length);
        }
    }

    /// The `permissions` and `delivery` of something that asks for access to an interface.
    pub fn access_request(&mut self, request: &Located) {
        self.name_set(request.get("permissions"), NameForm::Permission);
        self.object_of(request.get("delivery"), &["type"]);
        self.name(request.at("delivery.type"), NameForm::TOKEN);
    }
}
