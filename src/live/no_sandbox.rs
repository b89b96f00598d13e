//! Takes the place of `sandbox` on systems that have none, where every run is refused.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::job::{Ending, Job};
use super::view::View;
use super::{LiveError, Watch};
use crate::environment::Environment;

/// It has no values.
pub enum Sandbox {}

impl Sandbox {
    pub fn new(_env: &Environment) -> Result<Self, LiveError> {
        Err(LiveError::NoSandboxForSystem)
    }

    pub fn url(&self) -> String {
        match *self {}
    }

    pub fn inside(&self, _path: &Path) -> PathBuf {
        match *self {}
    }

    pub fn run(self, _view: View, _job: Job, _watch: &Watch) -> Result<Ending, LiveError> {
        match self {}
    }
}

pub fn supervise() -> ExitCode {
    ExitCode::FAILURE
}
