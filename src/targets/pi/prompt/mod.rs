//! The system prompt.
//!
//! It is rendered from the templates of the user's own install. Without one, outlines of ours put
//! the user's text in the same order, between placeholders.
//!
//! A brand decides which templates there are and what they are given. It does so through a
//! [`Composer`], whose methods supply what all brands have in common.

mod clean_up;
mod contributions;
mod engine;
mod launcher;
mod machine;
mod memory;
pub mod nested;
mod slots;
mod tools;

use std::sync::Arc;

use serde_json::Value as Json;

use super::Launch;
use super::discovery::Found;
use super::install::TemplateText;
use crate::capped::Worker;
use crate::cascade::Loader;
use crate::environment::ReadError;
use crate::model::{Code, Diagnostic, Node, Part, PartKind, Place, Prompt, Source};
pub use clean_up::{BlankLines, Blocks};
pub use engine::Rendering;
use engine::{Fault, render_directly};
pub use launcher::LauncherFiles;
pub use nested::NestedFiles;
use slots::Slots;
pub use tools::{Tool, When};

pub struct PromptRules {
    /// The paths of all the templates that `compose` may ask for.
    pub templates: &'static [&'static str],
    pub blank_lines: BlankLines,
    /// Whether the custom template prints the `SYSTEM.md` that the providers find.
    pub prints_discovered_system_prompt: bool,
    pub nested_files: NestedFiles,
    pub compose: fn(&mut Composer),
}

/// One of the program's templates, and our outline of it.
#[derive(Clone, Copy)]
pub struct Template {
    /// Below the package's folder of templates.
    pub path: &'static str,
    pub outline: &'static str,
    /// An install that lacks a required template is reported. For another, the outline will do.
    pub is_required: bool,
}

/// The prompt under construction.
pub struct Composer<'a, 'e> {
    pub loader: &'a mut Loader<'e>,
    pub launch: &'a Launch,
    pub found: &'a Found,
    pub files: &'a LauncherFiles,
    pub settings: Arc<Node>,
    pub slots: Slots,
    pub prompt: Prompt,
    worker: Worker<Rendering>,
    /// A required template was not to be had from any install.
    lacks_install: bool,
}

pub fn render(
    loader: &mut Loader,
    launch: &Launch,
    found: &Found,
    files: &LauncherFiles,
) -> Prompt {
    let mut composer = Composer {
        settings: loader.settings(),
        loader,
        launch,
        found,
        files,
        slots: Slots::default(),
        prompt: Prompt::default(),
        worker: Worker::default(),
        lacks_install: false,
    };
    (launch.brand.prompt.compose)(&mut composer);
    if composer.lacks_install {
        let note = launch.install().why_no_templates(launch.brand);
        composer.prompt.notes.insert(0, note);
    }
    composer.prompt
}

impl Composer<'_, '_> {
    pub fn note(&mut self, note: impl Into<String>) {
        self.prompt.notes.push(note.into());
    }

    /// Whether a variable asks for no system prompt at all.
    pub fn is_nulled(&mut self) -> bool {
        let is_nulled = self.launch.variables.get("NULL_PROMPT") == Some("true");
        if is_nulled {
            self.note("NULL_PROMPT=true empties the rendered part.");
        }
        is_nulled
    }

    /// Stands for text of the program's that is described by `what`.
    pub fn placeholder(&self, what: &str) -> Part {
        Part::placeholder(self.launch.brand.name, what)
    }

    /// The value that makes a template print such a placeholder.
    pub fn placeholder_slot(&mut self, what: &str) -> String {
        self.slots.add(vec![self.placeholder(what)])
    }

    /// Adds parts to the prompt, after a blank line.
    pub fn add_block(&mut self, parts: Vec<Part>) {
        let mut parts = parts.into_iter();
        if let Some(first) = parts.next() {
            self.prompt.paragraph(first);
        }
        for part in parts {
            self.prompt.push(part);
        }
    }

    /// Renders a template and cleans up the result. If the installed one fails, the outline takes
    /// its place, so that the user's text still shows.
    pub fn render(&mut self, template: Template, data: &Json) -> Vec<Part> {
        let name = self.launch.brand.name;
        let parts = self.render_installed(template, data).unwrap_or_else(|| {
            let own = Part::new(PartKind::Placeholder, format!("{name}'s own text"), "");
            // The outlines are ours, and do nothing but loop over the data.
            let text = render_directly(template.outline, data.clone()).unwrap_or_else(|fault| {
                self.prompt.error = Some(fault.message);
                String::new()
            });
            self.slots.fill(&text, &own)
        });
        clean_up::parts(&parts, self.launch.brand.prompt.blank_lines)
    }

    fn render_installed(&mut self, template: Template, data: &Json) -> Option<Vec<Part>> {
        let source = self.installed_text(template)?;
        let job = Rendering {
            template: source.text().to_owned(),
            data: data.clone(),
        };
        let (code, fault) = match self.worker.run(job, Arc::new(|()| ())) {
            Ok(Ok(text)) if self.slots.fit_in_memory(&text) => {
                let label = format!("{}'s template", self.launch.brand.name);
                let mut own = Part::new(PartKind::Builtin, label, "");
                own.file.clone_from(&source.path);
                return Some(self.slots.fill(&text, &own));
            }
            Ok(Ok(_)) => (Code::Limit, Fault::new(Slots::TOO_MUCH)),
            Ok(Err(fault)) => (Code::Template, fault),
            Err(stopped) => (Code::Limit, Fault::new(format!("it {stopped}"))),
        };
        let place = match fault.line {
            Some(line) => Place::on_line(&source, line),
            None => Place::new(&source, None),
        };
        self.fail(template, code, &fault.message, place);
        None
    }

    fn installed_text(&mut self, template: Template) -> Option<Arc<Source>> {
        match self
            .launch
            .install()
            .template(self.loader.env, template.path)
        {
            TemplateText::Found(source) => return Some(source),
            TemplateText::Unavailable => self.lacks_install |= template.is_required,
            TemplateText::Unreadable {
                error: ReadError::Missing,
                ..
            } if !template.is_required => {}
            TemplateText::Unreadable { file, error } => {
                self.fail(
                    template,
                    Code::Template,
                    &error.to_string(),
                    Place::file(&file),
                );
            }
        }
        None
    }

    fn fail(&mut self, template: Template, code: Code, why: &str, place: Place) {
        let message = format!(
            "{}'s template {} cannot be rendered: {why}",
            self.launch.brand.name, template.path
        );
        self.loader
            .emit(Diagnostic::error(code, &message).at(place));
        self.prompt.error.get_or_insert(message);
    }
}
