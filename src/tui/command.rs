//! What a screen or a dialog can ask the app to do.

use super::data::{Against, Recorded};
use super::dialogs::Dialog;
use super::keys::Action;
use super::screens::{Tab, View};
use super::subject::{Location, Subject};
use crate::model::{KeyPath, Node};
use crate::present::{Line, Tone};
use crate::targets::Target;

pub enum Command {
    Nothing,
    /// Shows a message in the footer until the next key.
    Say(Line),
    /// Makes the open screen's rows again, because one of its options has changed.
    Rebuild,
    /// Does what a key would.
    Act(Action),
    /// Goes to another screen, and does there what a key would.
    ActOn(Tab, Action),
    /// Goes to another screen, and shows a message there.
    SayOn(Tab, Line),
    /// Selects a row of the open screen.
    Select(Subject),
    /// Selects a row that the running load will bring.
    SelectAfterReload(Subject),
    /// Changes what the open screen shows.
    SetView(View),
    /// Goes to another row, so that Esc leads back.
    Go(Link),
    Open(Box<dyn Dialog>),
    OpenFile(Location),
    Copy(String),
    /// What if this key had this value?
    Try(KeyPath, Node),
    /// What if the layer with this id were not there? Or, if it is off already, takes that back.
    ToggleLayer(String),
    /// Puts this request on the Prompt screen, or with `None` the prediction again.
    ShowRecording(Option<Box<Recorded>>),
    /// Puts this comparison on the Diff screen, and keeps it up to date.
    ShowAgainst(Box<Against>),
    SwitchTarget(&'static dyn Target),
    /// Stops trying values. Layers that are off stay off.
    EndTrials,
}

impl Command {
    pub fn say(message: impl AsRef<str>) -> Self {
        Self::Say(Line::of(Tone::Strong, message))
    }

    pub fn open(dialog: impl Dialog + 'static) -> Self {
        Self::Open(Box::new(dialog))
    }

    pub fn go(tab: Tab, subject: Subject) -> Self {
        Self::Go(Link {
            tab,
            subject: Some(subject),
            view: None,
        })
    }
}

/// A text for the user's own editor.
pub struct Draft {
    pub text: String,
    /// Tells the editor what kind of text it is.
    pub extension: &'static str,
}

/// A place to go to, or to come back to.
pub struct Link {
    pub tab: Tab,
    pub subject: Option<Subject>,
    /// If this is `None`, the screen goes on showing what it does.
    pub view: Option<View>,
}
