//! What the prompt says about the machine.

use serde_json::{Value as Json, json};

use super::Composer;
use crate::environment::Environment;
use crate::targets::pi::json_file;
use crate::targets::pi::launch::Xdg;
use crate::targets::pi::variables::Variables;

impl Composer<'_, '_> {
    /// The variable `environment`: a label and a value for each fact that is known.
    pub fn machine_variable(&mut self) -> Vec<Json> {
        let env = self.loader.env;
        let system = System::of_this_machine();
        let platform = format!("{} {}", system.name.to_lowercase(), system.release);
        let architecture = match std::env::consts::ARCH {
            "x86_64" => "x64",
            "aarch64" => "arm64",
            other => other,
        };
        // Without its cache the program asks `lspci`, and whyconf runs nothing.
        let gpu_file = self.launch.in_root_folder(Xdg::Cache, "gpu_cache.json");
        let gpu_cache = json_file(env, &gpu_file);
        let terminal = terminal(&self.launch.variables).unwrap_or_default();
        let facts = [
            ("OS", platform.trim()),
            ("Distro", &system.name),
            ("Kernel", &system.version),
            ("Arch", architecture),
            ("CPU", &processor(env).unwrap_or_default()),
            ("GPU", gpu_cache.str_at("gpu").unwrap_or_default()),
            ("Terminal", &terminal),
        ];
        let mut known = Vec::new();
        for (label, value) in facts {
            if !value.is_empty() {
                known.push(json!({ "label": label, "value": self.slots.plain(value) }));
            }
        }
        known
    }
}

fn processor(env: &Environment) -> Option<String> {
    let info = env.read(&env.system_path("/proc/cpuinfo")).ok()?;
    let mut lines = info.text().lines();
    let line = lines.find(|line| line.starts_with("model name"))?;
    let (_, model) = line.split_once(':')?;
    Some(model.trim().to_owned())
}

fn terminal(variables: &Variables) -> Option<String> {
    if let Some(program) = variables.get("TERM_PROGRAM") {
        return Some(match variables.get("TERM_PROGRAM_VERSION") {
            Some(version) => format!("{program} {version}"),
            None => program.to_owned(),
        });
    }
    if variables.get("WT_SESSION").is_some() {
        return Some("Windows Terminal".to_owned());
    }
    let names = ["TERM", "COLORTERM", "TERMINAL_EMULATOR"];
    let name = names.iter().find_map(|name| variables.get(name))?;
    Some(name.to_owned())
}

/// As `uname` gives it.
#[derive(Default)]
struct System {
    name: String,
    release: String,
    version: String,
}

impl System {
    #[cfg(unix)]
    fn of_this_machine() -> Self {
        let names = rustix::system::uname();
        Self {
            name: names.sysname().to_string_lossy().into_owned(),
            release: names.release().to_string_lossy().into_owned(),
            version: names.version().to_string_lossy().into_owned(),
        }
    }

    #[cfg(not(unix))]
    fn of_this_machine() -> Self {
        Self::default()
    }
}
