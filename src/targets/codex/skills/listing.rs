//! The list of skills in the prompt. Their bodies are read only when they are used.

use super::Skill;
use crate::model::{Level, Node, Part, Prompt};
use crate::targets::codex::features;

/// In characters, with the three dots that mark a cut.
const MAX_DESCRIPTION: usize = 1024;

pub fn list_in(prompt: &mut Prompt, settings: &Node, skills: &[Skill]) {
    if settings.bool_at("skills.include_instructions") == Some(false) {
        return;
    }
    let what = "how to use skills, and the bundled ones";
    prompt.paragraph(Part::placeholder("Codex", what));

    let mut listed: Vec<&Skill> = skills.iter().filter(|skill| !skill.is_hidden).collect();
    if listed.is_empty() {
        return;
    }
    listed.sort_by_key(|&skill| (rank(skill.level), &skill.name, &skill.path));
    let has_descriptions = !features::is_on(settings, "omit_skill_descriptions");
    for skill in listed {
        prompt.append("\n");
        prompt.push(entry(skill, has_descriptions));
    }
    let note = if has_descriptions {
        "Codex adds each skill's path, and shortens the descriptions further if the list is too \
         long for the model."
    } else {
        "Codex lists skills by name and path alone, unless features.omit_skill_descriptions is \
         false. The paths are left out here."
    };
    prompt.notes.push(note.to_owned());
}

fn rank(level: Level) -> u8 {
    match level {
        Level::Managed => 0,
        Level::Project => 1,
        Level::User => 2,
    }
}

fn entry(skill: &Skill, has_description: bool) -> Part {
    let mut text = format!("- {}:", skill.name);
    let mut cut = None;
    if has_description {
        text.push(' ');
        if skill.description.chars().count() > MAX_DESCRIPTION {
            text.extend(skill.description.chars().take(MAX_DESCRIPTION - 3));
            text.push_str("...");
            cut = Some(format!(
                "Codex cuts a description at {MAX_DESCRIPTION} characters."
            ));
        } else {
            text.push_str(&skill.description);
        }
    }
    let label = format!("skill {}", skill.name);
    let mut part = Part::from_value(label, Some(skill.header.clone()), text);
    part.cut = cut;
    part
}
