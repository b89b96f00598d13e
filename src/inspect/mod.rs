//! From a target and an environment to a finished report: run the target's stages, mask the
//! secrets, then derive the fields.

mod file;
pub(crate) mod invisible;
mod load;
pub mod project;
mod shared_secrets;

pub use file::FileReport;
pub use load::Need;

use crate::environment::{Environment, Options};
use crate::model::{Answer, KeyPath, Question, Report};
use crate::secrets;
use crate::targets::{Target, UsageError};

/// One target in one environment.
///
/// ```
/// use whyconf::environment::Environment;
/// use whyconf::inspect::{Inspector, Need};
///
/// let home = tempfile::tempdir()?;
/// std::fs::create_dir(home.path().join(".codex"))?;
/// std::fs::write(home.path().join(".codex/config.toml"), "model = 'small'")?;
///
/// let variables = ["HOME", "WHYCONF_SYSTEM_ROOT"].map(|name| (name.into(), home.path().into()));
/// let env = Environment::new(home.path().into(), variables.into(), Default::default());
/// let target = whyconf::targets::named("codex").ok_or("no such target")?;
/// let report = Inspector { target, env, reveal: false }.report(Need::Values)?;
///
/// let field = report.field(&"model".parse()?).ok_or("no such key")?;
/// assert_eq!(field.winner(), report.layer_named("user"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Inspector {
    pub target: &'static dyn Target,
    pub env: Environment,
    /// Leave secrets as they are.
    pub reveal: bool,
}

impl Inspector {
    pub fn report(&self, need: Need) -> Result<Report, UsageError> {
        self.report_on(need, &KeyPath::default())
    }

    /// A report with only the fields on the way to `scope` and below it, which is quicker.
    pub fn report_on(&self, need: Need, scope: &KeyPath) -> Result<Report, UsageError> {
        let (report, ()) = self.load(need, |_, _| ())?;
        Ok(self.finish(report, scope))
    }

    /// A report for a command that shows no setting, which is quicker.
    pub fn report_without_fields(&self, need: Need) -> Result<Report, UsageError> {
        let (mut report, ()) = self.load(need, |_, _| ())?;
        if !self.reveal {
            secrets::mask(&mut report);
        }
        Ok(report)
    }

    /// A report that is good for nothing but its problems and their fixes.
    pub fn report_for_problems(&self) -> Result<Report, UsageError> {
        let (mut report, ()) = self.load(Need::Prompt, |_, _| ())?;
        if !self.reveal {
            secrets::mask_problems(&mut report);
        }
        Ok(report)
    }

    /// A report that is good for nothing but the value at `key`, which is quicker still.
    pub fn report_for_value(&self, key: &KeyPath) -> Result<Report, UsageError> {
        let (mut report, ()) = self.load(Need::Values, |_, _| ())?;
        secrets::narrow_to(&mut report, key);
        Ok(self.finish(report, key))
    }

    /// The answer, and the reading of the files that it rests on.
    pub fn answer(&self, question: &Question) -> Result<(Report, Answer), UsageError> {
        let (mut report, answer) = self.load(Need::Values, |resolved, loader| {
            resolved.answer(loader, question)
        })?;
        let mut answer = answer.ok_or(UsageError::NoPermissionRules(report.target))?;
        if !self.reveal {
            secrets::withhold_rules(&report, &mut answer);
            secrets::mask(&mut report).answer(&mut answer);
        }
        Ok((report, answer))
    }

    pub fn with_env(&self, env: Environment) -> Self {
        Self {
            target: self.target,
            env,
            reveal: self.reveal,
        }
    }

    pub fn without_what_if(&self) -> Self {
        let mut real = self.clone();
        real.env.options.without.clear();
        real.env.options.trials.clear();
        real
    }

    /// Another target in the same folder, without the options that were meant for this one.
    pub fn switched_to(&self, target: &'static dyn Target) -> Self {
        let mut other = self.clone();
        other.target = target;
        if target.info().id != self.target.info().id {
            other.env.options = Options {
                platform: self.env.options.platform,
                ..Options::default()
            };
        }
        other
    }
}
