//! The text that a model is given, with the source of every line.

use super::{Part, PartKind};

/// In whose name a message reaches the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MessageRole {
    #[default]
    System,
    Developer,
    User,
    /// Not a message, but the list of tools that goes with the messages.
    Tool,
}

impl MessageRole {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

/// What the model is given before the user's first words.
///
/// It is kept as one run of parts with nothing between them, because that is how it is read and
/// searched. Neighbours with one role form a [`Message`].
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pub parts: Vec<Part>,
    /// What is known only at run time, and what else a reader should know.
    pub notes: Vec<String>,
    /// Why the target could not render it. `parts` then holds what could be rendered.
    pub error: Option<String>,
    /// That of the parts that are added next.
    pub role: MessageRole,
    /// `None` for a prediction.
    pub recording: Option<Recording>,
}

/// What there is to know about a prompt that was recorded from the installed agent.
#[derive(Clone, Debug)]
pub struct Recording {
    pub start: Start,
    pub model: Option<String>,
    /// What a real start would add, as phrases such as "what hooks print".
    pub uncounted: Vec<String>,
    /// Some of that would be counted if the local MCP servers were started.
    pub has_unstarted_servers: bool,
    /// The predicted lines that the request lacks.
    pub not_sent: Vec<Part>,
}

/// How an agent was started to record its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Start {
    Interactive,
    Headless,
    /// Headless, because in a terminal it waited for an answer.
    HeadlessAfterDialog,
    /// Headless, because in a terminal it exited before it had sent anything.
    HeadlessAfterExit,
}

impl Start {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

pub struct Message<'p> {
    pub role: MessageRole,
    pub parts: &'p [Part],
}

impl Prompt {
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        let runs = self.parts.chunk_by(|one, next| one.role == next.role);
        runs.map(|parts| Message {
            role: parts[0].role,
            parts,
        })
    }

    /// The parts that are added from now on belong to a message of this role.
    pub fn begin_message(&mut self, role: MessageRole) {
        self.role = role;
    }

    /// Adds a part straight after the last.
    pub fn push(&mut self, mut part: Part) {
        part.role = self.role;
        self.parts.push(part);
    }

    /// Adds a part after a blank line.
    pub fn paragraph(&mut self, part: Part) {
        if let Some(last) = self.parts.last_mut() {
            while !last.text.ends_with("\n\n") {
                last.text.push('\n');
            }
        }
        self.push(part);
    }

    /// Adds text to the last part.
    pub fn append(&mut self, text: &str) {
        if let Some(last) = self.parts.last_mut() {
            last.text.push_str(text);
        }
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
            let line = part.lines.get(offset).copied();
            // A part's first piece goes on with the line that the part before it left open.
            if offset == 0
                && let Some(open) = lines.last_mut()
            {
                let brings_users_text =
                    part.kind == PartKind::User && parts[open.part].kind != PartKind::User;
                if open.text.is_empty() || brings_users_text {
                    open.part = index;
                    open.line = line;
                }
                open.text.push_str(piece);
                continue;
            }
            lines.push(TracedLine {
                text: piece.to_owned(),
                part: index,
                line,
            });
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn the_blank_line_between_parts_comes_from_no_line() {
        let mut prompt = Prompt::default();
        prompt.paragraph(Part::from_file("f", Path::new("/f"), "one\n"));
        prompt.begin_message(MessageRole::User);
        prompt.paragraph(Part::from_file("g", Path::new("/g"), "\ntwo").trimmed());
        let traced = traced_lines(&prompt.parts);
        let lines: Vec<_> = traced.iter().map(|traced| traced.line).collect();
        assert_eq!(lines, [Some(1), None, Some(2)]);
        let roles: Vec<_> = prompt.messages().map(|message| message.role).collect();
        assert_eq!(roles, [MessageRole::System, MessageRole::User]);
    }
}
