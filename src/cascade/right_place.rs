//! Where a key that the target does not know was probably meant to go.
//!
//! Such a key is far more often old or misplaced than new. The schema names the old ones. The
//! misplaced ones are found by their names, provided that the value would be valid there:
//!
//! ```text
//! permissions.model    model                     it slipped into a table
//! defaultMode          permissions.defaultMode   it lacks its table
//! mcp.servers          mcp_servers               one name was split in two
//! ```

use super::check::violations;
use crate::model::{
    Change, Code, Destination, Diagnostic, Fix, Format, KeyPath, Node, Origin, Report, Schema,
    SchemaNode, is_spelt_like,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RightPlace {
    /// It is an old name for this key.
    Renamed(KeyPath),
    /// The value that was written at `origin` would count at `key`.
    Key { key: KeyPath, origin: Origin },
    /// It belongs in no settings file, for this reason.
    OtherFile(&'static str),
}

impl RightPlace {
    pub(super) fn of(schema: &Schema, key: &KeyPath, value: &Node) -> Option<Self> {
        if let Some(row) = schema.unread.iter().find(|row| key.matches(row.key)) {
            return match row.moved_to {
                Some(new) => Some(Self::Renamed(KeyPath::dotted(new))),
                None => row.belongs_in.map(Self::OtherFile),
            };
        }
        let place = |key: KeyPath, value: &Node| {
            let origin = value.origin;
            is_valid_at(schema, &key, value).then_some(Self::Key { key, origin })
        };
        // The tables around it are dropped from the inside out.
        for kept in (0..key.len().saturating_sub(1)).rev() {
            let outer = key.prefix(kept);
            if let Some(name) = named_child(schema, &outer, key.last())
                && let Some(found) = place(outer.child(name), value)
            {
                return Some(found);
            }
        }
        for (member_name, member) in value.members() {
            let joined = format!("{}{member_name}", key.last());
            if let Some(name) = named_child(schema, &key.parent(), &joined) {
                return place(key.parent().child(name), member);
            }
        }
        let mut namesakes = Vec::new();
        find_namesakes(&schema.root, key.last(), &mut Vec::new(), &mut namesakes);
        namesakes.retain(|namesake| is_valid_at(schema, namesake, value));
        match namesakes.as_slice() {
            [only] => place(only.clone(), value),
            _ => None,
        }
    }

    /// Turns the diagnostic of an unknown key into one that names the right place.
    pub(super) fn explain(
        &self,
        report: &Report,
        unknown: &KeyPath,
        written_at: Origin,
        mut diagnostic: Diagnostic,
    ) -> Diagnostic {
        diagnostic.code = Code::MisplacedKey;
        match self {
            Self::Renamed(new) => {
                diagnostic.code = Code::OldKey;
                diagnostic.message = format!("{unknown} is an old key, and is no longer read");
                let fix = move_fix(report, unknown, written_at, new);
                diagnostic.help(format!("It is now {new}.")).with_fix(fix)
            }
            Self::Key { key, origin } => {
                diagnostic.message = format!("{unknown} has no effect here");
                let dialect = report.layer(origin.layer).dialect;
                let is_toml = dialect.is_some_and(|dialect| dialect.format == Format::Toml);
                let help = if is_toml && key.len() == 1 && unknown.len() > 1 {
                    format!("Did you mean {key}? That must stand above the first [table] header.")
                } else {
                    format!("Did you mean {key}?")
                };
                let fix = move_fix(report, unknown, *origin, key);
                diagnostic.help(help).with_fix(fix)
            }
            Self::OtherFile(help) => {
                diagnostic.message = format!("{unknown} does nothing in a settings file");
                diagnostic.help(*help)
            }
        }
    }
}

/// `edit::suggest_fixes` makes it unsafe again if the key would grant something or is set already.
fn move_fix(report: &Report, old: &KeyPath, origin: Origin, new: &KeyPath) -> Option<Fix> {
    let at = report.address(origin, old)?;
    let to = Destination::Layer(at.layer.clone());
    let key = new.clone();
    let summary = format!("Move it to {new}");
    Some(Fix::new(summary, Change::Move { at, to, key }).safe())
}

fn is_valid_at(schema: &Schema, key: &KeyPath, value: &Node) -> bool {
    violations(schema, key, value).is_empty()
}

/// The child of `parent` that has this name, apart from case and the signs between its words.
fn named_child(schema: &Schema, parent: &KeyPath, name: &str) -> Option<&'static str> {
    let mut known_names = schema.node(parent)?.named_children().map(|child| child.0);
    known_names.find(|known| is_spelt_like(name, known, 0))
}

fn find_namesakes(
    node: &SchemaNode,
    wanted: &str,
    above: &mut Vec<&'static str>,
    found: &mut Vec<KeyPath>,
) {
    for (name, child) in node.named_children() {
        above.push(name);
        if name == wanted {
            found.push(above.iter().copied().collect());
        }
        find_namesakes(child, wanted, above, found);
        above.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cascade::check;

    const ROWS: &str = r#"[
        {"key": "model", "type": ["string"]},
        {"key": "mcp_servers", "type": ["table"]},
        {"key": "ui.theme", "type": ["string"]},
        {"key": "ui.enabled", "type": ["boolean"]},
        {"key": "log.enabled", "type": ["boolean"]},
        {"key": "skin", "moved_to": "ui.theme"},
        {"key": "servers", "belongs_in": "Put it elsewhere."}
    ]"#;

    fn right_place(settings: &str) -> String {
        let schema = Schema::new(Schema::rows(ROWS));
        let violations = check(&schema, &Node::from_argument(settings));
        match &violations[0].right_place {
            Some(RightPlace::Renamed(key)) => format!("now {key}"),
            Some(RightPlace::Key { key, .. }) => key.to_string(),
            Some(RightPlace::OtherFile(help)) => (*help).to_owned(),
            None => String::new(),
        }
    }

    #[test]
    fn an_unknown_key_is_given_its_right_place() {
        assert_eq!(right_place(r#"{"skin": "dark"}"#), "now ui.theme");
        assert_eq!(right_place(r#"{"servers": {}}"#), "Put it elsewhere.");
        assert_eq!(right_place(r#"{"ui": {"model": "a"}}"#), "model");
        assert_eq!(right_place(r#"{"theme": "dark"}"#), "ui.theme");
        assert_eq!(right_place(r#"{"mcp": {"servers": {}}}"#), "mcp_servers");
    }

    #[test]
    fn nothing_is_guessed_for_a_common_name_or_a_value_that_would_not_fit() {
        assert_eq!(right_place(r#"{"enabled": true}"#), "");
        assert_eq!(right_place(r#"{"theme": 1}"#), "");
    }
}
