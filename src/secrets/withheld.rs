//! Withholds all that comes from a file outside the project's repository.
//!
//! Such a file may be anything, so nothing in it is judged by its looks. What stays is what whyconf
//! would know without reading it, and whether the target can use it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::{
    Answer, CitedRule, Code, Diagnostic, Item, MASK, Node, Origin, Part, Place, Report, Secrecy,
    Status,
};

const CAUSE_WITHHELD: &str = "The cause is withheld, because the file is outside the project.";
const RULE_WITHHELD: &str = "A rule from outside the project decides. --reveal shows it.";

pub(super) fn withhold(report: &mut Report) {
    if report.outside.is_empty() {
        return;
    }
    let files = Withheld::of(report);
    withhold_quotations(report, &files);
    for layer in &mut report.layers {
        if let Some(tree) = &mut layer.tree {
            files.values(tree);
        }
        if !files.contains(layer.file.as_deref()) {
            continue;
        }
        layer.private = true;
        if let Status::Broken(reason) = &mut layer.status {
            CAUSE_WITHHELD.clone_into(reason);
        }
    }
    let layer_sources = report
        .layers
        .iter()
        .filter_map(|layer| layer.source.as_ref());
    for source in layer_sources.chain(&report.files) {
        if files.contains(source.path.as_deref()) {
            source.hide_all();
        }
    }
    files.values(Arc::make_mut(&mut report.effective));

    for item in &mut report.items {
        if let Some(definition) = &mut item.definition {
            files.values(definition);
        }
        if files.contains(item.file.as_deref()) {
            // The target may repeat these in text of its own, such as a list of skills.
            report.secrets.values.extend(withhold_item(item));
        }
    }
    for diagnostic in &mut report.diagnostics {
        files.diagnostic(diagnostic);
    }
    if let Some(prompt) = &mut report.prompt {
        let not_sent = prompt
            .recording
            .iter_mut()
            .flat_map(|recording| &mut recording.not_sent);
        for part in prompt.parts.iter_mut().chain(not_sent) {
            if files.contains(part.file.as_deref()) {
                withhold_part(part);
            }
        }
        // It quotes a diagnostic or a template.
        if let Some(error) = &mut prompt.error {
            *error = format!("{} would not start, or not render it", report.target);
        }
    }
}

fn withhold_quotations(report: &mut Report, files: &Withheld) {
    let mut quoted = HashSet::new();
    for (file, texts) in std::mem::take(&mut report.secrets.quotations) {
        if files.contains(Some(&file)) {
            quoted.extend(texts);
        }
    }
    // These may be too short or too long for the masker to look for.
    for item in &mut report.items {
        if quoted.contains(&item.name) {
            MASK.clone_into(&mut item.name);
        }
        if quoted.contains(&item.description) {
            item.description.clear();
        }
    }
    report.secrets.values.extend(quoted);
}

struct Withheld {
    paths: HashSet<PathBuf>,
    /// For each layer, and for each parsed file that is no layer, whether it is one of `paths`.
    layers: Vec<bool>,
    files: Vec<bool>,
}

impl Withheld {
    fn of(report: &Report) -> Self {
        let paths: HashSet<PathBuf> = report
            .outside
            .iter()
            .map(|file| file.path.clone())
            .collect();
        let is_listed =
            |file: &Option<PathBuf>| file.as_ref().is_some_and(|file| paths.contains(file));
        Self {
            layers: report
                .layers
                .iter()
                .map(|layer| is_listed(&layer.file))
                .collect(),
            files: report
                .files
                .iter()
                .map(|source| is_listed(&source.path))
                .collect(),
            paths,
        }
    }

    fn contains(&self, file: Option<&Path>) -> bool {
        file.is_some_and(|file| self.paths.contains(file))
    }

    fn holds(&self, origin: Origin) -> bool {
        match origin.file {
            Some(file) => self.files[file.0 as usize],
            None => self.layers[origin.layer.index()],
        }
    }

    fn values(&self, tree: &mut Node) {
        tree.walk_mut(&mut |_, node| {
            if !self.holds(node.origin) {
                return;
            }
            if node.is_scalar() {
                node.secrecy = Secrecy::Secret;
            }
            // A note may quote the value as it was written.
            node.note = node.dropped.then(|| CAUSE_WITHHELD.into());
        });
    }

    /// Makes a place in a withheld file unquotable, and says whether it is one.
    fn place(&self, place: &mut Place) -> bool {
        let is_withheld = self.contains(place.path());
        if is_withheld {
            place.quotable = false;
            place.source.hide_all();
        }
        is_withheld
    }

    fn diagnostic(&self, diagnostic: &mut Diagnostic) {
        let mut may_quote = false;
        if let Some(place) = &mut diagnostic.place {
            may_quote |= self.place(place);
        }
        if let Some((_, place)) = &mut diagnostic.related {
            may_quote |= self.place(place);
        }
        if may_quote && diagnostic.code != Code::OutsideProject {
            diagnostic.message = "there is a problem in a file outside the project".to_owned();
            diagnostic.help = Some("--reveal shows what it is.".to_owned());
            diagnostic.key = None;
            diagnostic.fix = None;
        }
    }
}

/// Gives back the texts that were taken out.
fn withhold_item(item: &mut Item) -> Vec<String> {
    let mut taken = vec![std::mem::take(&mut item.description)];
    let path = item
        .file
        .as_deref()
        .unwrap_or(Path::new(""))
        .to_string_lossy();
    let is_named_by_its_path = item.name.split(':').all(|part| path.contains(part));
    if !is_named_by_its_path {
        taken.push(std::mem::replace(&mut item.name, MASK.to_owned()));
    }
    taken.extend(item.alias.take());
    if item.definition.is_some() {
        item.definition = Some(Node::new(MASK, Origin::default()));
    }
    item.reason = "Its file is outside the project, so what it says is withheld.".to_owned();
    item.fix = None;
    item.switch_off = None;
    taken
}

fn withhold_part(part: &mut Part) {
    let content_end = part.text.trim_end().len();
    if content_end == 0 {
        return;
    }
    let notice = "[withheld: this text comes from outside the project; --reveal shows it]";
    part.withheld_bytes = Some(part.text.len());
    // The line breaks at the end keep it apart from the next part.
    let breaks = part.text[content_end..].matches('\n').count().min(2);
    part.text = format!("{notice}{}", "\n".repeat(breaks));
    part.lines.truncate(1);
    part.cut = None;
}

/// Withholds the rules that an answer, or one of its parts, cites from such a file.
pub fn withhold_rules(report: &Report, answer: &mut Answer) {
    if let Some(rule) = &mut answer.decided_by
        && withhold_rule(report, rule)
    {
        // The reason may quote the rule, as it does a justification.
        RULE_WITHHELD.clone_into(&mut answer.reason);
    }
    for rule in &mut answer.lost {
        withhold_rule(report, rule);
    }
    for part in &mut answer.parts {
        withhold_rules(report, &mut part.answer);
    }
}

/// Says whether the rule is from such a file.
fn withhold_rule(report: &Report, rule: &mut CitedRule) -> bool {
    let file = rule.place.as_ref().and_then(Place::path);
    let is_withheld = file.is_some_and(|file| report.is_outside(file));
    if is_withheld {
        MASK.clone_into(&mut rule.text);
    }
    is_withheld
}
