//! The time and memory of each command.

use std::time::Duration;

use crate::Result;
use crate::goals::{self, Scorecard};
use crate::subjects::Subject;
use crate::timing::{medians, peak_mib, time};
use crate::trees::{Tree, Trees};

const RUNS_ON_USUAL: usize = 31;
const RUNS_ON_OTHERS: usize = 5;

/// One command for one target, and so one row of the table.
struct Invocation<'a> {
    subject: &'a Subject,
    words: Vec<&'static str>,
    /// For an edit: the commands that run before it, untimed, to give it something to change.
    preparation: Vec<Vec<&'static str>>,
}

/// Prints a table with a row for each command that the target has.
pub fn measure(subject: &Subject, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    println!(
        "| command | usual ms | MiB | crowded ms | tenth ms | large ms | × time | × `show` | MiB \
         | × memory |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for words in readings_of(subject) {
        print_row(&Invocation::reading(subject, words), trees, scorecard)?;
    }
    for edit in edits_of(subject) {
        print_row(&edit, trees, scorecard)?;
    }
    println!();
    Ok(())
}

fn readings_of(subject: &Subject) -> Vec<Vec<&'static str>> {
    let mut commands = vec![
        vec!["get", subject.key],
        vec!["show"],
        vec!["show", "--json"],
        vec!["explain", subject.key],
        vec!["search", subject.key],
        vec!["layers"],
        vec!["items"],
        vec!["diff"],
        vec!["diff", "--text"],
        vec!["diff", "--against", "HEAD"],
        vec!["check"],
        vec!["compare"],
        vec!["targets"],
    ];
    if subject.has_prompt {
        commands.push(vec!["prompt"]);
        commands.push(vec!["check", "--all"]);
        commands.push(vec!["audit"]);
    }
    if subject.has_permissions {
        commands.push(vec!["can", "run", "Bash", "tool1 x"]);
    }
    commands
}

fn edits_of(subject: &Subject) -> Vec<Invocation<'_>> {
    let mut edits = Vec::new();
    let mut add_edit = |words, preparation| {
        edits.push(Invocation {
            subject,
            words,
            preparation,
        })
    };
    if subject.is_editable {
        let set = |value| vec!["set", subject.key, value];
        add_edit(set("one"), vec![set("two")]);
        add_edit(vec!["unset", subject.key], vec![set("two")]);
        add_edit(vec!["undo"], vec![set("one"), set("two")]);
    }
    if let Some(list) = subject.list {
        let add = vec!["add", list, "Glob"];
        let remove = vec!["remove", list, "Glob"];
        add_edit(add.clone(), vec![add.clone(), remove.clone()]);
        add_edit(remove, vec![add]);
    }
    edits
}

fn print_row(command: &Invocation, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    let show = Invocation::reading(command.subject, vec!["show"]);
    let is_edit = !command.preparation.is_empty();
    let on_usual = || command.time(&trees.usual);
    let on_crowded = || command.time(&trees.crowded);
    let on_tenth = || command.time(&trees.tenth);
    let on_large = || command.time(&trees.large);
    let show_on_large = || {
        if is_edit {
            show.time(&trees.large)
        } else {
            Ok(Duration::ZERO)
        }
    };
    let [usual] = medians(RUNS_ON_USUAL, [&on_usual])?;
    let [crowded] = medians(RUNS_ON_OTHERS, [&on_crowded])?;
    let [tenth, large, show] = medians(RUNS_ON_OTHERS, [&on_tenth, &on_large, &show_on_large])?;
    let usual_mib = command.peak_mib(&trees.usual)?;
    let tenth_mib = command.peak_mib(&trees.tenth)?;
    let large_mib = command.peak_mib(&trees.large)?;

    let name = command.name();
    let memory_goal = (name == "show").then_some(goals::SHOW_MIB);
    let growth_goal = Some(goals::GROWTH);
    let mut judge = |what, figure, goal| scorecard.judge(&format!("`{name}` {what}"), figure, goal);
    let mut against_show = String::new();
    if is_edit {
        against_show = judge(
            "time ÷ `show`'s",
            large / show,
            Some(goals::EDIT_AGAINST_SHOW),
        );
    }
    let cells = [
        format!("`{name}`"),
        format!("{usual:.1}"),
        judge("memory in MiB", usual_mib, memory_goal),
        format!("{crowded:.1}"),
        format!("{tenth:.1}"),
        format!("{large:.0}"),
        judge("time ÷ the tenth's", large / tenth, growth_goal),
        against_show,
        format!("{large_mib:.0}"),
        judge("memory ÷ the tenth's", large_mib / tenth_mib, growth_goal),
    ];
    println!("| {} |", cells.join(" | "));
    Ok(())
}

impl<'a> Invocation<'a> {
    fn reading(subject: &'a Subject, words: Vec<&'static str>) -> Self {
        Self {
            subject,
            words,
            preparation: Vec::new(),
        }
    }

    /// The command and its options, without keys and values.
    fn name(&self) -> String {
        let mut name = vec![self.words[0]];
        name.extend(self.words.iter().filter(|word| word.starts_with("--")));
        name.join(" ")
    }

    fn prepare(&self, tree: &Tree) -> Result<()> {
        for words in &self.preparation {
            time(tree.whyconf().args(self.subject.arguments()).args(words))?;
        }
        Ok(())
    }

    fn arguments(&self) -> Vec<&'static str> {
        [self.subject.arguments(), self.words.clone()].concat()
    }

    fn time(&self, tree: &Tree) -> Result<Duration> {
        self.prepare(tree)?;
        time(tree.whyconf().args(self.arguments()))
    }

    fn peak_mib(&self, tree: &Tree) -> Result<f64> {
        self.prepare(tree)?;
        peak_mib(tree, &self.arguments())
    }
}
