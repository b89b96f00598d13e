//! Adds to a view what programs need in order to run: the system, `PATH`, and their own packages.

use std::path::{Path, PathBuf};

use super::view::View;
use crate::environment::Environment;

/// Programs, libraries, and the few files in `/etc` that they expect.
const SYSTEM: &[&str] = &[
    "/bin",
    "/etc/alternatives",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/timezone",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/lib",
    "/lib64",
    "/nix/store",
    "/opt/homebrew",
    "/opt/local",
    "/sbin",
    "/usr",
];

/// What version managers read in the home folder to choose a program.
const VERSION_CHOICES: &[&str] = &[".tool-versions", ".config/mise/config.toml"];

/// A file of one of these names marks the top of a package.
const MANIFESTS: &[&str] = &["package.json", "pyproject.toml", "pyvenv.cfg"];

/// The interpreters that agents and most servers run on.
const INTERPRETERS: &[&str] = &["node", "bun", "python3"];

/// Shows the system and every program on `PATH`.
pub fn show_system(view: &mut View, env: &Environment) {
    for path in SYSTEM {
        view.show(Path::new(path));
    }
    for name in VERSION_CHOICES {
        view.show(&env.home.join(name));
    }
    for folder in paths_in(env, "PATH") {
        view.show(&folder);
        // A version manager's shims only pass the call on to a program in its own folder.
        let holds_shims = folder.ends_with("shims") || folder.ends_with(".volta/bin");
        if holds_shims && let Some(manager) = folder.parent() {
            view.show(manager);
        }
    }
    for name in INTERPRETERS {
        if let Some(program) = env.find_program(&[name]) {
            show_program(view, env, &program);
        }
    }
    for path in paths_in(env, "WHYCONF_LIVE_SHOW") {
        view.show_with_links(&path);
    }
}

/// The absolute paths in a variable that lists them as `PATH` does.
fn paths_in(env: &Environment, variable: &str) -> Vec<PathBuf> {
    let Some(list) = env.os_var(variable) else {
        return Vec::new();
    };
    std::env::split_paths(list)
        .filter(|path| path.is_absolute())
        .collect()
}

/// Shows a program or a script, with the package that it belongs to.
pub fn show_program(view: &mut View, env: &Environment, program: &Path) {
    view.show(program);
    // A Python in a virtual environment is a link, and needs the packages beside the link.
    for path in [program.to_owned(), env.real(program)] {
        if let Some(package) = package_of(env, &path) {
            view.show(package);
        }
        if let Some(folder) = path.parent()
            && folder.ends_with("bin")
        {
            view.show(&folder.with_file_name("lib"));
            view.show(&folder.with_file_name("libexec"));
        }
    }
}

fn package_of<'a>(env: &Environment, program: &'a Path) -> Option<&'a Path> {
    // Node looks for a package's dependencies in every `node_modules` above it.
    let outermost_modules = program
        .ancestors()
        .filter(|folder| folder.ends_with("node_modules"))
        .last();
    let has_manifest = |folder: &Path| MANIFESTS.iter().any(|name| env.exists(&folder.join(name)));
    outermost_modules.or_else(|| program.ancestors().skip(1).find(|up| has_manifest(up)))
}
