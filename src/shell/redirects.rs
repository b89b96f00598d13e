//! Redirections, and the bodies of here-documents.

use super::parser::Parser;
use super::{Fault, Redirect, RedirectKind};

/// Longest first, as one can begin with another.
const REDIRECTS: [(&str, RedirectKind); 12] = [
    ("<<<", RedirectKind::HereString),
    ("<<-", RedirectKind::Heredoc),
    ("&>>", RedirectKind::WriteWithErrors),
    ("<<", RedirectKind::Heredoc),
    ("&>", RedirectKind::WriteWithErrors),
    (">&", RedirectKind::Duplicate),
    ("<&", RedirectKind::Duplicate),
    (">>", RedirectKind::Write),
    (">|", RedirectKind::Write),
    ("<>", RedirectKind::Write),
    (">", RedirectKind::Write),
    ("<", RedirectKind::Read),
];

pub(super) struct Heredoc {
    marker: String,
    /// The marker is not quoted, so substitutions in the body run.
    expands: bool,
    /// With `<<-`, the closing marker may be indented with tabs.
    strips_tabs: bool,
}

impl<'a> Parser<'a> {
    /// Reads a redirection, if one comes next.
    pub(super) fn redirect(&mut self) -> Option<Redirect<'a>> {
        let after_number = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        if after_number.starts_with("<(") || after_number.starts_with(">(") {
            return None;
        }
        let (operator, mut kind) = REDIRECTS
            .into_iter()
            .find(|(operator, _)| after_number.starts_with(operator))?;
        let stream = self.take_while(|c| c.is_ascii_digit());
        self.eat(operator);
        self.skip_blanks();
        let target = self.word();
        if target.written.is_empty() {
            self.fail(Fault::Unclosed);
        } else if kind == RedirectKind::Heredoc {
            self.waiting.push(Heredoc {
                marker: target.value.clone(),
                expands: target.is_bare(),
                strips_tabs: operator == "<<-",
            });
        }
        let names_stream = target.value == "-" || target.value.parse::<u8>().is_ok();
        if kind == RedirectKind::Duplicate && !names_stream {
            kind = RedirectKind::WriteWithErrors;
        }
        Some(Redirect {
            kind,
            stream,
            target,
            precedes_a_word: false,
        })
    }

    /// Reads the bodies that start here, after a line break.
    pub(super) fn heredoc_bodies(&mut self) {
        for heredoc in std::mem::take(&mut self.waiting) {
            let start = self.at;
            let mut end = self.text.len();
            while self.peek().is_some() {
                let line_start = self.at;
                let mut text = self.take_while(|c| c != '\n');
                if heredoc.strips_tabs {
                    text = text.trim_start_matches('\t');
                }
                if text == heredoc.marker {
                    end = line_start;
                    self.eat("\n");
                    break;
                }
                self.take_one();
            }
            if heredoc.expands {
                self.find_substitutions(start, end);
            }
            self.last_heredoc = &self.text[start..end];
        }
    }

    /// Reads the part of the text from `start` to `end` again, for the commands that it runs.
    fn find_substitutions(&mut self, start: usize, end: usize) {
        let whole = self.text;
        let resume_at = self.at;
        self.text = &whole[..end];
        self.at = start;
        self.skip_expanding_text();
        self.text = whole;
        self.at = resume_at;
    }
}
