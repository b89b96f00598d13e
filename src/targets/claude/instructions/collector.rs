//! Decides for one instruction file after another whether it loads, and follows its imports.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Loaded;
use super::excludes;
use super::filters::Filters;
use super::memory_file::{Import, MAX_HOPS, MemoryFile};
use crate::cascade::Loader;
use crate::discover::Walk;
use crate::environment::{Environment, FileKind, paths};
use crate::model::{Capability, Code, Diagnostic, Fix, Item, Level, Place, Source, Span, State};
use crate::shell::is_in;
use crate::targets::claude::definitions::OWN;
use crate::targets::claude::settings::Launch;
use crate::targets::claude::{front_matter, switches};

/// Claude Code skips a larger file.
const MAX_BYTES: u64 = 4 << 20;
/// An import is followed only if it has one of these extensions, or none.
const TEXT_EXTENSIONS: &str = "\
    adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts \
    cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp \
    hrl hs htm html hxx ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md \
    mjs ml mli mts org patch php pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt \
    scala scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml zsh";

/// Why some instruction files do not load, whatever they hold.
#[derive(Clone)]
pub struct Off {
    pub reason: &'static str,
    pub fix: Option<Fix>,
}

impl Off {
    pub fn new(reason: &'static str) -> Self {
        Self { reason, fix: None }
    }
}

pub struct Collector<'a, 'e> {
    /// While this is set, each file that is added is listed as disabled for this reason.
    pub off: Option<Off>,
    loader: &'a mut Loader<'e>,
    filters: &'a Filters,
    may_reach_outside: bool,
    /// From the real path of each file that has been taken to the name that it was taken under.
    taken: HashMap<PathBuf, PathBuf>,
    /// The files that have not been taken, by their real paths. One may still be imported later.
    refused: Vec<(PathBuf, Item)>,
    refused_paths: HashSet<PathBuf>,
    loaded: Vec<Loaded>,
}

/// How Claude Code gets to a file.
#[derive(Clone, Copy)]
struct Way {
    level: Level,
    /// It is a rule, or a rule has imported it. Only then do `paths` in its front matter count.
    is_among_rules: bool,
    /// How many imports lie between it and a file in a fixed place.
    hops: usize,
}

impl<'a, 'e> Collector<'a, 'e> {
    pub fn new(loader: &'a mut Loader<'e>, launch: &Launch, filters: &'a Filters) -> Self {
        let approval = launch
            .state
            .entry
            .bool_at("hasClaudeMdExternalIncludesApproved");
        Self {
            off: None,
            filters,
            loader,
            may_reach_outside: approval == Some(true),
            taken: HashMap::new(),
            refused: Vec::new(),
            refused_paths: HashSet::new(),
            loaded: Vec::new(),
        }
    }

    pub fn env(&self) -> &'e Environment {
        self.loader.env
    }

    /// The files that have loaded since this was last called.
    pub fn take_loaded(&mut self) -> Vec<Loaded> {
        std::mem::take(&mut self.loaded)
    }

    /// Lists the files that never loaded, and gives the last of those that did.
    pub fn finish(self) -> Vec<Loaded> {
        for (real, mut item) in self.refused {
            if let Some(name) = self.taken.get(&real) {
                if Some(name) == item.file.as_ref() {
                    continue;
                }
                shadow(&mut item, name);
            }
            self.loader.add_item(item);
        }
        self.loaded
    }

    /// Whether a file in a fixed place has any text for the model, and is not kept out.
    pub fn would_load(&self, path: &Path) -> bool {
        let Ok(stat) = self.env().stat(path) else {
            return false;
        };
        if stat.len > MAX_BYTES || self.filters.why_kept_out(self.loader, path).is_some() {
            return false;
        }
        let source = self.env().read(path);
        source.is_ok_and(|source| !MemoryFile::parse(source.text()).is_blank)
    }

    pub fn add_file(&mut self, path: &Path, level: Level) {
        let way = Way {
            level,
            is_among_rules: false,
            hops: 0,
        };
        self.add(path, way);
    }

    /// Claude Code takes rules in the file system's own order.
    pub fn add_rules(&mut self, folder: &Path, level: Level) {
        let walk = Walk {
            sorted: false,
            ..Walk::EVERYTHING
        };
        let way = Way {
            level,
            is_among_rules: true,
            hops: 0,
        };
        for path in walk.files(self.loader, folder) {
            if paths::name_of(&path).ends_with(".md") {
                self.add(&path, way);
            }
        }
    }

    /// A file is read only once all that can be told without reading it is in order. So a thousand
    /// links to one file cost no more than one.
    fn add(&mut self, path: &Path, way: Way) {
        let size = match self.env().stat(path) {
            Ok(stat) if stat.kind != FileKind::Folder => stat.len,
            _ => return,
        };
        let real = self.env().real(path);
        let mut item = way.item(path);
        if let Some(name) = self.taken.get(&real) {
            if way.hops == 0 && name != path {
                shadow(&mut item, name);
                self.loader.add_item(item);
            }
            return;
        }
        self.apply_refusals(&mut item, path, &real, way);
        if !item.is_active() {
            if self.refused_paths.insert(path.to_owned()) {
                self.refused.push((real, item));
            }
            return;
        }
        self.taken.insert(real, path.to_owned());
        if size > MAX_BYTES {
            item.invalidate("It is larger than 4 MiB.");
            let message = "Claude Code skips this file, because it is larger than 4 MiB";
            self.loader
                .emit(Diagnostic::warning(Code::TooLarge, message).at(Place::file(path)));
            self.loader.add_item(item);
        } else if let Some(source) = self.loader.read(path) {
            self.load(item, path, &source, way);
        }
    }

    fn apply_refusals(&self, item: &mut Item, path: &Path, real: &Path, way: Way) {
        if let Some(off) = &self.off {
            match off.fix.clone() {
                Some(fix) => item.disable_with_fix(off.reason, fix),
                None => item.disable(off.reason),
            }
        }
        self.filters.apply(self.loader, item, path);
        let is_outside = way.level == Level::Project && !real.starts_with(&self.env().cwd);
        if is_outside && !self.may_reach_outside {
            if way.hops > 0 {
                item.disable(
                    "A project's file may import from outside the current folder only once you \
                     approve that in Claude Code.",
                );
            } else if way.is_among_rules && real != path {
                item.disable(
                    "A link leads from this rule out of the current folder. That counts only once \
                     you approve outside imports in Claude Code.",
                );
            }
        }
        if way.hops > 0 && !has_text_extension(path) {
            item.invalidate("It is imported, but Claude Code imports no file of this extension.");
        }
        if item.capability == Capability::Rules && !has_text_extension(real) {
            let target = paths::name_of(real);
            item.invalidate(format!(
                "It is a link to {target}, and Claude Code loads no rule of that extension. \
                 Make this the real file, and the other one the link."
            ));
        }
        if way.hops > MAX_HOPS {
            item.disable("It is more than four imports away.");
        }
    }

    fn load(&mut self, mut item: Item, path: &Path, source: &Arc<Source>, way: Way) {
        if source.text().contains('\0') {
            item.invalidate("It is not text. If it is UTF-16, save it as UTF-8.");
            self.loader.add_item(item);
            return;
        }
        if way.level != Level::Managed {
            item.offer_switch_off(switches::for_level(way.level, excludes::exclude(path)));
        }
        if way.is_among_rules {
            let document = front_matter::parse(Arc::clone(source));
            let if_lost =
                "Claude Code ignores all of it, so this rule has no paths and always loads.";
            front_matter::check(self.loader, &document, if_lost);
            if let Some(paths) = front_matter::paths(&document.header) {
                let reason =
                    format!("It loads once the model touches a file that matches {paths}.");
                item.deactivate(State::OnDemand, reason);
            }
        }
        let file = MemoryFile::parse(source.text());
        if file.is_blank {
            item.invalidate("It is empty.");
        }
        if item.is_active() {
            self.loaded.push(Loaded {
                source: Arc::clone(source),
                label: way.label(),
                kept: file.kept,
                cut: file.cut.map(str::to_owned),
            });
        }
        self.loader.add_item(item);
        for import in &file.imports {
            self.follow(import, path, source, way);
        }
    }

    fn follow(&mut self, import: &Import, importer: &Path, source: &Arc<Source>, way: Way) {
        let env = self.env();
        // A file's imports count from where it really lies.
        let base = env.real(importer);
        let path = env.expand(&import.path, paths::folder_of(&base));
        let warning = |code, fault: &str| {
            let message = format!("the import @{} {fault}", import.path);
            let place = Place::new(source, Span::from(import.range.clone()));
            Diagnostic::warning(code, message).at(place)
        };
        if !env.exists(&path) {
            if import.is_surely_meant() {
                let help = format!(
                    "Claude Code looks for {}.",
                    self.loader.report().short(&path)
                );
                self.loader
                    .emit(warning(Code::MissingImport, "names no file").help(help));
            }
            return;
        }
        if !import.has_usable_start() {
            if env.is_file(&path) {
                let help = format!("Write @./{}", import.path.replace(' ', "\\ "));
                let fault = "is skipped, because a path cannot start with that character";
                self.loader
                    .emit(warning(Code::SkippedImport, fault).help(help));
            }
            return;
        }
        if env.is_file(&path) && !has_text_extension(&path) {
            let fault = "is skipped, because Claude Code imports no file of that extension";
            self.loader.emit(warning(Code::SkippedImport, fault));
        }
        self.loader.named_by(&path, importer);
        let hops = way.hops + 1;
        self.add(&path, Way { hops, ..way });
    }
}

impl Way {
    fn item(self, path: &Path) -> Item {
        let is_imported = self.hops > 0;
        let capability = if self.is_among_rules && !is_imported {
            Capability::Rules
        } else {
            Capability::ContextFiles
        };
        let provider = if is_imported { "import" } else { OWN };
        let name = paths::name_of(path);
        Item::new(capability, name, provider, self.level, path.to_owned())
    }

    fn label(self) -> String {
        if self.hops > 0 {
            return "import".to_owned();
        }
        format!("{} instructions", self.level.word())
    }
}

fn has_text_extension(path: &Path) -> bool {
    let Some(extension) = path.extension() else {
        return true;
    };
    is_in(
        TEXT_EXTENSIONS,
        &extension.to_string_lossy().to_ascii_lowercase(),
    )
}

/// For another name of a file that has been taken, whatever was held against this name.
fn shadow(item: &mut Item, taken_as: &Path) {
    item.state = State::Shadowed;
    item.reason = "The same file is loaded under another name.".to_owned();
    item.shadowed_by = Some(taken_as.to_owned());
    item.fix = None;
}
