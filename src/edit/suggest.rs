//! The fixes that are the same for every target: a misspelt key or word, a key with dots in it, a
//! quoted number, and a trailing comma. A target attaches those that only it knows.

use std::sync::Arc;

use super::{draft, text, why_not_editable};
use crate::cascade::check_value;
use crate::model::{
    Address, Change, Code, Destination, Diagnostic, Fix, KeyPath, Layer, Node, Origin, Report,
    Source, Status, is_spelt_like,
};

/// Gives each diagnostic without a fix one of the general ones, if one fits. A fix that would bring
/// a risky setting to life is marked as not safe, whoever made it.
pub fn suggest_fixes(report: &mut Report) {
    for index in 0..report.diagnostics.len() {
        let diagnostic = &report.diagnostics[index];
        let fix = match &diagnostic.fix {
            Some(fix) => Some(Fix::clone(fix)),
            None => general_fix(report, diagnostic),
        };
        report.diagnostics[index].fix = fix.and_then(|fix| vetted(report, fix));
    }
}

fn vetted(report: &Report, mut fix: Fix) -> Option<Box<Fix>> {
    for change in &fix.changes {
        if !can_be_written(report, change) {
            return None;
        }
        if revives_a_risk(report, change) || overwrites(report, change) {
            fix.is_safe = false;
        }
    }
    Some(Box::new(fix))
}

fn general_fix(report: &Report, diagnostic: &Diagnostic) -> Option<Fix> {
    let place = diagnostic.place.as_ref()?;
    let is_its_layer = |layer: &&Layer| {
        let source = layer.source.as_ref();
        source.is_some_and(|source| Arc::ptr_eq(source, &place.source))
    };
    let layer = report.layers.iter().find(is_its_layer)?;
    if diagnostic.code == Code::Syntax {
        mended_data(layer)?;
        let change = Change::MendSyntax {
            layer: layer.id.clone(),
        };
        return Some(Fix::new("Remove the trailing comma", change).safe());
    }

    let key = diagnostic.key.as_ref()?;
    let tree = layer.settings()?;
    let problem = Problem {
        report,
        tree,
        key,
        value: tree.find(key)?,
    };
    let at = report.address(problem.value.origin, key)?;
    match diagnostic.code {
        Code::UnknownKey => problem.respell(at),
        Code::DottedKey => problem.nest(at),
        Code::BadChoice => problem.choose(at),
        Code::TypeMismatch => problem.unquote(at),
        _ => None,
    }
}

/// A value that has a diagnostic, in the tree of its layer.
struct Problem<'a> {
    report: &'a Report,
    tree: &'a Node,
    key: &'a KeyPath,
    value: &'a Node,
}

impl Problem<'_> {
    /// Whether `value` could stand at `key`. Unknown members are problems of their own.
    fn fits(&self, key: &KeyPath, value: &Node) -> bool {
        let mut value = value.clone();
        value.dropped = false;
        let violations = check_value(self.report.schema, key, &value);
        violations.iter().all(|violation| violation.is_unknown())
    }

    fn respell(&self, at: Address) -> Option<Fix> {
        let parent = self.report.schema.node(&self.key.parent())?;
        let spellings = parent.likely_spellings(self.key.last());
        let name = *spellings.first()?;
        let meant = self.key.parent().child(name);
        if self.tree.find(&meant).is_some() || !self.fits(&meant, self.value) {
            return None;
        }
        let change = Change::Rename {
            at,
            name: name.to_owned(),
        };
        let mut fix = Fix::new(format!("Rename {} to {name}", self.key), change);
        fix.is_safe = spellings.len() == 1 && is_a_slip(self.key.last(), name);
        Some(fix)
    }

    fn nest(&self, at: Address) -> Option<Fix> {
        let nested = self.key.split_at_dots();
        let is_free = self.tree.find(&nested).is_none();
        let is_plain = self.tree.first_list_on_the_way(self.key).is_none();
        if !is_free || !is_plain || !self.fits(&nested, self.value) {
            return None;
        }
        let summary = format!("Write {nested} as nested tables");
        let to = Destination::Layer(at.layer.clone());
        let key = nested;
        Some(Fix::new(summary, Change::Move { at, to, key }).safe())
    }

    /// Only case and the signs between words are mended. One letter can make another choice.
    fn choose(&self, at: Address) -> Option<Fix> {
        let written = self.value.as_str()?;
        let choices = &self.report.schema.setting(self.key)?.choices;
        let meant = *choices
            .iter()
            .find(|choice| is_spelt_like(written, choice, 0))?;
        let value = Node::new(meant, Origin::default());
        let summary = format!("Write {} as {meant}", self.key);
        Some(Fix::new(summary, Change::Replace { at, value }).safe())
    }

    fn unquote(&self, at: Address) -> Option<Fix> {
        let text = self.value.as_str()?;
        let value: Node = serde_json::from_str(&text.to_ascii_lowercase()).ok()?;
        let is_number_or_switch = value.as_f64().is_some() || value.as_bool().is_some();
        // A value that was expanded from a variable has no quotes to lose.
        let written = at.source.text().get(at.origin.value?.range())?;
        if !is_number_or_switch || !written.contains(text) || !self.fits(self.key, &value) {
            return None;
        }
        let summary = format!("Write {} without quotes", self.key);
        Some(Fix::new(summary, Change::Replace { at, value }).safe())
    }
}

/// A key that is further than this from a known one may well be a newer key of its own.
fn is_a_slip(written: &str, meant: &str) -> bool {
    let allowed = if meant.len() < 10 { 1 } else { 2 };
    is_spelt_like(written, meant, allowed)
}

/// The data that a layer which does not parse would have without its trailing commas.
fn mended_data(layer: &Layer) -> Option<Node> {
    let dialect = layer.dialect?;
    let mended = text::mend(layer.source.as_ref()?.text(), dialect)?;
    draft::parse(&Source::inline(&mended), dialect).ok()
}

/// The layers that a change names by their ids.
fn layers_of<'r>(report: &'r Report, change: &Change) -> Vec<&'r Layer> {
    let mut ids = Vec::new();
    if let Some(address) = change.address() {
        ids.push(&address.layer);
    }
    if let Change::MendSyntax { layer } = change {
        ids.push(layer);
    }
    if let Some(Destination::Layer(id)) = change.destination() {
        ids.push(id);
    }
    let layers = ids.into_iter().filter_map(|id| report.layer_named(id));
    layers.map(|id| report.layer(id)).collect()
}

fn can_be_written(report: &Report, change: &Change) -> bool {
    let mut layers = layers_of(report, change).into_iter();
    layers.all(|layer| !layer.private && why_not_editable(report, layer).is_none())
}

/// Whether a move lands on a value that is there. Only the user knows which of the two is meant.
fn overwrites(report: &Report, change: &Change) -> bool {
    let Change::Move { key, .. } = change else {
        return false;
    };
    let destination = layers_of(report, change).pop();
    destination
        .and_then(Layer::settings)
        .is_some_and(|tree| tree.find(key).is_some())
}

/// Whether the change makes the target run, trust or allow something that it did not before.
fn revives_a_risk(report: &Report, change: &Change) -> bool {
    let is_risky = |key: &KeyPath, value: &Node| report.schema.holds_a_risk(key, value);
    let addressed = change.address().and_then(|at| {
        let layer = report.layer(report.layer_named(&at.layer)?);
        layer.settings()?.find(&at.shown_as)
    });
    // One invalid value may have cost the whole file, with all that it grants.
    for layer in layers_of(report, change) {
        if matches!(layer.status, Status::Broken(_)) {
            let data = layer.tree.clone().or_else(|| mended_data(layer));
            if data.is_none_or(|data| is_risky(&KeyPath::default(), &data)) {
                return true;
            }
        }
    }
    match change {
        Change::Set { key, value, .. } => is_risky(key, value),
        Change::Add { list, value, .. } => is_risky(list, value),
        Change::Replace { at, value } => is_risky(&at.shown_as, value),
        Change::Rename { at, name } => {
            addressed.is_none_or(|value| is_risky(&at.shown_as.parent().child(name), value))
        }
        Change::Move { key, .. } => addressed.is_none_or(|value| is_risky(key, value)),
        Change::Unset { .. }
        | Change::Remove { .. }
        | Change::Delete { .. }
        | Change::Shift { .. }
        | Change::MendSyntax { .. } => false,
    }
}
