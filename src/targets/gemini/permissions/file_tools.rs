//! What the file tools refuse or ask about, whatever the rules say.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use super::Judge;
use super::rule::{Call, Mode};
use super::settings::EDITING_TOOLS;
use crate::environment::paths::{folder_of, name_of};
use crate::environment::{Environment, IgnoreRules};
use crate::model::{Answer, Verdict};
use crate::shell::is_in;
use crate::targets::gemini::user_folder;

const BUILD_FILES: &str = "BUILD WORKSPACE .bazelrc .blazerc Makefile makefile GNUmakefile \
    CMakeLists.txt package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lockb setup.py \
    setup.cfg pyproject.toml go.mod go.sum Cargo.toml Cargo.lock pom.xml build.gradle \
    build.gradle.kts settings.gradle settings.gradle.kts";
const BUILD_EXTENSIONS: [&str; 5] = ["bzl", "bazel", "bzlmod", "mk", "cmake"];
const ENV_TEMPLATES: [&str; 4] = ["example", "sample", "template", "dist"];

/// `by_rules`, after the checks of the tool itself.
pub fn check(judge: &Judge, call: &Call, mut by_rules: Answer) -> Answer {
    let edits = EDITING_TOOLS.contains(&call.tool);
    if !edits && !["read_file", "list_directory"].contains(&call.tool) {
        return by_rules;
    }
    let env = judge.env;
    let path = env.destination(&env.expand(call.argument, &env.cwd));
    let is_plan = edits && judge.mode == Mode::Plan && call.argument.ends_with(".md");
    if is_plan || path.starts_with(user_folder(env)) {
        by_rules
            .doubt("But Gemini makes exceptions for plans and its own files, not modelled here.");
        return by_rules;
    }
    if let Some(why) = why_out_of_reach(judge, &path) {
        return by_rules.and(Answer::new(Verdict::Deny, why));
    }
    if edits && is_build_file(&path) {
        return by_rules.and(Answer::ask(
            "An edit of a build file asks, despite rules and mode.",
        ));
    }
    if call.tool == "read_file" && is_ignored(judge, &path) {
        let why =
            "An ignore file covers it. Gemini refuses it if that is .gitignore or .geminiignore.";
        let mut refusal = Answer::new(Verdict::Deny, why);
        refusal.certain = false;
        return by_rules.and(refusal);
    }
    by_rules
}

fn why_out_of_reach(judge: &Judge, path: &Path) -> Option<&'static str> {
    let env = judge.env;
    let included = judge.settings().strings_at("context.includeDirectories");
    let mut folders: Vec<PathBuf> = vec![env.cwd.clone()];
    folders.extend(included.map(|folder| env.real(&env.expand(folder, &env.cwd))));
    let Some(relative) = folders.iter().find_map(|it| path.strip_prefix(it).ok()) else {
        return Some("The path is outside the workspace, so the tool refuses it.");
    };
    for part in relative {
        if is_blocked(&part.to_string_lossy().to_lowercase()) {
            let why =
                "The file tools refuse .env files, .git and node_modules, whatever the rules say.";
            return Some(why);
        }
    }
    None
}

fn is_blocked(name: &str) -> bool {
    match name.strip_prefix(".env.") {
        Some(kind) => !ENV_TEMPLATES.contains(&kind),
        None => {
            let is_ci_key = name.starts_with("gha-creds-") && name.ends_with(".json");
            is_ci_key || [".env", ".git", "node_modules"].contains(&name)
        }
    }
}

fn is_build_file(path: &Path) -> bool {
    let name = name_of(path);
    let stem = name.split('.').next().unwrap_or_default();
    let extension = path.extension().unwrap_or_default();
    is_in(BUILD_FILES, &name)
        || ["Dockerfile", "Containerfile"].contains(&stem)
        || BUILD_EXTENSIONS
            .iter()
            .any(|it| extension.eq_ignore_ascii_case(it))
}

fn is_ignored(judge: &Judge, path: &Path) -> bool {
    let env = judge.env;
    let Ok(relative) = path.strip_prefix(&env.cwd) else {
        return false;
    };
    let respects = |kind: &str| {
        let key = format!("context.fileFiltering.respect{kind}Ignore");
        judge.settings().bool_at(&key) != Some(false)
    };
    let is_hidden = |entry: &Path| {
        IgnoreRules::of(env, folder_of(entry)).hides(entry, entry != path) == Some(true)
    };
    let mut entries = path.ancestors().take_while(|entry| *entry != env.cwd);
    respects("Git") && entries.any(is_hidden)
        || respects("Gemini") && in_geminiignore(env, relative)
}

fn in_geminiignore(env: &Environment, relative: &Path) -> bool {
    let Ok(source) = env.read(&env.cwd.join(".geminiignore")) else {
        return false;
    };
    let mut builder = GitignoreBuilder::new("");
    for line in source.text().lines() {
        // A line that is no valid pattern matches nothing.
        let _ = builder.add_line(None, line);
    }
    let patterns = builder.build();
    patterns.is_ok_and(|it| it.matched_path_or_any_parents(relative, false).is_ignore())
}
