//! The selected module as Takosumi sees it: its variables, its outputs and the blocks in its code.

mod files;
mod hcl;
mod support;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use files::is_unread_code;

use super::words::VariableType;
use crate::cascade::Loader;
use crate::environment::paths::{folder_of, name_of, normalize};
use crate::model::{Code, Diagnostic, Place, Source, Span};
use crate::targets::javascript::dictionary_order;
use files::{Excess, Files};
use hcl::{Block, Hcl, MAX_NESTING, TooDeep};

pub struct Variable {
    /// `None` if Takosumi cannot tell, and then any type fits.
    pub kind: Option<VariableType>,
    pub has_default: bool,
    pub place: Place,
}

/// A flag is `None` if it is not a bare `true` or `false`.
pub struct Output {
    pub is_sensitive: Option<bool>,
    pub is_ephemeral: Option<bool>,
    pub place: Place,
}

/// Why there is no module to check the manifest against.
pub enum Unavailable {
    /// The folder holds no OpenTofu code at all, as when a manifest is checked by itself.
    NoCode,
    /// Takosumi refuses the module for its size.
    TooLarge(Excess),
    /// whyconf could not read one of its files, and has said so.
    Unreadable,
}

#[derive(Default)]
pub struct Module {
    pub folder: PathBuf,
    /// These two come only from the files directly in the folder.
    pub variables: BTreeMap<String, Variable>,
    pub outputs: BTreeMap<String, Output>,
    /// The files in the folder, and those of the local modules that they call.
    files: Vec<File>,
    /// There are `.tf` files or lock files, but no `.tf` file directly in the folder.
    lacks_entry_point: bool,
}

struct File {
    folder: PathBuf,
    source: Arc<Source>,
    hcl: Hcl,
}

/// A `module` block whose source is a relative path.
struct LocalCall<'a> {
    block: Block<'a>,
    /// `None` if the path leaves the selected module's folder, even for a moment.
    folder: Option<PathBuf>,
}

impl Module {
    /// Reads the module at the canonical `path` in `repository`.
    pub fn read(loader: &mut Loader, repository: &Path, path: &str) -> Result<Self, Unavailable> {
        let folder = normalize(&repository.join(path));
        let mut on_the_way = folder.ancestors().take_while(|above| *above != repository);
        if on_the_way.any(|above| loader.env.is_link(above)) {
            return Err(Unavailable::NoCode);
        }
        let listed = Files::list(loader.env, &folder).map_err(Unavailable::TooLarge)?;
        if listed.taken.is_empty() && !listed.has_unread_code {
            return Err(Unavailable::NoCode);
        }

        let files = read_reachable(loader, &folder, &listed.taken)?;
        let mut module = Self {
            folder,
            lacks_entry_point: files.is_empty() && !listed.taken.is_empty(),
            ..Self::default()
        };
        for file in files {
            if file.folder == module.folder {
                module.add_declarations(&file);
            }
            module.files.push(file);
        }
        Ok(module)
    }

    /// A later declaration replaces an earlier one of the same name, whole.
    fn add_declarations(&mut self, file: &File) {
        for block in file.hcl.labelled_blocks("variable") {
            let variable = Variable {
                kind: block.identifier("type").and_then(variable_type),
                has_default: block.has_attribute("default"),
                place: file.place(&block),
            };
            self.variables.insert(block.name.to_owned(), variable);
        }
        for block in file.hcl.labelled_blocks("output") {
            let output = Output {
                is_sensitive: block.flag("sensitive"),
                is_ephemeral: block.flag("ephemeral"),
                place: file.place(&block),
            };
            self.outputs.insert(block.name.to_owned(), output);
        }
    }
}

fn variable_type(written: &str) -> Option<VariableType> {
    match written {
        "string" => Some(VariableType::String),
        "number" => Some(VariableType::Number),
        "bool" => Some(VariableType::Boolean),
        "any" | "list" | "map" | "object" | "set" | "tuple" => Some(VariableType::Json),
        _ => None,
    }
}

/// Reads those of `paths` that are code and lie in `root`, or in a folder that its code calls.
fn read_reachable(
    loader: &mut Loader,
    root: &Path,
    paths: &[PathBuf],
) -> Result<Vec<File>, Unavailable> {
    let mut code: Vec<_> = paths.iter().filter(|path| files::is_code(path)).collect();
    code.sort_by_cached_key(|path| dictionary_order(&name_of(path)));
    let mut unvisited: HashSet<_> = code.iter().map(|path| folder_of(path)).collect();
    unvisited.remove(root);

    let mut files = Vec::new();
    let mut waiting = vec![root];
    while let Some(folder) = waiting.pop() {
        for path in code.iter().filter(|path| folder_of(path) == folder) {
            let file = File::read(loader, path).ok_or(Unavailable::Unreadable)?;
            for call in file.local_calls(root) {
                if let Some(called) = call.folder
                    && let Some(called) = unvisited.take(called.as_path())
                {
                    waiting.push(called);
                }
            }
            files.push(file);
        }
    }
    Ok(files)
}

impl File {
    fn read(loader: &mut Loader, path: &Path) -> Option<Self> {
        let source = loader.read(path)?;
        match Hcl::scan(source.text()) {
            Ok(hcl) => Some(Self {
                folder: folder_of(path).to_owned(),
                source,
                hcl,
            }),
            Err(TooDeep(offset)) => {
                let message = format!(
                    "braces are nested more than {MAX_NESTING} deep, which is whyconf's limit"
                );
                let diagnostic = Diagnostic::error(Code::Limit, message)
                    .at(Place::new(&source, Span::from(offset..offset + 1)))
                    .help("The manifest is not checked against this module.");
                loader.emit(diagnostic);
                None
            }
        }
    }

    fn place(&self, block: &Block) -> Place {
        Place::new(&self.source, Span::from(block.header.clone()))
    }

    fn local_calls(&self, root: &Path) -> Vec<LocalCall<'_>> {
        let mut calls = Vec::new();
        for block in self.hcl.labelled_blocks("module") {
            if let Some(source) = block.string("source")
                && (source.starts_with("./") || source.starts_with("../"))
            {
                let folder = follow_inside(root, &self.folder, source);
                calls.push(LocalCall { block, folder });
            }
        }
        calls
    }
}

/// Where `relative` leads from `start`, unless one of its steps leaves `root`.
fn follow_inside(root: &Path, start: &Path, relative: &str) -> Option<PathBuf> {
    let mut folder = start.to_owned();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if folder == root => return None,
            ".." => {
                folder.pop();
            }
            name => folder.push(name),
        }
    }
    Some(folder)
}
