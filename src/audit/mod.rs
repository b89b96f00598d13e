//! What a project's files would make any agent run, redirect, grant and hide.
//!
//! Each agent is run on a fresh clone of the project, with every question answered yes, in each
//! folder that has an agent's files. Its `audit.rs` then tells an [`Auditor`] how much consent each
//! thing takes. The drafts that result are masked here, and become the findings.
//!
//! Take a `.mcp.json` with the server `db`. Claude Code and oh-my-pi both list it as an active item.
//! Claude Code's audit says that servers start in a headless run, and oh-my-pi's that they start at
//! once. So there are two findings on one line, which `present::audit` shows as one entry.

mod auditor;
mod code;
mod finding;
mod hidden;
mod variables;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

pub use auditor::{Auditor, is_off, kind_of_entry};
pub use finding::{Draft, Finding, Gap, Kind, When};

use self::code::{Digests, hash_of};
use crate::environment::{Edition, Environment, Flag, FreshClone, NoProject, Options, Owner};
use crate::inspect::{Inspector, Need, project};
use crate::model::{Code, Home, MASK, Node, Origin, Report, Severity};
use crate::parallel;
use crate::secrets::{self, Masker};
use crate::targets::{self, Target, UsageError};

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error(transparent)]
    NoProject(#[from] NoProject),
    #[error(transparent)]
    Usage(#[from] UsageError),
}

pub struct Audit {
    pub root: PathBuf,
    pub home: Home,
    /// The ids of the agents that were asked.
    pub agents: Vec<&'static str>,
    /// Where they were asked.
    pub folders: BTreeSet<PathBuf>,
    /// The most serious first.
    pub findings: Vec<Finding>,
    /// What is written, but no agent would act on. Each note says why.
    pub idle: Vec<Finding>,
    pub gaps: Vec<Gap>,
}

/// Every target that is an agent.
pub fn agents() -> Vec<&'static dyn Target> {
    let mut agents = targets::ALL.to_vec();
    agents.retain(|target| target.info().has_prompt);
    agents
}

/// Audits the project around the current folder. Launch options play no part, but for the platform
/// and the edition.
pub fn run(
    env: &Environment,
    agents: &[&'static dyn Target],
    reveal: bool,
) -> Result<Audit, AuditError> {
    run_also_in(env, agents, reveal, &BTreeSet::new())
}

/// As [`run`], in further folders. An audit to compare with must cover those of the present one, or
/// all that it missed there would look new.
pub fn run_also_in(
    env: &Environment,
    agents: &[&'static dyn Target],
    reveal: bool,
    further: &BTreeSet<PathBuf>,
) -> Result<Audit, AuditError> {
    let chosen_edition = env.options.edition;
    let mut env = env.clone();
    env.options = Options {
        platform: env.options.platform,
        ..Options::default()
    };
    let project = FreshClone::around(&env, Owner::Stranger)?;
    let clone = project.environment().in_folder(project.root.clone());

    // Agents read each other's files, so every agent is asked in every folder.
    let mut folders = BTreeSet::from([project.root.clone(), env.cwd.clone()]);
    let sites = project::sites(&project, &self::agents());
    folders.extend(sites.into_iter().map(|site| site.folder));
    folders.extend(further.iter().cloned());
    folders.retain(|folder| env.is_dir(folder));

    let mut audit = Audit {
        root: project.root.clone(),
        home: env.home_folder(),
        agents: agents.iter().map(|agent| agent.info().id).collect(),
        folders: folders.clone(),
        findings: Vec::new(),
        idle: Vec::new(),
        gaps: Vec::new(),
    };
    let mut inspectors = Vec::new();
    for folder in folders {
        for &target in agents {
            for edition in editions(target, chosen_edition) {
                let mut env = clone.in_folder(folder.clone()).recording();
                env.options.edition = edition;
                inspectors.push(Inspector {
                    target,
                    env,
                    reveal,
                });
            }
        }
    }
    let digests = Digests::default();
    for answer in parallel::map(&inspectors, |agent| audit.ask(agent, &clone, &digests)) {
        let answer = answer?;
        audit.findings.extend(answer.findings);
        audit.idle.extend(answer.idle);
        audit.gaps.extend(answer.gaps);
    }
    audit.put_in_order();
    Ok(audit)
}

/// Nobody knows which edition will be started in a project, so all are asked unless one is chosen.
fn editions(target: &dyn Target, chosen: Option<Edition>) -> Vec<Option<Edition>> {
    if !target.info().flags.contains(&Flag::Edition) {
        return vec![None];
    }
    match chosen {
        Some(edition) => vec![Some(edition)],
        None => vec![Some(Edition::V19), Some(Edition::Manual)],
    }
}

/// One agent's share of an [`Audit`], for one folder.
#[derive(Default)]
struct Answer {
    findings: Vec<Finding>,
    idle: Vec<Finding>,
    gaps: Vec<Gap>,
}

impl Audit {
    /// What one agent would do in one folder. `clone` is the same environment, at the root.
    fn ask(
        &self,
        inspector: &Inspector,
        clone: &Environment,
        digests: &Digests,
    ) -> Result<Answer, UsageError> {
        let mut answer = Answer::default();
        let mut auditor = Auditor::new(&self.root);
        let (mut report, ()) = inspector.load(Need::Items, |resolved, loader| {
            resolved.audit(loader, &mut auditor);
        })?;
        let footprint = inspector.env.take_footprint();
        hidden::add(&mut auditor, clone, &report, &footprint);

        let masker = (!inspector.reveal).then(|| secrets::mask(&mut report));
        for mut draft in auditor.drafts {
            let agent = inspector.target.info().id;
            let identity = hash_of((agent, draft.kind, draft.when, &draft.file, draft.text()));
            let code = digests.of(clone, &report.cwd, &draft);
            let text = match &masker {
                Some(masker) => mask(&mut draft, masker, &report),
                None => draft.text(),
            };
            let list = if draft.is_idle {
                &mut answer.idle
            } else {
                &mut answer.findings
            };
            list.push(Finding {
                agent,
                kind: draft.kind,
                when: draft.when,
                file: draft.file,
                line: draft.line,
                text: with_short_paths(text, &report),
                note: draft.note,
                folder: report.cwd.clone(),
                identity,
                code,
            });
        }

        for mut gap in auditor.gaps.into_iter().chain(unread_files(&report)) {
            if !gap.file.starts_with(&self.root) || report.is_outside(&gap.file) {
                continue;
            }
            if let Some(masker) = &masker {
                masker.text(&mut gap.text);
            }
            answer.gaps.push(gap);
        }
        Ok(answer)
    }

    fn put_in_order(&mut self) {
        for list in [&mut self.findings, &mut self.idle] {
            // Parents come first, so the folder that stays is the outermost.
            let mut seen = HashSet::new();
            list.retain(|finding| seen.insert((finding.identity, finding.line)));
            list.sort_by_cached_key(|it| (it.when, it.kind, it.file.clone(), it.line));
        }
        // That one agent passes something over is of no interest once another acts on it.
        let spot = |it: &Finding| (it.file.clone(), it.line, it.text.clone());
        let acted_on: HashSet<_> = self.findings.iter().map(spot).collect();
        self.idle.retain(|idle| !acted_on.contains(&spot(idle)));

        let mut seen = HashSet::new();
        self.gaps.retain(|gap| seen.insert(gap.clone()));
    }

    /// Keeps only what `earlier` lacks. Something that has merely moved to another line is not new.
    /// A command is new if a file that it runs has changed.
    pub fn subtract(&mut self, earlier: &Self) {
        let before = earlier.findings.iter();
        let code_before: HashMap<u64, u64> = before.map(|it| (it.identity, it.code)).collect();
        self.findings
            .retain(|it| code_before.get(&it.identity) != Some(&it.code));
        for finding in &mut self.findings {
            if code_before.contains_key(&finding.identity) {
                finding.note = "This is not new, but the code that it runs has changed.".to_owned();
            }
        }
        let idle_before: HashSet<u64> = earlier.idle.iter().map(|it| it.identity).collect();
        self.idle.retain(|it| !idle_before.contains(&it.identity));
    }
}

/// A target makes some paths absolute. They read better from `~`.
fn with_short_paths(text: String, report: &Report) -> String {
    let folder = &report.cwd;
    text.replace(&*folder.to_string_lossy(), &report.short_from_home(folder))
}

/// Masks the draft, and gives its text.
fn mask(draft: &mut Draft, masker: &Masker, report: &Report) -> String {
    if report.is_outside(&draft.file) && draft.kind != Kind::Hides {
        draft.note = "--reveal shows what it is.".to_owned();
        return "something in a file outside the project".to_owned();
    }
    let is_withheld = report.is_outside(&draft.file) && !draft.value.is_null();
    if is_withheld {
        draft.value = Node::new(MASK, Origin::default());
    }
    secrets::mask_value(masker, report.schema, &draft.key, &mut draft.value);
    masker.text(&mut draft.note);
    let mut text = draft.text();
    masker.text(&mut text);
    text
}

/// Where whyconf fails to read a file, the agent may not. So the audit must not stay silent about it.
fn unread_files(report: &Report) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for problem in &report.diagnostics {
        let is_unread = match problem.code {
            Code::Limit | Code::NotModelled => true,
            Code::Syntax | Code::Encoding | Code::Unreadable | Code::TooDeep | Code::LookAlike => {
                problem.severity == Severity::Error
            }
            _ => false,
        };
        if is_unread && let Some(file) = problem.file() {
            gaps.push(Gap {
                file: file.to_owned(),
                text: format!("Not examined in full: {}.", problem.message),
            });
        }
    }
    gaps
}
