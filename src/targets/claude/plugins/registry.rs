//! Finds a plugin's folder, from the marketplaces that are known and the record of what is installed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, paths};
use crate::model::{Node, Role};
use crate::targets::claude::JSON;
use crate::targets::claude::places::config_folder;
use crate::targets::claude::settings::Launch;

const CATALOG: &str = ".claude-plugin/marketplace.json";

/// Where Claude Code keeps marketplaces and installed copies.
pub fn folder(env: &Environment) -> PathBuf {
    let moved = env.path_var("CLAUDE_CODE_PLUGIN_CACHE_DIR");
    moved.unwrap_or_else(|| config_folder(env).join("plugins"))
}

pub struct Registry {
    pub installed_file: PathBuf,
    /// From each id to its list of records.
    installed: Node,
    /// From each marketplace's name to its source and location.
    known: Node,
    /// Each is read when its first plugin is looked for.
    catalogs: HashMap<String, Result<Catalog, Absence>>,
}

struct Catalog {
    /// Set for a marketplace that is a plain folder, whose plugins are used where they lie.
    in_place: Option<PathBuf>,
    entries: HashMap<String, Node>,
}

pub struct Located {
    pub root: PathBuf,
    /// The plugin's entry in its catalog.
    pub entry: Node,
}

/// Why there is no folder for a plugin.
#[derive(Clone)]
pub struct Absence {
    /// It completes "because".
    pub cause: String,
    pub help: Option<String>,
}

impl Absence {
    fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            help: None,
        }
    }

    /// Names the command that helps. It is meant to be pasted, so its argument is quoted.
    fn run(mut self, command: &str, argument: &str) -> Self {
        let argument = shell_words::quote(argument);
        self.help = Some(format!("Run: claude plugin {command} {argument}"));
        self
    }
}

impl Registry {
    pub fn read(loader: &mut Loader) -> Self {
        let folder = folder(loader.env);
        let installed_file = folder.join("installed_plugins.json");
        let mut parse = |path: &Path| {
            let file = loader.parse_file(path, JSON, OnBroken::Skips);
            file.map(|file| file.root).unwrap_or_default()
        };
        Self {
            installed: parse(&installed_file)
                .take_at("plugins")
                .unwrap_or_default(),
            known: parse(&folder.join("known_marketplaces.json")),
            installed_file,
            catalogs: HashMap::new(),
        }
    }

    pub fn installed_ids(&self) -> impl Iterator<Item = &str> {
        self.installed.members().map(|(id, _)| id)
    }

    /// The folder of an installed copy, whether or not it counts here.
    pub fn any_copy(&self, id: &str) -> Option<PathBuf> {
        let record = records(&self.installed, id).first()?;
        record.str_at("installPath").map(PathBuf::from)
    }

    pub fn locate(
        &mut self,
        loader: &mut Loader,
        launch: &Launch,
        id: &str,
    ) -> Result<Located, Absence> {
        let Some((name, marketplace)) = id.rsplit_once('@') else {
            return Err(Absence::new("its id is not of the form NAME@MARKETPLACE"));
        };
        let catalog = self
            .catalogs
            .entry(marketplace.to_owned())
            .or_insert_with(|| {
                read_catalog(loader, launch, self.known.get(marketplace), marketplace)
            });
        let catalog = catalog.as_ref().map_err(Absence::clone)?;
        let Some(entry) = catalog.entries.get(name).cloned() else {
            let absence = Absence::new(format!("the catalog of {marketplace} does not list it"));
            return Err(absence.run("marketplace update", marketplace));
        };
        let root = match (&catalog.in_place, entry.get("source")) {
            (Some(folder), Some(source)) if source.as_str().is_some() => {
                folder_in_place(loader, folder, source)?
            }
            _ => self.installed_copy(loader, launch, id)?,
        };
        Ok(Located { root, entry })
    }

    /// The first record that counts here decides. Scopes and versions do not rank.
    fn installed_copy(
        &self,
        loader: &Loader,
        launch: &Launch,
        id: &str,
    ) -> Result<PathBuf, Absence> {
        let env = loader.env;
        let project = &launch.project;
        let counts_here = |record: &&Node| {
            let folder = record.str_at("projectPath").map(Path::new);
            matches!(record.str_at("scope"), Some("user" | "managed"))
                || folder == Some(&env.cwd)
                || folder == Some(&project.identity)
                || folder.is_some() && folder == project.repo.as_deref()
        };
        let all = records(&self.installed, id);
        let Some(record) = all.iter().find(counts_here) else {
            let cause = if all.is_empty() {
                "it is not installed"
            } else if is_enabled_by_user(loader, id) {
                "it is installed for another project, and Claude Code uses that copy here only \
                 from its second start"
            } else {
                "it is installed for another project only"
            };
            return Err(Absence::new(cause).run("install", id));
        };
        let root = PathBuf::from(record.str_at("installPath").unwrap_or_default());
        if !env.is_dir(&root) {
            let cause = format!("its folder {} is gone", loader.report().short(&root));
            return Err(Absence::new(cause).run("install", id));
        }
        Ok(root)
    }
}

/// The first format of the file has one record where the second has a list.
fn records<'n>(installed: &'n Node, id: &str) -> &'n [Node] {
    match installed.get(id) {
        Some(record) if record.is_table() => std::slice::from_ref(record),
        Some(list) => list.items(),
        None => &[],
    }
}

fn is_enabled_by_user(loader: &Loader, id: &str) -> bool {
    let switch = super::switch_of(loader, id);
    switch.is_some_and(|node| loader.report().layer(node.origin.layer).role == Role::Global)
}

fn folder_in_place(loader: &mut Loader, catalog: &Path, source: &Node) -> Result<PathBuf, Absence> {
    let relative = source.bare();
    if !relative.starts_with("./") && relative != "." {
        return Err(Absence::new(
            "its source in the catalog does not start with ./",
        ));
    }
    let root = paths::normalize(&catalog.join(relative));
    loader.named_by_value(&root, source);
    if !loader.env.is_dir(&root) {
        let folder = loader.report().short(&root);
        let cause = format!("its folder {folder} does not exist");
        loader.note_quotation(&cause, source);
        return Err(Absence::new(cause));
    }
    Ok(root)
}

fn read_catalog(
    loader: &mut Loader,
    launch: &Launch,
    known: Option<&Node>,
    name: &str,
) -> Result<Catalog, Absence> {
    let settings = loader.settings();
    let declared = settings
        .get("extraKnownMarketplaces")
        .and_then(|all| all.get(name));
    let is_a_folder = |it: &Node| matches!(it.str_at("source.source"), Some("directory" | "file"));
    let (location, is_in_place) = match (known, declared) {
        (Some(known), _) => {
            let location = known.str_at("installLocation").unwrap_or_default();
            (PathBuf::from(location), is_a_folder(known))
        }
        (None, Some(declared)) if is_a_folder(declared) => {
            (declared_folder(loader, launch, declared, name)?, true)
        }
        (None, Some(_)) => {
            let cause = format!("its marketplace {name} is declared, but not fetched yet");
            return Err(Absence::new(cause));
        }
        (None, None) => {
            let mut absence = Absence::new(format!("its marketplace {name} is not known"));
            absence.help = Some("`claude plugin marketplace add` adds one.".to_owned());
            return Err(absence);
        }
    };
    // A marketplace that was added by its file or its URL is located at the catalog itself.
    let (file, folder) = if loader.env.is_file(&location) {
        let folder = paths::folder_of(paths::folder_of(&location)).to_owned();
        (location, folder)
    } else {
        (location.join(CATALOG), location)
    };
    let Some(mut parsed) = loader.parse_file(&file, JSON, OnBroken::Skips) else {
        let cause = format!(
            "the catalog {} is missing or broken",
            loader.report().short(&file)
        );
        return Err(Absence::new(cause).run("marketplace update", name));
    };
    let mut entries = HashMap::new();
    let mut listed = parsed.root.take_at("plugins").unwrap_or_default();
    for entry in listed.items_mut() {
        if let Some(name) = entry.str_at("name") {
            entries
                .entry(name.to_owned())
                .or_insert_with(|| std::mem::take(entry));
        }
    }
    let in_place = is_in_place.then_some(folder);
    Ok(Catalog { in_place, entries })
}

/// The location of a marketplace that only the settings name.
fn declared_folder(
    loader: &mut Loader,
    launch: &Launch,
    declared: &Node,
    name: &str,
) -> Result<PathBuf, Absence> {
    let role = loader.report().layer(declared.origin.layer).role;
    if role.is_in_project() && !launch.is_trusted() {
        let cause = format!("the project declares its marketplace {name}, and is not trusted");
        return Err(Absence::new(cause));
    }
    let written = declared.str_at("source.path").unwrap_or_default();
    let location = loader.env.expand(written, &loader.env.cwd);
    loader.named_by_value(&location, declared);
    Ok(location)
}
