//! Renders `pod`'s templates, and traces each line of the result to the file that wrote it.
//!
//! A template from a file may be a stranger's, so it is compiled and rendered in a [`capped`]
//! process. The usual prompt has only whyconf's own stand-ins, and starts no process.
//!
//! [`capped`]: crate::capped

mod jinja;
mod library;
mod reference;
mod template;
mod trace;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use jinja::{FailureKind, Render, Variables};
pub use template::Template;

use super::manifest::Cascade;
use crate::capped::{Ask, Job, Worker};
use crate::environment::Environment;
use crate::model::{Part, Place};
use jinja::{Failure, Rendered};
use library::{Library, LoadError};

/// Why a template gave no text, or not all of it.
pub struct Fault {
    pub kind: FailureKind,
    pub message: String,
    /// `None` if the template is in no file.
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Rendering {
    /// After a fault, this is what had been written until then.
    pub parts: Vec<Part>,
    pub fault: Option<Fault>,
    /// The files of the templates that were included.
    pub included: Vec<PathBuf>,
}

pub struct Engine {
    /// It is shared with the closure that answers minijinja's questions.
    library: Arc<Mutex<Library>>,
    worker: Worker<Render>,
}

fn lock(library: &Mutex<Library>) -> MutexGuard<'_, Library> {
    library.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine {
    pub fn new(env: &Environment, cascade: &Cascade) -> Self {
        Self {
            library: Arc::new(Mutex::new(Library::new(env, cascade))),
            worker: Worker::default(),
        }
    }

    /// Loads the template that a reference such as `$user/main` names.
    pub fn open(&self, reference: &str) -> Result<Arc<Template>, Fault> {
        let name = reference::qualify(reference, "");
        lock(&self.library).load(&name).map_err(|error| Fault {
            kind: match error {
                LoadError::Limit => FailureKind::Limit,
                _ => FailureKind::Compile,
            },
            message: format!("{reference} cannot be loaded: {error}"),
            place: None,
        })
    }

    /// Checks a template's syntax, as `pod` does at its start.
    pub fn compile(&mut self, template: &Template) -> Option<Fault> {
        if template.is_harmless() {
            return None;
        }
        self.run(template, None, &[]).fault
    }

    /// `content` is the text of one of `variables`. Where that is printed as it is, its own parts
    /// are used, so that its lines keep their sources.
    pub fn render(&mut self, root: &Template, variables: Variables, content: &[Part]) -> Rendering {
        self.run(root, Some(variables), content)
    }

    fn run(
        &mut self,
        root: &Template,
        variables: Option<Variables>,
        content: &[Part],
    ) -> Rendering {
        // The template that reached a limit has its diagnostic. The others are not to blame.
        if self.worker.has_stopped() && !root.is_harmless() {
            return Rendering::default();
        }
        // The files that were loaded before this run are not among those that it includes.
        lock(&self.library).take_used_files();
        let was_over_limit = lock(&self.library).is_over_limit();
        let mut rendered = self.run_job(root, variables);

        let mut library = lock(&self.library);
        if library.is_over_limit() && !was_over_limit {
            rendered.failure = Some(Failure::at_limit(LoadError::Limit.to_string()));
        }
        let included = library.take_used_files();
        let template_named = |name: &str| library.get(name).unwrap_or(root);
        let content_text: String = content.iter().map(|part| part.text.as_str()).collect();
        let mut parts = Vec::new();
        let mut is_content_traced = content.is_empty();
        for piece in rendered.pieces {
            // Tracing it only once keeps a loop over thousands of lines from multiplying them.
            if !is_content_traced && piece.is_printed && piece.text == content_text {
                parts.extend_from_slice(content);
                is_content_traced = true;
            } else {
                parts.push(template_named(&piece.template).part_for(piece));
            }
        }
        let fault = rendered.failure.map(|failure| {
            let holder = failure.template.as_deref().map_or(root, template_named);
            Fault {
                kind: failure.kind,
                message: failure.message,
                place: holder.place(failure.line).or(root.place(None)),
            }
        });
        Rendering {
            parts,
            fault,
            included,
        }
    }

    fn run_job(&mut self, root: &Template, variables: Option<Variables>) -> Rendered {
        let job = Render {
            name: root.name().to_owned(),
            text: root.text().to_owned(),
            variables,
        };
        let library = Arc::clone(&self.library);
        let ask: Ask<Render> = Arc::new(move |name| {
            let template = lock(&library).load(&name).ok()?;
            Some(template.text().to_owned())
        });
        if root.is_harmless() {
            return job.run(ask);
        }
        self.worker
            .run(job, ask)
            .unwrap_or_else(|stopped| Rendered {
                pieces: Vec::new(),
                failure: Some(Failure::at_limit(format!("the template {stopped}"))),
            })
    }
}
