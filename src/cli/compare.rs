//! `compare`: where the agents differ, and which of them sees what.

use std::io;

use clap::builder::PossibleValuesParser;
use serde_json::{Value, json};

use super::against::entry_json;
use super::output::Output;
use super::{Context, Outcome, json as form};
use crate::inspect::Need;
use crate::model::Report;
use crate::present::compare::{Drift, Matrix, NOTHING_SEEN, Row, Stopped};
use crate::present::diff::{LEFT, RIGHT};
use crate::present::{Line, Tone};
use crate::{drift, targets};

/// How much of each diff is shown when no agents are named.
const USUAL_PAIRS: usize = 3;
const NARROWEST_LABEL: usize = 14;
const WIDEST_LABEL: usize = 60;

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare only these, and show their differences in full [default: all that are in use here]
    #[arg(value_name = "AGENT", num_args = 2.., value_parser = agent_ids())]
    agents: Vec<String>,
}

fn agent_ids() -> PossibleValuesParser {
    let infos = targets::ALL.iter().map(|target| target.info());
    let agents = infos.filter(|info| !info.compared.is_empty());
    PossibleValuesParser::new(agents.map(|info| info.id))
}

pub fn compare(context: &mut Context, arguments: &Arguments) -> Outcome {
    let mut ids: Vec<&str> = Vec::new();
    for id in &arguments.agents {
        if !ids.contains(&id.as_str()) {
            ids.push(id);
        }
    }
    let named: Vec<_> = ids.into_iter().filter_map(targets::named).collect();
    let report = context.report_without_fields(Need::Values)?;
    let matrix = drift::compare(&context.inspector, &named)?;
    let out = &mut context.out;
    if context.json {
        return Ok(out.json(&as_json(&matrix))?);
    }

    for stopped in &matrix.stopped {
        out.line(&stopped.heading())?;
        out.line(&stopped.cause().indented(2))?;
        out.blank()?;
    }
    let most_pairs = if named.is_empty() {
        USUAL_PAIRS
    } else {
        usize::MAX
    };
    for drift in &matrix.drifts {
        print_drift(out, drift, most_pairs)?;
    }
    if matrix.rows.is_empty() {
        let advice = format!("{NOTHING_SEEN} `whyconf targets` says where it looked.");
        return Ok(out.line(&Line::new().plain(advice))?);
    }
    if matrix.drifts.is_empty() && matrix.agents.len() > 1 {
        let remark = "The agents get the same instructions, and servers of one name are alike.";
        out.line(&Line::of(Tone::Good, remark))?;
        out.blank()?;
    }
    Ok(print_rows(out, &report, &matrix)?)
}

fn print_drift(out: &mut Output, drift: &Drift, most_pairs: usize) -> io::Result<()> {
    let mut heading = drift.heading();
    if drift.entry().pairs.len() > most_pairs {
        let [left, right] = drift.agents.each_ref().map(|group| group[0]);
        heading = heading.dim(format!("  `whyconf compare {left} {right}` shows all"));
    }
    out.line(&heading)?;
    for line in drift.lines(most_pairs) {
        out.line(&line.indented(2))?;
    }
    out.blank()
}

fn print_rows(out: &mut Output, report: &Report, matrix: &Matrix) -> io::Result<()> {
    let label = |row: &Row| row.label(report).indented(2);
    let widest = matrix.rows.iter().map(|row| label(row).width()).max();
    let width = widest.unwrap_or(0).clamp(NARROWEST_LABEL, WIDEST_LABEL);
    for group in matrix.rows.chunk_by(|a, b| a.capability == b.capability) {
        let title = Line::of(Tone::Strong, group[0].capability.title());
        out.line(&title.padded(width).then(matrix.header()))?;
        for row in group {
            out.line(&label(row).padded(width).then(matrix.marks(row)))?;
            for (agent, usage) in matrix.agents.iter().zip(&row.usages) {
                if usage.needs_its_reason() {
                    let branch = Line::new().dim("    └ ").hang();
                    out.line(&branch.dim(format!("{agent}: {}", usage.reason())))?;
                }
            }
        }
        out.blank()?;
    }
    out.line(&Line::new().dim(matrix.legend().join("  ")))
}

fn as_json(matrix: &Matrix) -> Value {
    let row_json = |row: &Row| {
        let mut agents = json!({});
        for (agent, usage) in matrix.agents.iter().zip(&row.usages) {
            agents[agent] = json!({ "state": usage.word(), "reason": usage.reason() });
        }
        json!({
            "capability": row.capability.id(),
            "name": row.name,
            "file": form::file(row.file.as_deref()),
            "differs": row.differs(),
            "agents": agents,
        })
    };
    json!({
        "agents": matrix.agents,
        "would_not_start": matrix.stopped.iter().map(stopped_json).collect::<Value>(),
        "differences": matrix.drifts.iter().map(drift_json).collect::<Value>(),
        "rows": matrix.rows.iter().map(row_json).collect::<Value>(),
    })
}

fn stopped_json(stopped: &Stopped) -> Value {
    json!({
        "agent": stopped.agent,
        "message": stopped.message,
        "file": form::file(stopped.file.as_deref()),
        "line": stopped.line,
    })
}

fn drift_json(drift: &Drift) -> Value {
    let mut object = entry_json(drift.entry());
    object["left_agents"] = json!(drift.agents[LEFT]);
    object["right_agents"] = json!(drift.agents[RIGHT]);
    object["advice"] = json!(drift.advice);
    object
}
