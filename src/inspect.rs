//! From a target and an environment to a finished report: load, mask, then derive the fields.

use crate::environment::Environment;
use crate::model::{Answer, KeyPath, Place, Question, Report};
use crate::targets::{Info, Need, Target, UsageError, detect};
use crate::{cascade, secrets};

/// One target in one environment.
#[derive(Clone)]
pub struct Inspector {
    pub target: &'static dyn Target,
    pub env: Environment,
    /// Leave secrets as they are.
    pub reveal: bool,
}

impl Inspector {
    fn load(&self, need: Need) -> Result<Report, UsageError> {
        let info = self.target.info();
        if let Some(flag) = info.lacked_option(&self.env) {
            return Err(UsageError(format!("{} has no option {flag}", info.id)));
        }
        let report = self.target.load(&self.env, need)?;
        tracing::info!(
            target = info.id,
            ?need,
            layers = report.layers.len(),
            items = report.items.len(),
            "loaded"
        );
        Ok(report)
    }

    pub fn report(&self, need: Need) -> Result<Report, UsageError> {
        self.report_on(need, &KeyPath::default())
    }

    /// A report with only the fields that concern `scope`.
    pub fn report_on(&self, need: Need, scope: &KeyPath) -> Result<Report, UsageError> {
        let mut report = self.load(need)?;
        // Stable, so that a target's own order holds within a line.
        report.diagnostics.sort_by_cached_key(|diagnostic| {
            let place = diagnostic.place.as_ref();
            (
                diagnostic.severity,
                diagnostic.from_launcher,
                place.and_then(Place::path).map(ToOwned::to_owned),
                place.and_then(Place::line),
            )
        });
        if let Some((prompt, stop)) = report.prompt.as_mut().zip(
            report
                .diagnostics
                .iter()
                .find(|diagnostic| diagnostic.fatal),
        ) {
            prompt.error.get_or_insert_with(|| {
                format!("{} would not start: {}", report.target, stop.message)
            });
        }
        report.items.sort_by_key(|item| item.capability);
        if !self.reveal {
            secrets::mask(&mut report);
        }
        report.fields = cascade::fields(&report, scope);
        Ok(report)
    }

    pub fn answer(&self, question: &Question) -> Result<Answer, UsageError> {
        let mut report = self.load(Need::Values)?;
        let no_rules = || {
            UsageError(format!(
                "whyconf models no permission rules for {}",
                self.target.info().id
            ))
        };
        let mut answer = self
            .target
            .answer(&self.env, &report, question)
            .ok_or_else(no_rules)?;
        if !self.reveal {
            secrets::mask(&mut report).answer(&mut answer);
        }
        Ok(answer)
    }

    /// The items of every agent that is in use here.
    pub fn agents(&self) -> Result<Vec<(&'static Info, Report)>, UsageError> {
        let agents = detect(&self.env)
            .into_iter()
            .filter(|found| found.is_present() && !found.target.info().compared.is_empty());
        agents
            .map(|found| {
                Ok((
                    found.target.info(),
                    self.switched_to(found.target).report(Need::Items)?,
                ))
            })
            .collect()
    }

    pub fn with_env(&self, env: Environment) -> Self {
        Self {
            env,
            ..self.clone()
        }
    }

    pub fn without_what_if(&self) -> Self {
        let mut real = self.clone();
        real.env.options.without.clear();
        real.env.options.trials.clear();
        real
    }

    /// Another target in the same folder, without the options that only this one has.
    pub fn switched_to(&self, target: &'static dyn Target) -> Self {
        let mut other = Self {
            target,
            ..self.clone()
        };
        if target.info().id != self.target.info().id {
            other.env.options = crate::environment::Options {
                platform: self.env.options.platform,
                ..Default::default()
            };
        }
        other
    }
}
