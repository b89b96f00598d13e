//! `@path` imports, expanded in place or listed after their file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::environment::paths::{folder_of, normalize};
use crate::model::{Code, Diagnostic, Part, PartKind, Place};
use crate::targets::markdown::mentions_outside_backticks;

const MAX_DEPTH: usize = 5;
/// Five levels of repeated imports multiply, so the total is bounded too.
const MAX_IMPORTS: usize = 10_000;
const MAX_IMPORTED_BYTES: usize = 64 << 20;

pub struct Importer<'a, 'e> {
    loader: &'a mut Loader<'e>,
    /// Imports must stay below this folder.
    root: &'a Path,
    imports: usize,
    bytes: usize,
    parts: Vec<Part>,
}

/// The text of `file` with its imports.
pub fn expand(loader: &mut Loader, file: Part, root: &Path, flat: bool) -> Vec<Part> {
    let mut importer = Importer {
        loader,
        root,
        imports: 0,
        bytes: 0,
        parts: Vec::new(),
    };
    let top = file.file.clone().unwrap_or_default();
    if flat {
        importer.after(file, &mut HashSet::from([top.clone()]), 0);
    } else {
        importer.in_place(&file, &mut vec![top.clone()]);
    }
    if importer.is_exhausted() {
        let message =
            format!("its imports exceed whyconf's limit of {MAX_IMPORTS} files or 64 MiB");
        importer
            .loader
            .emit(Diagnostic::error(Code::Limit, message).at(Place::file(&top)));
    }
    importer.parts
}

fn imports_of(part: &Part) -> Vec<(std::ops::Range<usize>, PathBuf)> {
    let folder = part.file.as_deref().map_or(Path::new(""), folder_of);
    let named = mentions_outside_backticks(&part.text)
        .into_iter()
        .map(|range| (&part.text[range.start + 1..range.end], range));
    let paths = named.filter(|(name, _)| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '.' | '/'))
    });
    paths
        .map(|(name, range)| (range, normalize(&folder.join(name))))
        .collect()
}

impl Importer<'_, '_> {
    fn is_exhausted(&self) -> bool {
        self.imports > MAX_IMPORTS || self.bytes > MAX_IMPORTED_BYTES
    }

    fn read(&mut self, path: &Path) -> Result<Part, &'static str> {
        if !path.starts_with(self.root) {
            return Err("it is outside the project");
        }
        let source = (!self.is_exhausted())
            .then(|| self.loader.read(path))
            .flatten()
            .ok_or("it cannot be read")?;
        self.imports += 1;
        self.bytes += source.text().len();
        Ok(Part::from_file("import", path, source.text()))
    }

    /// `chain` holds the files that lead to this one, and this one.
    fn in_place(&mut self, part: &Part, chain: &mut Vec<PathBuf>) {
        let mut at = 0;
        let mut own_text =
            |end: usize, next: usize| part.slice(std::mem::replace(&mut at, next)..end);
        for (range, path) in imports_of(part)
            .into_iter()
            .filter(|_| chain.len() <= MAX_DEPTH)
            .collect::<Vec<_>>()
        {
            self.parts.push(own_text(range.start, range.end));
            match if chain.contains(&path) {
                Err("it imports itself")
            } else {
                self.read(&path)
            } {
                Ok(imported) => {
                    chain.push(path);
                    self.in_place(&imported, chain);
                    chain.pop();
                }
                Err(why) => {
                    let comment = format!(
                        "<!-- {} is not imported: {why} -->",
                        &part.text[range.start + 1..range.end]
                    );
                    self.parts.push(Part {
                        cut: Some(format!("An import fails, because {why}.")),
                        ..Part::new(PartKind::Placeholder, "failed import", comment)
                    });
                }
            }
        }
        self.parts.push(own_text(part.text.len(), part.text.len()));
    }

    fn after(&mut self, part: Part, seen: &mut HashSet<PathBuf>, depth: usize) {
        let imports = imports_of(&part);
        let mut own = part.trimmed();
        own.text.push_str("\n\n");
        self.parts.push(own);
        for (_, path) in imports
            .into_iter()
            .rev()
            .filter(|_| depth < crate::model::MAX_DEPTH)
        {
            if seen.insert(path.clone())
                && let Ok(imported) = self.read(&path)
            {
                self.after(imported, seen, depth + 1);
            }
        }
    }
}
