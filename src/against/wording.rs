//! Turns the differences between two snapshots into a sheet, and says what explains them.

use std::path::{Path, PathBuf};

use crate::environment::Revision;
use crate::model::{Capability, Node, Origin, Report};
use crate::present::diff::{Cell, Change, Entry, Held, LEFT, Pair, RIGHT, Sheet, Topic, Wanted};
use crate::present::snapshot::{Difference, LayerRecord, Side, Snapshot, Subject, compare_wanting};

pub struct Comparison<'a> {
    /// That of the right side. Paths are shortened as it would.
    pub report: &'a Report,
    pub snapshots: [&'a Snapshot<'a>; 2],
    pub titles: [String; 2],
}

impl Comparison<'_> {
    pub fn sheet(self, wanted: Wanted) -> Sheet {
        let differences = compare_wanting(self.snapshots, wanted);
        let entries = differences.iter().map(|found| self.entry(found)).collect();
        let mut notes = self.causes(LEFT);
        notes.extend(self.causes(RIGHT));
        notes.extend(self.limits());
        Sheet {
            titles: self.titles,
            entries,
            notes,
        }
    }

    fn short(&self, file: &str) -> String {
        self.report.short(Path::new(file))
    }

    fn entry(&self, difference: &Difference) -> Entry {
        let Difference { sides, change, .. } = *difference;
        let topic = match &difference.subject {
            Subject::Key(key) => Topic::Key(key.clone()),
            Subject::Element(key) => Topic::Element(key.clone()),
            Subject::Item { capability, name } if *capability == Capability::ContextFiles.id() => {
                let file = sides[RIGHT].or(sides[LEFT]).and_then(|side| side.file);
                Topic::Instructions(self.short(file.unwrap_or(name)))
            }
            Subject::Item { capability, name } => Topic::Item {
                capability: (*capability).to_owned(),
                name: (*name).to_owned(),
            },
        };
        let mut pairs = self.details(&topic, change, sides);
        if pairs.is_empty() {
            pairs.push(Pair::new(
                change,
                sides.map(|side| Some(self.summary(&side?))),
            ));
        }
        Entry {
            sides: sides.map(|side| Some(held(&topic, &side?))),
            topic,
            change,
            pairs,
        }
    }

    /// The members or the lines in which an item differs. None if one pair says it all.
    fn details(&self, topic: &Topic, change: Change, sides: [Option<Side>; 2]) -> Vec<Pair> {
        if change == Change::Same || matches!(topic, Topic::Key(_) | Topic::Element(_)) {
            return Vec::new();
        }
        if let [Some(left), Some(right)] = &sides
            && let (Some(old), Some(new)) = (left.value, right.value)
        {
            return Pair::of_definitions([old, new], [&self.place(left), &self.place(right)]);
        }
        // A skill that comes or goes is told by its description, and not by all its lines.
        let is_on_both_sides = sides.iter().all(Option::is_some);
        let has_texts = sides.iter().flatten().all(|side| side.text.is_some());
        if !has_texts || !is_on_both_sides && !matches!(topic, Topic::Instructions(_)) {
            return Vec::new();
        }
        let [left, right] = sides.map(|side| match side.and_then(|side| side.text) {
            Some(text) => text.cells(&self.short(&text.file)),
            None => Vec::new(),
        });
        let mut pairs = Pair::of_texts([&left, &right]);
        // Masked and blank lines are worth showing only if nothing else differs.
        pairs.retain(|pair| pair.change != Change::Same);
        let has_words = |cell: &Cell| !cell.text.is_empty();
        let is_telling = |pair: &Pair| {
            pair.change != Change::Unknown && pair.cells.iter().flatten().any(has_words)
        };
        if pairs.iter().any(is_telling) {
            pairs.retain(is_telling);
        }
        pairs
    }

    fn place(&self, side: &Side) -> Cell {
        match side.file {
            Some(file) => Cell::at(PathBuf::from(file), &self.short(file), side.line),
            None => Cell {
                source: side.layer.to_owned(),
                ..Cell::default()
            },
        }
    }

    fn summary(&self, side: &Side) -> Cell {
        let place = self.place(side);
        match (side.value, side.description) {
            (Some(value), _) => place.showing(value),
            (None, Some(description)) if !description.is_empty() => place.saying(description),
            (None, _) => place.saying("in use"),
        }
    }

    /// What is wrong on one side only, which often lies behind many differences at once.
    fn causes(&self, side: usize) -> Vec<String> {
        let own = self.snapshots[side];
        let other = self.snapshots[1 - side];
        let title = &self.titles[side];
        let mut notes = Vec::new();
        if let Some(fatal) = own.diagnostics.iter().find(|problem| problem.fatal) {
            let target = self.report.target;
            notes.push(format!(
                "{title}: {target} would not start: {}",
                fatal.message
            ));
        }
        for layer in &own.layers {
            let is_lost = matches!(&*layer.status, "broken" | "ignored");
            let counts_there =
                |known: &LayerRecord| known.id == layer.id && known.status == "loaded";
            let is_broken_there =
                |known: &LayerRecord| known.id == layer.id && known.status == "broken";
            let is_news = other.layers.iter().any(counts_there)
                || layer.status == "broken" && !other.layers.iter().any(is_broken_there);
            if is_lost && is_news {
                let name = self.short(layer.file.as_deref().unwrap_or(&layer.id));
                let reason = layer.reason.as_deref().unwrap_or_default();
                notes.push(format!("{title}: {name} is {}. {reason}", layer.status));
            }
        }
        notes
    }

    /// What could not be compared.
    fn limits(&self) -> Vec<String> {
        let [left, right] = self.snapshots;
        let mut notes = Vec::new();
        if left.version != right.version {
            notes.push(format!(
                "The two sides model different versions: {} and {}.",
                left.version, right.version
            ));
        }
        let has_any = |texts: &Option<Vec<_>>| texts.as_ref().is_some_and(|all| !all.is_empty());
        if left.instructions.is_none() && has_any(&right.instructions) {
            let note = "This report holds no text of any file, so changes in instructions and \
                        skills are not shown.";
            notes.push(note.to_owned());
        } else if left.item_texts.is_none() && has_any(&right.item_texts) {
            let note = "Of a skill or a command, a saved report holds only the description.";
            notes.push(note.to_owned());
        }
        notes
    }
}

fn held(topic: &Topic, side: &Side) -> Held {
    let text = match (topic, side.text) {
        (Topic::Instructions(_), Some(text)) => &text.text,
        _ => side.description.unwrap_or_default(),
    };
    Held {
        value: match side.value {
            Some(value) => value.clone(),
            None => Node::new(text, Origin::default()),
        },
        file: side.file.map(PathBuf::from),
        line: side.line,
    }
}

/// What git has no history of.
pub fn unversioned(report: &Report, revision: &Revision) -> Vec<String> {
    let mut notes = vec![
        "Files outside the repository, and those that git ignores, count as they are now."
            .to_owned(),
    ];
    for submodule in revision.submodules_entered() {
        notes.push(format!(
            "So does the submodule {}.",
            report.short(&submodule)
        ));
    }
    notes
}
