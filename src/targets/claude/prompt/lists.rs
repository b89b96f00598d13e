//! The lists of agents and skills, with one line and one part for each:
//!
//! ```text
//! - reviewer: Reviews a change. (Tools: Read, Grep)
//! - deploy (ship): Deploys the shop. - When asked to release.
//! - lint
//! ```

use super::add_heading;
use crate::cascade::Loader;
use crate::discover::Document;
use crate::model::{Capability, Code, Diagnostic, Node, Part, PartKind, Prompt};
use crate::targets::claude::agents::Agent;
use crate::targets::claude::definitions::{OWN, listing_order};
use crate::targets::claude::instructions::auto_memory;
use crate::targets::claude::permissions::current_name;
use crate::targets::claude::skills::{Offer, Skill, shortened, written_description};
use crate::targets::claude::{front_matter, settings};

/// The characters that fill the context of the default model. A smaller context holds fewer.
const CONTEXT_CHARACTERS: f64 = 3_000_000.0;
/// About what the built-in skills take of the list. Their descriptions are never left out.
const BUILT_IN_CHARACTERS: usize = 6_300;
const DEFAULT_BUDGET_FRACTION: f64 = 0.01;
const DEFAULT_MAX_DESCRIPTION: f64 = 1536.0;

pub fn add_agents(loader: &Loader, prompt: &mut Prompt, mut agents: Vec<&Agent>) {
    if agents.is_empty() {
        return;
    }
    add_heading(prompt, "agents, listed among the built-in ones");
    agents.sort_by_cached_key(|agent| listing_order(&agent.item.name));
    let is_memory_on = auto_memory::is_on(loader);
    for Agent { item, document } in agents {
        let mut description = item.description.clone();
        if item.provider == OWN {
            description = description.replace("\\n", "\n");
        }
        if description.is_empty() {
            description = "[a stock description]".to_owned();
        }
        let tools = tools(&document.header, is_memory_on);
        let text = format!("- {}: {description} (Tools: {tools})\n", item.name);
        let mut part = entry(document, format!("agent {}", item.name), text);
        if item.description.is_empty() {
            part.kind = PartKind::StandIn;
        }
        prompt.push(part);
    }
}

/// The names under `key`, or `None` if the key is missing or holds a star.
fn tool_names<'h>(header: &'h Node, key: &str) -> Option<Vec<&'h str>> {
    header.get(key)?;
    let mut names = Vec::new();
    for list in header.strings_at(key) {
        // Commas and spaces separate names, but not inside `Bash(git add:*)`.
        let mut is_in_brackets = false;
        names.extend(list.split(|sign| {
            if matches!(sign, '(' | ')') {
                is_in_brackets = sign == '(';
            }
            matches!(sign, ',' | ' ') && !is_in_brackets
        }));
    }
    names.retain(|name| !name.is_empty());
    (!names.contains(&"*")).then_some(names)
}

/// Whether an agent has `tool`, and may use it on `name` if its entry reads `Agent(a, b)`.
pub fn may_use(agent: &Agent, tool: &str, name: Option<&str>) -> bool {
    let header = &agent.document.header;
    let refused = tool_names(header, "disallowedTools").unwrap_or_default();
    if refused.iter().any(|entry| current_name(entry) == tool) {
        return false;
    }
    let Some(listed) = tool_names(header, "tools") else {
        return true;
    };
    listed.iter().any(|entry| {
        let (listed_tool, limits) = entry.split_once('(').unwrap_or((entry, ""));
        let mut names = limits.trim_end_matches(')').split(',').map(str::trim);
        let is_within_limits =
            limits.is_empty() || name.is_none_or(|name| names.any(|it| it == name));
        current_name(listed_tool) == tool && is_within_limits
    })
}

fn tools(header: &Node, is_memory_on: bool) -> String {
    let mut listed = tool_names(header, "tools");
    let has_memory = matches!(header.str_at("memory"), Some("user" | "project" | "local"));
    if let Some(listed) = &mut listed
        && has_memory
        && is_memory_on
    {
        for needed in ["Write", "Edit", "Read"] {
            if !listed.contains(&needed) {
                listed.push(needed);
            }
        }
    }
    let mut allowed = listed.unwrap_or_default();
    let refused = tool_names(header, "disallowedTools").unwrap_or_default();
    if !allowed.is_empty() {
        allowed.retain(|name| !refused.contains(name));
        return if allowed.is_empty() {
            "None".to_owned()
        } else {
            allowed.join(", ")
        };
    }
    if refused.is_empty() {
        return "All tools".to_owned();
    }
    format!("All tools except {}", refused.join(", "))
}

/// Every name is listed. The descriptions are then added in order, each if it still fits.
pub fn add_skills(loader: &mut Loader, prompt: &mut Prompt, skills: &[Skill]) {
    let offered: Vec<&Skill> = skills
        .iter()
        .filter(|it| it.offer != Offer::Hidden)
        .collect();
    if offered.is_empty() {
        return;
    }
    add_heading(
        prompt,
        "skills and commands, listed before the built-in ones",
    );
    let budget = budget(loader);
    let names: usize = offered.iter().map(|skill| name_line(skill).len() + 1).sum();
    let mut room = budget.saturating_sub(BUILT_IN_CHARACTERS + names);
    let max_length = number(loader, "skillListingMaxDescChars", DEFAULT_MAX_DESCRIPTION) as usize;

    let mut left_out = 0;
    for skill in offered {
        let mut text = name_line(skill);
        let mut cut = None;
        if skill.offer == Offer::Described {
            let (description, is_shortened) = description(skill, max_length);
            let length = ": ".len() + description.chars().count();
            if length > room {
                left_out += 1;
                cut =
                    Some("The list of skills is full, so this description is left out.".to_owned());
            } else {
                room -= length;
                text = format!("{text}: {description}");
                if is_shortened {
                    cut = Some(format!(
                        "Its description is cut to {max_length} characters."
                    ));
                }
            }
        }
        let kind = if skill.capability == Capability::Skills {
            "skill"
        } else {
            "command"
        };
        let mut part = entry(
            &skill.document,
            format!("{kind} {}", skill.name),
            text + "\n",
        );
        part.cut = cut;
        prompt.push(part);
    }
    if left_out > 0 {
        warn_of_full_list(loader, left_out, budget);
    }
}

fn warn_of_full_list(loader: &mut Loader, left_out: usize, budget: usize) {
    let loss = match left_out {
        1 => "about 1 loses its description".to_owned(),
        _ => format!("about {left_out} lose their descriptions"),
    };
    let message = format!("the list of skills is full, so {loss}");
    let help = format!(
        "It holds {budget} characters with the default model, and fewer with a smaller context. \
         Which descriptions stay may change with use. skillListingBudgetFraction gives it more room."
    );
    loader.emit(Diagnostic::warning(Code::TooLarge, message).help(help));
}

fn number(loader: &Loader, key: &str, default: f64) -> f64 {
    let setting = loader.report().effective.get(key);
    setting.and_then(Node::as_f64).unwrap_or(default)
}

fn budget(loader: &Loader) -> usize {
    let variable = settings::variable(loader, "SLASH_COMMAND_TOOL_CHAR_BUDGET");
    if let Some(characters) = variable.and_then(|text| text.parse().ok()) {
        return characters;
    }
    let fraction = number(
        loader,
        "skillListingBudgetFraction",
        DEFAULT_BUDGET_FRACTION,
    );
    (fraction * CONTEXT_CHARACTERS) as usize
}

fn name_line(skill: &Skill) -> String {
    match &skill.alias {
        Some(label) => format!("- {} ({label})", skill.name),
        None => format!("- {}", skill.name),
    }
}

/// On one line, and whether it had to be shortened.
fn description(skill: &Skill, max_length: usize) -> (String, bool) {
    let mut text = skill.description.clone();
    if let Some(occasion) = front_matter::text(&skill.document.header, "when_to_use") {
        text = format!("{text} - {occasion}");
    }
    let mut pieces: Vec<&str> = text.trim_end().split(char::is_control).collect();
    pieces.retain(|piece| !piece.is_empty());
    let whole = pieces.join(" ");
    let short = shortened(&whole, max_length, "…");
    let is_too_long = short.is_some();
    let text = short.unwrap_or(whole);
    (text.replace('<', "&lt;").replace('>', "&gt;"), is_too_long)
}

/// A part whose every line is traced to the line that holds the description.
fn entry(document: &Document, label: String, text: String) -> Part {
    let source = &document.source;
    let line = if written_description(&document.header).is_some()
        && let Some(line) = front_matter::line_of_key(document, "description")
    {
        line
    } else {
        source.line_of(front_matter::body_start(source.text()))
    };
    let mut part = Part::from_file(label, source.path.as_deref().unwrap_or("".as_ref()), text);
    part.lines.fill(line);
    part
}
