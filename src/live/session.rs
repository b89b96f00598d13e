//! Starts one installed agent, as often as a command needs, each time in a new sandbox.

use std::path::PathBuf;
use std::time::Duration;

use super::agents::{self, Recipe};
use super::job::{Ending, Goal, Printed};
use super::launch::{Launch, Purpose, active_servers, is_local};
use super::request::{self, Request};
use super::sandbox::Sandbox;
use super::view::View;
use super::{LiveError, Mode, Watch, programs};
use crate::environment::Environment;
use crate::inspect::{Inspector, Need};
use crate::model::{Report, Start};
use crate::secrets;

/// How long an agent's screen may stand still before it is taken to wait for an answer.
const PATIENCE: Duration = Duration::from_secs(15);

/// How long servers get to answer where the agent would not wait for them.
const SERVER_START: Duration = Duration::from_secs(4);

/// How many of the last lines of a failed agent's output are quoted.
const QUOTED_LINES: usize = 8;

pub struct Session<'a> {
    pub recipe: &'static Recipe,
    pub env: Environment,
    /// The prediction, unmasked and without any what-if.
    pub report: Report,
    pub program: PathBuf,
    pub watch: &'a Watch,
    /// The files that the prediction has read. They include imports, wherever those lie.
    files: Vec<PathBuf>,
    reveal: bool,
}

impl<'a> Session<'a> {
    /// Starts nothing yet.
    pub fn new(inspector: &Inspector, watch: &'a Watch) -> Result<Self, LiveError> {
        let id = inspector.target.info().id;
        let recipe = agents::named(id).ok_or(LiveError::NoRecipe(id))?;
        let program = inspector.env.find_program(&[id]);
        let program = program.ok_or(LiveError::NotInstalled(id))?;
        let mut real = inspector.without_what_if();
        real.env = real.env.recording();
        let (report, ()) = real.load(Need::Prompt, |_, _| ())?;
        let files = real.env.take_footprint().read.into_iter().collect();
        let mut env = real.env.unrecorded();
        env.cwd.clone_from(&report.cwd);
        Ok(Self {
            recipe,
            env,
            report,
            program,
            watch,
            files,
            reveal: inspector.reveal,
        })
    }

    /// What the agent is held against, unmasked. Unlike the agent, it follows any what-if.
    pub fn prediction(&self, inspector: &Inspector) -> Result<Report, LiveError> {
        let options = &inspector.env.options;
        if options.without.is_empty() && options.trials.is_empty() {
            return Ok(self.report.clone());
        }
        let (mut report, ()) = inspector.load(Need::Prompt, |_, _| ())?;
        report.outside.clone_from(&self.report.outside);
        Ok(report)
    }

    /// The agent's first request, and how it was started to get it.
    pub fn record(&self, mode: Mode) -> Result<(Request, Start), LiveError> {
        let id = self.recipe.id;
        let purpose = if mode.start_servers {
            Purpose::RecordWithServers
        } else {
            Purpose::Record
        };
        let mut start = Start::Headless;
        if !mode.headless {
            self.watch.say(format!("Starting {id} in a sandbox"));
            // An agent that does not wait for its servers gets the message as from a person: later.
            let is_typed = mode.start_servers
                && !self.recipe.waits_for_servers
                && active_servers(&self.report).any(is_local);
            let arguments = if is_typed {
                &[]
            } else {
                self.recipe.interactive
            };
            let dialog_words = self.recipe.dialog_words.iter();
            let goal = Goal::InteractiveRequest {
                dialog_words: dialog_words.map(|words| (*words).to_owned()).collect(),
                patience: PATIENCE.min(self.watch.limit / 3),
                type_after: is_typed.then_some(SERVER_START),
            };
            start = match self.run(purpose, arguments, goal)? {
                Ending::Request { path, body } => {
                    return Ok((request::decode(&path, &body), Start::Interactive));
                }
                Ending::Dialog => Start::HeadlessAfterDialog,
                _ => Start::HeadlessAfterExit,
            };
        }
        self.watch
            .say(format!("Starting {id} headless in a sandbox"));
        match self.run(purpose, self.recipe.headless, Goal::HeadlessRequest)? {
            Ending::Request { path, body } => Ok((request::decode(&path, &body), start)),
            other => Err(self.failure(other)),
        }
    }

    /// What the agent prints when it is run with these arguments.
    pub fn ask(&self, arguments: &[&str]) -> Result<Printed, LiveError> {
        self.converse(Purpose::Ask, arguments, String::new(), Vec::new())
    }

    /// Sends `input`, and returns what the agent has printed by the time that `awaited` is in it.
    pub fn converse(
        &self,
        purpose: Purpose,
        arguments: &[&str],
        input: String,
        awaited: Vec<String>,
    ) -> Result<Printed, LiveError> {
        match self.run(purpose, arguments, Goal::Output { input, awaited })? {
            Ending::Output(printed) => Ok(printed),
            other => Err(self.failure(other)),
        }
    }

    fn run(&self, purpose: Purpose, arguments: &[&str], goal: Goal) -> Result<Ending, LiveError> {
        let sandbox = Sandbox::new(&self.env)?;
        let mut launch = Launch::new(self.recipe, &self.env, &self.report, &sandbox, purpose);
        (self.recipe.prepare)(&mut launch);
        programs::show_program(&mut launch.view, &self.env, &self.program);
        for file in &self.files {
            launch.view.show(file);
        }
        let (view, job) = launch.into_job(&self.program, arguments, goal);
        self.check_that_text_can_be_withheld(&view)?;
        sandbox.run(view, job, self.watch)
    }

    /// Text from outside the project is recognised by the real file's lines. That fails where the
    /// agent would read other lines, as from `/proc/self/environ`.
    fn check_that_text_can_be_withheld(&self, view: &View) -> Result<(), LiveError> {
        let items = self.report.items_by_file();
        for file in &self.report.outside {
            let is_prose = items.contains_key(file.path.as_path());
            if !self.reveal && is_prose && view.has_other_content(&file.leads_to) {
                return Err(LiveError::CannotWithhold(self.report.short(&file.through)));
            }
        }
        Ok(())
    }

    fn failure(&self, ending: Ending) -> LiveError {
        let said = match ending {
            Ending::NotStarted(error) => error,
            Ending::Exited(printed) => self.last_words(&printed),
            Ending::Request { .. } | Ending::Output(_) | Ending::Dialog => String::new(),
        };
        LiveError::Stopped {
            agent: self.recipe.id,
            said,
        }
    }

    /// Why the agent has stopped, as far as that may be shown.
    fn last_words(&self, printed: &Printed) -> String {
        let all = printed.output.lines().chain(printed.errors.lines());
        let lines: Vec<&str> = all.filter(|line| !line.trim().is_empty()).collect();
        let mut words = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        if self.reveal {
            return words;
        }
        let mut report = self.report.clone();
        secrets::mask(&mut report).text(&mut words);
        // The agent may quote a broken or a withheld file, where no secret can be told by its place.
        match report.diagnostics.iter().find(|problem| problem.fatal) {
            Some(problem) => format!("{}. `whyconf check` has the details", problem.message),
            None if report.outside.is_empty() => words,
            None => {
                "What it said may quote a file outside the project; --reveal shows it".to_owned()
            }
        }
    }
}
