//! The time of the TUI's first frame, and of the frame that answers a key.

use std::time::Duration;

use crate::Result;
use crate::goals::{self, Goal, Scorecard};
use crate::subjects::Subject;
use crate::terminal::{ESCAPE, Terminal};
use crate::timing::{median, medians, milliseconds, time_git};
use crate::trees::{Tree, Trees};

const STARTS: usize = 33;
const STARTS_ON_LARGE: usize = 5;

const PAGE_DOWN: &str = "\x1b[6~";
const BACKSPACE: &str = "\x7f";
const CLEAR_LINE: &str = "\x15";
const ENTER: &str = "\r";
const MOVING: [&str; 10] = ["j", "j", "j", "k", PAGE_DOWN, "j", "G", "k", "k", "g"];
const SEARCHING: [&str; 13] = [
    "/", "s", "e", "r", "1", "2", BACKSPACE, CLEAR_LINE, "a", "e", "1", CLEAR_LINE, ENTER,
];

/// Each screen's name, and the key that opens it.
const SCREENS: [(&str, &str); 8] = [
    ("Settings", "1"),
    ("Layers", "2"),
    ("Skills & servers", "3"),
    ("Diff", "4"),
    ("Prompt", "5"),
    ("Problems", "6"),
    ("Compare", "7"),
    ("the audit", "A"),
];

/// Some keys to press, and so one row of the table.
struct Activity {
    name: String,
    /// The key that opens its screen.
    opening: &'static str,
    keys: Vec<&'static str>,
    goal: Option<Goal>,
}

pub fn measure(subject: &Subject, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    measure_first_frame(subject, trees, scorecard)?;
    measure_keys(subject, trees, scorecard)
}

fn measure_first_frame(subject: &Subject, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    let first_frame = |tree: &Tree| -> Result<Duration> {
        let mut terminal = Terminal::start(tree, subject)?;
        terminal.first_full_frame()
    };
    let on_git = || time_git(&trees.usual);
    let on_usual = || first_frame(&trees.usual);
    let on_crowded = || first_frame(&trees.crowded);
    let on_large = || first_frame(&trees.large);
    let [git, usual, crowded] = medians(STARTS, [&on_git, &on_usual, &on_crowded])?;
    let [large] = medians(STARTS_ON_LARGE, [&on_large])?;

    let goal = Some(goals::FIRST_FRAME_AGAINST_GIT);
    let ratio = scorecard.judge("the first full frame ÷ git", usual / git, goal);
    println!(
        "First full frame: {usual:.1} ms, {ratio} × git's {git:.2} ms. \
         Crowded {crowded:.1} ms, large {large:.0} ms.\n"
    );
    Ok(())
}

fn measure_keys(subject: &Subject, trees: &Trees, scorecard: &mut Scorecard) -> Result<()> {
    let mut usual_terminal = Terminal::start(&trees.usual, subject)?;
    usual_terminal.settle()?;
    let mut large_terminal = Terminal::start(&trees.large, subject)?;
    large_terminal.settle()?;

    println!("| key to frame | usual ms | large ms | × | slowest on large |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for Activity {
        name,
        opening,
        keys,
        goal,
    } in activities()
    {
        let mut usual_times = vec![usual_terminal.open(opening)?];
        let mut large_times = vec![large_terminal.open(opening)?];
        for key in keys {
            usual_times.push(usual_terminal.press(key)?);
            large_times.push(large_terminal.press(key)?);
        }
        let slowest = milliseconds(large_times.iter().copied().max().unwrap_or_default());
        let slowest_goal = Some(goals::SLOWEST_KEY_MS);
        let slowest = scorecard.judge(
            &format!("the slowest key to {name}, in ms,"),
            slowest,
            slowest_goal,
        );
        let usual = median(usual_times);
        let large = median(large_times);
        let ratio = scorecard.judge(&format!("{name} ÷ the usual tree's"), large / usual, goal);
        println!("| {name} | {usual:.2} | {large:.2} | {ratio} | {slowest} |");
    }
    println!();
    Ok(())
}

fn activities() -> Vec<Activity> {
    let mut activities = Vec::new();
    for (screen, key) in SCREENS {
        activities.push(Activity {
            name: format!("open and move in {screen}"),
            opening: key,
            keys: MOVING.repeat(6),
            goal: Some(goals::MOVING_GROWTH),
        });
    }
    // A search has to look at every row, so it is expected to grow with the tree.
    for (screen, key) in SCREENS {
        activities.push(Activity {
            name: format!("search in {screen}"),
            opening: key,
            keys: SEARCHING.repeat(2),
            goal: None,
        });
    }
    let others = [
        ("fold and zoom", vec!["z", "z", "+", "+", "+"]),
        ("use the palette", vec![":", "u", "n", "d", ESCAPE]),
        ("filter", vec!["f", "j", ENTER, "f", "k", ENTER]),
    ];
    for (name, keys) in others {
        activities.push(Activity {
            name: name.to_owned(),
            opening: "1",
            keys,
            goal: None,
        });
    }
    activities
}
