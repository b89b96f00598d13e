//! whyconf beside programs that do a similar job, taking turns in one run.

use std::process::Command;

use crate::Result;
use crate::goals::{self, Goal, Scorecard};
use crate::subjects::{self, SUBJECTS};
use crate::timing::{GIT, medians, peak_mib, time};
use crate::trees::{Tree, USUAL};

const JJ: &str =
    "jj config list --include-defaults --include-overridden -T builtin_config_list_detailed";

/// One row of the table.
struct Race<'a> {
    tree: &'a Tree,
    /// The arguments of whyconf.
    ours: String,
    /// The peer's whole command line.
    theirs: &'static str,
    runs: usize,
    goal: Goal,
}

pub fn measure(scorecard: &mut Scorecard) -> Result<()> {
    println!("| whyconf | ms | peer | ms | ratio | |");
    println!("| --- | ---: | --- | ---: | --- | ---: |");

    let long_history = Tree::empty()?;
    subjects::claude_with_long_history(&long_history)?;
    let get = Race {
        tree: &long_history,
        ours: "-t claude get model".to_owned(),
        theirs: "jq .numStartups ../.claude.json",
        runs: 11,
        goal: goals::JQ_AGAINST_GET,
    };
    get.run(scorecard)?;

    let many_skills = Tree::empty()?;
    subjects::claude_with_many_skills(&many_skills)?;
    let check = Race {
        tree: &many_skills,
        ours: "-t claude check".to_owned(),
        theirs: "agnix .",
        runs: 21,
        goal: goals::AGNIX_AGAINST_CHECK,
    };
    check.run(scorecard)?;

    for subject in SUBJECTS {
        let tree = &Tree::new(subject, USUAL)?;
        let options = subject.arguments().join(" ");
        let get = format!("{options} get {}", subject.key);
        let show = format!("{options} show");
        for (ours, theirs, goal) in [
            (get, GIT, goals::GET_AGAINST_GIT),
            (show, JJ, goals::JJ_AGAINST_SHOW),
        ] {
            let runs = 101;
            Race {
                tree,
                ours,
                theirs,
                runs,
                goal,
            }
            .run(scorecard)?;
        }
    }

    let mib = peak_mib(&long_history, &get.ours.split(' ').collect::<Vec<_>>())?;
    let mib = scorecard.judge(
        "`get` beside a large state, in MiB,",
        mib,
        Some(goals::LARGE_STATE_MIB),
    );
    println!("\nThe first row takes {mib} MiB.\n");
    Ok(())
}

impl Race<'_> {
    fn run(&self, scorecard: &mut Scorecard) -> Result<()> {
        let Self {
            tree, ours, theirs, ..
        } = self;
        let words: Vec<&str> = theirs.split(' ').collect();
        let peer = words[0];
        let their_command = || -> Command {
            let mut command = tree.command(peer);
            command.args(&words[1..]);
            command
        };
        if their_command().output().is_err() {
            println!("| `{ours}` | | {peer} | | | **NOT MEASURED** |");
            scorecard
                .misses
                .push(format!("`{ours}` is not measured: {peer} is not on PATH"));
            return Ok(());
        }

        let time_ours = || time(tree.whyconf().args(ours.split(' ')));
        let time_theirs = || time(&mut their_command());
        let [our_ms, their_ms] = medians(self.runs, [&time_ours, &time_theirs])?;
        let (ratio, meaning) = match self.goal {
            Goal::AtLeast(_) => (their_ms / our_ms, "the peer's ÷ ours"),
            Goal::AtMost(_) | Goal::Below(_) => (our_ms / their_ms, "ours ÷ the peer's"),
        };
        let ratio = scorecard.judge(&format!("`{ours}` against {peer}"), ratio, Some(self.goal));
        println!("| `{ours}` | {our_ms:.1} | {peer} | {their_ms:.1} | {meaning} | {ratio} |");
        Ok(())
    }
}
