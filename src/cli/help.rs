//! Which of the common options a command's help lists.
//!
//! Every command accepts them all, so that a script can pass the same ones to each. But most of them
//! say how one target is launched, and would bury the command's own.

use clap::{Args, Command};

use super::args::Common;

const ELSEWHERE: &str = "`whyconf --help` lists the options that every command takes.";

/// Higher than the number of any command's own options, which are listed first.
const FIRST_COMMON_POSITION: usize = 100;

/// The command has no options of its own yet. Clap adds those only once it is used.
pub fn with_common_options(command: Command) -> Command {
    let listed = listed_for(command.get_name());
    let ending = match command.get_after_help() {
        Some(examples) => format!("{examples}\n\n{ELSEWHERE}"),
        None => ELSEWHERE.to_owned(),
    };
    let command = Common::augment_args(command.next_display_order(FIRST_COMMON_POSITION));
    let command = command.mut_args(|option| {
        let is_listed = listed.contains(&option.get_id().as_str());
        // Unlike `hide`, this leaves the option to shell completion.
        option
            .hide_short_help(!is_listed)
            .hide_long_help(!is_listed)
    });
    command
        .after_help(ending)
        .next_display_order(0)
        .next_help_heading(None)
}

fn listed_for(command: &str) -> &'static [&'static str] {
    match command {
        "completions" | "man" => &[],
        "targets" | "compare" => &["folder", "json"],
        "prompt" => &[
            "target", "folder", "json", "reveal", "install", "tools", "now",
        ],
        "show" | "get" | "explain" => &["target", "folder", "json", "reveal", "without"],
        _ => &["target", "folder", "json", "reveal"],
    }
}
