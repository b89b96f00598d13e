//! Finds the values in a tree that are secret by their place, before any is replaced.

use foldhash::HashSet;

use super::harmless::{is_stand_in, is_url};
use super::names::{self, Meaning};
use super::text::{self, Style};
use super::values::{could_be_secret, distinctive_part, is_secret_setting, is_secret_variable};
use super::words::has_word;
use crate::model::{Kind, Node, SchemaNode, Secrecy, Span, Value};

/// What the tables above a value say about it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Open,
    /// Under `env` or `headers`: a value is secret if it could be one, unless its name says what else it is.
    Variables,
    /// Under a name such as `credentials`: strings that the schema does not know are secret.
    Secrets,
}

pub struct Marker<'a> {
    /// Names whose values the user has declared secret.
    declared: &'a HashSet<String>,
    /// The secrets found so far that are worth looking for in other text.
    pub values: Vec<String>,
    /// Where the secrets found so far are written.
    pub spans: Vec<Span>,
}

impl<'a> Marker<'a> {
    pub fn new(declared: &'a HashSet<String>) -> Self {
        Self {
            declared,
            values: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// Marks the secrets in `node`, which stands under `name`.
    pub fn mark(&mut self, node: &mut Node, name: &str, schema: Option<&SchemaNode>, scope: Scope) {
        let setting = schema.and_then(|schema| schema.setting.as_deref());
        let scope = match setting {
            Some(setting) if setting.secret => scope.max(Scope::Variables),
            _ => scope,
        };
        match &node.value {
            Value::Null | Value::Bool(_) => {}
            Value::Table(_) => self.mark_table(node, name, schema, scope),
            Value::List(_) => {
                let item_schema = schema.and_then(|schema| schema.child("*"));
                for item in node.items_mut() {
                    self.mark(item, name, item_schema, scope);
                }
                self.mark_arguments(node, name, "");
            }
            Value::Text(text) => {
                let is_choice = setting.is_some_and(|setting| setting.choices.contains(&&**text));
                if is_choice {
                    return;
                }
                self.note_parts(name, text);
                if self.is_secret(name, text, schema, scope) || is_bare_helper(name, text) {
                    self.hide(node);
                }
            }
            _ => {
                let is_amount = setting.is_some_and(|setting| !setting.takes(Kind::String));
                let scope = scope.min(Scope::Variables);
                if !is_amount && self.is_secret(name, &node.bare(), schema, scope) {
                    self.hide(node);
                }
            }
        }
    }

    fn mark_table(
        &mut self,
        table: &mut Node,
        name: &str,
        schema: Option<&SchemaNode>,
        scope: Scope,
    ) {
        let scope = if names::is_table_of_secrets(name) {
            Scope::Secrets
        } else if names::is_table_of_variables(name) {
            scope.max(Scope::Variables)
        } else {
            scope
        };
        // Some formats write a variable as `{name: API_KEY, value: ...}`.
        let label = table.get("name").or(table.get("key"));
        let label = label.and_then(Node::as_str).map(str::to_owned);
        let program = table.get("command").and_then(Node::as_str);
        let program = program.unwrap_or_default().to_owned();

        for (name, member) in table.members_mut() {
            let schema = schema.and_then(|schema| schema.child(name));
            match &label {
                Some(label) if name == "value" => self.mark(member, label, schema, scope),
                _ => self.mark(member, name, schema, scope),
            }
            if name == "args" && !program.is_empty() {
                self.mark_arguments(member, name, &program);
            }
        }
    }

    /// Marks the elements of a list that are secret as arguments of a command, such as the one after `--token`.
    fn mark_arguments(&mut self, list: &mut Node, name: &str, program: &str) {
        let is_command = matches!(name, "args" | "argv" | "command" | "notify")
            || list.strings().any(|text| text.starts_with('-'));
        if !is_command {
            return;
        }
        let arguments: Vec<String> = list.items().iter().map(scalar_text).collect();
        for index in text::secret_arguments(program, &arguments) {
            let item = &mut list.items_mut()[index];
            if item.is_scalar() && item.secrecy != Secrecy::Secret {
                self.hide(item);
            }
        }
    }

    fn is_secret(
        &self,
        name: &str,
        value: &str,
        schema: Option<&SchemaNode>,
        scope: Scope,
    ) -> bool {
        if self.declared.contains(name) {
            return !is_stand_in(value);
        }
        let meaning = names::meaning(name);
        match scope {
            Scope::Open if !names::is_variable(name) => is_secret_setting(meaning, value),
            Scope::Secrets if schema.is_none() && meaning == Meaning::Unknown => {
                is_secret_setting(Meaning::Token, value)
            }
            // In `NAME=value` the text has a name of its own, and only what follows it is masked.
            _ if meaning == Meaning::Unknown && !text::secrets(value, Style::Prose).is_empty() => {
                !value.contains(['=', ' ']) && !is_url(value)
            }
            _ => is_secret_variable(meaning, value),
        }
    }

    /// Notes secrets that are only a part of `value`, and that only `name` gives away. The rest stays readable.
    fn note_parts(&mut self, name: &str, value: &str) {
        if names::is_helper(name) {
            let printed = printed_words(value).filter(|word| could_be_secret(word));
            self.values.extend(printed.map(str::to_owned));
        }
        if is_url(value) && has_word(name, &["webhook", "hook", "secret"]) {
            // The first three parts are the scheme, nothing, and the host.
            let secret_parts = value
                .split('/')
                .skip(3)
                .filter(|part| could_be_secret(part));
            self.values.extend(secret_parts.map(str::to_owned));
        }
    }

    fn hide(&mut self, node: &mut Node) {
        if let Some(part) = node.as_str().and_then(distinctive_part) {
            self.values.push(part.to_owned());
        }
        // A value that is marked already was expanded, or its target has noted its place.
        if node.secrecy != Secrecy::Secret {
            self.spans.extend(node.origin.value);
        }
        node.secrecy = Secrecy::Secret;
    }
}

fn scalar_text(node: &Node) -> String {
    if node.is_scalar() {
        node.bare()
    } else {
        String::new()
    }
}

/// The words that `echo` and `printf` print in a command line.
fn printed_words(command: &str) -> impl Iterator<Item = &str> {
    command.split(['|', ';']).flat_map(|simple_command| {
        simple_command
            .split(|c: char| c.is_whitespace() || "\"'\\,".contains(c))
            .skip_while(|word| !matches!(*word, "echo" | "printf" | "/bin/echo" | "<<<"))
            .skip(1)
    })
}

/// Whether a key helper does nothing but print one ordinary word, which then is the key.
fn is_bare_helper(name: &str, command: &str) -> bool {
    let Some(printed) = command.strip_prefix("echo ") else {
        return false;
    };
    let word = printed.trim().trim_matches(['"', '\'']);
    let is_plain = word
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.".contains(c));
    names::is_helper(name) && is_plain && !is_stand_in(word) && !could_be_secret(word)
}
