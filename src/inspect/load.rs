//! Runs a target's stages, as far as a command needs them.

use std::collections::HashSet;
use std::path::Path;

use super::{Inspector, invisible, shared_secrets};
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{Code, Diagnostic, KeyPath, LayerId, Place, Report, Severity};
use crate::targets::{Resolved, Started, UsageError};
use crate::{cascade, parallel, secrets};

/// How much of a report is wanted. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The settings layers and their merge.
    Values,
    /// Also the items, and every other place that is looked at.
    Items,
    /// Also the prompt, and with it the last diagnostics.
    Prompt,
}

impl Inspector {
    /// Gives a report that is not yet masked and has no fields. `ask` runs after the last stage,
    /// for a question that only the target can answer.
    pub(crate) fn load<T>(
        &self,
        need: Need,
        ask: impl FnOnce(&mut dyn Resolved, &mut Loader) -> T,
    ) -> Result<(Report, T), UsageError> {
        let target = self.target.info().id;
        if let Some(flag) = self.target.info().lacked_option(&self.env) {
            return Err(UsageError::NoSuchOption { target, flag });
        }
        let mut env = self.env.clone();
        env.start_load();
        if let Some(folder) = self.target.moves_to(&env) {
            env.cwd = folder;
        }

        let Started {
            mut loader,
            mut resolved,
        } = self.target.start(&env)?;
        // `--without` may name a place that only the search for items adds.
        if need >= Need::Items || self.unknown_layer(loader.report()).is_some() {
            resolved.find_items(&mut loader);
        }
        if let Some(id) = self.unknown_layer(loader.report()) {
            return Err(UsageError::NoSuchLayer(id.clone()));
        }
        let prompt = match need {
            Need::Prompt => resolved.render_prompt(&mut loader),
            Need::Values | Need::Items => None,
        };
        let answer = ask(&mut *resolved, &mut loader);

        loader.find_outside_files(env.files_read());
        let mut report = loader.finish();
        report.prompt = prompt;
        if need == Need::Prompt {
            let warnings = warnings_on_texts(&env, &report);
            report.diagnostics.extend(warnings);
        }
        point_to_audit(&mut report.diagnostics);
        put_in_order(&mut report);
        tracing::info!(
            target,
            ?need,
            layers = report.layers.len(),
            items = report.items.len(),
            "loaded"
        );
        Ok((report, answer))
    }

    /// Masks a report from [`Self::load`], and derives the fields that concern `scope`.
    pub(crate) fn finish(&self, mut report: Report, scope: &KeyPath) -> Report {
        if !self.reveal {
            secrets::mask(&mut report);
        }
        report.fields = cascade::fields(&report, scope);
        cascade::tie_problems_to_fields(&mut report);
        report
    }

    /// The first id given to `--without` that names nothing that could be switched off.
    fn unknown_layer(&self, report: &Report) -> Option<&String> {
        let mut ids = self.env.options.without.iter();
        ids.find(|id| matches!(report.layer_named(id), None | Some(LayerId::DEFAULTS)))
    }
}

/// The checks that read every file once more, whatever the target.
fn warnings_on_texts(env: &Environment, report: &Report) -> Vec<Diagnostic> {
    let (mut warnings, more) = parallel::both_if(
        report.items.len() >= parallel::MANY,
        || invisible::warnings(env, report),
        || shared_secrets::warnings(env, report),
    );
    warnings.extend(more);
    warnings
}

/// Nobody is told to trust a project without being told how to see what it would do.
fn point_to_audit(diagnostics: &mut [Diagnostic]) {
    for diagnostic in diagnostics {
        if diagnostic.code == Code::Untrusted {
            let advice = diagnostic.help.take().unwrap_or_default();
            let help = format!("First see what this project would do: `whyconf audit`. {advice}");
            diagnostic.help = Some(help.trim_end().to_owned());
        }
    }
}

fn put_in_order(report: &mut Report) {
    remove_superseded(&mut report.diagnostics);
    // Both sorts are stable, so a target's own order holds among equals.
    report.items.sort_by_key(|item| item.capability);
    report.diagnostics.sort_by_cached_key(|diagnostic| {
        (
            diagnostic.severity,
            diagnostic.from_launcher,
            diagnostic.file().map(Path::to_owned),
            diagnostic.place.as_ref().and_then(Place::line),
        )
    });

    let first_fatal = report.diagnostics.iter().find(|problem| problem.fatal);
    if let Some(fatal) = first_fatal
        && let Some(prompt) = &mut report.prompt
        && prompt.error.is_none()
    {
        let target = report.target;
        prompt.error = Some(format!("{target} would not start: {}", fatal.message));
    }
}

/// A value that stops the target has often earned a warning before that was known, such as for its
/// type. The warning then only distracts.
fn remove_superseded(diagnostics: &mut Vec<Diagnostic>) {
    let subject = |diagnostic: &Diagnostic| {
        let place = diagnostic.place.as_ref()?;
        let file = place.path().map(Path::to_owned);
        Some((diagnostic.key.clone()?, file, place.span))
    };
    let fatal = diagnostics.iter().filter(|diagnostic| diagnostic.fatal);
    let stopping: HashSet<_> = fatal.filter_map(subject).collect();
    if stopping.is_empty() {
        return;
    }
    diagnostics.retain(|diagnostic| {
        let is_superseded = diagnostic.severity == Severity::Warning
            && subject(diagnostic).is_some_and(|subject| stopping.contains(&subject));
        !is_superseded
    });
}
