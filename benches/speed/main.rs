//! Times every command and the TUI, for every target, as whole processes on generated trees.
//!
//! `cargo bench` prints Markdown tables, and fails if a goal of `docs/performance.md` is missed.
//! `cargo bench -- xcsh` does one target. It needs git and GNU time.

#![allow(
    clippy::disallowed_methods,
    reason = "the benchmark looks at its own scratch files"
)]

mod commands;
mod goals;
mod screens;
mod subjects;
mod terminal;
mod timing;
mod trees;

use std::error::Error;
use std::process::{Command, ExitCode};

use goals::Scorecard;
use subjects::{SUBJECTS, Subject};
use trees::Trees;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BINARY: &str = env!("CARGO_BIN_EXE_whyconf");

fn main() -> Result<ExitCode> {
    let mut misses = Vec::new();
    for subject in chosen_subjects()? {
        let trees = Trees::new(subject)?;
        // Otherwise the first synced write would wait for all the generated files.
        Command::new("sync").status()?;

        println!("## {}\n", subject.id);
        let mut scorecard = Scorecard::default();
        commands::measure(subject, &trees, &mut scorecard)?;
        screens::measure(subject, &trees, &mut scorecard)?;
        for miss in scorecard.misses {
            misses.push(format!("{}: {miss}", subject.id));
        }
    }

    if misses.is_empty() {
        println!("Every goal is met.");
        return Ok(ExitCode::SUCCESS);
    }
    println!("## Missed goals\n");
    for miss in misses {
        println!("- {miss}");
    }
    Ok(ExitCode::FAILURE)
}

/// The targets named on the command line, or else all of them.
fn chosen_subjects() -> Result<Vec<&'static Subject>> {
    let mut chosen = Vec::new();
    for word in std::env::args().skip(1) {
        // Cargo adds options of its own, such as `--bench`.
        if word.starts_with('-') {
            continue;
        }
        let Some(subject) = SUBJECTS.iter().find(|subject| subject.id == word) else {
            return Err(format!("the benchmark has no target {word}").into());
        };
        chosen.push(subject);
    }
    if chosen.is_empty() {
        chosen.extend(SUBJECTS);
    }
    Ok(chosen)
}
