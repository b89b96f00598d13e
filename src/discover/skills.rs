//! Folders with a `SKILL.md`, and files that look like skills but lie in the wrong place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Document;
use crate::cascade::Loader;
use crate::environment::{Entry, Environment, FileKind, paths};
use crate::model::{Capability, Code, Diagnostic, Item, Level, Place};

pub const SKILL_FILE: &str = "SKILL.md";
/// How many levels below the deepest that counts are searched for a misplaced skill.
const EXTRA_DEPTH: usize = 2;
/// A project can link its skills folder to the root of the disk.
const MAX_FOLDERS: usize = 100_000;

/// Where one agent expects skills below a skills folder.
#[derive(Clone, Copy, Debug)]
pub struct SkillLayout {
    /// Whether a `SKILL.md` directly in the skills folder counts.
    pub at_the_top: bool,
    /// How many folders down a `SKILL.md` counts. Beyond 1, skills may lie within skills.
    pub max_depth: usize,
    /// Whether folders whose name starts with a dot are entered.
    pub includes_hidden: bool,
    /// Whether `SKILL.md` itself may be a link. Linked folders always count.
    pub follows_file_links: bool,
}

#[derive(Debug)]
pub struct SkillFile {
    /// The name of the folder that holds it, which is the skill's name unless it declares one.
    pub folder_name: String,
    pub path: PathBuf,
}

/// A file that was surely meant as a skill, and that the agent does not find.
#[derive(Debug)]
pub struct Stray {
    pub name: String,
    pub path: PathBuf,
    /// Exactly what is off. It completes "the skill is not found, because".
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct SkillScan {
    /// Depth first, in byte order.
    pub skills: Vec<SkillFile>,
    pub strays: Vec<Stray>,
}

impl SkillLayout {
    /// `NAME/SKILL.md`, as most agents have it.
    pub const ONE_LEVEL: Self = Self {
        at_the_top: false,
        max_depth: 1,
        includes_hidden: false,
        follows_file_links: true,
    };

    pub fn scan(self, env: &Environment, root: &Path) -> SkillScan {
        let mut scanner = Scanner {
            layout: self,
            env,
            entered_links: HashSet::new(),
            folders_seen: 0,
            found: SkillScan::default(),
        };
        let entries = env.list(root);
        let likely_files: Vec<PathBuf> = entries
            .iter()
            .map(|entry| entry.path.join(SKILL_FILE))
            .collect();
        env.read_ahead(&likely_files);
        scanner.check_top_files(root, &entries);
        scanner.visit_subfolders(&entries, 1);
        scanner.found
    }
}

struct Scanner<'e> {
    layout: SkillLayout,
    env: &'e Environment,
    /// Where the links that were searched through lead, so that a loop of them ends.
    entered_links: HashSet<PathBuf>,
    folders_seen: usize,
    found: SkillScan,
}

impl Scanner<'_> {
    fn add_stray(&mut self, name: &str, path: &Path, cause: impl Into<String>) {
        self.found.strays.push(Stray {
            name: name.to_owned(),
            path: path.to_owned(),
            cause: cause.into(),
        });
    }

    fn check_top_files(&mut self, root: &Path, entries: &[Entry]) {
        for entry in entries {
            let Some(stem) = entry.name.strip_suffix(".md") else {
                continue;
            };
            if entry.name == SKILL_FILE && self.layout.at_the_top {
                self.found.skills.push(SkillFile {
                    folder_name: paths::name_of(root),
                    path: entry.path.clone(),
                });
            } else if self.has_description(&entry.path) {
                let folder = if entry.name == SKILL_FILE {
                    "NAME"
                } else {
                    stem
                };
                let cause = format!("it needs a folder of its own, as in {folder}/{SKILL_FILE}");
                self.add_stray(stem, &entry.path, cause);
            }
        }
    }

    /// Tells a skill from a README that happens to lie among skills.
    fn has_description(&self, path: &Path) -> bool {
        let Ok(source) = self.env.unrecorded().read(path) else {
            return false;
        };
        let mut document = Document::parse(source);
        document.fall_back_on_lines();
        !document.description().is_empty()
    }

    fn visit_subfolders(&mut self, entries: &[Entry], depth: usize) {
        for entry in entries {
            let is_hidden = entry.name.starts_with('.') && !self.layout.includes_hidden;
            if entry.kind == FileKind::File || is_hidden || self.folders_seen >= MAX_FOLDERS {
                continue;
            }
            self.folders_seen += 1;
            self.visit(entry, depth);
        }
    }

    fn visit(&mut self, folder: &Entry, depth: usize) {
        let path = folder.path.join(SKILL_FILE);
        let is_skill = self.env.is_file(&path);
        if is_skill {
            self.add_skill(folder, path, depth);
            // The files of a skill are its own business, unless skills may be nested.
            if depth >= self.layout.max_depth {
                return;
            }
        }
        if folder.kind == FileKind::Link {
            if !self.env.exists(&folder.path) {
                self.add_stray(
                    &folder.name,
                    &folder.path,
                    "it is a link that leads nowhere",
                );
                return;
            }
            if !self.entered_links.insert(self.env.real(&folder.path)) {
                return;
            }
        }

        let entries = self.env.list(&folder.path);
        if !is_skill {
            self.check_file_names(folder, &entries);
        }
        let max_depth = self.layout.max_depth;
        let may_hold_strays = depth < max_depth + EXTRA_DEPTH && folder.name != "node_modules";
        if depth < max_depth || may_hold_strays {
            self.visit_subfolders(&entries, depth + 1);
        }
    }

    fn add_skill(&mut self, folder: &Entry, path: PathBuf, depth: usize) {
        let max_depth = self.layout.max_depth;
        if depth > max_depth {
            let cause = format!(
                "it is {depth} folders below the skills folder, and only {max_depth} may be"
            );
            self.add_stray(&folder.name, &path, cause);
        } else if !self.layout.follows_file_links && self.env.is_link(&path) {
            let cause = format!("its {SKILL_FILE} is a link, where only its folder may be one");
            self.add_stray(&folder.name, &path, cause);
        } else {
            self.found.skills.push(SkillFile {
                folder_name: folder.name.clone(),
                path,
            });
        }
    }

    /// Looks at a folder that has no `SKILL.md` for what was meant to be one.
    fn check_file_names(&mut self, folder: &Entry, entries: &[Entry]) {
        for entry in entries {
            let name = entry.name.to_ascii_lowercase();
            let cause = if entry.name == SKILL_FILE {
                format!("its {SKILL_FILE} is no file, or a link that leads nowhere")
            } else if matches!(name.as_str(), "skill.md" | "skills.md" | "skill.md.txt") {
                format!("its file is named {}, and must be {SKILL_FILE}", entry.name)
            } else {
                continue;
            };
            self.add_stray(&folder.name, &entry.path, cause);
        }
    }
}

impl Stray {
    /// Warns of the stray, and gives the row for it.
    pub fn report(&self, loader: &mut Loader, provider: &'static str, level: Level) -> Item {
        let Self { name, path, cause } = self;
        let message = format!("the skill {name} is not found, because {cause}");
        loader.emit(Diagnostic::warning(Code::MisplacedSkill, message).at(Place::file(path)));
        let mut item = Item::new(Capability::Skills, name, provider, level, path.clone());
        item.invalidate(format!("It is not found, because {cause}."));
        item
    }
}
