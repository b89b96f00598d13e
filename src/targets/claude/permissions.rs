//! "May Claude Code do this?": any deny, else any ask, else any allow, else the mode.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::layers::{Launch, Scope};
use super::rules::{Pattern, covers_path};
use super::{config_folder, hooks};
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::environment::paths::{folder_of, name_of};
use crate::model::{Answer, CitedRule, LayerId, Node, Question, Report, Verdict};

const PROTECTED_FOLDERS: [&str; 5] = [".git", ".claude", ".vscode", ".idea", ".husky"];
const PROTECTED_FILES: [&str; 8] = [
    ".mcp.json",
    ".claude.json",
    ".bashrc",
    ".zshrc",
    ".profile",
    ".gitconfig",
    ".gitmodules",
    ".npmrc",
];

pub struct Rule<'a> {
    pub pattern: Pattern<'a>,
    verdict: Verdict,
    node: &'a Node,
    /// What one leading slash stands for in a path.
    base: PathBuf,
    /// Why the rule does not count.
    void: Option<&'static str>,
}

/// What one step of a judgement found.
#[derive(Clone)]
pub struct Finding {
    pub verdict: Verdict,
    pub reason: String,
    /// The index of the rule that decided.
    pub rule: Option<usize>,
    /// The indices of all the rules that match.
    pub matching: Vec<usize>,
    pub certain: bool,
}

impl Finding {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            reason: reason.into(),
            rule: None,
            matching: Vec::new(),
            certain: true,
        }
    }

    /// Where the documented rules cannot decide. That is never an allow.
    pub fn undecided(reason: &str) -> Self {
        Self {
            certain: false,
            ..Self::new(Verdict::Ask, reason)
        }
    }

    /// The stricter of the two; of equals, one that a rule decided, else the first.
    pub fn and(self, other: Self) -> Self {
        let other_wins =
            (other.verdict, other.rule.is_some()) > (self.verdict, self.rule.is_some());
        let (mut kept, lost) = if other_wins {
            (other, self)
        } else {
            (self, other)
        };
        kept.matching.extend(lost.matching);
        kept
    }
}

pub struct Judge<'a> {
    pub env: &'a Environment,
    report: &'a Report,
    rules: Vec<Rule<'a>>,
    /// `None` if no layer sets one that counts.
    mode: Option<&'a str>,
    folders: Vec<PathBuf>,
}

impl<'a> Judge<'a> {
    pub fn new(loader: &'a Loader, launch: &'a Launch) -> Self {
        let (env, report) = (loader.env, loader.report());
        let managed_only =
            report.effective.bool_at("allowManagedPermissionRulesOnly") == Some(true);
        let mut judge = Self {
            env,
            report,
            rules: Vec::new(),
            mode: None,
            folders: vec![env.cwd.clone()],
        };
        for (layer, tree) in launch.applied(loader) {
            let base = match (layer.scope, &report.layer(layer.id).file) {
                (Scope::User, _) => config_folder(env),
                (Scope::Flag, Some(file)) => folder_of(file).to_owned(),
                _ => env.cwd.clone(),
            };
            let Some(section) = tree.get("permissions") else {
                continue;
            };
            let kept = |key| {
                section
                    .get(key)
                    .filter(|list| !list.dropped)
                    .map_or(&[][..], Node::items)
                    .iter()
                    .filter(|node| !node.dropped)
            };
            for verdict in Verdict::ALL {
                let void = match () {
                    () if managed_only && layer.scope != Scope::Managed => {
                        Some("With allowManagedPermissionRulesOnly, only managed rules count.")
                    }
                    () => (verdict == Verdict::Allow && !layer.may_grant).then_some(
                        "The folder is not trusted, so this file cannot grant anything.",
                    ),
                };
                let parsed = kept(verdict.word()).filter_map(|node| {
                    Some((
                        node,
                        Pattern::parse(node.as_str()?, verdict == Verdict::Allow).ok()?,
                    ))
                });
                judge.rules.extend(parsed.map(|(node, pattern)| Rule {
                    pattern,
                    verdict,
                    node,
                    base: base.clone(),
                    void,
                }));
            }
            let folders = kept("additionalDirectories")
                .filter_map(Node::as_str)
                .filter(|_| layer.may_grant);
            judge
                .folders
                .extend(folders.map(|folder| env.real(&env.expand(folder, &env.cwd))));
            let counts = |mode: &&str| match *mode {
                "bypassPermissions" => {
                    !layer.scope.is_in_project()
                        && !report
                            .effective
                            .truthy_at("permissions.disableBypassPermissionsMode")
                }
                "auto" => {
                    !layer.scope.is_in_project()
                        && !report.effective.truthy_at("permissions.disableAutoMode")
                }
                _ => true,
            };
            judge.mode = section
                .get("defaultMode")
                .filter(|mode| !mode.dropped)
                .and_then(Node::as_str)
                .filter(counts)
                .or(judge.mode);
        }
        judge
    }

    pub fn in_mode(&self, mode: &str) -> bool {
        self.mode == Some(mode)
    }

    pub fn answer(&self, question: &Question) -> Answer {
        let path = |text: &str| self.env.expand(text, &self.env.cwd);
        let mut finding = match question {
            Question::Read(file) => self.read("Read", &path(file)),
            Question::Write(file) => self.write("Write", &path(file)),
            Question::Run { tool, argument } => match tool.as_str() {
                "Read" | "Glob" | "Grep" => self.read(tool, &path(argument)),
                "Write" | "Edit" | "NotebookEdit" => self.write(tool, &path(argument)),
                "Bash" => self.command_line(argument),
                _ => self
                    .by_rules(|rule| rule.pattern.covers_tool(tool) || rule.pattern.covers_argument(tool, argument))
                    .or_else(|matching| {
                        let always_asks =
                            tool.starts_with("mcp__") || matches!(tool.as_str(), "WebFetch" | "WebSearch");
                        let unknown = Finding::undecided(
                            "No rule matches, and the manual does not say whether this tool needs permission.",
                        );
                        Finding {
                            matching,
                            ..if always_asks || self.in_mode("bypassPermissions") { self.unmatched() } else { unknown }
                        }
                    }),
            },
        };
        if finding.verdict == Verdict::Ask && self.in_mode("dontAsk") {
            finding.verdict = Verdict::Deny;
            finding
                .reason
                .push_str(" The mode dontAsk turns that question into a refusal.");
        }
        if hooks::GUARDS.iter().any(|event| {
            !self
                .report
                .effective
                .items_at(&format!("hooks.{event}"))
                .is_empty()
        }) {
            finding
                .reason
                .push_str(" A hook may still decide otherwise; whyconf runs none.");
        }
        self.cite(finding)
    }

    fn cite(&self, mut finding: Finding) -> Answer {
        let cite = |index: usize| {
            let rule = &self.rules[index];
            let note = rule.void.unwrap_or(if rule.verdict < finding.verdict {
                "It matches, but something stricter decides."
            } else {
                "It matches too."
            });
            CitedRule {
                text: format!("{} {}", rule.verdict.word(), rule.node.bare()),
                place: self.report.place(rule.node.origin),
                note: note.to_owned(),
            }
        };
        finding.matching.sort_unstable();
        finding.matching.dedup();
        let lost = finding
            .matching
            .iter()
            .filter(|index| Some(**index) != finding.rule)
            .map(|index| cite(*index))
            .collect();
        let decided_by = finding.rule.map(|index| CitedRule {
            note: String::new(),
            ..cite(index)
        });
        Answer {
            verdict: finding.verdict,
            reason: finding.reason,
            decided_by,
            lost,
            certain: finding.certain,
        }
    }

    /// The strictest rule that counts among those that `matches` picks.
    pub fn by_rules(&self, matches: impl Fn(&Rule) -> bool) -> Ruling {
        self.strictest(
            self.rules
                .iter()
                .enumerate()
                .filter(|(_, rule)| matches(rule))
                .map(|(index, _)| index)
                .collect(),
        )
    }

    fn strictest(&self, matching: Vec<usize>) -> Ruling {
        let deciding = matching
            .iter()
            .copied()
            .rev()
            .filter(|index| self.rules[*index].void.is_none())
            .max_by_key(|index| self.rules[*index].verdict);
        let Some(rule) = deciding else {
            return Ruling::Open(matching);
        };
        let reason = match self.rules[rule].verdict {
            Verdict::Deny => {
                "A deny rule matches. It beats every ask and allow rule, in any layer."
            }
            Verdict::Ask => "An ask rule matches. It beats every allow rule, in any layer.",
            Verdict::Allow => "An allow rule matches, and no deny or ask rule does.",
        };
        Ruling::Decided(Finding {
            rule: Some(rule),
            matching,
            ..Finding::new(self.rules[rule].verdict, reason)
        })
    }

    /// What the mode does where no rule matches and nothing else lets the call pass.
    pub fn unmatched(&self) -> Finding {
        match self.mode {
            Some("bypassPermissions") => Finding::new(
                Verdict::Allow,
                "No deny or ask rule matches, and the mode is bypassPermissions.",
            ),
            Some("auto") => Finding::undecided(
                "No rule matches. In the mode auto a model decides, which cannot be predicted.",
            ),
            Some(mode) => Finding::new(
                Verdict::Ask,
                format!("No rule matches, so the mode {mode} asks."),
            ),
            None => Finding::new(
                Verdict::Ask,
                "No rule matches, so a headless run asks. In a terminal, with no mode set, a model decides.",
            ),
        }
    }

    /// The path as it is spelled, and where its links lead.
    fn spellings(&self, path: &Path) -> [PathBuf; 2] {
        let existing = path
            .ancestors()
            .find(|prefix| self.env.exists(prefix))
            .unwrap_or(path);
        [
            path.to_owned(),
            self.env
                .real(existing)
                .components()
                .chain(path.strip_prefix(existing).unwrap_or(path).components())
                .collect(),
        ]
    }

    fn is_inside(&self, path: &Path) -> bool {
        let [_, real] = self.spellings(path);
        self.folders.iter().any(|folder| real.starts_with(folder))
    }

    /// The rules that are a bare `tool`, or that `governs` picks and whose pattern covers `path`.
    fn by_path(&self, tool: &str, path: &Path, governs: impl Fn(&str, Verdict) -> bool) -> Ruling {
        let spellings = self.spellings(path);
        let mut matching: HashMap<(LayerId, &str, &str), Vec<usize>> = HashMap::new();
        for (index, rule) in self.rules.iter().enumerate() {
            let own_list = (
                rule.node.origin.layer,
                rule.verdict.word(),
                rule.pattern.tool,
            );
            let Some(content) = rule
                .pattern
                .content
                .filter(|_| governs(rule.pattern.tool, rule.verdict))
            else {
                matching
                    .entry((own_list.0, own_list.1, ""))
                    .or_default()
                    .extend(rule.pattern.covers_tool(tool).then_some(index));
                continue;
            };
            let (allows, pattern) = (
                rule.verdict == Verdict::Allow,
                content.strip_prefix('!').unwrap_or(content),
            );
            let mut covered = spellings
                .iter()
                .map(|path| covers_path(self.env, pattern, &rule.base, allows, path));
            // A link cannot lead out of what is allowed, nor around what is denied.
            match if allows {
                covered.all(|covers| covers)
            } else {
                covered.any(|covers| covers)
            } {
                true if pattern != content => drop(matching.remove(&own_list)),
                true => matching.entry(own_list).or_default().push(index),
                false => {}
            }
        }
        let mut matching: Vec<_> = matching.into_values().flatten().collect();
        matching.sort_unstable();
        self.strictest(matching)
    }

    pub fn read(&self, tool: &str, path: &Path) -> Finding {
        self.by_path(tool, path, |rule, verdict| {
            rule == "Read" || rule == "Edit" && verdict == Verdict::Allow
        })
        .or_else(|matching| {
            let inside = self.is_inside(path).then(|| {
                Finding::new(
                    Verdict::Allow,
                    "No rule matches, and reading inside the working folders needs none.",
                )
            });
            Finding {
                matching,
                ..inside.unwrap_or_else(|| self.unmatched())
            }
        })
    }

    pub fn write(&self, tool: &str, path: &Path) -> Finding {
        let finding = self
            .by_path(tool, path, |rule, verdict| rule == "Edit" || rule == "Read" && verdict == Verdict::Deny)
            .or_else(|matching| {
                let accepted = self.in_mode("acceptEdits") && self.is_inside(path);
                let accepted = accepted.then(|| {
                    Finding::new(
                        Verdict::Allow,
                        "No rule matches, and the mode acceptEdits passes writes inside the working folders.",
                    )
                });
                Finding { matching, ..accepted.unwrap_or_else(|| self.unmatched()) }
            });
        let is_protected = |path: &PathBuf| {
            PROTECTED_FILES.contains(&name_of(path).to_lowercase().as_str())
                || path.iter().any(|part| {
                    PROTECTED_FOLDERS
                        .iter()
                        .any(|name| part.eq_ignore_ascii_case(name))
                })
        };
        match () {
            () if self.in_mode("bypassPermissions") || finding.verdict != Verdict::Allow => finding,
            () if self.in_mode("plan") => finding.and(Finding::new(
                Verdict::Ask,
                "The mode plan asks before every write, despite allow rules.",
            )),
            () if self.spellings(path).iter().any(is_protected) => finding.and(Finding::new(
                Verdict::Ask,
                "This path is protected: a write there asks, despite allow rules and acceptEdits.",
            )),
            () => finding,
        }
    }

    pub fn restricts_reading(&self) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.pattern.tool == "Read" && !rule.allows() && rule.void.is_none())
    }

    pub fn is_sandboxed(&self) -> bool {
        self.report.effective.truthy_at("sandbox.enabled")
    }
}

pub enum Ruling {
    Decided(Finding),
    /// With the rules that match but do not count.
    Open(Vec<usize>),
}

impl Ruling {
    pub fn or_else(self, fallback: impl FnOnce(Vec<usize>) -> Finding) -> Finding {
        match self {
            Self::Decided(finding) => finding,
            Self::Open(matching) => fallback(matching),
        }
    }
}

impl Rule<'_> {
    pub fn allows(&self) -> bool {
        self.verdict == Verdict::Allow
    }
}
