//! A problem with a configuration.

use super::{Code, Fix, KeyPath, Place};

/// Ordered from the most serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Something that was written is lost, or the target does not start.
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// What is wrong, in lower case and without a full stop.
    pub message: String,
    /// What follows from it, or what to do about it, in whole sentences.
    pub help: Option<String>,
    pub place: Option<Place>,
    /// The other end of a clash, with a label.
    pub related: Option<(String, Place)>,
    /// The key by which the target names the problem. An index in it usually counts in the list of
    /// the file at `place`.
    pub key: Option<KeyPath>,
    /// The key of the field that shows the value. It is filled in when the fields are derived.
    pub field: Option<KeyPath>,
    pub fix: Option<Box<Fix>>,
    /// The target would not start with, or not accept, this configuration.
    pub fatal: bool,
    /// No file is at fault: whoever starts the target is expected to supply this.
    pub from_launcher: bool,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self {
            severity,
            code,
            message: message.into(),
            help: None,
            place: None,
            related: None,
            key: None,
            field: None,
            fix: None,
            fatal: false,
            from_launcher: false,
        }
    }

    /// An error that stops the target.
    pub fn fatal(code: Code, message: impl Into<String>) -> Self {
        Self::error(code, message).stopping()
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Raises this to an error that stops the target.
    pub fn stopping(mut self) -> Self {
        self.severity = Severity::Error;
        self.fatal = true;
        self
    }

    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.place = place.into();
        self
    }

    pub fn about(mut self, key: KeyPath) -> Self {
        self.key = Some(key);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Points to a second place, such as the limit that a value breaks.
    pub fn see(mut self, label: impl Into<String>, place: impl Into<Option<Place>>) -> Self {
        self.related = place.into().map(|place| (label.into(), place));
        self
    }

    pub fn with_fix(mut self, fix: impl Into<Option<Fix>>) -> Self {
        self.fix = fix.into().map(Box::new);
        self
    }

    pub fn launcher_supplies(mut self) -> Self {
        self.from_launcher = true;
        self
    }

    /// The file that the problem is in.
    pub fn file(&self) -> Option<&std::path::Path> {
        self.place.as_ref()?.path()
    }
}
