//! The events that a hook can be for, and how they differ.

pub struct Event {
    pub name: &'static str,
    pub matches: Matches,
    /// Its hooks can add text to the conversation.
    pub adds_context: bool,
    /// Codex is on its way out, so it waits only briefly.
    pub is_brief: bool,
}

/// What a group's `matcher` is held against.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matches {
    /// The matcher is ignored.
    Nothing,
    Tool,
    /// Such as the reason why a session starts.
    Other,
}

const EVENTS: [Event; 14] = [
    Event::new("Interrupt", Matches::Nothing).brief(),
    Event::new("PermissionRequest", Matches::Tool),
    Event::new("PostCompact", Matches::Other),
    Event::new("PostModelRequest", Matches::Nothing),
    Event::new("PostToolUse", Matches::Tool).adding_context(),
    Event::new("PreCompact", Matches::Other),
    Event::new("PreModelRequest", Matches::Nothing),
    Event::new("PreToolUse", Matches::Tool).adding_context(),
    Event::new("SessionEnd", Matches::Other).brief(),
    Event::new("SessionStart", Matches::Other).adding_context(),
    Event::new("Stop", Matches::Nothing),
    Event::new("SubagentStart", Matches::Other).adding_context(),
    Event::new("SubagentStop", Matches::Other),
    Event::new("UserPromptSubmit", Matches::Nothing).adding_context(),
];

impl Event {
    pub fn named(name: &str) -> Option<&'static Self> {
        EVENTS.iter().find(|event| event.name == name)
    }

    const fn new(name: &'static str, matches: Matches) -> Self {
        Self {
            name,
            matches,
            adds_context: false,
            is_brief: false,
        }
    }

    const fn adding_context(mut self) -> Self {
        self.adds_context = true;
        self
    }

    const fn brief(mut self) -> Self {
        self.is_brief = true;
        self
    }

    /// `session_start` for `SessionStart`.
    pub fn snake_name(&self) -> String {
        let mut snake = String::new();
        for letter in self.name.chars() {
            if letter.is_ascii_uppercase() && !snake.is_empty() {
                snake.push('_');
            }
            snake.push(letter.to_ascii_lowercase());
        }
        snake
    }
}
