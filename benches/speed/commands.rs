//! The time and memory of each command.

use std::process::Stdio;
use std::time::Duration;

use crate::goals::{self, Scorecard};
use crate::subjects::Subject;
use crate::timing::{medians, time, time_git};
use crate::trees::{Tree, Trees};
use crate::{BINARY, Result};

const RUNS_ON_USUAL: usize = 61;
const RUNS_ON_OTHERS: usize = 11;

/// One command for one target, and so one row of the table.
struct Invocation<'a> {
    subject: &'a Subject,
    words: Vec<&'static str>,
}

/// Prints a table with a row for each command that the target has.
pub fn measure(subject: &Subject, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    println!(
        "| command | usual ms | × git | MiB | crowded ms | tenth ms | large ms | × time \
         | MiB | × memory |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for words in commands_of(subject) {
        print_row(&Invocation { subject, words }, trees, scorecard)?;
    }
    println!();
    Ok(())
}

fn commands_of(subject: &Subject) -> Vec<Vec<&'static str>> {
    let mut commands = vec![
        vec!["get", subject.key],
        vec!["show"],
        vec!["show", "--json"],
        vec!["explain", subject.key],
        vec!["layers"],
        vec!["items"],
        vec!["diff"],
        vec!["diff", "--text"],
        vec!["check"],
        vec!["compare"],
        vec!["targets"],
    ];
    if subject.has_prompt {
        commands.push(vec!["prompt"]);
    }
    if subject.has_permissions {
        commands.push(vec!["can", "run", "Bash", "tool1 x"]);
    }
    if subject.is_editable {
        commands.push(vec!["set", subject.key, "one"]);
        commands.push(vec!["unset", subject.key]);
        commands.push(vec!["undo"]);
    }
    commands
}

fn print_row(command: &Invocation, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    let on_git = || time_git(&trees.usual);
    let on_usual = || command.time(&trees.usual);
    let on_crowded = || command.time(&trees.crowded);
    let on_tenth = || command.time(&trees.tenth);
    let on_large = || command.time(&trees.large);
    let [git, usual] = medians(RUNS_ON_USUAL, [&on_git, &on_usual])?;
    let [crowded] = medians(RUNS_ON_OTHERS, [&on_crowded])?;
    let [tenth, large] = medians(RUNS_ON_OTHERS, [&on_tenth, &on_large])?;
    let usual_mib = command.peak_mib(&trees.usual)?;
    let tenth_mib = command.peak_mib(&trees.tenth)?;
    let large_mib = command.peak_mib(&trees.large)?;

    let name = command.name();
    let time_goal = match name.as_str() {
        "get" => Some(goals::GET_AGAINST_GIT),
        "show" => Some(goals::SHOW_AGAINST_GIT),
        _ => None,
    };
    let memory_goal = match name.as_str() {
        "show" => Some(goals::SHOW_MIB),
        _ => None,
    };
    let growth_goal = Some(goals::GROWTH);
    let mut judge = |what, figure, goal| scorecard.judge(&format!("`{name}` {what}"), figure, goal);
    let cells = [
        format!("`{name}`"),
        format!("{usual:.1}"),
        judge("time ÷ git's", usual / git, time_goal),
        judge("memory in MiB", usual_mib, memory_goal),
        format!("{crowded:.1}"),
        format!("{tenth:.1}"),
        format!("{large:.0}"),
        judge("time ÷ the tenth's", large / tenth, growth_goal),
        format!("{large_mib:.0}"),
        judge("memory ÷ the tenth's", large_mib / tenth_mib, growth_goal),
    ];
    println!("| {} |", cells.join(" | "));
    Ok(())
}

impl Invocation<'_> {
    /// The command and its options, without keys and values.
    fn name(&self) -> String {
        let mut name = vec![self.words[0]];
        name.extend(self.words.iter().filter(|word| word.starts_with("--")));
        name.join(" ")
    }

    /// Gives a command that writes something to change: afterwards the key is set, to another
    /// value than the timed `set` gives it, by an edit that can be undone.
    fn prepare(&self, tree: &Tree) -> Result<()> {
        if !matches!(self.words[0], "set" | "unset" | "undo") {
            return Ok(());
        }
        for value in ["one", "two"] {
            let mut command = tree.command(BINARY);
            command.args(self.subject.arguments());
            command.args(["set", self.subject.key, value]);
            time(&mut command)?;
        }
        Ok(())
    }

    fn time(&self, tree: &Tree) -> Result<Duration> {
        self.prepare(tree)?;
        let mut command = tree.command(BINARY);
        command.args(self.subject.arguments()).args(&self.words);
        time(&mut command)
    }

    fn peak_mib(&self, tree: &Tree) -> Result<f64> {
        self.prepare(tree)?;
        let mut command = tree.command("time");
        command.args(["-f", "%M", BINARY]).stderr(Stdio::piped());
        command.args(self.subject.arguments()).args(&self.words);
        // GNU time prints its figure after whatever the command itself printed there.
        let printed = String::from_utf8(command.output()?.stderr)?;
        let kib: f64 = printed.lines().last().unwrap_or_default().parse()?;
        Ok(kib / 1024.0)
    }
}
