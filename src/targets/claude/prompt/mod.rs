//! Puts the prompt together from what the search for items has found. It has three messages:
//!
//! | role | holds |
//! | --- | --- |
//! | system | Claude Code's own text, or that of the agent in charge |
//! | user | the instruction files and the memory |
//! | system | the output style, the language, and the lists of agents and skills |

mod lists;

use super::Found;
use super::definitions::Definition;
use super::instructions::{Instructions, Loaded};
use super::{agents, front_matter};
use crate::cascade::Loader;
use crate::discover;
use crate::environment::paths;
use crate::model::{MessageRole, Part, PartKind, Prompt, Report, State};

const NAME: &str = "Claude Code";

pub(super) fn render(loader: &mut Loader, found: &Found) -> Prompt {
    let mut prompt = Prompt::default();
    let in_charge = agents::in_charge(loader.report(), &found.agents);
    match in_charge {
        Some(agent) => prompt.paragraph(body(agent, "agent in charge")),
        None => prompt.paragraph(Part::placeholder(
            NAME,
            "its system prompt, and its own skills and agents",
        )),
    }

    prompt.begin_message(MessageRole::User);
    add_instructions(loader, &mut prompt, &found.instructions);

    prompt.begin_message(MessageRole::System);
    if let Some(style) = &found.style {
        add_under_heading(&mut prompt, "the output style", body(style, "output style"));
    }
    if let Some(mut language) = loader.part_from_setting("language") {
        // Claude Code weaves the word into sentences of its own.
        language.kind = PartKind::StandIn;
        add_under_heading(&mut prompt, "the language to answer in", language);
    }
    // The agent in charge is told only of what its tools can start.
    let may_use = |tool, name| in_charge.is_none_or(|agent| lists::may_use(agent, tool, name));
    let agents = found.agents.iter();
    let offered = agents.filter(|it| may_use("Agent", Some(it.item.name.as_str())));
    lists::add_agents(loader, &mut prompt, offered.collect());
    if may_use("Skill", None) {
        lists::add_skills(loader, &mut prompt, &found.skills);
    }

    prompt.notes.extend(note_on_demand(loader.report()));
    prompt
}

/// A definition's text without its front matter.
fn body(definition: &Definition, label: &str) -> Part {
    let source = &definition.document.source;
    let range = front_matter::body_start(source.text())..source.text().len();
    Part::from_ranges(label, source, &[range]).trimmed()
}

fn add_under_heading(prompt: &mut Prompt, heading: &str, part: Part) {
    add_heading(prompt, heading);
    prompt.push(part);
}

/// Stands for the line with which Claude Code introduces what follows.
fn add_heading(prompt: &mut Prompt, heading: &str) {
    prompt.paragraph(Part::new(
        PartKind::Placeholder,
        "heading",
        format!("[{heading}]\n"),
    ));
}

fn add_instructions(loader: &Loader, prompt: &mut Prompt, instructions: &Instructions) {
    for file in &instructions.before_setting {
        add_file(prompt, file_part(file));
    }
    if let Some(part) = loader.part_from_setting("claudeMd")
        && !part.text.is_empty()
        && !instructions.are_all_off
    {
        add_under_heading(prompt, "contents of the managed setting claudeMd", part);
    }
    for file in &instructions.after_setting {
        add_file(prompt, file_part(file));
    }
    if let Some(memory) = &instructions.memory {
        let part = file_part(memory);
        let quoted = format!("> {}", part.text.replace('\n', "\n> "));
        add_file(prompt, part.with_text(quoted));
    }
}

fn file_part(file: &Loaded) -> Part {
    let mut part = Part::from_ranges(&file.label, &file.source, &file.kept).trimmed();
    part.cut.clone_from(&file.cut);
    part
}

fn add_file(prompt: &mut Prompt, part: Part) {
    let path = part.file.as_deref().map(paths::text_of).unwrap_or_default();
    add_under_heading(prompt, &format!("contents of {path}"), part);
}

fn note_on_demand(report: &Report) -> Option<String> {
    let states = report.items.iter().map(|item| item.state);
    let waiting = states.filter(|&state| state == State::OnDemand).count();
    if waiting == 0 {
        return None;
    }
    let folders = discover::MAX_SUBFOLDERS;
    Some(format!(
        "More files load on demand. `whyconf items` lists {waiting}, from at most {folders} folders."
    ))
}
