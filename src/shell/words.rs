//! The parser within a word: quotes, escapes and expansions.

use super::commands::ends_word;
use super::parser::Parser;
use super::word::is_name_character;
use super::{Expansion, Fault, Piece, RedirectKind, Syntax, Word};

impl<'a> Parser<'a> {
    /// Reads up to the next blank or operator. The word is empty if one of those comes first.
    pub(super) fn word(&mut self) -> Word<'a> {
        let start = self.at;
        let mut word = Word::default();
        while let Some(next) = self.peek() {
            match next {
                '`' if self.in_backticks => break,
                '\\' => self.escape(&mut word),
                '\'' => {
                    let text = self.single_quotes();
                    word.push(Piece::SingleQuoted(text), text);
                }
                '"' => self.double_quotes(&mut word),
                '$' | '`' => self.expansion(&mut word, false),
                '<' | '>' if self.rest()[1..].starts_with('(') => self.expansion(&mut word, false),
                '(' if self.text[start..self.at].ends_with('=') => self.array(&mut word),
                _ if ends_word(next) => break,
                _ => {
                    let text = self.take_while(|c| !ends_word(c) && !"\\'\"$`".contains(c));
                    word.push(Piece::Bare(text), text);
                }
            }
        }
        word.written = &self.text[start..self.at];
        word
    }

    fn escape(&mut self, word: &mut Word<'a>) {
        self.take_one();
        match self.take_one() {
            "\n" => self.note(Syntax::Continuation),
            escaped => word.push(Piece::Escaped(escaped), escaped),
        }
    }

    /// The list in `NAME=(a b)`.
    fn array(&mut self, word: &mut Word<'a>) {
        let start = self.at;
        self.take_one();
        self.skip_enclosed('(', ')', 1);
        let text = &self.text[start..self.at];
        word.push(Piece::Bare(text), text);
    }

    fn single_quotes(&mut self) -> &'a str {
        self.take_one();
        let text = self.take_while(|c| c != '\'');
        self.close("'");
        text
    }

    fn close(&mut self, closer: &str) {
        if !self.eat(closer) {
            self.fail(Fault::Unclosed);
        }
    }

    fn double_quotes(&mut self, word: &mut Word<'a>) {
        self.take_one();
        if self.peek() == Some('"') {
            word.push(Piece::DoubleQuoted(""), "");
        }
        while let Some(next) = self.peek() {
            match next {
                '"' => break,
                '$' | '`' => self.expansion(word, true),
                '\\' => self.escape_in_quotes(word),
                _ => {
                    let text = self.take_while(|c| !"\\\"$`".contains(c));
                    word.push(Piece::DoubleQuoted(text), text);
                }
            }
        }
        self.close("\"");
    }

    /// In double quotes, a backslash is an ordinary character except before a few others.
    fn escape_in_quotes(&mut self, word: &mut Word<'a>) {
        let backslash = self.take_one();
        if self.eat("\n") {
            self.note(Syntax::Continuation);
        } else if self.rest().starts_with(['\\', '"', '$', '`']) {
            let escaped = self.take_one();
            word.push(Piece::EscapedInQuotes(escaped), escaped);
        } else {
            word.push(Piece::DoubleQuoted(backslash), backslash);
        }
    }

    /// Reads what starts with `$`, a backtick, `<(` or `>(`.
    fn expansion(&mut self, word: &mut Word<'a>, in_quotes: bool) {
        let start = self.at;
        let kind = self.expansion_kind(in_quotes);
        let written = &self.text[start..self.at];
        let piece = match kind {
            Some(kind) => Piece::Expansion { kind, in_quotes },
            None if in_quotes => Piece::DoubleQuoted(written),
            None => Piece::Bare(written),
        };
        word.push(piece, written);
    }

    /// `None` for a `$` that stands for itself.
    fn expansion_kind(&mut self, in_quotes: bool) -> Option<Expansion<'a>> {
        if self.eat("`") {
            self.nested('`');
            return Some(Expansion::Command);
        }
        if self.eat("<(") || self.eat(">(") {
            self.nested(')');
            return Some(Expansion::Process);
        }
        self.take_one();
        if self.eat("((") {
            self.skip_enclosed('(', ')', 2);
            return Some(Expansion::Arithmetic);
        }
        if self.eat("(") {
            return Some(self.substitution());
        }
        if self.eat("{") {
            self.skip_enclosed('{', '}', 1);
            return Some(Expansion::Braced);
        }
        match self.peek()? {
            '\'' if !in_quotes => {
                self.skip_escape_codes();
                Some(Expansion::EscapeCodes)
            }
            '0'..='9' | '?' | '$' | '!' | '#' | '@' | '*' | '-' => {
                Some(Expansion::Variable(self.take_one()))
            }
            next if is_name_character(next) => {
                Some(Expansion::Variable(self.take_while(is_name_character)))
            }
            _ => None,
        }
    }

    fn substitution(&mut self) -> Expansion<'a> {
        let commands_before = self.line.commands.len();
        self.last_heredoc = "";
        self.nested(')');
        let [only] = &mut self.line.commands[commands_before..] else {
            return Expansion::Command;
        };
        let [redirect] = only.redirects.as_slice() else {
            return Expansion::Command;
        };
        let is_quoted_heredoc =
            redirect.kind == RedirectKind::Heredoc && !redirect.target.is_bare();
        if only.without_redirects == "cat" && is_quoted_heredoc {
            only.only_passes_text = true;
            Expansion::QuotedHeredoc(self.last_heredoc)
        } else {
            Expansion::Command
        }
    }

    fn skip_escape_codes(&mut self) {
        self.take_one();
        loop {
            self.take_while(|c| c != '\'' && c != '\\');
            if !self.eat("\\") {
                return self.close("'");
            }
            self.take_one();
        }
    }

    /// Moves on until `open_count` brackets are closed. Substitutions on the way are still found.
    pub(super) fn skip_enclosed(&mut self, opener: char, closer: char, mut open_count: usize) {
        self.descend(|parser| {
            while open_count > 0 {
                match parser.peek() {
                    None => return parser.fail(Fault::Unclosed),
                    Some(next) if next == opener => open_count += 1,
                    Some(next) if next == closer => open_count -= 1,
                    Some(_) => {}
                }
                parser.skip_expanding_character();
            }
        });
    }

    /// Moves to the end of the text, and finds the substitutions on the way.
    pub(super) fn skip_expanding_text(&mut self) {
        while self.peek().is_some() {
            self.skip_expanding_character();
        }
    }

    fn skip_expanding_character(&mut self) {
        if self.rest().starts_with(['$', '`']) {
            self.expansion_kind(true);
        } else if self.take_one() == "\\" {
            self.take_one();
        }
    }
}

impl<'a> Word<'a> {
    fn push(&mut self, piece: Piece<'a>, value: &str) {
        self.pieces.push(piece);
        self.value.push_str(value);
    }
}
