//! One thing in which two groups of agents differ. [`crate::drift`] finds these.

use crate::present::diff::{Change, Entry, LEFT, RIGHT, Sheet};
use crate::present::{Line, Tone, count};

const MIN_COLUMNS_FOR_BOTH_GROUPS: usize = 26;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DriftSubject {
    ProjectInstructions,
    PersonalInstructions,
    Server(String),
}

impl DriftSubject {
    pub fn title(&self) -> String {
        match self {
            Self::ProjectInstructions => "project instructions".to_owned(),
            Self::PersonalInstructions => "personal instructions".to_owned(),
            Self::Server(name) => format!("server {name}"),
        }
    }
}

/// Something that two groups of agents have in two versions.
pub struct Drift {
    pub subject: DriftSubject,
    pub agents: [Vec<&'static str>; 2],
    /// The files that each group has it from.
    pub sources: [String; 2],
    /// What would join the two.
    pub advice: Option<String>,
    /// It has one entry.
    pub sheet: Sheet,
}

impl Drift {
    pub fn new(
        subject: DriftSubject,
        agents: [Vec<&'static str>; 2],
        sources: [String; 2],
        entry: Entry,
        advice: Option<String>,
    ) -> Self {
        let sheet = Sheet {
            titles: agents.each_ref().map(|group| group.join(", ")),
            entries: vec![entry],
            notes: Vec::from_iter(advice.clone()),
        };
        Self {
            subject,
            agents,
            sources,
            advice,
            sheet,
        }
    }

    /// Names it in a way that outlasts a reload.
    pub fn id(&self) -> String {
        format!("{} of {}", self.subject.title(), self.agents[RIGHT][0])
    }

    pub fn entry(&self) -> &Entry {
        &self.sheet.entries[0]
    }

    pub fn heading(&self) -> Line {
        let change = match self.entry().change {
            Change::Unknown => Change::Unknown,
            _ => Change::Changed,
        };
        change.mark().add(Tone::Strong, self.subject.title())
    }

    /// "claude vs codex, gemini". In few `columns` the first group is left out, since it is nearly
    /// always that of the open agent.
    pub fn parties(&self, columns: usize) -> Line {
        let [left, right] = &self.sheet.titles;
        let text = if columns >= MIN_COLUMNS_FOR_BOTH_GROUPS {
            format!("{left} vs {right}")
        } else {
            format!("vs {right}")
        };
        Line::new().dim(text).clipped(columns)
    }

    /// The [`differences`](Self::differences), and then the advice.
    pub fn lines(&self, most_pairs: usize) -> Vec<Line> {
        let mut lines = self.differences(most_pairs);
        lines.extend(self.advice_line());
        lines
    }

    pub fn advice_line(&self) -> Option<Line> {
        Some(Line::of(Tone::Accent, self.advice.as_ref()?))
    }

    /// Who has it from where, and at most `most_pairs` of the lines or values that differ.
    pub fn differences(&self, most_pairs: usize) -> Vec<Line> {
        let side = |tone, sign: &str, side: usize| {
            let agents = Line::of(tone, sign)
                .hang()
                .add(tone, &self.sheet.titles[side]);
            agents.dim(format!(": {}", self.sources[side]))
        };
        let mut lines = vec![
            side(Tone::Removed, "- ", LEFT),
            side(Tone::Added, "+ ", RIGHT),
        ];
        let pairs = &self.entry().pairs;
        for pair in pairs.iter().take(most_pairs) {
            lines.extend(pair.lines().into_iter().map(|line| line.indented(2)));
        }
        if pairs.len() > most_pairs {
            let more = count(pairs.len() - most_pairs, "more difference");
            lines.push(Line::new().dim(format!("  and {more}")));
        }
        if let Some(remark) = self.entry().remark() {
            lines.push(Line::new().dim(remark));
        }
        lines
    }
}
