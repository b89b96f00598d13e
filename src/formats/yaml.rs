//! YAML 1.2 as Bun reads it: one document, aliases, merge keys, and the last duplicate wins.

use std::collections::HashMap;

use granit_parser::{Event, Options, Parser, ScalarStyle, StrInput, Tag};

use super::{Builder, SyntaxError, look_alikes};
use crate::model::{Code, MAX_DEPTH, Node, Span, Table, Value};

/// How much aliases may add to a document, counting bytes of text and [`NODE_WEIGHT`] for each value.
const MAX_ALIAS_GROWTH: usize = 64 << 20;
const NODE_WEIGHT: usize = 128;

pub(super) fn parse(text: &str, builder: &mut Builder) -> Result<Node, SyntaxError> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    options.flow_nesting_limit = MAX_DEPTH + 1;
    options.block_nesting_limit = MAX_DEPTH + 1;
    let parser = Parser::new_from_str_with_options(text, options);
    let mut reader = Reader {
        text,
        parser,
        builder,
        anchors: HashMap::new(),
        growth: 0,
    };
    let mut root = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (Event::DocumentStart { .. }, span) if root.is_some() => {
                return Err(SyntaxError::new(
                    "a second YAML document starts here, and only one is allowed",
                    span,
                ));
            }
            (event, span) if event.is_node() => root = Some(reader.node(event, span, 0)?),
            _ => {}
        }
    }
    Ok(root
        .filter(|root| !root.is_null())
        .unwrap_or_else(|| Node::empty_table(builder.origin)))
}

struct Anchored {
    node: Node,
    weight: usize,
    depth: usize,
}

struct Reader<'text, 'builder> {
    text: &'text str,
    parser: Parser<'text, StrInput<'text>>,
    builder: &'builder mut Builder,
    anchors: HashMap<usize, Anchored>,
    growth: usize,
}

impl<'text> Reader<'text, '_> {
    fn next(&mut self) -> Result<(Event<'text>, Span), SyntaxError> {
        let end = self.text.len();
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or(end..end).into())),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or(end).min(end);
                Err(SyntaxError::new(error.info(), at..at))
            }
            None => Err(SyntaxError::new("the file ends too early", end..end)),
        }
    }

    fn node(&mut self, event: Event<'text>, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span));
        }
        if let Some((text, ScalarStyle::Plain { .. })) = event.scalar()
            && let Some(cause) = look_alikes::in_plain_scalar(text)
        {
            let message = format!("this is read as one piece of text: there is {cause}");
            self.builder.warnings.push(SyntaxError {
                code: Code::LookAlike,
                message,
                span,
            });
        }
        let anchor = event.anchor_id();
        let node = match event {
            Event::Scalar {
                value, style, tag, ..
            } => self
                .builder
                .node(scalar(&value, style, tag.as_deref()), span),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span, depth)?,
            Event::SequenceStart { .. } => self.list(span, depth)?,
            Event::MappingStart { .. } => self.table(span, depth)?,
            _ => return Err(SyntaxError::new("a value was expected here", span)),
        };
        if let Some(anchor) = anchor {
            let (mut weight, mut depth) = (0, 0);
            node.walk(&mut |key, part| {
                weight += NODE_WEIGHT + key.last().len() + part.as_str().map_or(0, str::len);
                depth = depth.max(key.len());
            });
            self.grow(weight, span)?;
            self.anchors.insert(
                anchor,
                Anchored {
                    node: node.clone(),
                    weight,
                    depth,
                },
            );
        }
        Ok(node)
    }

    fn grow(&mut self, weight: usize, span: Span) -> Result<(), SyntaxError> {
        self.growth += weight;
        if self.growth > MAX_ALIAS_GROWTH {
            return Err(SyntaxError::limit(
                "aliases expand to more than 64 MiB, which is whyconf's limit",
                span,
            ));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        self.grow(
            self.anchors
                .get(&anchor)
                .map_or(0, |anchored| anchored.weight),
            span,
        )?;
        match self.anchors.get(&anchor) {
            None => Err(SyntaxError::new(
                "this alias is inside the value that it names",
                span,
            )),
            Some(anchored) if depth + anchored.depth > MAX_DEPTH => {
                Err(SyntaxError::too_deep(span))
            }
            Some(anchored) => Ok(self.builder.node(anchored.node.value.clone(), span)),
        }
    }

    /// A flow collection ends with its bracket, a block one with its last value.
    fn extent(&self, start: Span, last_value: usize, closing: Span) -> Span {
        let bracketed = matches!(
            self.text.get(closing.start()..=closing.start()),
            Some("]" | "}")
        );
        (start.start()..if bracketed {
            closing.start() + 1
        } else {
            last_value
        })
            .into()
    }

    fn list(&mut self, start: Span, depth: usize) -> Result<Node, SyntaxError> {
        let (mut items, mut end) = (Vec::new(), start.end());
        loop {
            let (event, span) = self.next()?;
            if let Event::SequenceEnd { .. } = event {
                return Ok(self.builder.node(items, self.extent(start, end, span)));
            }
            let item = self.node(event, span, depth + 1)?;
            end = item.origin.value.map_or(end, Span::end);
            items.push(item);
        }
    }

    fn table(&mut self, start: Span, depth: usize) -> Result<Node, SyntaxError> {
        let (mut table, mut inherited, mut end) = (Table::default(), Vec::new(), start.end());
        let closing = loop {
            let (event, key_span) = self.next()?;
            if let Event::MappingEnd { .. } = event {
                break key_span;
            }
            let merges = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let name = self.node(event, key_span, depth + 1)?.bare();
            let (event, span) = self.next()?;
            let mut value = self.node(event, span, depth + 1)?;
            if value.is_null()
                && value
                    .origin
                    .value
                    .is_some_and(|span| span.range().is_empty())
            {
                // An absent value has no text of its own to point at.
                value.origin.value = Some(key_span);
            }
            end = value.origin.value.map_or(end, Span::end);
            match value.value {
                Value::Table(_) if merges => inherited.push(value),
                Value::List(tables) if merges => inherited.extend(tables),
                _ => self.builder.insert(&mut table, name, Some(key_span), value),
            }
        };
        for (name, value) in inherited.iter().flat_map(Node::members) {
            table
                .entry(name.to_owned())
                .or_insert_with(|| value.clone());
        }
        Ok(self.builder.node(table, self.extent(start, end, closing)))
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    if !matches!(style, ScalarStyle::Plain { .. })
        || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"))
    {
        return text.into();
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        _ => number(text).map_or_else(|| text.into(), Value::double),
    }
}

fn number(text: &str) -> Option<f64> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let in_radix = |digits: &str, radix| {
        let sum = digits.chars().try_fold(0.0, |sum, c| {
            Some(sum * f64::from(radix) + f64::from(c.to_digit(radix)?))
        });
        sum.filter(|_| !digits.is_empty())
    };
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x", hex)) => in_radix(hex, 16)?,
        Some(("0o", octal)) => in_radix(octal, 8)?,
        _ if matches!(digits, ".inf" | ".Inf" | ".INF") => f64::INFINITY,
        _ if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => digits.parse().ok()?,
        _ => return None,
    };
    Some(sign * magnitude)
}

#[cfg(test)]
mod tests {
    use crate::formats::{Dialect, parse_text};

    #[test]
    fn plain_scalars_follow_the_core_schema() {
        let text = "[+5, 5., .5, 1e3, 0x1F, -0x10, 0o17, 017, TRUE, ~, no, 1_000, 0b11, 0X1F, 1.2.3, inf, !!str 7, 0x]";
        let expected = r#"[5,5,0.5,1000,31,-16,15,17,true,null,"no","1_000","0b11","0X1F","1.2.3","inf","7","0x"]"#;
        assert_eq!(
            parse_text(text, Dialect::YAML).unwrap().to_string(),
            expected
        );
    }

    #[test]
    fn written_keys_beat_merged_ones_and_the_first_merge_wins() {
        let root = parse_text(
            "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}",
            Dialect::YAML,
        )
        .unwrap();
        assert_eq!(root.get("c").unwrap().to_string(), r#"{"x":3,"y":1,"z":2}"#);
    }
}
