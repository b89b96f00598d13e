//! Asks the linker for a compact table of relocations where the C library can read one.
//!
//! The loader goes through that table at every start, which is a tenth of a `get`.

use std::env;
use std::process::Command;

const FIRST_GLIBC_THAT_READS_IT: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").unwrap_or_default();
    // Of another machine's C library, nothing is known.
    let is_for_this_machine = env::var("HOST").is_ok_and(|host| host == target);
    if is_for_this_machine
        && target.ends_with("-linux-gnu")
        && glibc_version() >= Some(FIRST_GLIBC_THAT_READS_IT)
    {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf")
        .arg("GNU_LIBC_VERSION")
        .output()
        .ok()?;
    let printed = String::from_utf8(output.stdout).ok()?;
    let mut numbers = printed.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
