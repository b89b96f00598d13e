//! What the remaining subsystems do with their winners.

use std::path::PathBuf;

use super::modules::is_code;
use super::scan::{Spot, stem};
use super::{Candidate, Content, Discovery, Role};
use crate::cascade::first_wins;
use crate::environment::paths::name_of;
use crate::model::{Capability, Level};

impl Candidate {
    /// Context files are printed far ancestors first, and user files late.
    pub fn context_order(&self) -> i32 {
        if let Content::Text {
            depth: Some(depth), ..
        } = self.content
        {
            -depth
        } else {
            1
        }
    }
}

impl Discovery<'_, '_> {
    pub(super) fn filter_the_rest(&mut self) {
        self.filter_rules();
        self.filter_tools();

        let mut context_files: Vec<_> = self.active(Capability::ContextFiles).collect();
        context_files.sort_by_key(|file| file.context_order());
        let text_of = |file: &Candidate| {
            if let Content::Text { source, .. } = &file.content {
                Some(source.text().to_owned())
            } else {
                None
            }
        };
        first_wins(context_files.into_iter().rev(), text_of, |_, _| {
            "Of context files with the same text, only the last is kept.".into()
        });

        let mut prompts: Vec<_> = self.active(Capability::SystemPrompt).collect();
        prompts.sort_by_key(|prompt| prompt.item.level != Level::Project);
        first_wins(
            prompts,
            |_| Some(()),
            |_, _| "The project's file is used in place of the user's.".into(),
        );

        for capability in [
            Capability::Hooks,
            Capability::Prompts,
            Capability::Instructions,
            Capability::Extensions,
        ] {
            let note = format!(
                "Discovered, but a normal start of xcsh never loads {} this way.",
                capability.id()
            );
            self.active(capability)
                .for_each(|candidate| candidate.item.reason.clone_from(&note));
        }
    }

    fn filter_rules(&mut self) {
        for Candidate { item, content, .. } in self.active(Capability::Rules) {
            let Content::Rule(rule) = content else {
                continue;
            };
            match rule.role {
                Some(Role::Stream) => item.reason = "Fires when the model's output matches its condition. It is not in the prompt.".into(),
                Some(Role::AlwaysApply) => item.reason = "Always applies: its body is in the prompt.".into(),
                Some(Role::Rulebook) => item.reason = "In the rulebook: the prompt has its name and description only.".into(),
                None if rule.rescued => item.invalidate(
                    "Its front matter is not valid YAML (an unquoted * is the usual cause), so alwaysApply is read as a string and does not count.",
                ),
                None => item.invalidate("It has no description, alwaysApply or condition, so nothing uses it."),
            }
        }
    }

    fn filter_tools(&mut self) {
        let npm = Spot::new("npm-plugin", PathBuf::new(), Level::User);
        for path in self.npm_plugin_files("tools") {
            self.found
                .push(npm.candidate(Capability::Tools, stem(&name_of(&path)), &path));
        }
        for tool in self
            .active(Capability::Tools)
            .filter(|tool| !is_code(tool.path()))
        {
            tool.item
                .invalidate("Only .ts and .js files can be imported. It still takes the name from lower providers.");
        }
        first_wins(
            self.active(Capability::Tools),
            |tool| tool.item.file.clone(),
            |_, _| "This file is imported already.".into(),
        );
    }
}
