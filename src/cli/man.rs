//! The man page, from the definition of the command line.

use std::io::{self, Write};

use clap::{Arg, Command};
use clap_mangen::Man;

use super::Cli;

/// One page, with a section for each command.
pub fn page() -> io::Result<String> {
    let mut cli = Cli::definition().disable_help_subcommand(true);
    let mut page = Vec::new();
    // Left to itself, the library refers to a page of its own for each command.
    let overview = cli.clone().mut_subcommands(|command| command.hide(true));
    Man::new(overview).render(&mut page)?;

    cli.build();
    for command in cli.get_subcommands() {
        let title = command.get_name().to_uppercase();
        writeln!(page, ".SH \"WHYCONF {title}\"")?;
        for line in section(&cli, command)?.lines() {
            // The command's own headings become paragraphs of its section.
            let line = if line.starts_with(".SH") { ".PP" } else { line };
            writeln!(page, "{line}")?;
        }
    }
    Ok(String::from_utf8_lossy(&page).into_owned())
}

fn section(cli: &Command, command: &Command) -> io::Result<String> {
    let hide_if_common = |argument: Arg| {
        let mut common = cli.get_arguments();
        if common.any(|common| common.get_id() == argument.get_id()) {
            return argument.hide(true);
        }
        argument
    };
    let manual = Man::new(command.clone().mut_args(hide_if_common));
    let mut text = Vec::new();
    manual.render_synopsis_section(&mut text)?;
    manual.render_description_section(&mut text)?;
    manual.render_options_section(&mut text)?;
    manual.render_extra_section(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
