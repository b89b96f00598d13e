use super::{KeyPath, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable, for scripts.
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    pub place: Option<Place>,
    /// The other end of a clash, with a label.
    pub related: Option<(String, Place)>,
    pub key: Option<KeyPath>,
    /// The target would not start with, or not accept, this configuration.
    pub fatal: bool,
    /// No file is at fault: whoever starts the target is expected to supply this.
    pub from_launcher: bool,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity,
            code,
            message,
            help: None,
            place: None,
            related: None,
            key: None,
            fatal: false,
            from_launcher: false,
        }
    }

    pub fn fatal(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            fatal: true,
            ..Self::error(code, message)
        }
    }

    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Raises this to an error that stops the target.
    pub fn stopping(self) -> Self {
        Self {
            severity: Severity::Error,
            fatal: true,
            ..self
        }
    }

    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self {
            place: place.into(),
            ..self
        }
    }

    pub fn about(self, key: KeyPath) -> Self {
        Self {
            key: Some(key),
            ..self
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn see(self, label: impl Into<String>, place: impl Into<Option<Place>>) -> Self {
        Self {
            related: place.into().map(|place| (label.into(), place)),
            ..self
        }
    }

    pub fn launcher_supplies(self) -> Self {
        Self {
            from_launcher: true,
            ..self
        }
    }
}
