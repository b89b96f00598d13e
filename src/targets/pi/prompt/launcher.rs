//! `SYSTEM.md` and `APPEND_SYSTEM.md`, which the launcher looks for without any provider.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cascade::Loader;
use crate::environment::paths::{name_of, normalize};
use crate::model::{Layer, LayerKind, Part, Source};
use crate::targets::pi::{Brand, Launch};

/// Each is `None` if there is no such file, or if the first that exists is empty.
#[derive(Default)]
pub struct LauncherFiles {
    system: Option<Arc<Source>>,
    append: Option<Arc<Source>>,
}

/// A folder that the launcher may look in.
struct Root {
    folder: PathBuf,
    /// The provider that the user has not opted in to, if this is its user folder.
    closed_provider: Option<&'static str>,
}

impl LauncherFiles {
    /// Lists every file of either name as a layer.
    pub fn find(loader: &mut Loader, launch: &Launch) -> Self {
        let roots = roots(loader, launch);
        Self {
            system: first(loader, &roots, "SYSTEM.md"),
            append: first(loader, &roots, "APPEND_SYSTEM.md"),
        }
    }

    /// The text that replaces the default template.
    pub fn system(&self) -> Option<Part> {
        part_of(self.system.as_deref()?)
    }

    pub fn appended(&self) -> Option<Part> {
        part_of(self.append.as_deref()?)
    }

    /// Why a `SYSTEM.md` that a provider has found is not in the prompt, if it is not.
    pub fn why_unprinted(&self, brand: &Brand, file: &Path) -> Option<&'static str> {
        let chosen = self
            .system
            .as_ref()
            .and_then(|source| source.path.as_deref());
        if chosen == Some(file) {
            None
        } else if !brand.prompt.prints_discovered_system_prompt {
            Some(
                "Found, but never printed: only the launcher's SYSTEM.md counts, from the working \
                 folder or a user folder.",
            )
        } else if chosen.is_none() {
            Some(
                "Found, but never printed: only a SYSTEM.md in the working folder or a user folder \
                 selects the template that prints it.",
            )
        } else {
            None
        }
    }

    /// A text without a line break is first tried as the path of a file, whose text is then used.
    pub fn follow_path(loader: &mut Loader, text: Part) -> Part {
        if text.text.contains('\n') {
            return text;
        }
        let path = normalize(&loader.env.cwd.join(&text.text));
        let Ok(named) = loader.env.read(&path) else {
            return text;
        };
        if let Some(naming_file) = &text.file {
            loader.named_by(&path, naming_file);
        }
        part_of(&named).unwrap_or(text)
    }
}

fn part_of(source: &Source) -> Option<Part> {
    let path = source.path.as_deref()?;
    Some(Part::from_file(name_of(path), path, source.text()))
}

/// The project's folders, and then the user's. There is no walk upwards.
fn roots(loader: &Loader, launch: &Launch) -> Vec<Root> {
    let open = |folder| Root {
        folder,
        closed_provider: None,
    };
    let mut roots = Vec::new();
    for name in launch.brand.project_roots() {
        roots.push(open(loader.env.cwd.join(name)));
    }
    roots.push(open(launch.folders.usual_agent()));
    for provider in launch.brand.other_roots {
        let mut root = open(provider.user_folder(launch));
        if !provider.is_open_to_launcher(&loader.report().effective, launch) {
            root.closed_provider = Some(provider.id);
        }
        roots.push(root);
    }
    roots
}

/// The first that exists wins, even if it is empty.
fn first(loader: &mut Loader, roots: &[Root], name: &str) -> Option<Arc<Source>> {
    let about =
        format!("The launcher takes the first {name} that exists: project roots, then user roots.");
    let mut winner: Option<PathBuf> = None;
    let mut source = None;
    for root in roots {
        let path = root.folder.join(name);
        if !loader.env.exists(&path) {
            continue;
        }
        let layer = Layer::new(
            format!("prompt:{name}"),
            loader.role_by_place(&path),
            &about,
        );
        let layer = layer.of_kind(LayerKind::Support).at(&path);
        if let Some(provider) = root.closed_provider {
            let reason =
                format!("The launcher looks there only if {provider} is in enabledProviders.");
            loader.add(layer.ignored(reason));
        } else if let Some(winner) = &winner {
            let reason = format!(
                "The launcher finds {} first.",
                loader.report().short(winner)
            );
            loader.add(layer.ignored(reason));
        } else {
            let id = loader.add(layer);
            if loader.report().layer(id).is_loaded() {
                source = loader.read(&path);
            }
            winner = Some(path);
        }
    }
    source.filter(|source| !source.text().is_empty())
}
