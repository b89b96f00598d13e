//! Finds, among the files that a target has read, those that the project reached for outside its
//! repository.
//!
//! Links are found without any help. A path that one file names for another cannot be, so a target
//! says [`Loader::named_by`] wherever it follows an import or a setting. Settings of the type `path`
//! are noted for it.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::Loader;
use crate::environment::{Boundary, paths};
use crate::formats::dotenv;
use crate::model::{Code, Diagnostic, Node, Outside, Place};

/// One file names another file or a folder.
pub(super) struct Reference {
    named: PathBuf,
    by: PathBuf,
    /// Everything below `named` is meant too.
    covers_subtree: bool,
}

/// A file outside the repository, and the project's link or file that leads to it.
struct WayOut<'p> {
    path: &'p PathBuf,
    through: PathBuf,
}

impl Loader<'_> {
    /// Notes that the target reads `path`, or files below it, because the text of `file` says so.
    pub fn named_by(&mut self, path: &Path, file: &Path) {
        self.references.push(Reference {
            named: paths::normalize(path),
            by: file.to_owned(),
            covers_subtree: true,
        });
    }

    /// As [`Self::named_by`], for a path that a setting or a manifest's member gives.
    pub fn named_by_value(&mut self, path: &Path, value: &Node) {
        if let Some(file) = self.report.file_of(value.origin).map(Path::to_owned) {
            self.named_by(path, &file);
        }
    }

    /// Notes that `text` is taken from `value`, and will stand in something that belongs to another
    /// file, such as an item's name or a message. It is then withheld whenever `value` is.
    pub fn note_quotation(&mut self, text: &str, value: &Node) {
        if let Some(file) = self.report.file_of(value.origin).map(Path::to_owned) {
            let texts = self.report.secrets.quotations.entry(file).or_default();
            texts.push(text.to_owned());
        }
    }

    /// A `path` setting may be a folder that is never read, such as a scope of `/`. So it stands
    /// for that one file only.
    fn note_path_settings(&mut self) {
        let schema = self.report.schema;
        for layer in &self.report.layers {
            let (Some(tree), Some(file)) = (layer.settings(), &layer.file) else {
                continue;
            };
            if !layer.role.is_in_project() {
                continue;
            }
            schema.for_each_path(tree, &mut |text| {
                self.references.push(Reference {
                    named: self.env.expand(text, &self.env.cwd),
                    by: file.clone(),
                    covers_subtree: false,
                });
            });
        }
    }

    /// Fills in [`crate::model::Report::outside`], with a warning for each file. `files_read` is in
    /// the order of reading.
    pub fn find_outside_files(&mut self, files_read: Vec<PathBuf>) {
        self.note_path_settings();
        for WayOut { path, through } in self.ways_out(&files_read) {
            self.add_outside(path, through);
            self.withhold_variables(path);
        }
    }

    /// A variable can be expanded into any other file's values, and then has no origin of its own.
    /// So the values of an outside `.env` file are masked wherever they turn up.
    fn withhold_variables(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.starts_with(".env") {
            return;
        }
        let Ok(source) = self.env.read(path) else {
            return;
        };
        // Targets read a line in one of these two ways.
        let text = source.text();
        for (_, value) in dotenv::parse(text).chain(dotenv::parse_shell_like(text)) {
            self.report.secrets.values.push(value.to_owned());
        }
    }

    /// The first of `files` that is known by now to be outside. It is for text that is computed from
    /// several files, as a template's is, and so must be withheld if any of them is.
    pub fn first_outside(&self, files: &[PathBuf]) -> Option<PathBuf> {
        let way_out = self.ways_out(files).into_iter().next()?;
        Some(way_out.path.clone())
    }

    fn ways_out<'p>(&self, files: &'p [PathBuf]) -> Vec<WayOut<'p>> {
        let boundary = Boundary::around(self.env);
        let references = &self.references;
        let mut by_named: HashMap<&Path, Vec<&Reference>> = HashMap::default();
        for reference in references {
            by_named
                .entry(&reference.named)
                .or_default()
                .push(reference);
        }

        let mut found = Vec::new();
        let mut seen = HashSet::default();
        let mut withheld = HashSet::default();
        for path in files {
            if !seen.insert(path.as_os_str()) {
                continue;
            }
            let leads_out = |reference: &&&Reference| {
                // What an outside file names is no more the project's to show than that file is.
                withheld.contains(&reference.by)
                    || boundary.is_named_from_outside(path, &reference.by)
            };
            let mut through = boundary.link_out(path);
            if through.is_none() && !references.is_empty() {
                let plain = paths::normalize(path);
                let naming = plain.ancestors().filter_map(|above| by_named.get(above));
                through = naming
                    .flatten()
                    .filter(|reference| reference.covers_subtree || reference.named == plain)
                    .find(leads_out)
                    .map(|reference| reference.by.clone());
            }
            if let Some(through) = through {
                withheld.insert(path.clone());
                found.push(WayOut { path, through });
            }
        }
        found
    }

    fn add_outside(&mut self, path: &Path, through: PathBuf) {
        let leads_to = self.env.real(path);
        let message = format!(
            "{} leads out of the project, to {}",
            self.report.short(&through),
            self.report.short_from_home(&leads_to),
        );
        let help = format!(
            "{} reads that file. whyconf shows its text and values only with --reveal.",
            self.report.target
        );
        let warning = Diagnostic::warning(Code::OutsideProject, message);
        self.emit(warning.at(Place::file(&through)).help(help));
        self.report.outside.push(Outside {
            path: path.to_owned(),
            leads_to,
            through,
        });
    }
}
