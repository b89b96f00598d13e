//! Progress and Ctrl-C for the commands that start an agent.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::live::{LiveError, Watch};

/// Runs `work` so that a signal cancels it, and whyconf lives on to clean up.
pub fn watched<T>(
    seconds: u64,
    work: impl FnOnce(&Watch) -> Result<T, LiveError>,
) -> Result<T, LiveError> {
    let cancelled = Arc::new(AtomicBool::new(false));
    let is_over = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_over))?;
            signal_hook::flag::register(signal, Arc::clone(&cancelled))?;
        }
    }
    let result = work(&Watch::new(seconds, cancelled, show_step));
    is_over.store(true, Ordering::Relaxed);
    result
}

fn show_step(step: String) {
    if io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "{step}… (Ctrl-C cancels)");
    }
}
