//! Timing a process, and taking medians.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::trees::Tree;
use crate::{BINARY, Result};

/// Does something once, and gives the time that counts.
pub type Measure<'a> = &'a dyn Fn() -> Result<Duration>;

/// The median of each measure, in milliseconds. They take turns, so that a busy moment on the
/// machine costs them all the same.
pub fn medians<const N: usize>(runs: usize, measures: [Measure; N]) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (index, measure) in measures.iter().enumerate() {
            times[index].push(measure()?);
        }
    }
    Ok(times.map(median))
}

/// The median in milliseconds. There must be at least one time.
pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    milliseconds(times[times.len() / 2])
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// Runs a command to its end. One that fails is an error, because it may have skipped its work.
pub fn time(command: &mut Command) -> Result<Duration> {
    let started = Instant::now();
    let status = command.status()?;
    let elapsed = started.elapsed();
    if !status.success() {
        return Err(format!("{command:?}: {status}").into());
    }
    Ok(elapsed)
}

/// The peak resident size of one run of whyconf.
pub fn peak_mib(tree: &Tree, arguments: &[&str]) -> Result<f64> {
    let mut command = tree.command("time");
    command.args(["-f", "%M", &BINARY]).args(arguments);
    // GNU time prints its figure after whatever the command itself printed there.
    let printed = String::from_utf8(command.stderr(Stdio::piped()).output()?.stderr)?;
    let kib: f64 = printed.lines().last().unwrap_or_default().parse()?;
    Ok(kib / 1024.0)
}

/// The yardstick: git listing its own configuration, with origins.
pub const GIT: &str = "git config --list --show-origin";

pub fn time_git(tree: &Tree) -> Result<Duration> {
    time(tree.command("git").args(GIT.split(' ').skip(1)))
}
