//! Finds where the agents in use here have drifted apart: they get different instructions, or
//! different servers under one name.
//!
//! Agents that agree form a group. The first group is that of the agent being inspected, and each
//! other group is compared with it, so there is at most one difference for each agent.

mod instructions;
mod joining;
mod servers;

use crate::against::Reading;
use crate::inspect::Inspector;
use crate::parallel;
use crate::present::compare::Matrix;
use crate::targets::{Target, UsageError, detect};

/// One agent, with what it reads.
struct Agent {
    id: &'static str,
    inspector: Inspector,
    reading: Reading,
}

/// Compares the `named` agents, or if there are none, all that are in use here.
pub fn compare(inspector: &Inspector, named: &[&'static dyn Target]) -> Result<Matrix, UsageError> {
    let mut targets = named.to_vec();
    if named.is_empty() {
        for found in detect(&inspector.env) {
            if found.is_present() && !found.target.info().compared.is_empty() {
                targets.push(found.target);
            }
        }
    }
    let agents = parallel::map(&targets, |&target| {
        let inspector = inspector.switched_to(target);
        Ok(Agent {
            id: target.info().id,
            reading: Reading::of_prompt(&inspector)?,
            inspector,
        })
    });
    let agents = agents
        .into_iter()
        .collect::<Result<Vec<Agent>, UsageError>>()?;

    let mut in_order: Vec<&Agent> = agents.iter().collect();
    if named.is_empty() {
        in_order.sort_by_key(|agent| agent.id != inspector.target.info().id);
    }
    let mut drifts = instructions::drifts(&in_order);
    drifts.extend(servers::drifts(&in_order));
    let mut reports = Vec::new();
    for agent in &agents {
        reports.push((agent.inspector.target.info(), &agent.reading.report));
    }
    Ok(Matrix::of(&reports, drifts))
}

/// The agents that have the same thing.
struct Group<T> {
    agents: Vec<&'static str>,
    /// That of the first of them.
    version: T,
}

impl<T> Group<T> {
    /// Puts each agent into the first group that it `agrees` with.
    fn all(versions: Vec<(&'static str, T)>, agrees: impl Fn(&T, &T) -> bool) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for (agent, version) in versions {
            match groups
                .iter_mut()
                .find(|group| agrees(&group.version, &version))
            {
                Some(group) => group.agents.push(agent),
                None => groups.push(Self {
                    agents: vec![agent],
                    version,
                }),
            }
        }
        groups
    }
}
