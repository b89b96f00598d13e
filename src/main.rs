use std::process::ExitCode;

fn main() -> ExitCode {
    whyconf::cli::run(
        std::env::args_os(),
        std::env::current_dir(),
        std::env::vars_os().collect(),
    )
}
