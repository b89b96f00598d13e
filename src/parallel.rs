//! Work on several cores. The threads start at their first use, so a quick command has none.
//!
//! A job waits for those before it, so the thread that draws the terminal UI must not use this.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// As large as the main thread's, because reading nests as deep as the files do.
pub const STACK_BYTES: usize = 8 << 20;
/// More would take longer to start than they save.
const MAX_THREADS: usize = 4;
/// With fewer small jobs than this, it is not worth waking a thread.
pub const MANY: usize = 64;

/// `None` with one core, or if the system refuses more threads. The work is then done in turn.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().ok()?.get();
    if cores == 1 {
        return None;
    }
    let builder = ThreadPoolBuilder::new().num_threads(cores.min(MAX_THREADS));
    builder.stack_size(STACK_BYTES).build().ok()
});

pub fn both<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match &*POOL {
        Some(pool) => pool.join(first, second),
        None => (first(), second()),
    }
}

/// As [`both`], for work that is worth a thread only if `is_large`.
pub fn both_if<A: Send, B: Send>(
    is_large: bool,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_large {
        both(first, second)
    } else {
        (first(), second())
    }
}

/// The results are in the order of `inputs`.
pub fn map<T: Sync, R: Send>(inputs: &[T], job: impl Fn(&T) -> R + Send + Sync) -> Vec<R> {
    if inputs.len() > 1
        && let Some(pool) = &*POOL
    {
        return pool.install(|| inputs.par_iter().map(job).collect());
    }
    inputs.iter().map(job).collect()
}

/// For jobs so small that only [`MANY`] of them are worth sharing out.
pub fn change_each<T: Send>(values: &mut [T], job: impl Fn(&mut T) + Send + Sync) {
    if values.len() >= MANY
        && let Some(pool) = &*POOL
    {
        return pool.install(|| values.par_iter_mut().for_each(job));
    }
    for value in values {
        job(value);
    }
}
