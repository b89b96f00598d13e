//! Merged values that Gemini does not start with.
//!
//! It only warns of a wrong type, and then uses the value. Most do no harm, but these end it with an
//! error of JavaScript's, such as "is not iterable", that names no file.

use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Node};

/// Gemini loops over each of these, and takes every element for a string.
const LISTS_OF_TEXT: [&str; 11] = [
    "adminPolicyPaths",
    "context.fileFiltering.customIgnoreFilePaths",
    "context.fileName",
    "context.includeDirectories",
    "context.memoryBoundaryMarkers",
    "policyPaths",
    "skills.disabled",
    "tools.allowed",
    "tools.confirmationRequired",
    "tools.core",
    "tools.exclude",
];
const OTHER_LISTS: [&str; 4] = [
    "mcp.allowed",
    "mcp.excluded",
    "modelConfigs.customOverrides",
    "modelConfigs.overrides",
];
const NEVER_NULL: [&str; 6] = [
    "advanced",
    "experimental",
    "hooksConfig",
    "security",
    "tools",
    "ui",
];
/// Keys that take one of a few words, and for which Gemini insists on that.
const CHOICES: [(&str, &[&str]); 2] = [
    ("telemetry.otlpProtocol", &["grpc", "http"]),
    ("telemetry.target", &["local", "gcp"]),
];
const SANDBOXES: [&str; 6] = [
    "docker",
    "podman",
    "sandbox-exec",
    "runsc",
    "lxc",
    "windows-native",
];

pub fn report(loader: &mut Loader) {
    let settings = loader.settings();
    check_lists(loader, &settings);
    check_nulls(loader, &settings);
    check_choices(loader, &settings);
}

fn check_lists(loader: &mut Loader, settings: &Node) {
    for key in LISTS_OF_TEXT.into_iter().chain(OTHER_LISTS) {
        let Some(value) = settings.at(key).filter(|value| value.is_truthy()) else {
            continue;
        };
        // JavaScript can loop over a string too.
        let is_harmless_text = value.as_str().is_some() && key != "tools.core";
        if value.as_list().is_none() && !is_harmless_text {
            refuse(loader, KeyPath::dotted(key), value, "a list");
        }
    }
    for key in LISTS_OF_TEXT {
        for (index, element) in settings.items_at(key).iter().enumerate() {
            if element.as_str().is_none() {
                let key = KeyPath::dotted(key).child(index);
                refuse(loader, key, element, "a string");
            }
        }
    }
}

fn check_nulls(loader: &mut Loader, settings: &Node) {
    for (name, value) in settings.members() {
        if value.is_null() && NEVER_NULL.contains(&name) {
            refuse(loader, KeyPath::dotted(name), value, "a table");
        }
    }
    for (name, server) in settings.members_at("mcpServers") {
        if server.is_null() {
            let key = KeyPath::from_iter(["mcpServers", name]);
            refuse(loader, key, server, "a table");
        }
    }
}

fn check_choices(loader: &mut Loader, settings: &Node) {
    for (key, words) in CHOICES {
        if let Some(value) = settings.at(key)
            && value.as_str().is_some_and(|word| !words.contains(&word))
        {
            let expected = format!("one of {}", words.join(", "));
            refuse(loader, KeyPath::dotted(key), value, &expected);
        }
    }

    let key = KeyPath::dotted("tools.sandbox");
    if let Some(value) = settings.find(&key)
        && let Some(written) = value.as_str()
    {
        // `GEMINI_SANDBOX` may be in any case.
        let word = written.trim().to_lowercase();
        let is_switch = matches!(word.as_str(), "" | "0" | "1" | "true" | "false");
        if !is_switch && !SANDBOXES.contains(&word.as_str()) {
            let expected = format!("true, false or one of {}", SANDBOXES.join(", "));
            refuse(loader, key, value, &expected);
        }
    }
}

fn refuse(loader: &mut Loader, key: KeyPath, value: &Node, expected: &str) {
    let message = format!("Gemini does not start unless {key} is {expected}");
    let place = loader.report().place(value.origin);
    let fatal = Diagnostic::fatal(Code::FatalValue, message);
    loader.emit(fatal.at(place).about(key));
}
