//! Generated homes and projects, one for each target and size.

use std::fs;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(Clone, Copy)]
pub struct Size {
    pub items: usize,
    pub keys: usize,
    /// Files in the project that are no configuration.
    pub unrelated: usize,
}

/// A target, and what the benchmark asks of it.
pub struct Subject {
    pub id: &'static str,
    pub options: &'static [&'static str],
    pub key: &'static str,
    /// Two values that `set` alternates between. None for a read-only target.
    pub values: Option<[&'static str; 2]>,
    pub has_prompt: bool,
    pub has_permissions: bool,
    fill: fn(&Tree, Size) -> io::Result<()>,
}

const AGENT: Subject = Subject {
    id: "",
    options: &[],
    key: "model",
    values: Some(["one", "two"]),
    has_prompt: true,
    has_permissions: false,
    fill: |_, _| Ok(()),
};

pub const SUBJECTS: [Subject; 6] = [
    Subject {
        id: "xcsh",
        key: "theme.dark",
        fill: xcsh,
        ..AGENT
    },
    Subject {
        id: "insomnia",
        key: "pod.name",
        has_permissions: true,
        fill: insomnia,
        ..AGENT
    },
    Subject {
        id: "takosumi",
        options: &["--base", "base.json"],
        key: "apiVersion",
        values: None,
        has_prompt: false,
        fill: takosumi,
        ..AGENT
    },
    Subject {
        id: "claude",
        has_permissions: true,
        fill: claude,
        ..AGENT
    },
    Subject {
        id: "codex",
        fill: codex,
        ..AGENT
    },
    Subject {
        id: "gemini",
        key: "model.name",
        fill: gemini,
        ..AGENT
    },
];

pub struct Tree {
    scratch: tempfile::TempDir,
}

impl Tree {
    pub fn new(subject: &Subject, size: Size) -> io::Result<Self> {
        let tree = Self {
            scratch: tempfile::tempdir()?,
        };
        fs::create_dir_all(tree.project())?;
        tree.command("git")
            .args(["init", "--quiet"])
            .stderr(Stdio::null())
            .status()?;
        tree.write(
            ".gitconfig",
            &format!(
                "[alias]\n{}",
                lines(0..50, |n| format!("\tname{n} = value {n}\n"))
            ),
        )?;
        for n in 0..size.unrelated {
            tree.write(
                &format!("project/src/part{}/module{}/file{n}.rs", n / 1000, n / 50),
                "",
            )?;
        }
        (subject.fill)(&tree, size)?;
        Ok(tree)
    }

    fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    pub fn variables(&self) -> [(&'static str, PathBuf); 2] {
        [
            ("HOME", self.home()),
            ("WHYCONF_SYSTEM_ROOT", self.scratch.path().to_owned()),
        ]
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.variables())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .current_dir(self.project())
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        command
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let path = self.home().join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)
    }

    /// Markdown files with front matter, at `pattern` with a name in the place of `*`.
    fn documents(&self, pattern: &str, numbers: Range<usize>) -> io::Result<()> {
        numbers.into_iter().try_for_each(|n| {
            let head = format!(
                "name: task-{n}\ndescription: Does task {n} by the book\nmodel_invokation: true\n"
            );
            self.write(
                &pattern.replace('*', &format!("task-{n}")),
                &format!("---\n{head}---\n{}", prose(12)),
            )
        })
    }
}

fn lines(numbers: Range<usize>, line: impl Fn(usize) -> String) -> String {
    numbers.map(line).collect()
}

fn members(numbers: Range<usize>, member: impl Fn(usize) -> String) -> String {
    numbers.map(member).collect::<Vec<_>>().join(",\n")
}

fn prose(length: usize) -> String {
    lines(0..length, |n| {
        format!("Step {n}: read the change, run the tests, and say what you saw.\n")
    })
}

fn json_servers(numbers: Range<usize>) -> String {
    let servers = members(numbers, |n| {
        format!(r#"    "server{n}": {{"command": "serve{n}", "cwd": "/srv/{n}"}}"#)
    });
    format!("\"mcpServers\": {{\n{servers}\n  }}")
}

/// The numbers of the user's and of the project's share of `count`. A fifth are in both.
fn shares(count: usize) -> (Range<usize>, Range<usize>) {
    (0..count * 3 / 5, count * 2 / 5..count)
}

fn xcsh(tree: &Tree, size: Size) -> io::Result<()> {
    let (user, project) = shares(size.keys);
    let overrides = lines(user, |n| format!("    agent{n}: acme/model-{n} # mine\n"));
    tree.write(
        ".xcsh/agent/config.yml",
        &format!("theme:\n  dark: nord\ntask:\n  agentModelOverrides:\n{overrides}"),
    )?;
    let overrides = members(project, |n| format!(r#"    "agent{n}": "acme/other-{n}""#));
    tree.write(
        "project/.xcsh/settings.json",
        &format!("{{\"task\": {{\"agentModelOverrides\": {{\n{overrides}\n}}}}}}"),
    )?;
    let tenth = size.items / 10;
    tree.documents(".xcsh/agent/skills/*/SKILL.md", 0..tenth * 3)?;
    tree.documents("project/.xcsh/skills/*/SKILL.md", tenth * 2..tenth * 4)?;
    tree.documents("project/.claude/commands/*.md", 0..tenth * 2)?;
    tree.documents("project/.xcsh/rules/*.md", 0..tenth * 2)?;
    tree.write(
        "project/.xcsh/mcp.json",
        &format!("{{{}}}", json_servers(0..tenth)),
    )?;
    tree.write("project/.xcsh/XCSH.md", &prose(80))
}

fn insomnia(tree: &Tree, size: Size) -> io::Result<()> {
    let (user, project) = shares(size.keys);
    let caps = |numbers, extra| lines(numbers, |n| format!("tool{n} = {}\n", n + extra));
    let rules = lines(0..size.keys / 10, |n| {
        format!("[[permissions.rule]]\ntool = 'Bash'\npattern = 'tool{n} *'\naction = 'allow'\n")
    });
    let head = "[pod]\nname = 'p'\n[model]\nref = 'ollama-local/m'\n[permissions]\ndefault_action = 'deny'\n";
    tree.write(
        ".config/insomnia/manifest.toml",
        &format!("{head}[worker.tool_output.per_tool]\n{}", caps(user, 1)),
    )?;
    let head = "[memory]\n[skills]\ndirectories = ['skills']\n[[scope.allow]]\ntarget = '.'\npermission = 'write'\n";
    let manifest = format!(
        "{head}{rules}[worker.tool_output.per_tool]\n{}",
        caps(project, 2)
    );
    tree.write("project/.insomnia/manifest.toml", &manifest)?;
    tree.documents("project/skills/*/SKILL.md", 0..size.items / 2)?;
    tree.documents(
        "project/.insomnia/workflow/*.md",
        size.items / 2..size.items,
    )?;
    tree.write("project/AGENTS.md", &prose(80))
}

/// The manifest has a size limit, so it is the module and the base that grow.
fn takosumi(tree: &Tree, size: Size) -> io::Result<()> {
    let inputs = members(0..size.items.min(64), |n| {
        format!(
            r#"{{"name": "input{n}", "source": {{"kind": "user"}}, "label": {{"ja": "値", "en": "Value"}}}}"#
        )
    });
    let install = format!(r#"{{"modules": {{"deploy": {{"inputs": [{inputs}]}}}}}}"#);
    let manifest = format!(
        r#"{{"apiVersion": "takosumi.com/v2.2", "kind": "Repository", "install": {install}}}"#
    );
    tree.write("project/.well-known/takosumi.json", &manifest)?;
    let variables = lines(0..size.items, |n| {
        format!("variable \"input{n}\" {{\n  type = string\n}}\n")
    });
    tree.write("project/deploy/main.tf", &variables)?;
    let mapping = members(0..size.keys, |n| format!(r#""fixed{n}": "value {n}""#));
    tree.write(
        "project/base.json",
        &format!("{{\"variableMapping\": {{\n{mapping}\n}}}}"),
    )
}

fn claude(tree: &Tree, size: Size) -> io::Result<()> {
    let (user, project) = shares(size.keys);
    let settings = |numbers: Range<usize>| {
        let rules = members(numbers.start / 10..numbers.end / 10, |n| {
            format!(r#"    "Bash(tool{n} *)""#)
        });
        let variables = members(numbers, |n| format!(r#"    "VARIABLE_{n}": "value-{n}""#));
        format!(
            "{{\n  \"model\": \"m\",\n  \"env\": {{\n{variables}\n  }},\n  \"permissions\": {{\"allow\": [\n{rules}\n  ]}}\n}}\n"
        )
    };
    tree.write(".claude/settings.json", &settings(user))?;
    tree.write("project/.claude/settings.json", &settings(project))?;
    let tenth = size.items / 10;
    tree.documents(".claude/skills/*/SKILL.md", 0..tenth * 3)?;
    tree.documents("project/.claude/skills/*/SKILL.md", tenth * 2..tenth * 4)?;
    tree.documents("project/.claude/commands/*.md", tenth * 4..tenth * 6)?;
    tree.documents("project/.claude/agents/*.md", 0..tenth * 2)?;
    tree.write(
        "project/.mcp.json",
        &format!("{{{}}}", json_servers(0..tenth)),
    )?;
    tree.write("project/CLAUDE.md", &prose(80))
}

/// Here and for Gemini, the items are MCP servers, and the keys are those that define them.
fn codex(tree: &Tree, size: Size) -> io::Result<()> {
    let (user, project) = shares(size.items);
    let servers = |numbers| {
        lines(numbers, |n| {
            format!("[mcp_servers.server{n}]\ncommand = 'serve{n}'\ncwd = '/srv/{n}'\n")
        })
    };
    let trust = format!(
        "[projects.'{}']\ntrust_level = 'trusted'\n",
        tree.project().canonicalize()?.display()
    );
    tree.write(
        ".codex/config.toml",
        &format!("model = 'm'\n{trust}{}", servers(user)),
    )?;
    tree.write("project/.codex/config.toml", &servers(project))?;
    tree.write("project/AGENTS.md", &prose(80))
}

fn gemini(tree: &Tree, size: Size) -> io::Result<()> {
    let (user, project) = shares(size.items);
    let trust =
        serde_json::json!({ tree.project().canonicalize()?.to_string_lossy(): "TRUST_FOLDER" });
    tree.write(".gemini/trustedFolders.json", &trust.to_string())?;
    tree.write(
        ".gemini/settings.json",
        &format!(
            "{{\n  \"model\": {{\"name\": \"m\"}},\n  {}\n}}\n",
            json_servers(user)
        ),
    )?;
    tree.write(
        "project/.gemini/settings.json",
        &format!("{{{}}}", json_servers(project)),
    )?;
    tree.write("project/GEMINI.md", &prose(80))
}
