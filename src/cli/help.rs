//! Which of the common options a command's help lists.
//!
//! Every command accepts them all, so that a script can pass the same ones to each. But most of them
//! say how one target is launched, and would bury the command's own.

use clap::{Args, Command};

use super::args::Common;

const ELSEWHERE: &str = "`whyconf --help` lists the options that every command takes.";

pub fn with_common_options(command: Command) -> Command {
    let own_count = command.get_arguments().count();
    let listed = listed_for(command.get_name());
    let ending = match command.get_after_help() {
        Some(examples) => format!("{examples}\n\n{ELSEWHERE}"),
        None => ELSEWHERE.to_owned(),
    };
    let mut position = 0;
    let command = Common::augment_args(command).after_help(ending);
    command.mut_args(|option| {
        position += 1;
        let is_listed = position <= own_count || listed.contains(&option.get_id().as_str());
        // Unlike `hide`, this leaves the option to shell completion.
        option
            .hide_short_help(!is_listed)
            .hide_long_help(!is_listed)
    })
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
