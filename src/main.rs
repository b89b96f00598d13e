//! Reads the surroundings of the process, and hands them to the command line.

use std::process::ExitCode;

fn main() -> ExitCode {
    if let Some(status) = whyconf::capped::serve_if_asked(whyconf::targets::CAPPED_JOBS) {
        return status;
    }
    whyconf::cli::run(
        std::env::args_os(),
        std::env::current_dir(),
        std::env::vars_os().collect(),
    )
}
