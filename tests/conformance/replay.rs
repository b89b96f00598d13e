//! Holds each case against the real agent, in the place of its recorded result.
//!
//! whyconf agrees with every recorded result. So whatever `verify` finds in a case's tree is a
//! difference between the installed agent and the one that was recorded. `tests/replay` installs
//! the agents and turns this on.

use libtest_mimic::Failed;
use serde_json::Value;

use crate::mismatches::Mismatches;
use crate::trial::Trial;

pub fn is_wanted() -> bool {
    std::env::var_os("WHYCONF_REPLAY").is_some()
}

/// Whether the case is about an agent that can be started, and on this system.
pub fn is_possible(case: &Value) -> bool {
    let has_recipe = whyconf::live::can_start(case["target"].as_str().unwrap_or_default());
    has_recipe && !case["args"].to_string().contains("--platform")
}

pub fn run(case: &Value) -> Result<(), Failed> {
    let mut trial = Trial::new(case)?;
    // Only the edits' effect matters here. Their checks belong to the usual run.
    trial.run_steps(&mut Mismatches::default());
    let path = std::env::var_os("PATH").unwrap_or_default();
    trial.tree.variables.insert("PATH".into(), path);
    let run = trial.run(&["verify", "--reveal"]);
    if run.status == 0 {
        return Ok(());
    }
    let message = format!("{}\n\n{}{}", trial.case.note, run.out, run.err);
    Err(trial.tree.without_root(message.trim()).into())
}
