//! Times every command and the TUI, for every target, as whole processes on generated trees.
//!
//! `cargo bench` prints Markdown tables; `cargo bench -- xcsh` does one target. Needs git and GNU time.

#![allow(
    clippy::disallowed_methods,
    reason = "the benchmark looks at its own scratch files"
)]

mod terminal;
mod trees;

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use terminal::Terminal;
use trees::{SUBJECTS, Size, Subject, Tree};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BINARY: &str = env!("CARGO_BIN_EXE_whyconf");
const USUAL: Size = Size {
    items: 40,
    keys: 50,
    unrelated: 0,
};
const CROWDED: Size = Size {
    unrelated: 100_000,
    ..USUAL
};
const TENTH: Size = Size {
    items: 1_000,
    keys: 2_000,
    unrelated: 0,
};
const LARGE: Size = Size {
    items: 10_000,
    keys: 20_000,
    unrelated: 0,
};
const SMALL_RUNS: usize = 61;
const LARGE_RUNS: usize = 11;
const PAGE_DOWN: &str = "\x1b[6~";

struct Trees {
    usual: Tree,
    crowded: Tree,
    tenth: Tree,
    large: Tree,
}

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for subject in SUBJECTS
        .iter()
        .filter(|subject| wanted.is_empty() || wanted.iter().any(|id| id == subject.id))
    {
        let tree = |size| Tree::new(subject, size);
        let trees = Trees {
            usual: tree(USUAL)?,
            crowded: tree(CROWDED)?,
            tenth: tree(TENTH)?,
            large: tree(LARGE)?,
        };
        // Otherwise the first synced write would wait for all the generated files.
        Command::new("sync").status()?;
        println!("## {}\n", subject.id);
        commands(subject, &trees)?;
        screens(subject, &trees)?;
    }
    Ok(())
}

/// The median in milliseconds of each measure. They take turns, so that a busy moment costs all the same.
fn medians<const N: usize>(
    runs: usize,
    measures: [&dyn Fn(usize) -> Result<Duration>; N],
) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for run in 0..runs {
        for (measure, times) in measures.iter().zip(&mut times) {
            times.push(measure(run)?);
        }
    }
    Ok(times.map(median))
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn time(command: &mut Command) -> Result<Duration> {
    let started = Instant::now();
    let status = command.status()?;
    if status.success() {
        Ok(started.elapsed())
    } else {
        Err(format!("{command:?}: {status}").into())
    }
}

fn git(tree: &Tree) -> Result<Duration> {
    time(
        tree.command("git")
            .args(["config", "--list", "--show-origin"]),
    )
}

fn invocation(subject: &Subject) -> Vec<&'static str> {
    [&[BINARY, "-t", subject.id], subject.options].concat()
}

fn commands(subject: &Subject, trees: &Trees) -> Result<()> {
    let mut commands = vec![
        vec!["get", subject.key],
        vec!["show"],
        vec!["show", "--json"],
        vec!["explain", subject.key],
    ];
    commands
        .extend(["layers", "items", "diff", "check", "compare", "targets"].map(|name| vec![name]));
    commands.push(vec!["diff", "--text"]);
    commands.extend(subject.has_prompt.then(|| vec!["prompt"]));
    commands.extend(
        subject
            .has_permissions
            .then(|| vec!["can", "run", "Bash", "tool1 x"]),
    );
    commands.extend(subject.values.iter().flat_map(|_| {
        [
            vec!["set", subject.key],
            vec!["unset", subject.key],
            vec!["undo"],
        ]
    }));

    println!(
        "| command | usual ms | × git | MiB | crowded ms | tenth ms | large ms | × time | MiB | × memory |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for command in &commands {
        // A write needs something to change, so the state before it is made first, untimed.
        let words = |tree: &Tree, run: usize| -> Result<Vec<&str>> {
            let mut words = [invocation(subject), command.clone()].concat();
            if let Some(values) = subject
                .values
                .filter(|_| matches!(command[0], "set" | "unset" | "undo"))
            {
                for value in [values[run % 2], values[1 - run % 2]] {
                    time(tree.command(BINARY).args(&invocation(subject)[1..]).args([
                        "set",
                        subject.key,
                        value,
                    ]))?;
                }
                words.extend((command[0] == "set").then_some(values[run % 2]));
            }
            Ok(words)
        };
        let on = |tree: &Tree, run| time(tree.command(BINARY).args(&words(tree, run)?[1..]));
        let memory = |tree: &Tree| -> Result<f64> {
            let mut command = tree.command("time");
            let output = command
                .args(["-f", "%M"])
                .args(words(tree, 0)?)
                .stderr(Stdio::piped())
                .output()?;
            Ok(String::from_utf8(output.stderr)?
                .lines()
                .last()
                .unwrap_or_default()
                .parse::<f64>()?
                / 1024.0)
        };
        let [git, usual] = medians(
            SMALL_RUNS,
            [&|_| git(&trees.usual), &|run| on(&trees.usual, run)],
        )?;
        let [crowded] = medians(LARGE_RUNS, [&|run| on(&trees.crowded, run)])?;
        let [tenth, large] = medians(
            LARGE_RUNS,
            [&|run| on(&trees.tenth, run), &|run| on(&trees.large, run)],
        )?;
        let [usual_mib, tenth_mib, large_mib] = [
            memory(&trees.usual)?,
            memory(&trees.tenth)?,
            memory(&trees.large)?,
        ];
        let name = command
            .iter()
            .enumerate()
            .filter(|(at, word)| *at == 0 || word.starts_with("--"));
        println!(
            "| `{}` | {usual:.1} | {:.1} | {usual_mib:.1} | {crowded:.1} | {tenth:.1} | {large:.0} | {:.1} | {large_mib:.0} | {:.1} |",
            name.map(|(_, word)| *word).collect::<Vec<_>>().join(" "),
            usual / git,
            large / tenth,
            large_mib / tenth_mib,
        );
    }
    Ok(())
}

fn screens(subject: &Subject, trees: &Trees) -> Result<()> {
    let start = |tree| Terminal::start(tree, &invocation(subject));
    let [git, usual, crowded] = medians(
        LARGE_RUNS * 3,
        [
            &|_| git(&trees.usual),
            &|_| Ok(start(&trees.usual)?.1),
            &|_| Ok(start(&trees.crowded)?.1),
        ],
    )?;
    let [large] = medians(LARGE_RUNS, [&|_| Ok(start(&trees.large)?.1)])?;
    println!(
        "\nFirst full frame: {usual:.1} ms, {:.1} × git's {git:.2} ms. Crowded {crowded:.1} ms, large {large:.0} ms.\n",
        usual / git
    );

    println!(
        "| key to frame | usual ms | large ms | × | slowest on large |\n| --- | ---: | ---: | ---: | ---: |"
    );
    let mut terminals = [
        start(&trees.usual)?.0.settled()?,
        start(&trees.large)?.0.settled()?,
    ];
    let mut row = |name: &str, keys: &[&str]| -> Result<()> {
        let mut times = [Vec::new(), Vec::new()];
        for key in keys {
            for (terminal, times) in terminals.iter_mut().zip(&mut times) {
                times.push(terminal.press(key)?);
            }
        }
        let slowest = times[1]
            .iter()
            .max()
            .map_or(0.0, |time| time.as_secs_f64() * 1000.0);
        let [usual, large] = times.map(median);
        println!(
            "| {name} | {usual:.2} | {large:.2} | {:.1} | {slowest:.1} |",
            large / usual
        );
        Ok(())
    };
    let moving = ["j", "j", "j", "k", PAGE_DOWN, "j", "G", "k", "k", "g"].repeat(6);
    for (key, name) in [
        ("1", "Settings"),
        ("2", "Layers"),
        ("3", "Providers"),
        ("4", "Diff"),
        ("5", "Prompt"),
        ("6", "Problems"),
    ] {
        row(
            &format!("open and move in {name}"),
            &[&[key], moving.as_slice()].concat(),
        )?;
    }
    let typing = [
        "/", "s", "e", "r", "1", "2", "\x7f", "\x15", "a", "e", "1", "\x15", "\r",
    ]
    .repeat(3);
    for (key, name) in [("1", "Settings"), ("3", "Providers")] {
        row(
            &format!("search in {name}"),
            &[&[key], typing.as_slice()].concat(),
        )?;
    }
    println!();
    Ok(())
}
