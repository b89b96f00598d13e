use super::Place;

/// "May the agent do this?"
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
        match verb {
            _ if rest.is_empty() => None,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    pub fn word(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.word() == word)
    }
}

#[derive(Clone, Debug)]
pub struct CitedRule {
    pub text: String,
    pub place: Option<Place>,
    /// For a rule that lost: why.
    pub note: String,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    pub reason: String,
    pub decided_by: Option<CitedRule>,
    /// Rules that match, or seem to, and did not decide.
    pub lost: Vec<CitedRule>,
    /// False where the documented rules do not settle the question. The verdict is then never `allow`.
    pub certain: bool,
}

impl Answer {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            reason: reason.into(),
            decided_by: None,
            lost: Vec::new(),
            certain: true,
        }
    }
}
