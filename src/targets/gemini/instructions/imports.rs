//! `@path` imports in instruction files.
//!
//! If `GEMINI.md` says `One @a.md two @b.md three`, the model gets:
//!
//! ```text
//! tree   One [text of a.md] two [text of b.md] three
//! flat   One @a.md two @b.md three  [text of b.md]  [text of a.md]
//! ```
//!
//! In the tree format, two HTML comments frame each imported text, and one takes the place of an
//! import that fails.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cascade::Loader;
use crate::environment::paths;
use crate::model::{self, Code, Diagnostic, Part, PartKind, Place, Severity, Source, Span};
use crate::targets::encoding::warn_unless_utf8;
use crate::targets::markdown::mentions_outside_backticks;

/// How many levels of imports the tree format follows.
const MAX_DEPTH: usize = 5;
/// Five levels of repeated imports multiply, so the total is bounded too.
const MAX_IMPORTS: usize = 10_000;
const MAX_IMPORTED_BYTES: usize = 64 << 20;
const IMPORT_LABEL: &str = "import";

/// The value of `context.importFormat`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Each import is replaced by its text.
    Tree,
    /// Each imported file follows the one that names it, once.
    Flat,
}

struct Import {
    /// Where it stands, with its `@`.
    range: Range<usize>,
    written: String,
    path: PathBuf,
}

/// Each completes "it is not imported, because".
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error, Debug)]
enum Failure {
    #[error("it lies outside the project")]
    Outside,
    #[error("a link takes it out of the folder that imports must stay in")]
    LinkedOutside,
    #[error("there is no such file")]
    Missing,
    #[error("it imports itself")]
    Cycle,
    #[error("whyconf's limit on imports is reached")]
    Limit,
}

struct Importer<'a, 'e> {
    loader: &'a mut Loader<'e>,
    /// The instruction file itself.
    first: &'a Path,
    /// Imports must stay below this folder.
    top: &'a Path,
    real_top: PathBuf,
    /// How many imports have been tried.
    count: usize,
    bytes: usize,
    /// The file and the offset of each import that has been warned of.
    reported: HashSet<(PathBuf, usize)>,
    /// The files whose encoding has been checked.
    checked: HashSet<PathBuf>,
    parts: Vec<Part>,
}

/// The text of `file` with its imports, which must lie below `top`.
pub fn expand(
    loader: &mut Loader,
    file: &Arc<Source>,
    label: &str,
    top: &Path,
    format: Format,
) -> Vec<Part> {
    warn_unless_utf8(loader, file);
    let mut importer = Importer {
        real_top: loader.env.real(top),
        loader,
        first: path_of(file),
        top,
        count: 0,
        bytes: 0,
        reported: HashSet::new(),
        checked: HashSet::from([path_of(file).to_owned()]),
        parts: Vec::new(),
    };
    // Gemini does not count the instruction file among those that it has imported.
    match format {
        Format::Tree => importer.add_in_place(file, label, &mut Vec::new()),
        Format::Flat => importer.add_flat(file, label, &mut HashSet::new(), 0),
    }
    if importer.is_exhausted() {
        let message =
            format!("its imports exceed whyconf's limit of {MAX_IMPORTS} files or 64 MiB");
        let error = Diagnostic::error(Code::Limit, message).at(Place::file(path_of(file)));
        importer.loader.emit(error);
    }
    importer.parts
}

fn path_of(file: &Source) -> &Path {
    file.path.as_deref().unwrap_or(Path::new(""))
}

/// The files that `file` names as imports.
pub fn named_in(file: &Source) -> Vec<PathBuf> {
    imports_of(file).into_iter().map(|it| it.path).collect()
}

fn imports_of(file: &Source) -> Vec<Import> {
    let folder = paths::folder_of(path_of(file));
    let mut imports = Vec::new();
    for range in mentions_outside_backticks(file.text()) {
        let written = &file.text()[range.start + 1..range.end];
        if written.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/') {
            imports.push(Import {
                range,
                written: written.to_owned(),
                path: paths::normalize(&folder.join(written)),
            });
        }
    }
    imports
}

impl Importer<'_, '_> {
    fn is_exhausted(&self) -> bool {
        self.count > MAX_IMPORTS || self.bytes > MAX_IMPORTED_BYTES
    }

    fn read(&mut self, file: &Arc<Source>, import: &Import) -> Result<Arc<Source>, Failure> {
        if self.is_exhausted() {
            return Err(Failure::Limit);
        }
        self.count += 1;
        // Gemini follows every link before it compares the two.
        let env = self.loader.env;
        if !env.destination(&import.path).starts_with(&self.real_top) {
            let seems_inside = import.path.starts_with(self.top);
            return Err(if seems_inside {
                Failure::LinkedOutside
            } else {
                Failure::Outside
            });
        }
        let source = self.loader.read(&import.path).ok_or(Failure::Missing)?;
        self.loader.named_by(&import.path, path_of(file));
        self.bytes += source.text().len();
        if self.checked.insert(import.path.clone()) {
            warn_unless_utf8(self.loader, &source);
        }
        if import.path == self.first {
            self.warn_of_repetition(file, import);
        }
        Ok(source)
    }

    fn add_text(&mut self, file: &Source, label: &str, range: Range<usize>) {
        if !range.is_empty() {
            let first_line = file.line_of(range.start);
            let part = Part::from_file(label, path_of(file), &file.text()[range]);
            self.parts.push(part.starting_at(first_line));
        }
    }

    fn add_frame(&mut self, text: String) {
        self.parts.push(Part::new(PartKind::Builtin, "frame", text));
    }

    /// `chain` holds the imported files that lead to this one, and this one if it is imported.
    fn add_in_place(&mut self, file: &Arc<Source>, label: &str, chain: &mut Vec<PathBuf>) {
        let mut done = 0;
        for import in imports_of(file) {
            if self.is_exhausted() {
                break;
            }
            if chain.len() >= MAX_DEPTH {
                self.warn_of_depth(file, &import);
                break;
            }
            self.add_text(file, label, done..import.range.start);
            done = import.range.end;
            let imported = if chain.contains(&import.path) {
                self.count += 1;
                Err(Failure::Cycle)
            } else {
                self.read(file, &import)
            };
            match imported {
                Ok(imported) => {
                    let written = import.written;
                    self.add_frame(format!("<!-- Imported from: {written} -->\n"));
                    chain.push(import.path);
                    self.add_in_place(&imported, IMPORT_LABEL, chain);
                    chain.pop();
                    self.add_frame(format!("\n<!-- End of import from: {written} -->"));
                }
                Err(failure) => {
                    // A circle through the instruction file is reported where it leads back there.
                    let is_reported =
                        failure == Failure::Cycle && chain.iter().any(|path| path == self.first);
                    if !is_reported {
                        self.warn(file, &import, failure);
                    }
                    self.parts.push(failure_comment(file, &import, failure));
                }
            }
        }
        self.add_text(file, label, done..file.text().len());
    }

    fn add_flat(
        &mut self,
        file: &Arc<Source>,
        label: &str,
        seen: &mut HashSet<PathBuf>,
        depth: usize,
    ) {
        let mut own = Part::from_file(label, path_of(file), file.text()).trimmed();
        own.text.push_str("\n\n");
        self.parts.push(own);
        if depth >= model::MAX_DEPTH {
            return;
        }
        for import in imports_of(file).iter().rev() {
            if !seen.insert(import.path.clone()) {
                continue;
            }
            match self.read(file, import) {
                Ok(imported) => self.add_flat(&imported, IMPORT_LABEL, seen, depth + 1),
                Err(failure) => self.warn(file, import, failure),
            }
        }
    }

    fn warn(&mut self, file: &Arc<Source>, import: &Import, failure: Failure) {
        let code = match failure {
            Failure::Missing => Code::MissingImport,
            Failure::Outside | Failure::LinkedOutside | Failure::Cycle => Code::SkippedImport,
            Failure::Limit => return,
        };
        let written = &import.written;
        // `@types/node` and `@someone` fail as well, but were not meant as imports.
        let is_meant = written.starts_with('.') || Path::new(written).extension().is_some();
        let severity = if is_meant {
            Severity::Warning
        } else {
            Severity::Note
        };
        let message = format!("@{written} is not imported, because {failure}");
        let help = if failure == Failure::LinkedOutside {
            let top = self.loader.report().short(self.top);
            format!("Put the file itself below {top}, in place of the link.")
        } else {
            "A path counts from the file that it stands in, and ends only at white space. If it is \
             no import, put it in backticks."
                .to_owned()
        };
        let diagnostic = Diagnostic::new(severity, code, message).help(help);
        self.emit_once(file, import, diagnostic);
    }

    fn warn_of_depth(&mut self, file: &Arc<Source>, import: &Import) {
        let written = &import.written;
        let message =
            format!("@{written} is not imported, because imports go only {MAX_DEPTH} levels deep");
        let warning = Diagnostic::warning(Code::SkippedImport, message);
        self.emit_once(file, import, warning);
    }

    fn warn_of_repetition(&mut self, file: &Arc<Source>, import: &Import) {
        let written = &import.written;
        let message = format!(
            "@{written} leads back to the instruction file, so the model gets its text again"
        );
        let warning = Diagnostic::warning(Code::SkippedImport, message);
        self.emit_once(file, import, warning);
    }

    fn emit_once(&mut self, file: &Arc<Source>, import: &Import, diagnostic: Diagnostic) {
        let spot = (path_of(file).to_owned(), import.range.start);
        if self.reported.insert(spot) {
            let place = Place::new(file, Span::from(import.range.clone()));
            self.loader.emit(diagnostic.at(place));
        }
    }
}

/// Stands for the comment that Gemini puts in the place of an import that fails. It quotes `file`,
/// so it names that as its source, and is withheld with it.
fn failure_comment(file: &Source, import: &Import, failure: Failure) -> Part {
    let comment = format!("<!-- Import failed: {} - {failure} -->", import.written);
    let mut part = Part::new(PartKind::Placeholder, "failed import", comment);
    part.file.clone_from(&file.path);
    part.cut = Some(format!("An import fails, because {failure}."));
    part.starting_at(file.line_of(import.range.start))
}
