//! minijinja as `pod` sets it up, packed as a job that can run in a capped child process.

use std::collections::BTreeMap;
use std::error::Error as _;

use minijinja::{Environment, ErrorKind, UndefinedBehavior};
use serde::{Deserialize, Serialize};

use super::reference::qualify;
use super::trace::{MAX_OUTPUT_LINES, MAX_OUTPUT_MIB, Piece, Recorder};
use crate::capped::{Ask, Job};

const MAX_STEPS: u64 = 2_000_000;
const SHOWN_AFTER_LIMIT_BYTES: usize = 16 << 10;
const MAX_MESSAGE_BYTES: usize = 500;

/// What a template can print, by name.
pub type Variables = BTreeMap<String, serde_json::Value>;

/// Compiles one template, and renders it if there are variables.
#[derive(Serialize, Deserialize)]
pub struct Render {
    pub name: String,
    pub text: String,
    pub variables: Option<Variables>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Rendered {
    /// The output. After a failure, this is what had been written until then.
    pub pieces: Vec<Piece>,
    pub failure: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// The name of the template that holds the fault, which may be an included one.
    pub template: Option<String>,
    pub line: Option<usize>,
}

impl Failure {
    /// For a limit that is noticed outside the job, where the spot in the template is unknown.
    pub fn at_limit(message: String) -> Self {
        Self {
            kind: FailureKind::Limit,
            message,
            template: None,
            line: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    /// The template cannot be loaded or compiled. `pod` finds this out when it starts.
    Compile,
    /// `pod` starts, and fails when the first turn needs the prompt.
    Render,
    /// whyconf gave up. What `pod` would do is unknown.
    Limit,
}

impl Job for Render {
    const NAME: &'static str = "jinja";
    /// The full name of an included template.
    type Question = String;
    /// Its text. `pod` takes any failure to load for "not found".
    type Answer = Option<String>;
    type Output = Rendered;

    fn run(self, ask: Ask<Self>) -> Rendered {
        let mut recorder = Recorder::default();
        let mut jinja = Environment::new();
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.set_fuel(Some(MAX_STEPS));
        jinja.set_path_join_callback(|name, includer| qualify(name, includer).into());
        jinja.set_loader(move |name| Ok(ask(name.to_owned())));
        recorder.watch_expressions(&mut jinja);

        if let Err(error) = jinja.add_template_owned(self.name.clone(), self.text) {
            return Rendered {
                pieces: Vec::new(),
                failure: Some(describe(&error, FailureKind::Compile)),
            };
        }
        let Some(variables) = self.variables else {
            return Rendered::default();
        };
        let failure = match render(&jinja, &self.name, &variables, &mut recorder) {
            Ok(()) => None,
            Err(error) => Some(describe(&error, FailureKind::Render)),
        };
        if failure
            .as_ref()
            .is_some_and(|failure| failure.kind == FailureKind::Limit)
        {
            // Nobody reads the megabytes that a runaway loop has printed.
            recorder.truncate(SHOWN_AFTER_LIMIT_BYTES);
        }
        Rendered {
            pieces: recorder.into_pieces(&jinja, &self.name),
            failure,
        }
    }
}

fn render(
    jinja: &Environment,
    name: &str,
    variables: &Variables,
    recorder: &mut Recorder,
) -> Result<(), minijinja::Error> {
    let template = jinja.get_template(name)?;
    template.render_captured_to(variables, recorder)?;
    Ok(())
}

fn describe(error: &minijinja::Error, kind: FailureKind) -> Failure {
    // An error inside an included template is wrapped in one for each `include` on the way to it.
    let mut cause = error;
    while let Some(inner) = cause.source().and_then(|inner| inner.downcast_ref()) {
        cause = inner;
    }
    let limit = match cause.kind() {
        ErrorKind::OutOfFuel => Some(format!("was stopped after {MAX_STEPS} steps")),
        ErrorKind::WriteFailure => Some(format!(
            "printed more than {MAX_OUTPUT_MIB} MiB or {MAX_OUTPUT_LINES} lines"
        )),
        _ => None,
    };
    let mut message = match (&limit, cause.detail()) {
        (Some(limit), _) => format!("the template {limit}, which is whyconf's limit"),
        (None, Some(detail)) => format!("{}: {detail}", cause.kind()),
        (None, None) => cause.kind().to_string(),
    };
    // A message can quote a name that the template has computed, which may be of any length.
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    Failure {
        kind: match limit {
            Some(_) => FailureKind::Limit,
            None => kind,
        },
        message,
        template: cause.name().map(str::to_owned),
        line: cause.line(),
    }
}
