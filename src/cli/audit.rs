//! `audit`: what the project's files would make any agent do.

use serde_json::{Value, json};

use super::check::chosen_targets;
use super::{Context, Outcome, usage};
use crate::audit::{self, Audit, Finding, Gap};
use crate::environment::{Revision, paths};
use crate::present;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show only what this git revision lacks; `main...` is where this branch left main
    #[arg(long, value_name = "REV")]
    against: Option<String>,
}

pub fn audit(context: &mut Context, arguments: &Arguments) -> Outcome {
    let mut agents = chosen_targets(context);
    agents.retain(|target| target.info().has_prompt);
    if agents.is_empty() {
        let target = context.inspector.target.info().id;
        return Err(usage(format!("{target} is no agent, so it has no audit")));
    }
    let env = &context.inspector.env;
    let reveal = context.inspector.reveal;
    let mut audit = audit::run(env, &agents, reveal)?;
    let revision = arguments.against.as_deref();
    if let Some(name) = revision {
        let bad_revision = |error| usage(format!("--against {name}: {error}"));
        let revision = Revision::open(env, name).map_err(bad_revision)?;
        let earlier = revision.read(env, |then| {
            audit::run_also_in(&then, &agents, reveal, &audit.folders)
        });
        audit.subtract(&earlier.map_err(bad_revision)??);
        for file in revision.submodules_entered() {
            let text = "A submodule is not compared. `whyconf audit` lists all that it does.";
            let text = text.to_owned();
            audit.gaps.push(Gap { file, text });
        }
    }

    if context.json {
        return Ok(context.out.json(&as_json(&audit, revision))?);
    }
    let lines = present::audit::explain(&audit, &env.cwd, revision);
    Ok(context.out.lines(&lines)?)
}

fn as_json(audit: &Audit, revision: Option<&str>) -> Value {
    let mut not_covered = Vec::new();
    for gap in &audit.gaps {
        not_covered.push(json!({"file": paths::text_of(&gap.file), "text": gap.text}));
    }
    for limit in present::audit::LIMITS {
        not_covered.push(json!({"file": null, "text": limit}));
    }
    json!({
        "root": paths::text_of(&audit.root),
        "agents": audit.agents,
        "against": revision,
        "findings": Vec::from_iter(audit.findings.iter().map(finding_as_json)),
        "idle": Vec::from_iter(audit.idle.iter().map(finding_as_json)),
        "not_covered": not_covered,
    })
}

fn finding_as_json(finding: &Finding) -> Value {
    json!({
        "agent": finding.agent,
        "kind": finding.kind.word(),
        "when": finding.when.word(),
        "file": paths::text_of(&finding.file),
        "line": finding.line,
        "text": finding.text,
        "note": finding.note,
        "folder": paths::text_of(&finding.folder),
    })
}
