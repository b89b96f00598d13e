//! omp's lock, which the operating system releases when its holder ends.
//!
//! `try_acquire` is given the path of the settings file with `.lock` added. It gives `None` while
//! another process holds the lock.

pub(in crate::edit) use platform::{Held, try_acquire};

/// The lock is a socket without a file, whose name is made from the path.
#[cfg(target_os = "linux")]
mod platform {
    use std::io::{self, ErrorKind};
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};
    use std::path::Path;

    use xxhash_rust::xxh64::xxh64;

    const SEEDS: [u64; 2] = [0x4F4D_502D_4C4F_434B, 0x5049_2D46_494C_454C];

    pub type Held = UnixDatagram;

    pub fn try_acquire(path: &Path) -> io::Result<Option<Held>> {
        let address = SocketAddr::from_abstract_name(socket_name(path))?;
        match UnixDatagram::bind_addr(&address) {
            Ok(socket) => Ok(Some(socket)),
            Err(error) if error.kind() == ErrorKind::AddrInUse => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn socket_name(path: &Path) -> String {
        let [first, second] = SEEDS.map(|seed| xxh64(path.as_os_str().as_encoded_bytes(), seed));
        format!("omp-file-lock-{first:016x}{second:016x}")
    }

    #[test]
    fn the_name_is_the_one_that_omp_binds() {
        let name = socket_name(Path::new("/home/u/.omp/agent/config.yml.lock"));
        assert_eq!(name, "omp-file-lock-482ce9ae23f89572b6f76a40d9532b40");
    }
}

/// The lock is `flock` on a file at that path, which stays there afterwards.
#[cfg(all(unix, not(target_os = "linux")))]
mod platform {
    use std::fs::{self, File, TryLockError};
    use std::io;
    use std::path::Path;

    pub type Held = File;

    pub fn try_acquire(path: &Path) -> io::Result<Option<Held>> {
        fs::create_dir_all(crate::environment::paths::folder_of(path))?;
        let file = File::options().create(true).append(true).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

/// On Windows omp takes a named mutex, which whyconf does not share.
#[cfg(not(unix))]
mod platform {
    pub struct Held;

    pub fn try_acquire(_: &std::path::Path) -> std::io::Result<Option<Held>> {
        Ok(Some(Held))
    }
}
