//! What the prompt says about the user and the machine.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::super::Launch;
use super::super::edition::MODELLED_VERSION;
use super::super::folders::Variables;
use crate::environment::Environment;
use crate::formats::{Dialect, parse_text};
use crate::model::Node;

const SECRET_WORDS: [&str; 9] = [
    "KEY",
    "SECRET",
    "TOKEN",
    "PASSWORD",
    "PASS",
    "AUTH",
    "CREDENTIAL",
    "PRIVATE",
    "OAUTH",
];
const LANGUAGES: [(&str, &str); 12] = [
    ("ar", "Arabic"),
    ("de", "German"),
    ("es", "Spanish"),
    ("fr", "French"),
    ("hi", "Hindi"),
    ("it", "Italian"),
    ("ja", "Japanese"),
    ("ko", "Korean"),
    ("pt-br", "Brazilian Portuguese"),
    ("th", "Thai"),
    ("zh-cn", "Simplified Chinese"),
    ("zh-tw", "Traditional Chinese"),
];

fn parsed(env: &Environment, path: &Path, dialect: Dialect) -> Node {
    env.read(path)
        .ok()
        .and_then(|source| parse_text(source.text(), dialect))
        .unwrap_or_default()
}

/// Null if the file is missing or broken.
pub fn json_file(env: &Environment, path: &Path) -> Node {
    parsed(env, path, Dialect::JSON)
}

pub fn knows_secrets(
    env: &Environment,
    launch: &Launch,
    process: &Variables,
    settings: &Node,
) -> bool {
    let configured = settings
        .members_at("bash.environment")
        .filter_map(|(name, value)| Some((name, value.as_str()?)));
    let in_variables = process.all().chain(configured).any(|(name, value)| {
        value.chars().count() >= 8
            && name
                .to_uppercase()
                .split('_')
                .any(|word| SECRET_WORDS.iter().any(|secret| word.ends_with(secret)))
    });
    let lists_one = |path: &Path| {
        parsed(env, path, Dialect::BUN_1_3)
            .items()
            .iter()
            .any(|entry| {
                matches!(entry.str_at("type"), Some("plain" | "regex"))
                    && entry
                        .str_at("content")
                        .is_some_and(|content| !content.is_empty())
            })
    };
    in_variables
        || settings.truthy_at("secrets.enabled")
            && (lists_one(&launch.folders.agent.join("secrets.yml"))
                || lists_one(&env.cwd.join(".xcsh/secrets.yml")))
}

pub fn user_profile(user: &Node) -> Option<Json> {
    let names: Vec<_> = ["givenName", "familyName"]
        .iter()
        .filter_map(|key| user.str_at(key))
        .filter(|name| !name.is_empty())
        .collect();
    let either = |first, second| {
        user.str_at(first)
            .or(user.str_at(second))
            .unwrap_or_default()
    };
    let (role, org) = (
        either("role", "jobTitle"),
        either("worksFor", "worksFor.name"),
    );
    (!names.is_empty()).then(|| json!({ "name": names.join(" "), "role": role, "org": org }))
}

pub fn computer_profile(env: &Environment) -> Option<Json> {
    let file = json_file(env, &env.home.join(".xcsh/computer-profile.json"));
    let platform = file.str_at("platform").map(|platform| {
        if platform == "darwin" {
            "macOS"
        } else {
            platform
        }
    });
    let os: Vec<_> = platform
        .into_iter()
        .chain(file.str_at("osVersion").or(file.str_at("osRelease")))
        .collect();
    file.truthy_at("totalMemoryGB").then(|| {
        json!({
            "ramGB": file.get("totalMemoryGB"),
            "cpu": file.str_at("cpuModel").unwrap_or("unknown"),
            "os": os.join(" "),
            "shell": file.str_at("shell").and_then(|shell| shell.rsplit('/').next()),
            "cores": file.get("cpuLogicalCores"),
            "diskFree": file.get("diskFree"),
            "model": file.get("machineModel"),
            "managed": file.at("management.isManaged"),
            "admin": file.at("security.isAdmin"),
            "endpointAgentCount": file.get("endpointAgents").map(|agents| agents.items().len()),
        })
    })
}

pub fn locale(process: &Variables, user: &Node) -> Option<Json> {
    let asked = process
        .get("XCSH_LOCALE")
        .or_else(|| user.strings_at("knowsLanguage").next());
    let asked = asked.or_else(|| {
        ["PI_LOCALE", "LANG", "LC_MESSAGES"]
            .iter()
            .find_map(|name| process.get(name))
    })?;
    let tag = asked.split('.').next()?.to_lowercase().replace('_', "-");
    let (code, name) = LANGUAGES
        .iter()
        .find(|(code, _)| *code == tag || tag.split('-').next() == Some(code))?;
    Some(json!({ "code": code, "name": name }))
}

pub fn machine(env: &Environment, launch: &Launch, process: &Variables) -> Vec<Json> {
    let version = launch
        .install
        .as_ref()
        .and_then(|install| install.version.as_deref())
        .unwrap_or(MODELLED_VERSION);
    let (system, release, kernel) = uname();
    let cpu = env
        .read(&env.system_path("/proc/cpuinfo"))
        .ok()
        .and_then(|info| {
            info.text().lines().find_map(|line| {
                Some(
                    line.strip_prefix("model name")?
                        .split_once(':')?
                        .1
                        .trim()
                        .to_owned(),
                )
            })
        });
    let terminal = match (
        process.get("TERM_PROGRAM"),
        process.get("TERM_PROGRAM_VERSION"),
    ) {
        (Some(program), Some(version)) => Some(format!("{program} {version}")),
        (Some(program), None) => Some(program.to_owned()),
        _ if process.get("WT_SESSION").is_some() => Some("Windows Terminal".to_owned()),
        _ => ["TERM", "COLORTERM", "TERMINAL_EMULATOR"]
            .iter()
            .find_map(|name| process.get(name))
            .map(str::to_owned),
    };
    let architecture = std::env::consts::ARCH
        .replace("x86_64", "x64")
        .replace("aarch64", "arm64");
    let gpu = json_file(env, &env.home.join(".xcsh/gpu_cache.json"))
        .str_at("gpu")
        .map(str::to_owned);
    let facts = [
        ("xcsh", format!("v{version} (f5-sales-demo/xcsh)")),
        (
            "OS",
            format!("{} {release}", system.to_lowercase())
                .trim()
                .to_owned(),
        ),
        ("Distro", system),
        ("Kernel", kernel),
        ("Arch", architecture),
        ("CPU", cpu.unwrap_or_default()),
        ("GPU", gpu.unwrap_or_default()),
        ("Terminal", terminal.unwrap_or_default()),
    ];
    facts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| json!({ "label": label, "value": value }))
        .collect()
}

/// The system's name, release and version.
fn uname() -> (String, String, String) {
    #[cfg(unix)]
    {
        let names = rustix::system::uname();
        let text = |name: &std::ffi::CStr| name.to_string_lossy().into_owned();
        (
            text(names.sysname()),
            text(names.release()),
            text(names.version()),
        )
    }
    #[cfg(not(unix))]
    Default::default()
}
