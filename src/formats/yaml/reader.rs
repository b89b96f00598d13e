//! Builds a tree of values from the events of the library's parser.

use std::collections::HashMap;

use granit_parser::{Event, Options, Parser, ScalarStyle, StrInput, Tag};

use super::old_bun::{self, Fault, OldBun, Scalar};
use super::{indentation, scalar};
use crate::formats::{Builder, SyntaxError, YamlParser, look_alikes};
use crate::model::{Code, MAX_DEPTH, Node, Span, Table, Value};

/// How much aliases may add to a document, counting bytes of text and [`NODE_WEIGHT`] for each value.
const MAX_ALIAS_GROWTH: usize = 64 << 20;
const NODE_WEIGHT: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Strict,
    /// A value that cannot be read becomes [`unreadable`], and is no error.
    Draft,
}

/// YAML has no dates, so this equals no value that a text could hold.
fn unreadable() -> Value {
    Value::Date(String::new())
}

fn options(mode: Mode) -> Options {
    let mut options = Options::default();
    options.set_emit_comments(false);
    options.flow_nesting_limit = MAX_DEPTH + 1;
    options.block_nesting_limit = MAX_DEPTH + 1;
    options.emit_unresolved_aliases = mode == Mode::Draft;
    options
}

pub(super) fn read(
    text: &str,
    parser: YamlParser,
    mode: Mode,
    builder: &mut Builder,
) -> Result<Node, SyntaxError> {
    let mut reader = Reader {
        text,
        events: Parser::new_from_str_with_options(text, options(mode)),
        old_bun: (parser == YamlParser::Bun1_3).then(|| OldBun::new(text)),
        mode,
        builder,
        anchors: HashMap::new(),
        growth: 0,
        open_brackets: 0,
        has_enclosed_lines: false,
        open_element: None,
    };
    let root = reader.document()?;
    if reader.has_enclosed_lines && mode == Mode::Strict {
        indentation::check(text, options(mode), parser)?;
    }
    match root {
        Some(root) if !root.is_null() => Ok(root),
        _ => Ok(Node::empty_table(builder.origin)),
    }
}

struct Anchored {
    value: Value,
    weight: usize,
    depth: usize,
}

struct Reader<'text, 'builder> {
    text: &'text str,
    events: Parser<'text, StrInput<'text>>,
    /// Present if the text is read as Bun 1.3 reads it.
    old_bun: Option<OldBun<'text>>,
    mode: Mode,
    builder: &'builder mut Builder,
    anchors: HashMap<usize, Anchored>,
    growth: usize,
    open_brackets: usize,
    /// Whether a line starts inside brackets or quotes. Only then is its indentation checked.
    has_enclosed_lines: bool,
    /// The depth of an empty element that is about to take the next keys.
    open_element: Option<usize>,
}

impl<'text> Reader<'text, '_> {
    fn next(&mut self) -> Result<(Event<'text>, Span), SyntaxError> {
        let end = self.text.len();
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or(end..end).into())),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or(end).min(end);
                Err(SyntaxError::new(error.info(), at..at))
            }
            None => Err(SyntaxError::new("the file ends too early", end..end)),
        }
    }

    fn document(&mut self) -> Result<Option<Node>, SyntaxError> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root),
                (Event::DocumentStart { .. }, span) if root.is_some() => {
                    let message = "a second YAML document starts here, and only one is allowed";
                    return Err(SyntaxError::new(message, span));
                }
                (event, span) if event.is_node() => root = Some(self.node(event, span, 0)?),
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event<'text>, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span));
        }
        let anchor = event.anchor_id();
        let node = match event {
            Event::Scalar {
                value, style, tag, ..
            } => {
                let scalar = Scalar {
                    value: &value,
                    style,
                    range: span.range(),
                    has_anchor_or_tag: anchor.is_some() || tag.is_some(),
                    is_in_brackets: self.open_brackets > 0,
                };
                let value = self.scalar(&scalar, tag.as_deref(), depth)?;
                self.builder.node(value, span)
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span, depth)?,
            Event::UnresolvedAlias { .. } => self.builder.node(unreadable(), span),
            Event::SequenceStart { .. } => self.list(span, depth)?,
            Event::MappingStart { .. } => self.table(span, depth)?,
            _ => return Err(SyntaxError::new("a value was expected here", span)),
        };
        if let Some(anchor) = anchor {
            self.remember(anchor, &node, span)?;
        }
        Ok(node)
    }

    fn scalar(
        &mut self,
        scalar: &Scalar,
        tag: Option<&Tag>,
        depth: usize,
    ) -> Result<Value, SyntaxError> {
        let span = Span::from(scalar.range.clone());
        let written = self.text.get(span.range()).unwrap_or_default();
        self.has_enclosed_lines |= indentation::is_quoted(scalar.style) && written.contains('\n');
        let fault = self.old_bun.as_mut().and_then(|bun| bun.fault_in(scalar));
        match fault {
            None => {}
            Some(_) if self.mode == Mode::Draft => return Ok(unreadable()),
            Some(Fault::Rejected(why)) => return Err(SyntaxError::new(why, span)),
            Some(Fault::Misread(why, value)) => {
                self.builder.warn(Code::Misread, why, span);
                if let Some(value) = value {
                    return Ok(value);
                }
            }
            Some(Fault::TakesNextKeys) => {
                self.builder
                    .warn(Code::Misread, old_bun::TAKES_NEXT_KEYS, span);
                self.open_element = Some(depth);
            }
        }
        if !matches!(scalar.style, ScalarStyle::Plain { .. }) {
            return Ok(scalar.value.into());
        }
        if let Some(cause) = look_alikes::in_plain_scalar(scalar.value) {
            let message = format!("this is read as one piece of text: there is {cause}");
            self.builder.warn(Code::LookAlike, message, span);
        }
        if tag.is_some_and(makes_text) {
            return Ok(scalar.value.into());
        }
        if self.old_bun.is_some()
            && let Some((value, why)) = old_bun::misread_number(scalar.value)
        {
            self.builder.warn(Code::Misread, why, span);
            return Ok(value);
        }
        Ok(scalar::plain(scalar.value))
    }

    fn remember(&mut self, anchor: usize, node: &Node, span: Span) -> Result<(), SyntaxError> {
        let mut weight = 0;
        let mut depth = 0;
        node.walk(&mut |key, part| {
            weight += NODE_WEIGHT + key.last().len() + part.as_str().map_or(0, str::len);
            depth = depth.max(key.len());
        });
        self.grow(weight, span)?;
        let anchored = Anchored {
            value: node.value.clone(),
            weight,
            depth,
        };
        self.anchors.insert(anchor, anchored);
        Ok(())
    }

    fn grow(&mut self, weight: usize, span: Span) -> Result<(), SyntaxError> {
        self.growth += weight;
        if self.growth > MAX_ALIAS_GROWTH {
            let message = "aliases expand to more than 64 MiB, which is whyconf's limit";
            return Err(SyntaxError::of(Code::Limit, message, span));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            let message = "this alias is inside the value that it names";
            return Err(SyntaxError::new(message, span));
        };
        if depth + anchored.depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span));
        }
        self.grow(anchored.weight, span)?;
        Ok(self.builder.node(self.anchors[&anchor].value.clone(), span))
    }

    /// Of the events that start a collection, only those for a bracket cover one.
    fn is_bracket(&self, span: Span) -> bool {
        let text = self.text.get(span.range()).unwrap_or_default();
        text.starts_with(['[', '{'])
    }

    fn open(&mut self, start: Span) {
        if self.is_bracket(start) {
            self.open_brackets += 1;
        }
    }

    /// The span of a collection: one in brackets ends with its bracket, a block with its last value.
    fn close(&mut self, start: Span, last_value_end: usize, closing: Span) -> Span {
        if !self.is_bracket(start) {
            return (start.start()..last_value_end).into();
        }
        let range = start.start()..closing.start() + 1;
        self.open_brackets -= 1;
        if self.open_brackets == 0 {
            let text = self.text.get(range.clone()).unwrap_or_default();
            self.has_enclosed_lines |= text.contains(['\n', '\r']);
        }
        range.into()
    }

    fn list(&mut self, start: Span, depth: usize) -> Result<Node, SyntaxError> {
        self.open(start);
        let mut items = Vec::new();
        let mut end = start.end();
        loop {
            let (event, span) = self.next()?;
            if let Event::SequenceEnd { .. } = event {
                let whole = self.close(start, end, span);
                return Ok(self.builder.node(items, whole));
            }
            let item = self.node(event, span, depth + 1)?;
            end = item.origin.value.map_or(end, Span::end);
            items.push(item);
        }
    }

    fn table(&mut self, start: Span, depth: usize) -> Result<Node, SyntaxError> {
        self.open(start);
        let mut table = Table::default();
        let mut merged_tables = Vec::new();
        let mut end = start.end();
        let closing = loop {
            let (event, key_span) = self.next()?;
            if let Event::MappingEnd { .. } = event {
                break key_span;
            }
            let name = self.node(event, key_span, depth + 1)?.bare();
            self.check_pair(start, key_span)?;
            let (event, span) = self.next()?;
            let mut value = self.node(event, span, depth + 1)?;
            if value.is_null() && span.range().is_empty() {
                // An absent value has no text of its own to point at.
                value.origin.value = Some(key_span);
            }
            end = value.origin.value.map_or(end, Span::end);
            let took_the_rest = self.fill_open_element(&mut value)?;
            // Bun merges even if the key is in quotes.
            let is_merge = name == "<<";
            match value.value {
                Value::Table(_) if is_merge => merged_tables.push(value),
                Value::List(tables) if is_merge => merged_tables.extend(tables),
                _ => self.builder.insert(&mut table, name, key_span, value),
            }
            if took_the_rest {
                break key_span;
            }
        };
        for (name, value) in merged_tables.iter().flat_map(Node::members) {
            if !table.contains_key(name) {
                table.insert(name.to_owned(), value.clone());
            }
        }
        let whole = self.close(start, end, closing);
        Ok(self.builder.node(table, whole))
    }

    fn check_pair(&self, table_start: Span, key: Span) -> Result<(), SyntaxError> {
        let lacks_braces = self.open_brackets > 0 && !self.is_bracket(table_start);
        let after_key = self.text.get(key.end()..).unwrap_or_default();
        if self.old_bun.is_some() && lacks_braces && old_bun::rejects_pair(after_key) {
            return Err(SyntaxError::new(old_bun::PAIR, key));
        }
        Ok(())
    }

    /// Carries out [`Fault::TakesNextKeys`], if `value` ends in such an element and a key is next.
    fn fill_open_element(&mut self, value: &mut Node) -> Result<bool, SyntaxError> {
        let Some(depth) = self.open_element else {
            return Ok(false);
        };
        let next = match self.events.peek() {
            Some(Ok((event, span))) if event.is_node() => span.byte_range().unwrap_or_default(),
            _ => return Ok(false),
        };
        self.open_element = None;
        let rest = self.table((next.start..next.start).into(), depth)?;
        replace_last(value, rest);
        Ok(true)
    }
}

/// Bun leaves a word as text under any tag that does not name another kind of scalar.
fn makes_text(tag: &Tag) -> bool {
    let kinds = ["null", "bool", "int", "float"];
    !kinds.iter().any(|kind| tag.is_yaml_core_schema_tag(kind))
}

/// Puts `new` in place of the innermost value that `node` ends with.
fn replace_last(node: &mut Node, new: Node) {
    let last = match &mut node.value {
        Value::List(items) => items.last_mut(),
        Value::Table(table) => table.values_mut().next_back(),
        _ => None,
    };
    match last {
        Some(last) => replace_last(last, new),
        None => *node = new,
    }
}
