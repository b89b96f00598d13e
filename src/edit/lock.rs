//! Keeps writers apart: an operating-system lock among whyconf's own, and the target's lock for the target.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::plan::Writable;
use super::{Refusal, history};
use crate::environment::Environment;
use crate::environment::paths::folder_of;

/// These two are xcsh's own figures.
const PATIENCE: Duration = Duration::from_secs(5);
const STALE_AFTER_MS: i64 = 10_000;
const RETRY: Duration = Duration::from_millis(20);
/// An owner writes `info` just after making the folder. Taking the lock from it in that moment would let both write.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
struct Owner {
    pid: u32,
    timestamp: i64,
}

pub struct Lock {
    folder: Option<PathBuf>,
    /// Released by the system when the process ends, however it ends.
    _own: File,
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.folder
            .iter()
            .for_each(|folder| drop(fs::remove_dir_all(folder)));
    }
}

pub fn acquire(env: &Environment, file: &Writable) -> Result<Lock, Refusal> {
    let path = history::create_folder(env, &file.path)?.join("lock");
    let own = File::create(&path)
        .and_then(|own| own.lock().map(|()| own))
        .map_err(Refusal::io(&path))?;
    let mut lock = Lock {
        folder: None,
        _own: own,
    };
    let Some(folder) = &file.lock else {
        return Ok(lock);
    };
    fs::create_dir_all(folder_of(folder)).map_err(Refusal::io(&file.path))?;
    let deadline = Instant::now() + PATIENCE;
    loop {
        match fs::create_dir(folder) {
            Ok(()) => break,
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(Refusal::io(folder)(error));
            }
            Err(_) if Instant::now() > deadline => return Err(Refusal::Locked(folder.clone())),
            Err(_) if is_stale(env, folder) && fs::remove_dir_all(folder).is_ok() => {}
            Err(_) => std::thread::sleep(RETRY),
        }
    }
    lock.folder = Some(folder.clone());
    let owner = Owner {
        pid: std::process::id(),
        timestamp: jiff::Timestamp::now().as_millisecond(),
    };
    serde_json::to_vec(&owner)
        .map_err(io::Error::from)
        .and_then(|info| fs::write(folder.join("info"), info))
        .map_err(Refusal::io(folder))?;
    Ok(lock)
}

fn is_stale(env: &Environment, folder: &Path) -> bool {
    match env
        .read_bytes(&folder.join("info"))
        .ok()
        .and_then(|info| serde_json::from_slice::<Owner>(&info).ok())
    {
        Some(owner) => {
            jiff::Timestamp::now()
                .as_millisecond()
                .saturating_sub(owner.timestamp)
                > STALE_AFTER_MS
                || !is_running(owner.pid)
        }
        None => fs::metadata(folder)
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|made| made.elapsed().map_or(true, |age| age > GRACE)),
    }
}

#[cfg(unix)]
fn is_running(pid: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    i32::try_from(pid)
        .ok()
        .and_then(Pid::from_raw)
        .is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Without a cheap way to ask, the lock's age decides.
#[cfg(not(unix))]
fn is_running(_: u32) -> bool {
    true
}
