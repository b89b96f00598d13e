//! Where a value is entered: a list to pick from, a line to type in, or the user's own editor.

use crate::model::Node;
use crate::present::{Line, Tone, width_of};
use crate::tui::command::Draft;
use crate::tui::dialogs::Popup;
use crate::tui::dialogs::choices::Choices;
use crate::tui::text_field::{TextField, Typing};

/// A longer text is too much to edit on one line.
const MAX_INLINE_WIDTH: usize = 160;
const MAX_LINES_SHOWN: usize = 4;

pub enum ValueInput {
    Pick(Choices<&'static str>),
    Text(TextField),
    /// A list or a table.
    Json(TextField),
}

impl ValueInput {
    /// `None` if the filter leaves nothing to pick.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Pick(choices) => choices.selected().copied(),
            Self::Text(field) | Self::Json(field) => Some(field.text()),
        }
    }

    /// Whether the text is better edited in the user's editor than here.
    pub fn needs_editor(&self) -> bool {
        let text = self.text().unwrap_or_default();
        text.contains('\n') || width_of(text) > MAX_INLINE_WIDTH
    }

    pub fn take(&mut self, typing: Typing) {
        match self {
            Self::Pick(choices) => choices.narrow(typing),
            // Several lines are shown without a cursor, so typing would change them unseen.
            Self::Text(field) | Self::Json(field) if field.text().contains('\n') => {}
            Self::Text(field) | Self::Json(field) => {
                field.take(typing);
            }
        }
    }

    /// The text for the user's editor. JSON is spread over lines there.
    pub fn draft(&self) -> Option<Draft> {
        let (text, extension) = match self {
            Self::Pick(_) => return None,
            Self::Text(field) => (field.text().to_owned(), "txt"),
            Self::Json(field) => {
                let value = serde_json::from_str::<Node>(field.text());
                let pretty = value.and_then(|value| serde_json::to_string_pretty(&value));
                (pretty.unwrap_or_else(|_| field.text().to_owned()), "json")
            }
        };
        Some(Draft { text, extension })
    }

    /// Takes the text back from the user's editor. JSON that does not parse is kept as it is, so
    /// that no work is lost.
    pub fn replace(&mut self, text: String) {
        match self {
            Self::Pick(_) => {}
            Self::Text(field) => *field = TextField::holding(text),
            Self::Json(field) => {
                let value = serde_json::from_str::<Node>(&text);
                *field = TextField::holding(value.map_or(text, |value| value.to_string()));
            }
        }
    }

    /// Adds the input, in no more than `height` lines where that is possible.
    pub fn add_to(&self, popup: &mut Popup, height: usize) {
        let field = match self {
            Self::Pick(choices) => return choices.add_to(popup, height.saturating_sub(1)),
            Self::Text(field) | Self::Json(field) => field,
        };
        if !field.text().contains('\n') {
            return popup.field(field, "");
        }
        let shown = MAX_LINES_SHOWN.min(height.saturating_sub(1));
        for line in field.text().lines().take(shown) {
            let line = Line::of(Tone::Accent, "┃ ").add(Tone::Strong, line);
            popup.lines.push(line);
        }
        let hidden = field.text().lines().count().saturating_sub(shown);
        if hidden > 0 {
            let note = Line::of(Tone::Accent, "┃ ").dim(format!("and {hidden} more"));
            popup.lines.push(note);
        }
    }
}
