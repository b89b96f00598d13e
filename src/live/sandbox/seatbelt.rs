//! The sandbox on macOS, through `sandbox-exec`.
//!
//! It can allow and deny paths, but cannot put one in the place of another. So the throw-away files
//! are laid out below a temporary folder, with links to the real ones that are shown, and the
//! agent's variables point there. A stand-in for a file inside a real folder is left out.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use super::prefixed;
use crate::live::view::{Entry, View};

/// Everything is denied but what a command-line program needs. The keychain is reached through a
/// Mach service, and none but these few may be looked up.
const BASE_PROFILE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper"))
(allow file-read* file-map-executable
  (literal "/") (literal "/dev/random") (literal "/dev/urandom") (subpath "/dev/fd")
  (subpath "/System/Library") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/Library/Apple") (subpath "/Library/Developer") (subpath "/Applications/Xcode.app")
  (subpath "/private/var/db/dyld") (subpath "/private/var/db/timezone")
  (subpath "/private/var/select") (literal "/private/etc/ssl/openssl.cnf"))
(allow file-read* file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
"#;

/// A profile, and the paths that it refers to. They are passed as parameters, so that no character
/// in one can be taken for a rule.
struct Profile {
    text: String,
    parameters: Vec<OsString>,
}

impl Profile {
    fn add(&mut self, rule: &str, filter: &str, path: &Path) {
        let name = format!("P{}", self.parameters.len());
        self.text += &format!("({rule} ({filter} (param \"{name}\")))\n");
        let mut parameter = OsString::from(format!("-D{name}="));
        parameter.push(path);
        self.parameters.push(parameter);
    }
}

/// Lays out the throw-away files below `root`, and returns the command line up to the program.
pub fn command(view: &View, root: &Path, port: u16) -> io::Result<Command> {
    let mut profile = Profile {
        text: BASE_PROFILE.to_owned(),
        parameters: Vec::new(),
    };
    let stub = format!("ip \"localhost:{port}\"");
    profile.text += &format!("(allow network-bind network-inbound (local {stub}))\n");
    profile.text += &format!("(allow network-outbound (remote {stub}))\n");
    // Nothing may be written through one of the links that are made here.
    let mut real_folders: Vec<&Path> = Vec::new();
    let steps = view.steps();
    for step in &steps {
        // Of the rules that match a path, the last one counts.
        match &step.entry {
            Entry::Real(source) => {
                profile.add("allow file-read* file-map-executable", "subpath", source);
            }
            Entry::Empty if step.covers_real => {
                profile.add("deny file-read-data", "subpath", &step.path);
            }
            _ => {}
        }
        if !real_folders.iter().any(|real| step.path.starts_with(real)) {
            lay_out(root, &step.path, &step.entry)?;
        }
        if matches!(step.entry, Entry::Real(_) | Entry::Link(_)) {
            real_folders.push(&step.path);
        }
    }
    for secret in view.secrets() {
        profile.add("deny file-read*", "subpath", secret);
    }
    let own_files = "allow file-read* file-write* file-map-executable";
    profile.add(own_files, "subpath", root);
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command.arg("-p").arg(profile.text);
    command.args(profile.parameters).arg("--");
    Ok(command)
}

fn lay_out(root: &Path, path: &Path, entry: &Entry) -> io::Result<()> {
    let place = prefixed(root, path);
    if let Some(folder) = place.parent() {
        fs::create_dir_all(folder)?;
    }
    match entry {
        Entry::Empty | Entry::Room => fs::create_dir_all(place),
        Entry::Real(source) => symlink(source, place),
        Entry::Link(target) if target.is_absolute() => symlink(prefixed(root, target), place),
        Entry::Link(target) => symlink(target, place),
        Entry::StandIn(content) => fs::write(place, content),
    }
}

#[cfg(test)]
#[allow(
    clippy::disallowed_methods,
    reason = "it looks at its own scratch files"
)]
mod tests {
    use super::*;
    use crate::environment::Environment;

    #[test]
    fn the_throw_away_home_leads_to_what_is_shown_and_nothing_real_is_written() {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let home = base.join("home");
        let project = home.join("a \"project\"");
        fs::create_dir_all(&project).unwrap();
        fs::write(project.join(".env"), "real").unwrap();
        symlink(&project, home.join("link")).unwrap();
        let variables = [("HOME".into(), home.clone().into())];
        let env = Environment::new(project.clone(), variables.into(), Default::default());
        let mut view = View::new(&env);
        view.show(&home.join("link"));
        view.stand_in(&home.join(".agent/settings"), "copy");
        view.stand_in_for_secret(&project.join(".env"), "filtered");

        let root = base.join("root");
        let command = command(&view, &root, 4321).unwrap();
        let read = |name| fs::read_to_string(prefixed(&root, &home).join(name)).unwrap();
        assert_eq!(read(".agent/settings"), "copy");
        assert_eq!(read("link/.env"), "real");
        let arguments = Vec::from_iter(command.get_args().map(|word| word.to_str().unwrap()));
        let rules = "(allow network-bind network-inbound (local ip \"localhost:4321\"))\n\
            (allow network-outbound (remote ip \"localhost:4321\"))\n\
            (allow file-read* file-map-executable (subpath (param \"P0\")))\n\
            (deny file-read* (subpath (param \"P1\")))\n\
            (allow file-read* file-write* file-map-executable (subpath (param \"P2\")))\n";
        assert_eq!(arguments[1].strip_prefix(BASE_PROFILE), Some(rules));
        let paths = [&project, &project.join(".env"), &root];
        for (index, path) in paths.iter().enumerate() {
            assert_eq!(
                arguments[2 + index],
                format!("-DP{index}={}", path.display())
            );
        }
    }
}
