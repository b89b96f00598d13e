//! Finds the keys and values of a YAML text, from the tokens of the parser's own scanner.
//!
//! The tokens say what comes next. Those for `-`, `:` and the like do not always say where, but
//! such a mark is always the first thing after the trivia that follows the token before it.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{Options, ScalarStyle, Scanner, StrInput, TokenType};

use super::outline::{Collection, Entry, Form, Kind, Marks, Name, Written};
use super::trivia;
use crate::formats::{self, Format};

/// The document's value. If it has none, the range is empty and is where one belongs.
pub fn root(text: &str) -> Option<Written> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut reader = Reader {
        text,
        scanner: Scanner::with_options(StrInput::new(text), options),
        next: Token::Prologue,
        next_range: 0..0,
        end: 0,
    };
    while matches!(reader.next, Token::Prologue) {
        reader.take_spanned()?;
    }
    reader.marks()?;
    let mut root = reader.value(false)?;
    if root.range.is_empty() {
        let end = trivia::end_of_content_before(text, reader.next_range.start);
        root.range = end..end;
    }
    Some(root)
}

/// The library's tokens, with only the differences that matter here.
enum Token<'a> {
    /// A directive or `---`.
    Prologue,
    Anchor,
    Tag,
    Scalar(Cow<'a, str>, ScalarStyle),
    Alias,
    BlockStart(Kind),
    OpeningBracket(Kind),
    ClosingBracket,
    Dash,
    Comma,
    /// Stands before a key, and has no text unless it is `?`.
    Key,
    Colon,
    /// The end of a block or of the document.
    End,
}

impl<'a> From<TokenType<'a>> for Token<'a> {
    fn from(token: TokenType<'a>) -> Self {
        match token {
            TokenType::StreamStart { .. }
            | TokenType::VersionDirective { .. }
            | TokenType::TagDirective { .. }
            | TokenType::ReservedDirective { .. }
            | TokenType::DocumentStart { .. } => Self::Prologue,
            TokenType::Anchor { .. } => Self::Anchor,
            TokenType::Tag { .. } => Self::Tag,
            TokenType::Scalar { style, value, .. } => Self::Scalar(value, style),
            TokenType::Alias { .. } => Self::Alias,
            TokenType::BlockSequenceStart { .. } => Self::BlockStart(Kind::List),
            TokenType::BlockMappingStart { .. } => Self::BlockStart(Kind::Table),
            TokenType::FlowSequenceStart { .. } => Self::OpeningBracket(Kind::List),
            TokenType::FlowMappingStart { .. } => Self::OpeningBracket(Kind::Table),
            TokenType::FlowSequenceEnd { .. } | TokenType::FlowMappingEnd { .. } => {
                Self::ClosingBracket
            }
            TokenType::BlockEntry { .. } => Self::Dash,
            TokenType::FlowEntry { .. } => Self::Comma,
            TokenType::Key { .. } => Self::Key,
            TokenType::Value { .. } => Self::Colon,
            _ => Self::End,
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    scanner: Scanner<'a, StrInput<'a>>,
    next: Token<'a>,
    next_range: Range<usize>,
    /// Where the last token that has any text ended.
    end: usize,
}

impl Reader<'_> {
    /// Takes a token that has no text, such as the start of a block.
    fn advance(&mut self) -> Option<()> {
        let (span, token) = self.scanner.next()?.ok()?.into_parts();
        self.next = token.into();
        self.next_range = span.byte_range()?;
        Some(())
    }

    fn take_spanned(&mut self) -> Option<()> {
        self.end = self.next_range.end;
        self.advance()
    }

    /// Takes a token of one character.
    fn take_mark(&mut self) -> Option<()> {
        self.end = self.text.ceil_char_boundary(self.next_start() + 1);
        self.advance()
    }

    fn next_start(&self) -> usize {
        trivia::skip(self.text, self.end, Format::Yaml)
    }

    fn marks(&mut self) -> Option<Marks> {
        let mut marks = Marks::default();
        loop {
            match self.next {
                Token::Anchor => marks.anchor = Some(self.next_range.clone()),
                Token::Tag => marks.has_tag = true,
                _ => break,
            }
            self.take_spanned()?;
        }
        marks.end = self.end;
        Some(marks)
    }

    /// Only after a key may a list stand as far left as the key, without a start of its own.
    fn value(&mut self, follows_key: bool) -> Option<Written> {
        let mut start = self.next_start();
        let form = match self.next {
            Token::Scalar(_, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }) => {
                self.end = self.end_of_block_text(start);
                self.advance()?;
                Form::BlockText
            }
            Token::Scalar(..) | Token::Alias => {
                self.take_spanned()?;
                Form::Word
            }
            Token::OpeningBracket(kind) => Form::Brackets(self.brackets(kind)?),
            Token::BlockStart(kind) => Form::Block(self.block(kind)?),
            Token::Dash if follows_key => Form::Block(self.block_elements()?),
            _ => {
                start = self.end;
                Form::Word
            }
        };
        let range = start..self.end;
        Some(Written { range, form })
    }

    /// The token runs on into the blank lines after the text, which only `|+` makes part of it.
    fn end_of_block_text(&self, header_start: usize) -> usize {
        let header = self.text[header_start..].split_ascii_whitespace().next();
        let header = header.unwrap_or_default();
        let token_end = self.next_range.end;
        let last_break = trivia::break_before(self.text, token_end);
        let content_end = if trivia::is_blank(&self.text[self.next_range.clone()]) {
            header_start + header.len()
        } else {
            self.text[..token_end].trim_ascii_end().len()
        };
        if header.contains('+') {
            content_end.max(last_break)
        } else {
            content_end
        }
    }

    fn block(&mut self, kind: Kind) -> Option<Collection> {
        self.advance()?;
        let collection = match kind {
            Kind::List => self.block_elements()?,
            Kind::Table => self.block_members()?,
        };
        self.advance()?;
        Some(collection)
    }

    fn block_elements(&mut self) -> Option<Collection> {
        let mut entries = Vec::new();
        while matches!(self.next, Token::Dash) {
            let start = self.next_start();
            self.take_mark()?;
            entries.push(Entry {
                start,
                key: Vec::new(),
                head_end: Some(self.end),
                marks: self.marks()?,
                value: self.value(false)?,
            });
        }
        let kind = Kind::List;
        Some(Collection { kind, entries })
    }

    fn block_members(&mut self) -> Option<Collection> {
        let mut entries = Vec::new();
        while matches!(self.next, Token::Key | Token::Colon) {
            entries.push(self.member()?);
        }
        let kind = Kind::Table;
        Some(Collection { kind, entries })
    }

    fn brackets(&mut self, kind: Kind) -> Option<Collection> {
        self.take_mark()?;
        let mut entries = Vec::new();
        while !matches!(self.next, Token::ClosingBracket) {
            let entry = match kind {
                Kind::List => self.element_in_brackets()?,
                Kind::Table => self.member()?,
            };
            if entry.end() <= entry.start {
                return None;
            }
            entries.push(entry);
            if matches!(self.next, Token::Comma) {
                self.take_mark()?;
            }
        }
        self.take_mark()?;
        Some(Collection { kind, entries })
    }

    fn element_in_brackets(&mut self) -> Option<Entry> {
        let start = self.next_start();
        let mut marks = Marks::default();
        let opens_table =
            matches!(self.next, Token::OpeningBracket(_)) && self.next_range.is_empty();
        let value = if opens_table || matches!(self.next, Token::Key | Token::Colon) {
            // `[a: 1]` holds a table without braces, which has no room for a second member.
            if opens_table {
                self.advance()?;
            }
            self.member()?;
            if opens_table {
                self.advance()?;
            }
            let range = start..self.end;
            let form = Form::Word;
            Written { range, form }
        } else {
            marks = self.marks()?;
            self.value(false)?
        };
        Some(Entry {
            start,
            key: Vec::new(),
            head_end: None,
            marks,
            value,
        })
    }

    fn member(&mut self) -> Option<Entry> {
        let start = self.next_start();
        if matches!(self.next, Token::Key) {
            let has_question_mark = !self.next_range.is_empty();
            if has_question_mark {
                self.take_mark()?;
            } else {
                self.advance()?;
            }
        }
        self.marks()?;
        let name = match &self.next {
            Token::Scalar(value, style) => Some(formats::yaml_key(value, *style)),
            _ => None,
        };
        let range = self.value(false)?.range;
        let mut head_end = None;
        if matches!(self.next, Token::Colon) {
            self.take_mark()?;
            head_end = Some(self.end);
        }
        Some(Entry {
            start,
            key: Vec::from_iter(name.map(|text| Name { text, range })),
            head_end,
            marks: self.marks()?,
            value: self.value(true)?,
        })
    }
}
