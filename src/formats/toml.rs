//! TOML 1.1. The span of a table with a header is that header.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::{Builder, SyntaxError};
use crate::model::{MAX_DEPTH, Node, Table, Value};

/// A damaged file can give an error on every line; the first few say enough.
const MAX_ERRORS: usize = 20;

pub(super) fn parse(text: &str, builder: &Builder) -> Result<Node, Vec<SyntaxError>> {
    let (root, errors) = DeTable::parse_recoverable(text);
    if errors.is_empty() {
        return build(DeValue::Table(root.into_inner()), 0..0, builder, 0)
            .map_err(|error| vec![error]);
    }
    let mut errors: Vec<_> = errors
        .iter()
        .take(MAX_ERRORS)
        .map(|error| SyntaxError::new(error.message(), error.span().unwrap_or(0..0)))
        .collect();
    errors.sort_by_key(|error| error.span.start());
    // Further errors on one line follow from its first.
    errors.dedup_by(|later, first| {
        text.get(first.span.start()..later.span.start())
            .is_none_or(|gap| !gap.contains('\n'))
    });
    Err(errors)
}

fn build(
    value: DeValue<'_>,
    span: Range<usize>,
    builder: &Builder,
    depth: usize,
) -> Result<Node, SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(SyntaxError::too_deep(span));
    }
    let out_of_range = || SyntaxError::new("this number is out of range", span.clone());
    let child = |item: toml::Spanned<DeValue<'_>>| {
        let span = item.span();
        build(item.into_inner(), span, builder, depth + 1)
    };
    let value = match value {
        DeValue::Boolean(flag) => Value::Bool(flag),
        DeValue::Integer(number) => Value::Int(
            i128::from_str_radix(number.as_str(), number.radix()).map_err(|_| out_of_range())?,
        ),
        DeValue::Float(number) => {
            Value::Float(number.as_str().parse().map_err(|_| out_of_range())?)
        }
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Datetime(date) => Value::Date(date.to_string()),
        DeValue::Array(items) => {
            Value::List(items.into_iter().map(child).collect::<Result<_, _>>()?)
        }
        DeValue::Table(members) => {
            let mut table = Table::with_capacity_and_hasher(members.len(), Default::default());
            for (name, item) in members {
                let mut node = child(item)?;
                node.origin.key = Some(name.span().into());
                table.insert(name.into_inner().into_owned(), node);
            }
            table.into()
        }
    };
    Ok(builder.node(value, span))
}
