//! Context files and system prompts, once each place has its winner.

use super::{Candidate, Content, Discovery, imports};
use crate::cascade::first_wins;
use crate::model::{Capability, Level, Part, State};
use crate::targets::pi::prompt::Blocks;

pub struct ContextRules {
    pub user_file: UserFile,
    /// Whether `@PATH` is replaced by that file's text.
    pub has_imports: bool,
    pub repeats: Repeats,
}

/// Where the user's file is printed. The project's go from the farthest to the nearest.
#[derive(Clone, Copy)]
pub enum UserFile {
    First,
    Last,
}

/// When a file is left out in favour of a later one.
#[derive(Clone, Copy)]
pub enum Repeats {
    SameText,
    /// The later one has all its paragraphs, in a row.
    Contained,
}

impl ContextRules {
    /// Sorting by this gives the order of the prompt.
    pub fn position(&self, file: &Candidate) -> i32 {
        match (file.text_file().and_then(|file| file.depth), self.user_file) {
            (Some(depth), _) => -depth,
            (None, UserFile::First) => i32::MIN,
            (None, UserFile::Last) => 1,
        }
    }
}

impl Candidate {
    /// The text of a context file.
    pub fn context_parts(&self) -> Vec<Part> {
        let Some(file) = self.text_file() else {
            return Vec::new();
        };
        match &file.expanded {
            Some(parts) => parts.clone(),
            None => vec![Part::from_file(
                "context file",
                self.path(),
                file.source.text(),
            )],
        }
    }
}

impl Discovery<'_, '_> {
    pub(super) fn finish_context_files(&mut self) {
        let rules = &self.rules.context;
        if rules.has_imports {
            self.expand_imports();
        }
        let blank_lines = self.launch.brand.prompt.blank_lines;
        let mut files: Vec<_> = self.active(Capability::ContextFiles).collect();
        files.sort_by_key(|file| rules.position(file));
        match rules.repeats {
            Repeats::SameText => first_wins(
                files.into_iter().rev(),
                |file| Some(file.text_file()?.source.text().to_owned()),
                |_, _| "Of context files with the same text, only the last is kept.".into(),
            ),
            Repeats::Contained => {
                let blocks_of =
                    |file: &&mut Candidate| Blocks::of(&file.context_parts(), blank_lines);
                let blocks: Vec<Blocks> = files.iter().map(blocks_of).collect();
                shadow_contained(&mut files, &blocks);
            }
        }

        let mut prompts: Vec<_> = self.active(Capability::SystemPrompt).collect();
        prompts.sort_by_key(|prompt| prompt.item.level != Level::Project);
        first_wins(
            prompts,
            |_| Some(()),
            |_, _| "The project's file is used in place of the user's.".into(),
        );
    }

    fn expand_imports(&mut self) {
        for candidate in &mut self.found {
            if candidate.is_active(Capability::ContextFiles)
                && let Content::Text(file) = &mut candidate.content
                && file.source.text().contains('@')
            {
                file.expanded = Some(imports::expand(self.loader, &file.source));
            }
        }
    }
}

fn shadow_contained(files: &mut [&mut Candidate], blocks: &[Blocks]) {
    for index in 0..files.len() {
        let mut later = (index + 1..files.len()).rev();
        let Some(holder) = later.find(|&other| blocks[other].contains(&blocks[index])) else {
            continue;
        };
        let holder_file = files[holder].item.file.clone();
        let item = &mut files[index].item;
        let reason = "A later context file has all of its paragraphs, in a row.";
        item.deactivate(State::Shadowed, reason);
        item.shadowed_by = holder_file;
    }
}
