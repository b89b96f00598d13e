//! One start of an agent: what to run, what to wait for, and how it ended. These types cross the
//! sandbox's wall as JSON.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// The program gets these and no others.
    pub variables: BTreeMap<String, OsString>,
    pub folder: OsString,
    pub goal: Goal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Goal {
    /// The first request to the model, from a program without a terminal.
    HeadlessRequest,
    /// The same in a terminal, where the program may stop to ask something.
    InteractiveRequest {
        /// Words on the screen that show a dialog.
        dialog_words: Vec<String>,
        /// How long a screen may stand still before it is taken for a dialog too.
        patience: Duration,
        /// If the message is not among the arguments: how long after the first screen it is typed.
        type_after: Option<Duration>,
    },
    /// What the program prints, given `input`, until it exits. A server does not exit, so it is
    /// also enough that a whole line has come for each of `awaited`, if there are any.
    Output { input: String, awaited: Vec<String> },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Ending {
    /// The stub got the request. Its headers were not kept.
    Request {
        path: String,
        body: String,
    },
    Output(Printed),
    /// The program waits for an answer.
    Dialog,
    /// The program exited too early.
    Exited(Printed),
    NotStarted(String),
}

/// What a program printed, without escape sequences.
#[derive(Debug, Serialize, Deserialize)]
pub struct Printed {
    pub output: String,
    pub errors: String,
}
