//! A value as plain data, without its origin.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Node, Table, Value};
use crate::model::Origin;

impl Node {
    /// Plain data, with one origin for all of it.
    pub fn from_json(json: &Json, origin: Origin) -> Self {
        let value = match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => match number.as_i128() {
                Some(whole) => Value::Int(whole),
                None => Value::double(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => {
                let items = items.iter().map(|item| Self::from_json(item, origin));
                Value::List(items.collect())
            }
            Json::Object(members) => {
                let mut table = Table::default();
                for (name, member) in members {
                    table.insert(name.clone(), Self::from_json(member, origin));
                }
                table.into()
            }
        };
        Self::new(value, origin)
    }

    /// What a user typed: JSON if it parses as JSON, else a string.
    pub fn from_argument(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_else(|_| Self::new(text, Origin::default()))
    }

    /// A string as it is, anything else as compact JSON.
    pub fn bare(&self) -> String {
        match self.as_str() {
            Some(text) => text.to_owned(),
            None => self.to_string(),
        }
    }
}

impl Serialize for Node {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => out.serialize_none(),
            Value::Bool(flag) => out.serialize_bool(*flag),
            // TOML and YAML writers take no 128-bit numbers, however small.
            Value::Int(number) => match i64::try_from(*number) {
                Ok(small) => out.serialize_i64(small),
                Err(_) => out.serialize_i128(*number),
            },
            Value::Float(number) => out.serialize_f64(*number),
            Value::Text(text) | Value::Date(text) => out.serialize_str(text),
            Value::List(items) => out.collect_seq(items),
            Value::Table(table) => out.collect_map(table.iter()),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(input)?;
        Ok(Self::from_json(&json, Origin::default()))
    }
}

/// Compact JSON.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            // JSON would print these as null.
            Value::Float(number) if !number.is_finite() => write!(out, "{number}"),
            _ => out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?),
        }
    }
}
