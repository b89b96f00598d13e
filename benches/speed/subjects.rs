//! The targets that are measured, and the files that are generated for each.

use std::io;
use std::ops::Range;

use serde_json::json;

use crate::trees::{Size, Tree, USUAL};

/// A target, and what the benchmark asks of it.
pub struct Subject {
    pub id: &'static str,
    options: &'static [&'static str],
    /// The key for `get`, `explain`, `set` and `unset`. It must take any word as its value.
    pub key: &'static str,
    /// A list of words, for `add` and `remove`.
    pub list: Option<&'static str>,
    pub is_editable: bool,
    pub has_prompt: bool,
    pub has_permissions: bool,
    /// Writes the target's files.
    pub fill: fn(&Tree, Size) -> io::Result<()>,
}

impl Subject {
    /// What every run of whyconf is given before its command.
    pub fn arguments(&self) -> Vec<&'static str> {
        let mut arguments = vec!["-t", self.id];
        arguments.extend(self.options);
        arguments
    }
}

pub fn named(id: &str) -> Option<&'static Subject> {
    SUBJECTS.iter().find(|subject| subject.id == id)
}

pub const SUBJECTS: &[Subject] = &[
    Subject {
        id: "xcsh",
        options: &[],
        key: "theme.dark",
        list: Some("disabledExtensions"),
        is_editable: true,
        has_prompt: true,
        has_permissions: false,
        fill: xcsh,
    },
    Subject {
        id: "omp",
        options: &[],
        key: "theme.dark",
        list: Some("disabledExtensions"),
        is_editable: true,
        has_prompt: true,
        has_permissions: false,
        fill: omp,
    },
    Subject {
        id: "insomnia",
        options: &[],
        key: "pod.name",
        list: None,
        is_editable: true,
        has_prompt: true,
        has_permissions: true,
        fill: insomnia,
    },
    Subject {
        id: "takosumi",
        options: &["--base", "base.json"],
        key: "apiVersion",
        list: None,
        is_editable: false,
        has_prompt: false,
        has_permissions: false,
        fill: takosumi,
    },
    Subject {
        id: "claude",
        options: &[],
        key: "model",
        list: Some("permissions.allow"),
        is_editable: true,
        has_prompt: true,
        has_permissions: true,
        fill: claude,
    },
    Subject {
        id: "codex",
        options: &[],
        key: "model",
        list: Some("project_doc_fallback_filenames"),
        is_editable: true,
        has_prompt: true,
        has_permissions: true,
        fill: codex,
    },
    Subject {
        id: "gemini",
        options: &[],
        key: "model.name",
        list: Some("tools.exclude"),
        is_editable: true,
        has_prompt: true,
        has_permissions: true,
        fill: gemini,
    },
];

fn xcsh(tree: &Tree, size: Size) -> io::Result<()> {
    pi_family(tree, size, ".xcsh", "XCSH.md")
}

fn omp(tree: &Tree, size: Size) -> io::Result<()> {
    pi_family(tree, size, ".omp", "AGENTS.md")
}

fn pi_family(tree: &Tree, size: Size, folder: &str, context_file: &str) -> io::Result<()> {
    let user = |path: &str| format!("{folder}/agent/{path}");
    let project = |path: &str| format!("project/{folder}/{path}");

    let mut config = String::from("theme:\n  dark: nord\ntask:\n  agentModelOverrides:\n");
    for n in user_share(size.keys) {
        config += &format!("    agent{n}: acme/model-{n} # mine\n");
    }
    tree.write(&user("config.yml"), &config)?;

    let overrides = json_lines(project_share(size.keys), |n| {
        format!(r#"    "agent{n}": "acme/other-{n}""#)
    });
    let settings = format!("{{\"task\": {{\"agentModelOverrides\": {{\n{overrides}\n}}}}}}");
    tree.write(&project("settings.json"), &settings)?;

    let tenth = size.items / 10;
    documents(tree, &user("skills/*/SKILL.md"), 0..tenth * 3)?;
    documents(tree, &project("skills/*/SKILL.md"), tenth * 2..tenth * 4)?;
    documents(tree, "project/.claude/commands/*.md", 0..tenth * 2)?;
    documents(tree, &project("rules/*.md"), 0..tenth * 2)?;
    tree.write(&project("mcp.json"), &servers_file(0..tenth))?;
    tree.write(&project(context_file), &prose(80))
}

const INSOMNIA_USER: &str = "\
[pod]
name = 'p'
[model]
ref = 'ollama-local/m'
[permissions]
default_action = 'deny'
";
const INSOMNIA_PROJECT: &str = "\
[memory]
[skills]
directories = ['skills']
[[scope.allow]]
target = '.'
permission = 'write'
";

fn insomnia(tree: &Tree, size: Size) -> io::Result<()> {
    let mut user = String::from(INSOMNIA_USER);
    user += "[worker.tool_output.per_tool]\n";
    for n in user_share(size.keys) {
        user += &format!("tool{n} = {}\n", n + 1);
    }
    tree.write(".config/insomnia/manifest.toml", &user)?;

    let mut project = String::from(INSOMNIA_PROJECT);
    for n in 0..size.keys / 10 {
        project += "[[permissions.rule]]\n";
        project += &format!("tool = 'Bash'\npattern = 'tool{n} *'\naction = 'allow'\n");
    }
    project += "[worker.tool_output.per_tool]\n";
    for n in project_share(size.keys) {
        project += &format!("tool{n} = {}\n", n + 2);
    }
    tree.write("project/.insomnia/manifest.toml", &project)?;

    let half = size.items / 2;
    documents(tree, "project/skills/*/SKILL.md", 0..half)?;
    documents(tree, "project/.insomnia/workflow/*.md", half..size.items)?;
    tree.write("project/AGENTS.md", &prose(80))
}

/// The manifest has a size limit, so it is the module and the base that grow.
fn takosumi(tree: &Tree, size: Size) -> io::Result<()> {
    let source_and_label = r#""source": {"kind": "user"}, "label": {"ja": "値", "en": "Value"}"#;
    let inputs = json_lines(0..size.items.min(64), |n| {
        format!(r#"{{"name": "input{n}", {source_and_label}}}"#)
    });
    let head = r#""apiVersion": "takosumi.com/v2.2", "kind": "Repository""#;
    let install = format!(r#"{{"modules": {{"deploy": {{"inputs": [{inputs}]}}}}}}"#);
    let manifest = format!(r#"{{{head}, "install": {install}}}"#);
    tree.write("project/.well-known/takosumi.json", &manifest)?;

    let mut module = String::new();
    for n in 0..size.items {
        module += &format!("variable \"input{n}\" {{\n  type = string\n}}\n");
    }
    tree.write("project/deploy/main.tf", &module)?;

    let mapping = json_lines(0..size.keys, |n| format!(r#""fixed{n}": "value {n}""#));
    let base = format!("{{\"variableMapping\": {{\n{mapping}\n}}}}");
    tree.write("project/base.json", &base)
}

fn claude(tree: &Tree, size: Size) -> io::Result<()> {
    let user = claude_settings(user_share(size.keys));
    tree.write(".claude/settings.json", &user)?;
    let project = claude_settings(project_share(size.keys));
    tree.write("project/.claude/settings.json", &project)?;

    let tenth = size.items / 10;
    documents(tree, ".claude/skills/*/SKILL.md", 0..tenth * 3)?;
    documents(
        tree,
        "project/.claude/skills/*/SKILL.md",
        tenth * 2..tenth * 4,
    )?;
    documents(tree, "project/.claude/commands/*.md", tenth * 4..tenth * 6)?;
    documents(tree, "project/.claude/agents/*.md", 0..tenth * 2)?;
    tree.write("project/.mcp.json", &servers_file(0..tenth))?;
    tree.write("project/CLAUDE.md", &prose(80))
}

/// The usual tree, with a state file of 23 MB that knows 6,000 other projects.
pub fn claude_with_long_history(tree: &Tree) -> io::Result<()> {
    claude(tree, USUAL)?;
    let mut projects = serde_json::Map::new();
    for n in 0..6000 {
        let mut history = Vec::new();
        for turn in 0..21 {
            let typed = format!(
                "Fix \"test {turn}\" in src/part{n}.rs,\nand say why it broke — 説明して, in a few words"
            );
            history.push(json!({ "display": typed, "pastedContents": {} }));
        }
        let entry = json!({ "allowedTools": [], "history": history, "lastCost": 0.25 });
        projects.insert(format!("/home/me/work/project-{n}"), entry);
    }
    let folder = tree.project().canonicalize()?;
    let own = json!({ "hasTrustDialogAccepted": true });
    projects.insert(folder.to_string_lossy().into_owned(), own);
    let state = json!({ "numStartups": 12, "projects": projects });
    tree.write(".claude.json", &serde_json::to_string_pretty(&state)?)
}

/// A project with 200 skills and 300 permission rules.
pub fn claude_with_many_skills(tree: &Tree) -> io::Result<()> {
    documents(tree, "project/.claude/skills/*/SKILL.md", 0..200)?;
    let rules: Vec<String> = (0..300).map(|n| format!("Bash(tool{n} *)")).collect();
    let settings = json!({ "permissions": { "allow": rules } });
    tree.write(
        "project/.claude/settings.json",
        &serde_json::to_string_pretty(&settings)?,
    )?;
    tree.write("project/CLAUDE.md", &prose(80))
}

/// A variable for each number, and a permission rule for every ten.
fn claude_settings(numbers: Range<usize>) -> String {
    let tens = numbers.start / 10..numbers.end / 10;
    let rules = json_lines(tens, |n| format!(r#"    "Bash(tool{n} *)""#));
    let variables = json_lines(numbers, |n| format!(r#"    "VARIABLE_{n}": "value-{n}""#));
    format!(
        r#"{{
  "model": "m",
  "env": {{
{variables}
  }},
  "permissions": {{"allow": [
{rules}
  ]}}
}}
"#
    )
}

/// The items are MCP servers, and the keys are those that define them.
fn codex(tree: &Tree, size: Size) -> io::Result<()> {
    let folder = tree.project().canonicalize()?;
    let mut user = String::from("model = 'm'\n");
    user += &format!("[projects.'{}']\n", folder.display());
    user += "trust_level = 'trusted'\n";
    user += &toml_servers(user_share(size.items));
    tree.write(".codex/config.toml", &user)?;

    let project = toml_servers(project_share(size.items));
    tree.write("project/.codex/config.toml", &project)?;
    tree.write("project/AGENTS.md", &prose(80))
}

/// The items are MCP servers, and the keys are those that define them.
fn gemini(tree: &Tree, size: Size) -> io::Result<()> {
    let folder = tree.project().canonicalize()?;
    let trust = json!({ folder.to_string_lossy(): "TRUST_FOLDER" });
    tree.write(".gemini/trustedFolders.json", &trust.to_string())?;

    let servers = json_servers(user_share(size.items));
    let user = format!("{{\n  \"model\": {{\"name\": \"m\"}},\n  {servers}\n}}\n");
    tree.write(".gemini/settings.json", &user)?;

    let project = servers_file(project_share(size.items));
    tree.write("project/.gemini/settings.json", &project)?;
    tree.write("project/GEMINI.md", &prose(80))
}

/// The user's files hold the first three fifths of all keys or items.
fn user_share(count: usize) -> Range<usize> {
    0..count * 3 / 5
}

/// The project's files hold the last three fifths, so one fifth is in both.
fn project_share(count: usize) -> Range<usize> {
    count * 2 / 5..count
}

/// Writes Markdown files with front matter, at `pattern` with a name in the place of `*`.
fn documents(tree: &Tree, pattern: &str, numbers: Range<usize>) -> io::Result<()> {
    let body = prose(12);
    for n in numbers {
        let name = format!("task-{n}");
        let description = format!("Does task {n} by the book");
        // insomnia spells this key with a k.
        let head = format!("name: {name}\ndescription: {description}\nmodel_invokation: true\n");
        tree.write(
            &pattern.replace('*', &name),
            &format!("---\n{head}---\n{body}"),
        )?;
    }
    Ok(())
}

fn prose(lines: usize) -> String {
    let mut text = String::new();
    for n in 0..lines {
        text += &format!("Step {n}: read the change, run the tests, and say what you saw.\n");
    }
    text
}

/// The inside of a JSON list or object, with one line for each number.
fn json_lines(numbers: Range<usize>, line: impl Fn(usize) -> String) -> String {
    let lines: Vec<String> = numbers.map(line).collect();
    lines.join(",\n")
}

/// The member `mcpServers` of a JSON object.
fn json_servers(numbers: Range<usize>) -> String {
    let servers = json_lines(numbers, |n| {
        format!(r#"    "server{n}": {{"command": "serve{n}", "cwd": "/srv/{n}"}}"#)
    });
    format!("\"mcpServers\": {{\n{servers}\n  }}")
}

/// A JSON file that holds only servers.
fn servers_file(numbers: Range<usize>) -> String {
    format!("{{{}}}", json_servers(numbers))
}

fn toml_servers(numbers: Range<usize>) -> String {
    let mut text = String::new();
    for n in numbers {
        text += &format!("[mcp_servers.server{n}]\ncommand = 'serve{n}'\ncwd = '/srv/{n}'\n");
    }
    text
}
