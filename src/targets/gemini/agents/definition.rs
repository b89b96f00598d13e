//! The front matter of an agent. Gemini is strict here: any mistake loses the whole file.

use super::tables;
use crate::formats::{parse_text, sha256};
use crate::model::{Dialect, Node, Source};
use crate::targets::gemini::front_matter::{Fault, FrontMatter};
use crate::targets::gemini::tools;

const COMMON_KEYS: [&str; 4] = ["kind", "name", "description", "display_name"];
const LOCAL_KEYS: [&str; 6] = [
    "tools",
    "mcp_servers",
    "model",
    "temperature",
    "max_turns",
    "timeout_mins",
];
const REMOTE_KEYS: [&str; 3] = ["agent_card_url", "agent_card_json", "auth"];

pub struct Definition {
    pub name: String,
    pub description: String,
    /// What describes a remote agent. `None` for a local one.
    pub card: Option<Card>,
}

pub enum Card {
    Url(String),
    Json(String),
}

impl Definition {
    /// A file defines one agent, or a list of remote ones.
    pub fn read_all(front: &FrontMatter) -> Result<Vec<Self>, Fault> {
        let fields = front.parse()?;
        let Some(list) = fields.as_list() else {
            return Ok(vec![Self::read(front, &fields)?]);
        };
        let mut definitions = Vec::new();
        for fields in list {
            let definition = Self::read(front, fields)?;
            if definition.card.is_none() {
                let cause = "only remote agents can share a file";
                return Err(front.fault(cause, fields.origin.value));
            }
            definitions.push(definition);
        }
        Ok(definitions)
    }

    fn read(front: &FrontMatter, fields: &Node) -> Result<Self, Fault> {
        let url = fields.str_at("agent_card_url").map(str::to_owned);
        let json = fields.str_at("agent_card_json").map(str::to_owned);
        let card = url.map(Card::Url).xor(json.map(Card::Json));
        let (kind, own_keys) = match card {
            Some(_) => ("remote", &REMOTE_KEYS[..]),
            None => ("local", &LOCAL_KEYS[..]),
        };
        for (key, value) in fields.members() {
            let cause = if !COMMON_KEYS.contains(&key) && !own_keys.contains(&key) {
                Some(format!("a {kind} agent may not have the key {key}"))
            } else if key == "kind" && value.as_str() != Some(kind) {
                Some("its kind must be local, or remote with one agent card".to_owned())
            } else {
                value_fault(key, value)
            };
            if let Some(cause) = cause {
                return Err(front.fault(cause, value.origin.key));
            }
        }
        if let Err(mistake) = tables::check(fields) {
            return Err(front.fault(mistake.cause, mistake.value.origin.key));
        }

        let Some(name) = fields.str_at("name") else {
            return Err(front.fault("its front matter has no name", None));
        };
        let description = fields.str_at("description").unwrap_or_default();
        if description.is_empty() && card.is_none() {
            return Err(front.fault("its front matter has no description", None));
        }
        Ok(Self {
            name: name.to_owned(),
            description: description.to_owned(),
            card,
        })
    }

    /// What an acknowledgment of this agent holds.
    pub fn fingerprint(&self, file: &Source) -> String {
        match &self.card {
            None => sha256(file.text_with_bom().as_bytes()),
            Some(Card::Url(url)) => url.clone(),
            Some(Card::Json(text)) => sha256(text.as_bytes()),
        }
    }
}

fn value_fault(key: &str, value: &Node) -> Option<String> {
    let is_count = |number: f64| number > 0.0 && number.fract() == 0.0;
    let is_json = |text: &str| parse_text(text, Dialect::JSON).is_some();
    let (is_valid, wanted) = match key {
        "tools" => return tools_fault(value),
        "name" => (
            value.as_str().is_some_and(is_slug),
            "made of lower-case letters, digits, - and _",
        ),
        "mcp_servers" | "auth" => (value.is_table(), "a table"),
        "agent_card_url" => (
            value.as_str().is_some_and(tables::has_scheme),
            "a whole URL",
        ),
        "agent_card_json" => (value.as_str().is_some_and(is_json), "a string of JSON"),
        "temperature" => (value.as_f64().is_some(), "a number"),
        "max_turns" | "timeout_mins" => (
            value.as_f64().is_some_and(is_count),
            "a whole number above 0",
        ),
        _ => (value.as_str().is_some(), "text"),
    };
    if is_valid {
        return None;
    }
    Some(format!("its {key} must be {wanted}"))
}

fn is_slug(name: &str) -> bool {
    let fits = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
    !name.is_empty() && name.chars().all(fits)
}

fn tools_fault(value: &Node) -> Option<String> {
    let Some(list) = value.as_list() else {
        return Some("its tools must be a list, such as [read_file, glob]".to_owned());
    };
    let mut names = list.iter().map(Node::bare);
    let unknown = names.find(|name| !tools::is_valid_for_agent(name))?;
    Some(match tools::counterpart(&unknown) {
        Some(own) => format!("it lists the tool {unknown}, which Gemini calls {own}"),
        None => format!("it lists {unknown}, which is no tool of Gemini's"),
    })
}
