use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// Text from the user's files or settings.
    User,
    /// The target's own text, or what it generates.
    Builtin,
    /// Marks where the target's own text goes. We do not have that text.
    Placeholder,
    /// Our text, in place of the target's.
    StandIn,
}

impl PartKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::User => "yours",
            Self::Builtin => "built in",
            Self::Placeholder => "placeholder",
            Self::StandIn => "stand-in",
        }
    }
}

/// A stretch of the prompt with one source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub text: String,
    pub kind: PartKind,
    pub label: String,
    pub file: Option<PathBuf>,
    /// The line of `file` on which the text starts.
    pub line: Option<usize>,
    /// What the target cut from this text.
    pub cut: Option<String>,
}

impl Part {
    pub fn new(kind: PartKind, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind,
            label: label.into(),
            file: None,
            line: None,
            cut: None,
        }
    }

    pub fn from_file(label: impl Into<String>, file: &Path, text: impl Into<String>) -> Self {
        Self {
            file: Some(file.to_owned()),
            line: Some(1),
            ..Self::new(PartKind::User, label, text)
        }
    }

    /// Stands for text of `target` that is described by `what`.
    pub fn placeholder(target: &str, what: &str) -> Self {
        Self::new(
            PartKind::Placeholder,
            what,
            format!("[{target}'s own text: {what}]"),
        )
    }

    /// The same source, with other text.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            label: self.label.clone(),
            file: self.file.clone(),
            cut: self.cut.clone(),
            ..*self
        }
    }
}

/// The text that the model is given, as a run of parts with nothing between them.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pub parts: Vec<Part>,
    /// What is known only at run time, and what else a reader should know.
    pub notes: Vec<String>,
    /// Why the target could not render it. `parts` then holds what could be rendered.
    pub error: Option<String>,
}

impl Prompt {
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    /// Adds text to the last part.
    pub fn append(&mut self, text: &str) {
        if let Some(last) = self.parts.last_mut() {
            last.text.push_str(text);
        }
    }

    /// Adds a part after a blank line.
    pub fn paragraph(&mut self, part: Part) {
        let breaks = self.parts.last().map_or(2, |last| {
            last.text.bytes().rev().take_while(|&b| b == b'\n').count()
        });
        self.append(&"\n".repeat(2usize.saturating_sub(breaks)));
        self.parts.push(part);
    }
}

/// One line of the prompt.
pub struct TracedLine {
    pub text: String,
    /// The index of the part that it belongs to: the user's, if several meet on it.
    pub part: usize,
    /// Its line in that part's file.
    pub line: Option<usize>,
}

/// The lines of the text that `parts` make together.
pub fn traced_lines(parts: &[Part]) -> Vec<TracedLine> {
    let mut lines: Vec<TracedLine> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        for (offset, piece) in part.text.split('\n').enumerate() {
            let traced = TracedLine {
                text: piece.to_owned(),
                part: index,
                line: part.line.map(|first| first + offset),
            };
            match lines.last_mut().filter(|_| offset == 0) {
                Some(open)
                    if open.text.is_empty()
                        || part.kind == PartKind::User
                            && parts[open.part].kind != PartKind::User =>
                {
                    *open = TracedLine {
                        text: std::mem::take(&mut open.text) + &traced.text,
                        ..traced
                    };
                }
                Some(open) => open.text.push_str(&traced.text),
                None => lines.push(traced),
            }
        }
    }
    lines
}
