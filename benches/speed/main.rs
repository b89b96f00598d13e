//! Times every command and the TUI, for every target, as whole processes on generated trees.
//!
//! `cargo bench` prints Markdown tables, and fails if a goal of `docs/performance.md` is missed.
//! `cargo bench -- xcsh` does one target, and `cargo bench -- peers` the comparison with other
//! programs. It needs git and GNU time, and for the peers jj, jq and agnix.

#![allow(
    clippy::disallowed_methods,
    reason = "the benchmark looks at its own scratch files"
)]

mod commands;
mod goals;
mod peers;
mod screens;
mod subjects;
mod terminal;
mod timing;
mod trees;

use std::env;
use std::error::Error;
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use goals::Scorecard;
use subjects::SUBJECTS;
use trees::Trees;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The variable lets an older release be measured on the same trees.
static BINARY: LazyLock<String> = LazyLock::new(|| {
    env::var("WHYCONF_BENCH_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_whyconf").to_owned())
});
const PEERS: &str = "peers";

fn main() -> Result<ExitCode> {
    let mut misses = Vec::new();
    for name in chosen_sections()? {
        println!("## {name}\n");
        let mut scorecard = Scorecard::default();
        match subjects::named(&name) {
            Some(subject) => {
                let trees = Trees::new(subject)?;
                // Otherwise the first synced write would wait for all the generated files.
                Command::new("sync").status()?;
                commands::measure(subject, &trees, &mut scorecard)?;
                screens::measure(subject, &trees, &mut scorecard)?;
            }
            None => peers::measure(&mut scorecard)?,
        }
        for miss in scorecard.misses {
            misses.push(format!("{name}: {miss}"));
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

/// The sections named on the command line, or else all of them.
fn chosen_sections() -> Result<Vec<String>> {
    let mut all = vec![PEERS.to_owned()];
    all.extend(SUBJECTS.iter().map(|subject| subject.id.to_owned()));
    // Cargo adds options of its own, such as `--bench`.
    let words = env::args().skip(1).filter(|word| !word.starts_with('-'));
    let chosen: Vec<String> = words.collect();
    if let Some(unknown) = chosen.iter().find(|word| !all.contains(word)) {
        return Err(format!("the benchmark has no section {unknown}").into());
    }
    Ok(if chosen.is_empty() { all } else { chosen })
}
