//! The knowledge files, workflows and skills. Those that the prompt lists are called *resident*.
//!
//! An invalid workflow stops the start. An invalid skill or knowledge file is only skipped.

use std::io::ErrorKind;
use std::path::Path;

use super::folders;
use super::header::{self, DocumentKind, Flaw, Header, ParseHeader, SLUG_RULE};
use crate::capped::Worker;
use crate::cascade::{Loader, first_wins};
use crate::discover::SkillLayout;
use crate::environment::{FileKind, ReadError};
use crate::model::{Capability, Code, Diagnostic, Item, Level, Part, PartKind, Place};

const MAX_DESCRIPTION: usize = 1024;
const MEMORY_PROVIDER: &str = "memory";
const SKILLS_PROVIDER: &str = "skills";
const SKILL_LAYOUT: SkillLayout = SkillLayout {
    includes_hidden: true,
    ..SkillLayout::ONE_LEVEL
};

/// The `- NAME: DESCRIPTION` lines of the prompt's two lists, each with its line break.
pub struct Residents {
    pub knowledge: Vec<Part>,
    /// Skills are listed among the workflows.
    pub workflows: Vec<Part>,
}

struct Document {
    item: Item,
    /// Whether it asks to be listed in the prompt.
    is_resident: bool,
    description_line: Option<usize>,
}

impl AsMut<Item> for Document {
    fn as_mut(&mut self) -> &mut Item {
        &mut self.item
    }
}

/// Adds an item for each document, and returns the lines of those that the prompt lists.
pub fn discover(loader: &mut Loader) -> Residents {
    let settings = loader.settings();
    let memory = folders::memory(loader.env, &settings);
    let mut reader = Reader {
        loader,
        worker: Worker::default(),
    };
    let mut knowledge = Vec::new();
    let mut workflows = Vec::new();
    if let Some(memory) = &memory {
        if let Some(root) = settings.at("memory.workspace_root") {
            reader.loader.named_by_value(memory, root);
        }
        knowledge = reader.read_folder(&memory.join("knowledge"), DocumentKind::Knowledge);
        reader.check_workflow_folder(&memory.join("workflow"));
        workflows = reader.read_folder(&memory.join("workflow"), DocumentKind::Workflow);
    }
    workflows.extend(reader.read_skills());
    let rule = "A workflow beats a skill of its name, and an earlier folder beats a later one.";
    first_wins(
        &mut workflows,
        |document| Some(document.item.name.clone()),
        |_, _| rule.to_owned(),
    );

    for document in knowledge.iter_mut().chain(&mut workflows) {
        if !document.is_resident {
            document.item.disable(
                "Its front matter lacks model_invokation: true (so spelled), so the prompt does \
                 not list it.",
            );
        } else if memory.is_none() {
            let reason = "Without a [memory] section the prompt lists no skills.";
            let empty_section = serde_json::json!({});
            document.item.disable_until(reason, "memory", empty_section);
        }
    }
    let residents = Residents {
        knowledge: list(&knowledge),
        workflows: list(&workflows),
    };
    let documents = knowledge.into_iter().chain(workflows);
    loader.add_items(documents.map(|document| document.item));
    residents
}

fn list(documents: &[Document]) -> Vec<Part> {
    let mut listed: Vec<_> = documents.iter().collect();
    listed.retain(|document| document.item.is_active());
    listed.sort_by_key(|document| &document.item.name);
    let mut lines = Vec::new();
    for document in listed {
        let item = &document.item;
        let description = item.description.replace(['\n', '\r'], " ");
        let text = format!("- {}: {description}\n", item.name);
        let mut part = Part::new(PartKind::User, &item.name, text);
        part.file.clone_from(&item.file);
        part.lines = Vec::from_iter(document.description_line);
        lines.push(part);
    }
    lines
}

struct Reader<'l, 'e> {
    loader: &'l mut Loader<'e>,
    worker: Worker<ParseHeader>,
}

impl Reader<'_, '_> {
    /// The folder may be absent, but nothing else may be in its place.
    fn check_workflow_folder(&mut self, folder: &Path) {
        let problem = match self.loader.env.stat(folder) {
            Ok(stat) if stat.kind == FileKind::Folder => return,
            Err(error) if error.kind() == ErrorKind::NotFound => return,
            Ok(_) => "it is not a folder".to_owned(),
            Err(error) => error.to_string(),
        };
        let message = format!("pod cannot list its workflows here: {problem}");
        let fault = Diagnostic::fatal(Code::BadWorkflow, message);
        self.loader.emit(fault.at(Place::file(folder)));
    }

    /// Reads each `NAME.md` directly in `folder`. A link that leads nowhere is passed over.
    fn read_folder(&mut self, folder: &Path, kind: DocumentKind) -> Vec<Document> {
        let env = self.loader.env;
        let mut documents = Vec::new();
        let entries = env.list(folder);
        let paths: Vec<_> = entries.iter().map(|entry| entry.path.clone()).collect();
        env.read_ahead(&paths);
        for entry in entries {
            let utf8_name = entry.path.file_name().and_then(|name| name.to_str());
            let Some(name) = utf8_name.and_then(|name| name.strip_suffix(".md")) else {
                continue;
            };
            // Workflows are picked by their extension, and a file called `.md` has none.
            let is_passed_over = kind == DocumentKind::Workflow && name.is_empty();
            if !is_passed_over && env.is_file(&entry.path) {
                documents.push(self.read(&entry.path, name, kind, Level::Project));
            }
        }
        documents
    }

    fn read_skills(&mut self) -> Vec<Document> {
        let env = self.loader.env;
        let settings = self.loader.settings();
        let mut skills = Vec::new();
        for setting in settings.items_at("skills.directories") {
            let folder = env.cwd.join(setting.bare());
            let level = self.loader.level_of(setting);
            self.loader.named_by_value(&folder, setting);
            let scan = SKILL_LAYOUT.scan(env, &folder);
            for skill in scan.skills {
                skills.push(self.read(&skill.path, &skill.folder_name, DocumentKind::Skill, level));
            }
            for stray in scan.strays {
                let item = stray.report(self.loader, SKILLS_PROVIDER, level);
                self.loader.add_item(item);
            }
        }
        skills
    }

    fn read(&mut self, path: &Path, name: &str, kind: DocumentKind, level: Level) -> Document {
        let (capability, provider) = match kind {
            DocumentKind::Knowledge => (Capability::Knowledge, MEMORY_PROVIDER),
            DocumentKind::Workflow => (Capability::Workflows, MEMORY_PROVIDER),
            DocumentKind::Skill => (Capability::Skills, SKILLS_PROVIDER),
        };
        let mut document = Document {
            item: Item::new(capability, name, provider, level, path.to_owned()),
            is_resident: false,
            description_line: None,
        };
        let source = match self.loader.env.read(path) {
            Ok(source) => source,
            Err(error) => {
                let reason = format!("it cannot be read: {error}");
                match error {
                    ReadError::TooLarge | ReadError::RepeatedTooOften => {
                        self.give_up(&mut document.item, path, &reason)
                    }
                    _ => self.refuse(&mut document.item, kind, &reason, Place::file(path)),
                }
                return document;
            }
        };
        let checked = header::read(&source, kind, &mut self.worker);
        match checked.and_then(|header| check_header(header, name, kind)) {
            Ok(header) => {
                document.item.description = header.description;
                document.is_resident = header.is_resident;
                document.description_line = header::description_line(&source);
            }
            Err(Flaw::Invalid { reason, line }) => {
                let place = match line {
                    Some(line) => Place::on_line(&source, line),
                    None => Place::file(path),
                };
                self.refuse(&mut document.item, kind, &reason, place);
            }
            Err(Flaw::Unknown(reason)) => self.give_up(&mut document.item, path, &reason),
        }
        document
    }

    /// `pod` does not take the document.
    fn refuse(&mut self, item: &mut Item, kind: DocumentKind, reason: &str, place: Place) {
        let diagnostic = if kind == DocumentKind::Workflow {
            item.invalidate(format!("It stops the start, because {reason}."));
            let message = format!("pod refuses this workflow, because {reason}");
            Diagnostic::fatal(Code::BadWorkflow, message)
        } else {
            item.invalidate(format!("pod skips it, because {reason}."));
            let message = format!("pod skips this file, because {reason}");
            Diagnostic::warning(Code::BadFrontMatter, message)
        };
        self.loader.emit(diagnostic.at(place));
    }

    /// whyconf cannot tell what `pod` makes of the document.
    fn give_up(&mut self, item: &mut Item, path: &Path, reason: &str) {
        item.invalidate(format!(
            "Whether pod takes it is unknown, because {reason}."
        ));
        let diagnostic = Diagnostic::error(Code::Limit, reason);
        self.loader.emit(diagnostic.at(Place::file(path)));
    }
}

/// The rules that come on top of the header's types. `name` is that of the file, or a skill's folder.
fn check_header(header: Header, name: &str, kind: DocumentKind) -> Result<Header, Flaw> {
    if kind == DocumentKind::Knowledge {
        return Ok(header);
    }
    let reason = if !header::is_slug(name) {
        format!("its name must be {SLUG_RULE}")
    } else if header.name.as_ref().is_some_and(|written| written != name) {
        "the name in its header is not its folder's".to_owned()
    } else if kind == DocumentKind::Skill && header.description.is_empty() {
        "its description is empty".to_owned()
    } else if header.is_resident && header.description.chars().count() > MAX_DESCRIPTION {
        format!("its description is over {MAX_DESCRIPTION} characters")
    } else {
        return Ok(header);
    };
    Err(Flaw::Invalid { reason, line: None })
}
