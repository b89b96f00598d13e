//! "May the agent do this?", and the answer to it.

use super::{KeyPath, Place};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Read(String),
    Write(String),
    Run { tool: String, argument: String },
}

impl Question {
    pub const FORMS: &str = "read PATH, write PATH or run TOOL [ARGUMENT]";

    /// Reads one of [`Self::FORMS`]. The path or argument is all the rest, spaces included.
    pub fn parse(text: &str) -> Option<Self> {
        let (verb, rest) = text.trim_start().split_once(' ')?;
        if rest.is_empty() {
            return None;
        }
        match verb {
            "read" => Some(Self::Read(rest.to_owned())),
            "write" => Some(Self::Write(rest.to_owned())),
            "run" => {
                let (tool, argument) = rest.split_once(' ').unwrap_or((rest, ""));
                Some(Self::Run {
                    tool: tool.to_owned(),
                    argument: argument.to_owned(),
                })
            }
            _ => None,
        }
    }
}

/// Ordered from lenient to strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    pub fn word(self) -> &'static str {
        self.into()
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.word() == word)
    }
}

/// How the agent is started. Some rules and defaults depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum RunKind {
    /// A session with a person who can be asked.
    Interactive,
    Headless,
}

#[derive(Clone, Debug)]
pub struct CitedRule {
    pub text: String,
    pub place: Option<Place>,
    /// For a rule that lost: why.
    pub note: String,
}

/// An element to add to a list in the target's global file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub key: KeyPath,
    pub element: String,
}

/// One simple command of a longer line, judged where it stands.
#[derive(Clone, Debug)]
pub struct CommandPart {
    pub text: String,
    /// It has no parts of its own. It has a suggestion only if no single rule can allow the line,
    /// and the suggestions of all parts together do.
    pub answer: Answer,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    pub reason: String,
    pub decided_by: Option<CitedRule>,
    /// Rules that match, or seem to, and did not decide.
    pub lost: Vec<CitedRule>,
    /// False where whyconf cannot predict the agent. The verdict is then never `allow`.
    pub certain: bool,
    /// Empty unless the question is a shell line with several commands.
    pub parts: Vec<CommandPart>,
    /// The index of the part that the verdict comes from. `None` if all of them pass, or if the
    /// line as a whole decides.
    pub deciding_part: Option<usize>,
    /// The kind of run that the verdict is for, if the target has more than one.
    pub run: Option<RunKind>,
    /// What else the user should know, in whole sentences.
    pub notes: Vec<String>,
    /// The narrowest rule that turns the verdict into `allow`. It has been tried.
    pub suggestion: Option<Suggestion>,
}

impl Answer {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            reason: reason.into(),
            decided_by: None,
            lost: Vec::new(),
            certain: true,
            parts: Vec::new(),
            deciding_part: None,
            run: None,
            notes: Vec::new(),
            suggestion: None,
        }
    }

    pub fn allow(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Allow, reason)
    }

    pub fn ask(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Ask, reason)
    }

    /// For what whyconf cannot predict.
    pub fn uncertain(reason: impl Into<String>) -> Self {
        Self {
            certain: false,
            ..Self::ask(reason)
        }
    }

    pub fn is_allow(&self) -> bool {
        self.verdict == Verdict::Allow
    }

    /// Of two checks that one call must pass, the greater decides. What is certain to ask settles
    /// more than what may ask, and a rule explains more than a default.
    fn strictness(&self) -> (Verdict, bool, bool) {
        (self.verdict, self.certain, self.decided_by.is_some())
    }

    /// The answer for a call that must pass this check and `other`. On a tie, this one decides.
    pub fn and(self, other: Self) -> Self {
        if other.strictness() > self.strictness() {
            other.overruling(self)
        } else {
            self.overruling(other)
        }
    }

    /// This answer, with the rules of `weaker` among those that lost.
    pub fn overruling(mut self, weaker: Self) -> Self {
        let mut losers = weaker.lost;
        if let Some(mut rule) = weaker.decided_by {
            rule.note = self.why_lost(weaker.verdict).to_owned();
            losers.insert(0, rule);
        }
        let cited = self.decided_by.iter().chain(&self.lost);
        let cited: std::collections::HashSet<_> = cited.map(|rule| rule.text.clone()).collect();
        losers.retain(|rule| !cited.contains(&rule.text));
        self.lost.extend(losers);
        self
    }

    /// The note for a matching rule with this verdict that did not decide.
    pub fn why_lost(&self, verdict: Verdict) -> &'static str {
        if verdict < self.verdict {
            "It matches, but something stricter decides."
        } else {
            "It matches too."
        }
    }

    /// The answer for a line whose strictest part decides. `None` if there are no parts.
    pub fn of_parts(parts: Vec<CommandPart>) -> Option<Self> {
        // Reversed, because `max_by_key` takes the last of equals.
        let indexed = parts.iter().enumerate().rev();
        let (index, strictest) = indexed.max_by_key(|(_, part)| part.answer.strictness())?;
        let mut answer = strictest.answer.clone();
        if parts.len() == 1 {
            return Some(answer);
        }
        if answer.is_allow() {
            answer.reason = "Every part of the line passes.".to_owned();
        } else {
            answer.deciding_part = Some(index);
        }
        answer.parts = parts;
        Some(answer)
    }

    /// Lets something about the line as a whole decide, and keeps the verdicts of its parts.
    pub fn replaced_by(mut self, mut whole: Self) -> Self {
        whole.parts = std::mem::take(&mut self.parts);
        if whole.parts.is_empty() {
            return whole.overruling(self);
        }
        whole
    }

    /// Like [`Self::replaced_by`], but only if `whole` is the stricter.
    pub fn and_whole_line(self, whole: Self) -> Self {
        if whole.strictness() > self.strictness() {
            self.replaced_by(whole)
        } else {
            self
        }
    }

    /// Marks the answer as one that something unknown could change. It is then no `allow`.
    pub fn doubt(&mut self, why: &str) {
        if self.is_allow() {
            self.reason = format!("As far as whyconf can tell, it passes: {}", self.reason);
            self.verdict = Verdict::Ask;
        }
        self.reason = format!("{} {why}", self.reason);
        self.certain = false;
    }

    /// Turns a question into a refusal, in the parts too, for a set-up in which nobody is asked.
    pub fn refuse_questions(&mut self, why: &str) {
        if self.verdict == Verdict::Ask {
            self.verdict = Verdict::Deny;
            self.reason = format!("{} {why}", self.reason);
        }
        for part in &mut self.parts {
            part.answer.refuse_questions(why);
        }
    }

    /// The rules to add for an `allow`: the line's own suggestion, or else those of its parts.
    pub fn suggestions(&self) -> impl Iterator<Item = &Suggestion> {
        let of_parts = self.parts.iter().flat_map(|part| &part.answer.suggestion);
        self.suggestion.iter().chain(of_parts)
    }

    /// Passes every text that may hold a secret through `mask`. A rule with a mask in it would
    /// match nothing, so then nothing is suggested.
    pub fn mask_texts(&mut self, mask: &impl Fn(&mut String)) {
        let suggests_secret = self.suggestions().any(|suggestion| {
            let mut masked = suggestion.element.clone();
            mask(&mut masked);
            masked != suggestion.element
        });
        if suggests_secret {
            self.suggestion = None;
            let note = "The rule that would allow it holds a secret. --reveal shows it.";
            self.notes.push(note.to_owned());
        }
        mask(&mut self.reason);
        for note in &mut self.notes {
            mask(note);
        }
        for rule in self.decided_by.iter_mut().chain(&mut self.lost) {
            mask(&mut rule.text);
            mask(&mut rule.note);
        }
        for part in &mut self.parts {
            if suggests_secret {
                part.answer.suggestion = None;
            }
            mask(&mut part.text);
            part.answer.mask_texts(mask);
        }
    }
}
