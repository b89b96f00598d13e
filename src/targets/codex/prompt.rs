//! Puts the user's texts in the order in which the model gets them.

use std::path::Path;

use super::instructions::Instructions;
use super::skills::{self, Skill};
use crate::cascade::Loader;
use crate::model::{MessageRole, Part, PartKind, Prompt};

pub fn render(loader: &Loader, instructions: Instructions, skills: &[Skill]) -> Prompt {
    let mut prompt = Prompt::default();
    prompt.paragraph(base_instructions(loader));

    prompt.begin_message(MessageRole::Developer);
    if let Some(part) = loader.part_from_setting("developer_instructions") {
        prompt.paragraph(part);
    }
    skills::list_in(&mut prompt, &loader.report().effective, skills);
    prompt.paragraph(Part::placeholder("Codex", "permissions and agent roles"));

    prompt.begin_message(MessageRole::User);
    let mut files = instructions.project;
    if let Some(global) = instructions.global {
        if !files.is_empty() {
            let separator = Part::new(PartKind::Builtin, "separator", "--- project-doc ---");
            files.insert(0, separator);
        }
        files.insert(0, global);
    }
    for part in files {
        // Two line breaks are added even if the text before ends in some.
        prompt.append("\n\n");
        prompt.push(part);
    }
    let note = "The AGENTS.md files go in one user message, after the system and developer \
                messages.";
    prompt.notes.push(note.to_owned());
    prompt
}

fn base_instructions(loader: &Loader) -> Part {
    let key = "model_instructions_file";
    if let Some(path) = loader.report().effective.str_at(key).map(Path::new)
        && let Ok(source) = loader.env.read(path)
    {
        return Part::from_file(key, path, source.text()).trimmed();
    }
    match loader.part_from_setting("instructions") {
        Some(part) => part,
        None => Part::placeholder("Codex", "the model's base instructions"),
    }
}
