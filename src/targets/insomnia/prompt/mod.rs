//! The system prompt: the instruction's template, then up to four closing sections.
//!
//! Each section is a template from a prompt pack that prints one variable:
//!
//! ```text
//! <the instruction>
//!
//! ---
//! ## Working boundaries            working_boundaries_section
//!
//! Readable:                        its variable, scope_summary
//!   - /home/me/project
//! ```

mod agents_md;
mod packs;
mod variables;

use std::collections::BTreeMap;

use super::manifest::Cascade;
use super::residents::Residents;
use super::scope::Scope;
use super::templates::{Engine, FailureKind, Fault, Rendering, Template, Variables};
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Part, PartKind, Place, Prompt};
use packs::PackKey;

const INSTRUCTION: &str = "worker.instruction";

pub fn render(
    loader: &mut Loader,
    cascade: &Cascade,
    scope: &Scope,
    residents: Residents,
) -> Prompt {
    let mut writer = Writer {
        engine: Engine::new(loader.env, cascade),
        sections: packs::load(loader, cascade),
        prompt: Prompt::default(),
        loader,
    };
    writer.compile_sections();
    writer.add_instruction();

    let boundaries = without_last_break(scope.summary());
    writer.add_section(
        PackKey::WorkingBoundariesSection,
        "scope_summary",
        &boundaries,
    );
    let agents_md = agents_md::read(writer.loader);
    writer.add_section(PackKey::AgentsMdSection, "agents_md", agents_md.as_slice());
    let knowledge = without_last_break(residents.knowledge);
    writer.add_section(PackKey::ResidentKnowledgeSection, "entries", &knowledge);
    let workflows = without_last_break(residents.workflows);
    writer.add_section(PackKey::ResidentWorkflowsSection, "entries", &workflows);

    let mut prompt = writer.prompt;
    trim_end(&mut prompt.parts);
    if prompt
        .parts
        .iter()
        .any(|part| part.kind == PartKind::StandIn)
    {
        let note = "Parts marked stand-in have whyconf's wording, not insomnia's. --install DIR \
                    renders the real ones.";
        prompt.notes.push(note.into());
    }
    prompt
}

struct Writer<'l, 'e> {
    loader: &'l mut Loader<'e>,
    engine: Engine,
    sections: BTreeMap<PackKey, Template>,
    prompt: Prompt,
}

impl Writer<'_, '_> {
    /// `pod` compiles every winning template at its start, whether or not it will be used.
    fn compile_sections(&mut self) {
        for (key, template) in std::mem::take(&mut self.sections) {
            if let Some(fault) = self.engine.compile(&template) {
                let diagnostic = self.diagnose(fault);
                self.loader.emit(diagnostic);
            } else {
                self.sections.insert(key, template);
            }
        }
    }

    fn add_instruction(&mut self) {
        let settings = self.loader.settings();
        let setting = settings.at(INSTRUCTION).cloned().unwrap_or_default();
        match self.engine.open(&setting.bare()) {
            Ok(template) => {
                let variables = variables::of_instruction(self.loader);
                let rendering = self.engine.render(&template, variables, &[]);
                let parts = self.accept(rendering, &template, &[]);
                self.extend(parts);
            }
            Err(mut fault) => {
                fault.place = self.loader.report().place(setting.origin);
                let diagnostic = self.diagnose(fault).about(KeyPath::dotted(INSTRUCTION));
                self.loader.emit(diagnostic);
            }
        }
        match self.prompt.parts.last() {
            Some(last) if last.text.ends_with('\n') => {}
            Some(_) => self.prompt.append("\n"),
            None => {
                let empty = Part::new(PartKind::Builtin, "an empty instruction", "\n");
                self.prompt.push(empty);
            }
        }
    }

    /// Adds a section whose `variable` is the text of `content`. Without content there is none.
    fn add_section(&mut self, key: PackKey, variable: &str, content: &[Part]) {
        let Some(template) = self.sections.remove(&key) else {
            return;
        };
        if content.is_empty() {
            return;
        }
        let text: String = content.iter().map(|part| part.text.as_str()).collect();
        let variables = Variables::from([(variable.to_owned(), text.into())]);
        let rendering = self.engine.render(&template, variables, content);
        let mut parts = self.accept(rendering, &template, content);
        trim_end(&mut parts);
        self.prompt.append("\n");
        self.extend(parts);
        self.prompt.append("\n");
    }

    /// Reports the rendering's fault, if it has one, and returns its parts.
    fn accept(&mut self, rendering: Rendering, template: &Template, content: &[Part]) -> Vec<Part> {
        let mut outside = None;
        if template.kind() == PartKind::User {
            let mut inputs = rendering.included;
            inputs.extend(content.iter().filter_map(|part| part.file.clone()));
            outside = self.loader.first_outside(&inputs);
        }
        if let Some(fault) = rendering.fault {
            let place = outside.as_deref().map(Place::file);
            let diagnostic = self.diagnose(fault).see("the template uses", place);
            self.loader.emit(diagnostic);
        }
        let Some(outside) = outside else {
            return rendering.parts;
        };
        // A template can filter what it is given, or spell it out with its own text. So all that it
        // wrote counts as that file's, and is withheld with it.
        let text: String = rendering.parts.into_iter().map(|part| part.text).collect();
        let label = format!("{}, made from a file outside the project", template.name());
        let mut part = Part::new(PartKind::User, label, text);
        part.file = Some(outside);
        vec![part]
    }

    fn diagnose(&mut self, fault: Fault) -> Diagnostic {
        if fault.kind != FailureKind::Compile && self.prompt.error.is_none() {
            self.prompt.error = Some(format!("a template cannot be rendered: {}", fault.message));
        }
        let diagnostic = match fault.kind {
            FailureKind::Compile => Diagnostic::fatal(Code::Template, fault.message),
            FailureKind::Render => Diagnostic::error(Code::Template, fault.message).help(
                "pod starts, but fails at its first turn. The instruction knows date, time, \
                 datetime, cwd, language and tools.",
            ),
            FailureKind::Limit => Diagnostic::error(Code::Limit, fault.message).help(
                "The prompt is incomplete. pod has no such limit, and may hang or crash here.",
            ),
        };
        diagnostic.at(fault.place)
    }

    /// Adds `parts`, joining neighbours that have one source.
    fn extend(&mut self, parts: Vec<Part>) {
        // How many lines the last part has begun. Counting them anew each time would be quadratic.
        let mut begun_lines = None;
        for part in parts.into_iter().filter(|part| !part.text.is_empty()) {
            let line_count = part.text.lines().count();
            match (self.prompt.parts.last_mut(), &mut begun_lines) {
                (Some(last), Some(begun)) if can_join(last, *begun, &part) => {
                    // A line that is already open keeps the source that it began with.
                    let continued = usize::from(!last.text.ends_with('\n'));
                    last.lines.extend(part.lines.iter().skip(continued));
                    last.text.push_str(&part.text);
                    *begun += line_count - continued;
                }
                _ => {
                    begun_lines = Some(line_count);
                    self.prompt.push(part);
                }
            }
        }
    }
}

/// Line numbers can be appended only to a part that has one for each of its `line_count` lines.
fn can_join(last: &Part, line_count: usize, next: &Part) -> bool {
    let has_same_source =
        last.label == next.label && last.file == next.file && last.kind == next.kind;
    has_same_source && (last.file.is_none() || last.lines.len() == line_count)
}

/// A list of lines as the value of a variable, which does not end in a line break.
fn without_last_break(mut lines: Vec<Part>) -> Vec<Part> {
    if let Some(last) = lines.last_mut() {
        last.text.pop();
    }
    lines
}

/// Strips spaces and line feeds from the end. Tabs and carriage returns stay.
fn trim_end(parts: &mut Vec<Part>) {
    while let Some(last) = parts.pop() {
        let length = last.text.trim_end_matches([' ', '\n']).len();
        if length > 0 {
            parts.push(last.slice(0..length));
            return;
        }
    }
}
