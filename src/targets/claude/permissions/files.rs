//! Reading and writing files: path rules, the working folders and the protected paths.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use super::rules::Rule;
use super::{Judge, Mode};
use crate::environment::Environment;
use crate::environment::paths::name_of;
use crate::model::{Answer, Verdict};
use crate::shell::is_in;

const PROTECTED_FOLDERS: &str = ".git .claude .vscode .idea .husky .devcontainer .cargo .yarn .mvn";
const PROTECTED_FILES: &str = ".mcp.json .claude.json .gitconfig .gitmodules .ripgreprc .envrc \
    .profile .bashrc .bash_profile .bash_login .bash_aliases .bash_logout \
    .zshrc .zprofile .zshenv .zlogin .zlogout \
    .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml \
    .bazelrc .bazelversion .bazeliskrc gradle-wrapper.properties maven-wrapper.properties \
    .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml \
    .devcontainer.json pyrightconfig.json";

pub const BLOCK_READS: &str = "permissions.blockReadsOutsideWorkingDirectories";
const BLOCK_WRITES: &str = "permissions.blockWritesOutsideWorkingDirectories";
const EXEMPT_PATHS: &str = "permissions.blockReadsExemptPaths";

pub const PROTECTED: &str =
    "This path is protected: a write there asks, despite allow rules and acceptEdits.";

/// A path as it is spelled, and where its links lead.
pub struct Spellings {
    pub spelled: PathBuf,
    pub real: PathBuf,
    is_folder: bool,
}

impl Spellings {
    pub fn of(env: &Environment, path: &Path) -> Self {
        Self {
            spelled: path.to_owned(),
            real: env.destination(path),
            is_folder: env.is_dir(path),
        }
    }

    pub fn is_protected(&self) -> bool {
        is_protected(&self.spelled) || is_protected(&self.real)
    }
}

fn is_protected(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    if is_in(PROTECTED_FILES, &name) {
        return true;
    }
    let parts: Vec<String> = path
        .iter()
        .map(|part| part.to_string_lossy().to_lowercase())
        .collect();
    parts.iter().enumerate().any(|(index, part)| {
        let next = parts.get(index + 1).map(String::as_str);
        match (part.as_str(), next) {
            // Claude Code keeps whole checkouts there.
            (".claude", Some("worktrees")) => false,
            (".config", Some("git")) => true,
            _ => is_in(PROTECTED_FOLDERS, part),
        }
    })
}

impl Judge<'_> {
    pub(super) fn read_tool(&self, tool: &str, path: &Path) -> Answer {
        let path = Spellings::of(self.env, path);
        let mut matching = self.matching(|rule| rule.pattern.covers_tool(tool));
        matching.extend(self.path_rules(&path, "Read", &Verdict::ALL));
        matching.extend(self.path_rules(&path, "Edit", &[Verdict::Allow]));
        let mut answer = self.decide(&matching, || {
            if self.is_inside(&path) {
                Answer::allow("No rule matches, and reading inside the working folders needs none.")
            } else {
                self.by_mode("No rule matches, and the path is outside the working folders.")
            }
        });
        self.cite_near_misses(&mut answer, &path, "Read");
        self.unless_blocked(answer, &path, BLOCK_READS)
    }

    pub(super) fn write_tool(&self, tool: &str, path: &Path) -> Answer {
        let path = Spellings::of(self.env, path);
        let mut matching = self.matching(|rule| rule.pattern.covers_tool(tool));
        matching.extend(self.path_rules(&path, "Edit", &Verdict::ALL));
        matching.extend(self.path_rules(&path, "Read", &[Verdict::Deny]));
        let mut answer = self.decide(&matching, || {
            if self.in_mode(Mode::AcceptEdits) && self.is_inside(&path) {
                Answer::allow(
                    "No rule matches, and the mode acceptEdits passes writes inside the working \
                     folders.",
                )
            } else {
                self.by_mode("No rule matches, and a write needs one.")
            }
        });
        self.cite_near_misses(&mut answer, &path, "Edit");
        let answer = self.unless_blocked(answer, &path, BLOCK_WRITES);
        if self.in_mode(Mode::Plan) {
            let plan = "The mode plan asks before every write, despite allow rules.";
            return answer.and(Answer::ask(plan));
        }
        if path.is_protected() {
            return self.by_mode(PROTECTED).and(answer);
        }
        answer
    }

    /// Refuses a path outside the working folders if the switch at `key` is on.
    fn unless_blocked(&self, answer: Answer, path: &Spellings, key: &str) -> Answer {
        let settings = &self.report.effective;
        if !settings.truthy_at(key) || self.is_inside(path) {
            return answer;
        }
        let reason =
            format!("{key} refuses a path outside the working folders, despite allow rules.");
        let mut refusal = Answer::new(Verdict::Deny, reason);
        if key == BLOCK_READS && !settings.items_at(EXEMPT_PATHS).is_empty() {
            refusal.doubt(&format!("But whyconf does not model {EXEMPT_PATHS}."));
        }
        answer.and(refusal)
    }

    pub(super) fn is_inside(&self, path: &Spellings) -> bool {
        let mut folders = self.working_folders.iter();
        folders.any(|folder| path.real.starts_with(folder))
    }

    /// The rules `tool(pattern)` with one of `verdicts` that cover `path`.
    pub(super) fn path_rules(
        &self,
        path: &Spellings,
        tool: &str,
        verdicts: &[Verdict],
    ) -> Vec<&Rule> {
        rules_covering(self.env, &self.rules, path, tool, verdicts)
    }

    /// Lists the rules that would match if their one leading slash meant the root.
    fn cite_near_misses(&self, answer: &mut Answer, path: &Spellings, tool: &str) {
        for rule in &self.rules {
            let Some(pattern) = rule.pattern.content_for(tool) else {
                continue;
            };
            if spells_absolute_path(self.env, rule, pattern)
                && covers(self.env, rule, &format!("/{pattern}"), path)
            {
                let base = self.report.short_from_home(&rule.base);
                let note = format!("One leading slash counts from {base}. Two mean the root.");
                answer.lost.push(self.cite(rule, &note));
            }
        }
    }
}

/// Those of `rules` that have the form `tool(pattern)` and one of `verdicts`, and cover `path`.
pub fn rules_covering<'r>(
    env: &Environment,
    rules: impl IntoIterator<Item = &'r Rule>,
    path: &Spellings,
    tool: &str,
    verdicts: &[Verdict],
) -> Vec<&'r Rule> {
    let mut matching: Vec<&Rule> = Vec::new();
    for rule in rules {
        let Some(content) = rule.pattern.content_for(tool) else {
            continue;
        };
        let exception = content.strip_prefix('!');
        let pattern = exception.unwrap_or(content);
        if !verdicts.contains(&rule.verdict) || !covers(env, rule, pattern, path) {
            continue;
        }
        if exception.is_none() {
            matching.push(rule);
            continue;
        }
        // `!pattern` takes the path out of the earlier rules of its own list.
        while matching.last().is_some_and(|last| {
            last.origin.layer == rule.origin.layer && last.verdict == rule.verdict
        }) {
            matching.pop();
        }
    }
    matching
}

/// A link can neither lead out of what is allowed, nor around what is denied.
fn covers(env: &Environment, rule: &Rule, pattern: &str, path: &Spellings) -> bool {
    let glob = PathGlob::new(env, rule, pattern);
    let covers_spelled = glob.covers(&path.spelled, path.is_folder);
    if path.real == path.spelled {
        return covers_spelled;
    }
    let covers_real = glob.covers(&path.real, path.is_folder);
    if rule.allows() {
        covers_spelled && covers_real
    } else {
        covers_spelled || covers_real
    }
}

/// Whether a pattern with one leading slash was evidently meant as an absolute path: its first two
/// parts exist below the root, and its first does not exist below the folder that it counts from.
pub fn spells_absolute_path(env: &Environment, rule: &Rule, pattern: &str) -> bool {
    let Some(relative) = pattern.strip_prefix('/') else {
        return false;
    };
    let mut literal_parts = relative.split('/').take_while(|part| !has_wildcard(part));
    let first = literal_parts.next().unwrap_or_default();
    if first.is_empty() || env.exists(&rule.base.join(first)) {
        return false;
    }
    let absolute = Path::new("/")
        .join(first)
        .join(literal_parts.next().unwrap_or_default());
    env.exists(&absolute)
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// A gitignore pattern, and the folder that it counts from.
struct PathGlob {
    root: PathBuf,
    pattern: String,
}

impl PathGlob {
    fn new(env: &Environment, rule: &Rule, written: &str) -> Self {
        let anchored = |root: &Path, rest: &str| Self {
            root: root.to_owned(),
            pattern: format!("/{rest}"),
        };
        if let Some(rest) = written.strip_prefix("//") {
            return anchored(Path::new("/"), rest);
        }
        if let Some(rest) = written.strip_prefix("~/") {
            return anchored(&env.home, rest);
        }
        if let Some(rest) = written.strip_prefix('/') {
            return anchored(&rule.base, rest);
        }
        let mut pattern = written.strip_prefix("./").unwrap_or(written).to_owned();
        // In deny and ask rules, `name/**` means a folder of that name at any depth.
        let folder = pattern.strip_suffix("/**");
        if !rule.allows() && folder.is_some_and(|folder| !folder.contains('/')) {
            pattern.insert_str(0, "**/");
        }
        let root = env.cwd.clone();
        Self { root, pattern }
    }

    fn covers(&self, path: &Path, is_folder: bool) -> bool {
        let Ok(relative) = path.strip_prefix(&self.root) else {
            return false;
        };
        if !self.could_match(relative) {
            return false;
        }
        let mut builder = GitignoreBuilder::new("");
        let built = builder
            .case_insensitive(true)
            .and_then(|builder| builder.add_line(None, &self.pattern)?.build());
        let Ok(matcher) = built else {
            return false;
        };
        // `folder/**` stands for the folder too, which is what a search of it asks about.
        let mut subject = relative.to_owned();
        if self.pattern.ends_with("/**") {
            subject.push("any");
        }
        matcher
            .matched_path_or_any_parents(subject, is_folder)
            .is_ignore()
    }

    /// Compiling a pattern is slow. Most can be ruled out first, by a literal part that is absent.
    fn could_match(&self, relative: &Path) -> bool {
        if self.pattern.contains(['[', '{', '\\']) || !self.pattern.is_ascii() {
            return true;
        }
        let text = relative.to_string_lossy().to_ascii_lowercase();
        let pattern = self.pattern.trim_end().to_ascii_lowercase();
        pattern
            .split(['/', '*', '?'])
            .all(|part| text.contains(part))
    }
}
