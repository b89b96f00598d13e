//! What an unquoted YAML word means: null, a boolean, a number or text.

use granit_parser::ScalarStyle;

use crate::model::{Node, Origin, Value};

/// By the core schema of YAML 1.2.
pub fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        _ => match number(text) {
            Some(number) => Value::double(number),
            None => text.into(),
        },
    }
}

/// Whether a word without quotes is read as text.
pub fn is_plain_text(text: &str) -> bool {
    matches!(plain(text), Value::Text(_))
}

/// Keys become strings, so `0x10:` gives the member `16`.
pub fn key_name(text: &str, style: ScalarStyle) -> String {
    match style {
        ScalarStyle::Plain { .. } => Node::new(plain(text), Origin::default()).bare(),
        _ => text.to_owned(),
    }
}

/// The factor that a leading sign gives, and the rest.
pub fn split_sign(text: &str) -> (f64, &str) {
    match text.strip_prefix('-') {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn number(text: &str) -> Option<f64> {
    let (sign, digits) = split_sign(text);
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x", hex)) => in_radix(hex, 16)?,
        Some(("0o", octal)) => in_radix(octal, 8)?,
        _ if matches!(digits, ".inf" | ".Inf" | ".INF") => f64::INFINITY,
        _ if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => digits.parse().ok()?,
        _ => return None,
    };
    Some(sign * magnitude)
}

fn in_radix(digits: &str, radix: u32) -> Option<f64> {
    if digits.is_empty() {
        return None;
    }
    let mut sum = 0.0;
    for digit in digits.chars() {
        sum = sum * f64::from(radix) + f64::from(digit.to_digit(radix)?);
    }
    Some(sum)
}
