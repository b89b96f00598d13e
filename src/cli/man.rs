//! The man page, from the definition of the command line.

use std::io::{self, Write};

use super::Cli;

/// One page, with a section for each command.
pub fn page() -> io::Result<String> {
    let (mut page, mut cli) = (Vec::new(), Cli::definition().disable_help_subcommand(true));
    clap_mangen::Man::new(cli.clone().mut_subcommands(|command| command.hide(true)))
        .render(&mut page)?;
    cli.build();
    for command in cli.get_subcommands() {
        let mut section = Vec::new();
        let is_common = |argument: &clap::Arg| {
            cli.get_arguments()
                .any(|common| common.get_id() == argument.get_id())
        };
        let manual = clap_mangen::Man::new(command.clone().mut_args(|argument| {
            if is_common(&argument) {
                argument.hide(true)
            } else {
                argument
            }
        }));
        manual.render_synopsis_section(&mut section)?;
        manual.render_description_section(&mut section)?;
        manual.render_options_section(&mut section)?;
        manual.render_extra_section(&mut section)?;
        writeln!(
            page,
            ".SH \"WHYCONF {}\"",
            command.get_name().to_uppercase()
        )?;
        for line in String::from_utf8_lossy(&section).lines() {
            writeln!(
                page,
                "{}",
                if line.starts_with(".SH") { ".PP" } else { line }
            )?;
        }
    }
    Ok(String::from_utf8_lossy(&page).into_owned())
}
