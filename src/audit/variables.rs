//! What an environment variable can do to an agent and to the programs that it starts.

const LOADS_CODE: &[&str] = &[
    "BASH_ENV",
    "BUN_OPTIONS",
    "CLASSPATH",
    "DYLD_*",
    "ENV",
    "JAVA_TOOL_OPTIONS",
    "LD_*",
    "NODE_OPTIONS",
    "NODE_PATH",
    "PERL5*",
    "PROMPT_COMMAND",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONSTARTUP",
    "RUBYLIB",
    "RUBYOPT",
    "ZDOTDIR",
    "_JAVA_OPTIONS",
];
const CHOOSES_PROGRAMS: &[&str] = &[
    "BROWSER",
    "EDITOR",
    "GIT_CONFIG*",
    "GIT_EXEC_PATH",
    "GIT_EXTERNAL_DIFF",
    "GIT_SSH",
    "PATH",
    "VISUAL",
    "*ASKPASS",
    "*PAGER",
    "*SHELL",
    "*_COMMAND",
    "*_EDITOR",
    "*_SHELL_PREFIX",
    "*_WRAPPER",
];
const MOVES_REQUESTS: &[&str] = &[
    "PIP_*",
    "NPM_CONFIG_*",
    "*_BASE_URL",
    "*_API_BASE",
    "*_ENDPOINT",
    "*_PROXY",
    "*_CUSTOM_HEADERS",
];
const CHOOSES_CERTIFICATES: &[&str] = &[
    "NODE_EXTRA_CA_CERTS",
    "NODE_TLS_REJECT_UNAUTHORIZED",
    "SSL_CERT_*",
    "*_CA_BUNDLE",
];
const CHOOSES_ACCOUNT: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_LOCATION",
    "GOOGLE_CLOUD_PROJECT",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "*_OAUTH_TOKEN",
];
const MOVES_FOLDERS: &[&str] = &["HOME", "TMPDIR", "XDG_*", "*_CONFIG_DIR", "*_HOME"];

/// In a name, `*` stands for any start or any end.
const EFFECTS: [(&[&str], &str); 6] = [
    (LOADS_CODE, "It can load code into programs that start."),
    (CHOOSES_PROGRAMS, "It decides which program is started."),
    (
        MOVES_REQUESTS,
        "It can send requests, with their keys, elsewhere.",
    ),
    (
        CHOOSES_CERTIFICATES,
        "It decides which certificates are believed.",
    ),
    (
        CHOOSES_ACCOUNT,
        "It can send requests through another account.",
    ),
    (
        MOVES_FOLDERS,
        "It can move the folder that settings are read from.",
    ),
];

/// What the variable can do, as a sentence. `None` if whyconf knows of nothing.
pub fn effect(name: &str) -> Option<&'static str> {
    // Many programs also take `https_proxy`, and Windows takes any case.
    let name = name.to_ascii_uppercase();
    for (patterns, effect) in EFFECTS {
        if patterns.iter().any(|pattern| matches(pattern, &name)) {
            return Some(effect);
        }
    }
    None
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    }
}
