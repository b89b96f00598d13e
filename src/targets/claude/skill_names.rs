//! Which skill or command answers to a name.
//!
//! The strongest of a name wins, with two exceptions. A skill with `paths` comes after all others.
//! And the model passes over what is hidden from it, so it may get another than you do.
//!
//! A `name` field gives a skill a second name, if that is still free.

use std::collections::HashSet;

use foldhash::HashMap;

use super::definitions::remark;
use super::plugins;
use super::skills::Candidate;
use crate::model::{Item, State};
use crate::shell::is_in;

/// The commands and skills that come with Claude Code, as far as they were tried.
const BUILT_IN: &str = "\
    add-dir agents auto-mode-setup autocompact background batch branch btw bug cd claude-api clear \
    code-review color compact config context copy dataviz debug deep-research diff doctor effort \
    exit export fast feedback fewer-permission-prompts focus fork goal heapdump help hooks ide init \
    insights keybindings keybindings-help list-agents login logout loop mcp memory mobile model \
    output-style passes permissions plan plugin plugin-authoring powerup radio recap release-notes \
    reload-plugins reload-skills rename resume rewind run run-skill-generator sandbox \
    security-review simplify skills status statusline stickers tasks team-onboarding \
    terminal-setup theme tui update-config usage verify workflow-authoring workflows";

/// Shadows the losers and decides which second names count. The strongest comes first.
pub fn settle(candidates: &mut [Candidate]) {
    let mut order: Vec<&mut Candidate> = candidates.iter_mut().collect();
    order.retain(|it| it.item.is_active());
    order.sort_by_cached_key(|it| it.awaited_paths().is_some());
    shadow_losers(&mut order);

    let at_start = order.iter().filter(|it| it.awaited_paths().is_none());
    let mut taken: HashSet<String> = at_start.map(|it| it.item.name.clone()).collect();
    for candidate in order {
        settle_alias(candidate, &mut taken);
    }
}

fn shadow_losers(order: &mut [&mut Candidate]) {
    let mut winners: HashMap<String, usize> = HashMap::default();
    for index in 0..order.len() {
        let (earlier, rest) = order.split_at_mut(index);
        let candidate = &mut *rest[0];
        let position = winners.entry(candidate.item.name.clone()).or_insert(index);
        let Some(winner) = earlier.get(*position) else {
            continue;
        };
        let waits = candidate.awaited_paths().is_some();
        if winner.is_hidden_from_model() && !candidate.is_hidden_from_model() && !waits {
            let sentence = "Only the model gets this one. Your slash command runs a stronger one \
                            of this name, which is hidden from the model.";
            remark(&mut candidate.item, sentence);
            *position = index;
            continue;
        }
        let reason = if waits && winner.awaited_paths().is_none() {
            "A skill with paths gives way to any skill or command of its name that has none."
        } else {
            precedence(&candidate.item, &winner.item)
        };
        candidate.item.deactivate(State::Shadowed, reason);
        candidate.item.shadowed_by.clone_from(&winner.item.file);
    }
}

fn precedence(loser: &Item, winner: &Item) -> &'static str {
    if winner.provider == plugins::PROVIDER {
        "Among plugins, a command beats a skill of its name, and an earlier one a later."
    } else if loser.provider == plugins::PROVIDER {
        "Your own beats a plugin's of the same full name."
    } else if loser.capability == winner.capability {
        "Managed beats user, user beats project, and a nearer folder beats a farther one."
    } else {
        "A skill at any level beats a command of its name."
    }
}

/// The item keeps an alias that has no effect, so that a search for it finds the reason.
fn settle_alias(candidate: &mut Candidate, taken: &mut HashSet<String>) {
    let is_hidden_from_user = candidate.is_hidden_from_user();
    let item = &mut candidate.item;
    let Some(alias) = item.alias.take() else {
        return;
    };
    if alias == item.name || alias.contains(char::is_whitespace) {
        return;
    }
    item.alias = Some(alias.clone());
    if !item.is_active() {
        return;
    }
    if is_in(BUILT_IN, &alias) || !taken.insert(alias.clone()) {
        let sentence = format!("Its name field has no effect, because /{alias} is taken.");
        remark(item, &sentence);
        return;
    }
    if !is_hidden_from_user {
        let sentence = format!("Its name field makes its slash command /{alias}.");
        remark(item, &sentence);
    }
    // A name with other signs works, but the model is not told of it.
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | ':');
    if alias.chars().all(is_plain) {
        candidate.listed_alias = Some(alias);
    }
}
