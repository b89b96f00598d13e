//! Works out the file's next text, and what the target will make of it, without writing anything.

use std::path::PathBuf;

use super::{Refusal, history, store, text, value, wanted};
use crate::formats::{self, Format};
use crate::inspect::Inspector;
use crate::inspect::Need;
use crate::model::{Diagnostic, KeyPath, LayerId, Loss, Node, Origin, Report, Severity, Source};

/// The file of the layer that is edited.
#[derive(Clone, Debug)]
pub struct Writable {
    pub path: PathBuf,
    pub layer: crate::model::Layer,
    pub dialect: formats::Dialect,
    pub schema: &'static crate::model::Schema,
    pub seed: Option<Node>,
    pub lock: Option<PathBuf>,
    pub comment_caveat: Option<&'static str>,
}

impl Writable {
    pub fn of(report: &Report) -> Option<Self> {
        let layer = report.layer(report.global_layer()?);
        Some(Self {
            path: layer.file.clone()?,
            layer: layer.clone(),
            dialect: layer.dialect?,
            schema: report.schema,
            seed: layer.saving.seed.clone(),
            lock: layer
                .saving
                .lock
                .clone()
                .map(|crate::model::Lock::Folder(folder)| folder),
            comment_caveat: layer.saving.comment_caveat,
        })
    }
}

#[derive(Clone, Debug)]
pub enum Request {
    /// The value is as the user typed it.
    Set(KeyPath, String),
    Unset(KeyPath),
    Undo,
}

#[derive(Debug)]
pub struct Plan {
    pub file: Writable,
    pub key: KeyPath,
    /// The reports before and after, masked as the inspector's are.
    pub old: Report,
    pub new: Report,
    /// The whole file, or `None` if there is none.
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    /// The undo record that this plan carries out.
    pub(super) undoes: Option<PathBuf>,
}

impl Plan {
    pub fn changes_nothing(&self) -> bool {
        self.before == self.after
    }

    pub fn is_undo(&self) -> bool {
        self.undoes.is_some()
    }

    /// The errors that the edit brings with it.
    pub fn new_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_old = |new: &Diagnostic| {
            errors(&self.old).any(|old| old.code == new.code && old.key == new.key)
        };
        errors(&self.new).filter(move |new| !is_old(new))
    }

    /// Refuses an edit that leaves the target unable to use the file or the value, unless it is a step towards mending it.
    fn check(self) -> Result<Self, Refusal> {
        match self.objection().filter(|_| !self.changes_nothing()) {
            Some(why) => Err(Refusal::Rejected {
                target: self.new.target,
                why,
            }),
            None => Ok(self),
        }
    }

    fn objection(&self) -> Option<String> {
        let in_file = |error: &&Diagnostic| {
            !error.from_launcher
                && error.place.as_ref().and_then(|place| place.path()) == Some(&self.file.path)
        };
        let unusable = self
            .new
            .global_layer()
            .is_some_and(|layer| !self.new.layer(layer).is_loaded());
        let mends =
            errors(&self.new).filter(in_file).count() < errors(&self.old).filter(in_file).count();
        let blocking = self.new_errors().find(in_file).or_else(|| {
            errors(&self.new)
                .find(in_file)
                .filter(|_| unusable && !mends)
        });
        if let Some(error) = blocking {
            return Some(error.message.clone());
        }
        let mut losers = self
            .new
            .fields_under(&self.key)
            .flat_map(|field| &field.losers);
        let dropped = losers.find(|loser| {
            loser.loss == Loss::Dropped && Some(loser.node.origin.layer) == self.new.global_layer()
        })?;
        dropped.node.note.as_deref().map(str::to_owned)
    }
}

fn errors(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    report
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
}

pub fn plan(inspector: &Inspector, request: &Request) -> Result<Plan, Refusal> {
    // This checks `--without`, as every other command does.
    let (shown, ()) = inspector.load(Need::Values, |_, _| ())?;
    // A what-if is no reason to accept or refuse a real edit.
    let inspector = inspector.without_what_if();
    let (target, env) = (inspector.target, &inspector.env);
    let file = Writable::of(&shown).ok_or(Refusal::ReadOnlyTarget(target.info().id))?;
    let before = store::read(env, &file.path)?;
    let (key, after, undoes) = match request {
        Request::Set(key, text) => (
            key.clone(),
            edited(&inspector, &file, before.as_deref(), key, Some(text))?,
            None,
        ),
        Request::Unset(key) => (
            key.clone(),
            edited(&inspector, &file, before.as_deref(), key, None)?,
            None,
        ),
        Request::Undo => {
            let (path, record) = history::undoable(env, &file.path, before.as_deref())?;
            (
                record.key.parse().unwrap_or_default(),
                record.before,
                Some(path),
            )
        }
    };
    let report = |text: &Option<String>| {
        inspector
            .with_env(env.with_pending(vec![crate::environment::PendingFile {
                path: file.path.clone(),
                text: text.clone(),
            }]))
            .report(Need::Values)
    };
    let plan = Plan {
        old: report(&before)?,
        new: report(&after)?,
        key,
        before,
        after,
        undoes,
        file,
    };
    if plan.is_undo() {
        Ok(plan)
    } else {
        plan.check()
    }
}

fn edited(
    inspector: &Inspector,
    file: &Writable,
    before: Option<&str>,
    key: &KeyPath,
    typed: Option<&str>,
) -> Result<Option<String>, Refusal> {
    let source = Source::inline(before.unwrap_or_default());
    let bad_file = |why| Refusal::BadFile {
        path: file.path.clone(),
        why,
    };
    let empty = || Node::empty_table(Origin::default());
    let written = match before {
        None => file.seed.clone().unwrap_or_else(empty),
        Some(_) => match formats::parse(&source, file.dialect, LayerId::DEFAULTS) {
            Ok(document) if document.root.is_table() => document.root,
            Ok(_) => return Err(bad_file("its top level is not a table".into())),
            Err(errors) => {
                return Err(bad_file(
                    errors
                        .iter()
                        .take(1)
                        .map(|error| {
                            format!("line {}: {error}", source.line_of(error.span.start()))
                        })
                        .collect(),
                ));
            }
        },
    };
    let id = inspector.target.info().id;
    if !file.schema.knows(key) && (typed.is_some() || written.find(key).is_none()) {
        return Err(Refusal::UnknownKey {
            target: id.to_owned(),
            key: key.clone(),
            nearest: file.schema.nearest(key),
        });
    }
    let value = typed
        .map(|text| value::parse_value(file.schema, key, text))
        .transpose()?;
    let migrate = |tree: &Node| {
        let mut tree = tree.clone();
        inspector
            .target
            .migrate(&inspector.env, &file.layer, &mut tree);
        tree.kept()
    };
    let wanted = wanted::data(&written, key, value.as_ref(), file.schema, id, &migrate)?;
    if wanted == written {
        return Ok(before.map(str::to_owned));
    }

    let mut text =
        text::rewrite(source.text(), &wanted, file.dialect).map_err(|_| Refusal::Layout)?;
    // Emptied parents go too, as long as no comment goes with them.
    let comment_marks = |text: &str| {
        text.matches(
            if matches!(file.dialect.format, Format::Yaml | Format::Toml) {
                '#'
            } else {
                '/'
            },
        )
        .count()
    };
    for pruned in
        wanted::without_empty_parents(wanted, key, file.schema).filter(|_| typed.is_none())
    {
        match text::rewrite(source.text(), &pruned, file.dialect) {
            Ok(shorter) if comment_marks(&shorter) == comment_marks(&text) => text = shorter,
            _ => break,
        }
    }
    Ok(Some(if source.has_bom {
        format!("\u{feff}{text}")
    } else {
        text
    }))
}
