//! Keeps writers apart: an operating-system lock among whyconf's own processes, and each target's
//! own kind of lock for that target.

mod system;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Refusal, journal};
use crate::environment::Environment;
use crate::environment::paths::folder_of;
use crate::model::Lock;

/// How long a target's lock is waited for. The targets themselves wait as long.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(20);
/// xcsh takes a lock folder that is older than this for abandoned.
const STALE_AFTER_MS: i64 = 10_000;
/// An owner writes `info` just after making the folder. Taking the lock from it in that moment
/// would let both write.
const TIME_TO_WRITE_INFO: Duration = Duration::from_millis(500);

/// One for all files, so that edits of several files cannot deadlock. The system releases it when
/// the process ends, however it ends.
pub(super) struct OwnLock {
    _file: File,
}

impl OwnLock {
    pub fn acquire(env: &Environment) -> Result<Self, Refusal> {
        let path = journal::create_folder(env)?.join("lock");
        let file = File::create(&path).map_err(Refusal::io(&path))?;
        file.lock().map_err(Refusal::io(&path))?;
        Ok(Self { _file: file })
    }
}

/// Held until it is dropped.
pub(super) enum TargetLock {
    Folder(PathBuf),
    System { _held: system::Held },
}

impl Drop for TargetLock {
    fn drop(&mut self) {
        match self {
            // If this fails, the next writer finds the owner gone and takes the lock over.
            Self::Folder(folder) => {
                let _ = fs::remove_dir_all(folder);
            }
            Self::System { .. } => {}
        }
    }
}

impl TargetLock {
    pub fn acquire(env: &Environment, lock: &Lock) -> Result<Self, Refusal> {
        match lock {
            Lock::Folder(folder) => acquire_folder(env, folder),
            Lock::System(file) => acquire_system(env, file),
        }
    }
}

fn acquire_system(env: &Environment, file: &Path) -> Result<TargetLock, Refusal> {
    // omp names the lock after the file that it would write. Of a file that is missing, it takes
    // the path as it is spelled.
    let written = if env.exists(file) || env.is_link(file) {
        env.destination(file)
    } else {
        file.to_owned()
    };
    let name = written.with_added_extension("lock");
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(held) = system::try_acquire(&name).map_err(Refusal::io(&name))? {
            return Ok(TargetLock::System { _held: held });
        }
        if Instant::now() > deadline {
            return Err(Refusal::Locked(name));
        }
        std::thread::sleep(RETRY_AFTER);
    }
}

/// The content of a lock folder's `info`.
#[derive(Serialize, Deserialize)]
struct Owner {
    pid: u32,
    timestamp: i64,
}

fn acquire_folder(env: &Environment, folder: &Path) -> Result<TargetLock, Refusal> {
    fs::create_dir_all(folder_of(folder)).map_err(Refusal::io(folder))?;
    let deadline = Instant::now() + PATIENCE;
    while let Err(error) = fs::create_dir(folder) {
        if error.kind() != ErrorKind::AlreadyExists {
            return Err(Refusal::io(folder)(error));
        }
        if Instant::now() > deadline {
            return Err(Refusal::Locked(folder.to_owned()));
        }
        let was_cleared = is_abandoned(env, folder) && fs::remove_dir_all(folder).is_ok();
        if !was_cleared {
            std::thread::sleep(RETRY_AFTER);
        }
    }
    let held = TargetLock::Folder(folder.to_owned());
    write_info(folder).map_err(Refusal::io(folder))?;
    Ok(held)
}

fn write_info(folder: &Path) -> io::Result<()> {
    let owner = Owner {
        pid: std::process::id(),
        timestamp: jiff::Timestamp::now().as_millisecond(),
    };
    fs::write(folder.join("info"), serde_json::to_vec(&owner)?)
}

fn is_abandoned(env: &Environment, folder: &Path) -> bool {
    let info = env.read_bytes(&folder.join("info")).unwrap_or_default();
    if let Ok(owner) = serde_json::from_slice::<Owner>(&info) {
        let now = jiff::Timestamp::now().as_millisecond();
        return now.saturating_sub(owner.timestamp) > STALE_AFTER_MS || !is_running(owner.pid);
    }
    let Ok(made) = fs::metadata(folder).and_then(|metadata| metadata.modified()) else {
        return false;
    };
    // A folder from the future is nobody's either.
    made.elapsed().map_or(true, |age| age > TIME_TO_WRITE_INFO)
}

#[cfg(unix)]
fn is_running(pid: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};

    let Some(pid) = i32::try_from(pid).ok().and_then(Pid::from_raw) else {
        return false;
    };
    test_kill_process(pid) != Err(rustix::io::Errno::SRCH)
}

/// Without a cheap way to ask, the lock's age decides.
#[cfg(not(unix))]
fn is_running(_: u32) -> bool {
    true
}
