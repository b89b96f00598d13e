//! `SYSTEM.md` and `APPEND_SYSTEM.md`, which the launcher looks for by itself, outside the providers.

use std::sync::Arc;

use super::super::Launch;
use crate::cascade::Loader;
use crate::environment::paths::name_of;
use crate::model::{Layer, LayerKind, Part, Source};

#[derive(Default)]
pub struct LauncherFiles {
    system: Option<Arc<Source>>,
    append: Option<Arc<Source>>,
}

impl LauncherFiles {
    pub fn find(loader: &mut Loader, launch: &Launch) -> Self {
        Self {
            system: first(loader, launch, "SYSTEM.md"),
            append: first(loader, launch, "APPEND_SYSTEM.md"),
        }
    }

    pub fn selects_custom_template(&self) -> bool {
        self.system.is_some()
    }

    pub(super) fn appended(&self) -> Option<Part> {
        self.append.as_deref().and_then(part)
    }

    pub(super) fn custom_prompt(&self, loader: &mut Loader) -> Option<Vec<Part>> {
        let system = part(self.system.as_deref()?)?;
        if let Some(appended) = self.appended() {
            return Some(vec![
                system.with_text(format!("{}\n\n", system.text)),
                appended,
            ]);
        }
        // One line without a break is first tried as the name of a file.
        let named = (!system.text.contains('\n'))
            .then(|| loader.env.read(&loader.env.cwd.join(&system.text)).ok())
            .flatten();
        Some(vec![named.as_deref().and_then(part).unwrap_or(system)])
    }
}

fn part(source: &Source) -> Option<Part> {
    source
        .path
        .as_deref()
        .map(|path| Part::from_file(name_of(path), path, source.text()))
}

/// The first that exists wins, even if it is empty. All that exist are listed as layers.
fn first(loader: &mut Loader, launch: &Launch, name: &str) -> Option<Arc<Source>> {
    let (env, roots) = (loader.env, launch.profile.roots);
    let project = roots.iter().map(|root| env.cwd.join(root));
    let user = std::iter::once(launch.folders.native_user())
        .chain(roots.iter().skip(1).map(|root| env.home.join(root)));
    let mut existing = project
        .chain(user)
        .map(|folder| folder.join(name))
        .filter(|path| env.exists(path));
    let winner = existing.next()?;
    let layer = Layer::new(
        format!("prompt:{name}"),
        loader.role_by_place(&winner),
        format!("The launcher takes the first {name} that exists: project roots, then user roots."),
    );
    let layer = layer.of_kind(LayerKind::Support);
    let chosen = loader.add(layer.clone().at(&winner));
    for loser in existing {
        loader.add(layer.clone().at(&loser).ignored(format!(
            "The launcher finds {} first.",
            loader.report().short(&winner)
        )));
    }
    loader
        .read(&winner)
        .filter(|source| !source.text().is_empty() && loader.report().layer(chosen).is_loaded())
}
