//! Puts the user's texts in the order in which the model gets them.

use super::front_matter::Listed;
use super::instructions::InstructionFile;
use super::layers::Launch;
use super::{Found, trust};
use crate::model::{MessageRole, Part, PartKind, Prompt};

/// Where a replaced system prompt wants the two lists.
const AGENTS_SLOT: &str = "${SubAgents}";
const SKILLS_SLOT: &str = "${AgentSkills}";

pub fn render(launch: &Launch, found: &Found) -> Prompt {
    let mut prompt = Prompt::default();
    match &found.instructions.system_prompt {
        Some(own) => add_own_system_prompt(&mut prompt, own, found),
        None => {
            prompt.paragraph(Part::placeholder("Gemini", "its system prompt"));
            add_agents(&mut prompt, &found.agents);
            add_skills(&mut prompt, &found.skills);
        }
    }
    for file in &found.instructions.global {
        add_file(&mut prompt, file);
    }
    for part in &mut prompt.parts {
        join_blank_lines(part);
    }

    prompt.begin_message(MessageRole::User);
    for file in &found.instructions.contextual {
        add_file(&mut prompt, file);
    }
    let note = "Files of extensions and of the project go in the first user message. Those in \
                subfolders load later, on demand. Gemini's own skills and agents are left out.";
    prompt.notes.push(note.to_owned());
    if launch.distrust.is_some() {
        let note = format!("The folder is untrusted. {}", trust::KINDS_OF_RUN);
        prompt.notes.push(note);
    }
    prompt
}

/// The lists appear only where the file has a slot for them.
fn add_own_system_prompt(prompt: &mut Prompt, own: &Part, found: &Found) {
    // Each list is shown once, so that a file full of slots stays small.
    let mut slots = Vec::new();
    for slot in [AGENTS_SLOT, SKILLS_SLOT] {
        match own.text.find(slot) {
            Some(start) => slots.push((start, slot)),
            None => {
                let note = format!("Your system prompt has no {slot}, so that list is left out.");
                prompt.notes.push(note);
            }
        }
    }
    slots.sort_unstable();
    let mut done = 0;
    for (start, slot) in slots {
        prompt.push(own.slice(done..start));
        if slot == AGENTS_SLOT {
            add_agents(prompt, &found.agents);
        } else {
            add_skills(prompt, &found.skills);
        }
        done = start + slot.len();
    }
    prompt.push(own.slice(done..own.text.len()));
    prompt.parts.retain(|part| !part.text.is_empty());
}

fn add_agents(prompt: &mut Prompt, agents: &[Listed]) {
    add_heading(prompt, "Agents that can take a task:", agents);
    for agent in agents {
        add_entry(prompt, &agent.name, agent);
    }
}

fn add_skills(prompt: &mut Prompt, skills: &[Listed]) {
    add_heading(prompt, "Skills that can be activated:", skills);
    for skill in skills {
        let title = format!("{} ({})", skill.name, skill.file.display());
        add_entry(prompt, &title, skill);
    }
}

fn add_heading(prompt: &mut Prompt, heading: &str, entries: &[Listed]) {
    if !entries.is_empty() {
        prompt.paragraph(Part::new(PartKind::StandIn, "heading", heading));
    }
}

fn add_entry(prompt: &mut Prompt, title: &str, entry: &Listed) {
    let description = entry.description.trimmed();
    prompt.append("\n");
    let title = format!("- {title}: ");
    prompt.push(Part::new(PartKind::StandIn, &description.label, title));
    prompt.push(description);
}

/// The text is trimmed, and framed by two lines that name the file.
fn add_file(prompt: &mut Prompt, file: &InstructionFile) {
    let has_text = |part: &Part| !part.text.trim().is_empty();
    let first = file.parts.iter().position(has_text);
    let last = file.parts.iter().rposition(has_text);
    let (Some(first), Some(last)) = (first, last) else {
        return;
    };
    let path = file.path.display();
    let frame = |text| Part::new(PartKind::Builtin, "frame", text);
    prompt.paragraph(frame(format!("--- Context from: {path} ---\n")));
    for index in first..=last {
        let part = &file.parts[index];
        let mut kept = 0..part.text.len();
        if index == first {
            kept.start = part.text.len() - part.text.trim_start().len();
        }
        if index == last {
            kept.end = part.text.trim_end().len();
        }
        prompt.push(part.slice(kept));
    }
    prompt.append("\n");
    prompt.push(frame(format!("--- End of Context from: {path} ---")));
}

/// In the system message, several blank lines in a row become one.
fn join_blank_lines(part: &mut Part) {
    if !part.text.contains("\n\n\n") {
        return;
    }
    let mut text = String::new();
    let mut lines = Vec::new();
    for (index, line) in part.text.split_inclusive('\n').enumerate() {
        if line != "\n" || !text.ends_with("\n\n") {
            text.push_str(line);
            lines.extend(part.lines.get(index));
        }
    }
    part.text = text;
    part.lines = lines;
}
