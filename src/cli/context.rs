//! What every command works with.

use std::io;
use std::mem::ManuallyDrop;

use super::Failure;
use super::output::Output;
use crate::inspect::{Inspector, Need};
use crate::model::{KeyPath, Report};
use crate::present;
use crate::targets::{self, Detection};

pub struct Context {
    pub inspector: Inspector,
    /// How the target was chosen, unless it was named.
    pub detection: Option<Detection>,
    pub json: bool,
    pub out: Output,
}

/// A report that is left for the end of the process to clear away. Freeing a large one value by
/// value would take a good part of the run.
pub type LastingReport = ManuallyDrop<Report>;

impl Context {
    pub fn report(&self, need: Need) -> Result<LastingReport, Failure> {
        Ok(ManuallyDrop::new(self.inspector.report(need)?))
    }

    pub fn report_without_fields(&self, need: Need) -> Result<LastingReport, Failure> {
        Ok(ManuallyDrop::new(
            self.inspector.report_without_fields(need)?,
        ))
    }

    pub fn report_for_value(&self, key: &KeyPath) -> Result<LastingReport, Failure> {
        Ok(ManuallyDrop::new(self.inspector.report_for_value(key)?))
    }

    /// Says which target this is about, and why that one.
    pub fn heading(&mut self, report: &Report) -> io::Result<()> {
        let heading = present::heading(report);
        match &self.detection {
            Some(found) if found.is_present() => {
                let why = present::presence(&report.home, found);
                self.out
                    .line(&heading.dim(format!(" · chosen for its {why}")))?;
            }
            Some(_) if report.layers.iter().all(|layer| layer.source.is_none()) => {
                self.out.line(&heading)?;
                let detections = targets::detect(&self.inspector.env);
                self.out
                    .lines(&present::nothing_found(report, &detections))?;
            }
            _ => self.out.line(&heading)?,
        }
        self.out.blank()
    }
}
