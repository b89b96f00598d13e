//! Warns of invisible text in the files whose words reach the model, for every target alike.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use crate::environment::Environment;
use crate::formats::invisible::{self, Invisible, Kind};
use crate::model::{Capability, Code, Diagnostic, Place, Report, Source, Span};

/// Past this many in one file, the last warning counts the rest.
const WARNINGS_PER_FILE: usize = 10;
const LONGEST_QUOTE: usize = 300;

/// The warnings for all instruction files, skills, commands, agents and rules of `report`. Those that are not in use
/// count too, since accepting one question may switch them on.
pub fn warnings(env: &Environment, report: &Report) -> Vec<Diagnostic> {
    let mut files: Vec<&Path> = Vec::new();
    for item in &report.items {
        if is_read_by_the_model(item.capability) {
            files.extend(item.file.as_deref());
        }
    }
    // An imported file may be in the prompt without being an item.
    if let Some(prompt) = &report.prompt {
        files.extend(prompt.parts.iter().filter_map(|part| part.file.as_deref()));
    }

    let mut warnings = Vec::new();
    let mut seen = HashSet::default();
    for file in files {
        let is_new = seen.insert(env.file_key(file));
        if is_new && let Ok(source) = env.read_again(&env.first_name_of(file)) {
            warnings.extend(warnings_for(&source));
        }
    }
    warnings
}

fn is_read_by_the_model(capability: Capability) -> bool {
    matches!(
        capability,
        Capability::Skills
            | Capability::Commands
            | Capability::SlashCommands
            | Capability::Agents
            | Capability::Rules
            | Capability::ContextFiles
            | Capability::SystemPrompt
            | Capability::Prompts
            | Capability::Instructions
            | Capability::Knowledge
            | Capability::Workflows
    )
}

/// One warning for each line, the gravest first.
pub fn warnings_for(source: &Arc<Source>) -> Vec<Diagnostic> {
    let found = invisible::find(source.text());
    let line_of = |stretch: &Invisible| source.line_of(stretch.range.start);
    let mut lines: Vec<&[Invisible]> = found
        .chunk_by(|one, next| line_of(one) == line_of(next))
        .collect();
    lines.sort_by_cached_key(|line| {
        std::cmp::Reverse(line.iter().map(|stretch| stretch.kind).max())
    });

    let reported = lines.iter().take(WARNINGS_PER_FILE);
    let mut warnings: Vec<Diagnostic> = reported.filter_map(|line| warning(source, line)).collect();
    let more = lines.len() - warnings.len();
    if more > 0
        && let Some(last) = warnings.last_mut()
    {
        last.message.push_str(&format!(
            "; more lines of this file have invisible text ({more})"
        ));
    }
    warnings
}

fn warning(source: &Arc<Source>, line: &[Invisible]) -> Option<Diagnostic> {
    let gravest = line
        .iter()
        .min_by_key(|stretch| std::cmp::Reverse(stretch.kind))?;
    let text_of = |stretch: &Invisible| &source.text()[stretch.range.clone()];
    let first = u32::from(text_of(gravest).chars().next()?);
    // A message can be spread over a line, a letter at a time.
    let hidden: String = line.iter().map(text_of).collect();

    let message = match invisible::spelled_out(&hidden) {
        Some(mut words) => {
            if words.len() > LONGEST_QUOTE {
                words.truncate(LONGEST_QUOTE);
                words.push('…');
            }
            format!("invisible tag characters say \"{words}\"")
        }
        None if gravest.kind == Kind::Direction => {
            format!(
                "an invisible control (U+{first:04X}) changes the order in which this line is displayed"
            )
        }
        None => match hidden.chars().count() {
            1 => format!("this line has an invisible character (U+{first:04X})"),
            count => format!("this line has {count} invisible characters, such as U+{first:04X}"),
        },
    };
    let help = "The model reads what a person who reviews this file does not see. Delete it unless you know why it is there.";
    let place = Place::new(source, Span::from(gravest.range.clone()));
    Some(
        Diagnostic::warning(Code::InvisibleText, message)
            .at(place)
            .help(help),
    )
}
