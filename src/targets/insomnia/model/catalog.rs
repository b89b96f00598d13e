//! The catalogs of providers and of models. A user's catalog replaces the built-in one whole.

use std::sync::{Arc, LazyLock};

use crate::cascade::{Loader, OnBroken};
use crate::model::{
    Dialect, Layer, LayerId, LayerKind, Node, Report, Role, Schema, Severity, Source, Status,
};
use crate::targets::insomnia::folders;
use crate::targets::insomnia::manifest::find_violations;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let rows = include_str!("../../../../resources/schemas/insomnia-catalog.json");
    Schema::new(Schema::rows(rows))
});

struct CatalogKind {
    /// The name of the file without `.toml`, and of the layer.
    name: &'static str,
    /// The name of the list in the file.
    list: &'static str,
    built_in: &'static str,
}

const PROVIDERS: CatalogKind = CatalogKind {
    name: "providers",
    list: "provider",
    built_in: include_str!("../../../../resources/catalogs/insomnia-providers.toml"),
};

const MODELS: CatalogKind = CatalogKind {
    name: "models",
    list: "model",
    built_in: include_str!("../../../../resources/catalogs/insomnia-models.toml"),
};

/// The layers of the two catalogs that are in use.
pub struct Catalogs {
    providers: LayerId,
    models: LayerId,
}

impl Catalogs {
    /// `pod` reads both even for a model that needs neither, so a broken one always stops it.
    pub fn add_layers(loader: &mut Loader) -> Self {
        Self {
            providers: PROVIDERS.add_layers(loader),
            models: MODELS.add_layers(loader),
        }
    }

    /// `None` if the catalog is broken.
    pub fn providers<'r>(&self, report: &'r Report) -> Option<&'r [Node]> {
        let catalog = report.layer(self.providers).applied()?;
        Some(catalog.items_at(PROVIDERS.list))
    }

    /// Of several entries for one model, the first counts.
    pub fn model<'r>(&self, report: &'r Report, provider: &str, id: &str) -> Option<&'r Node> {
        let catalog = report.layer(self.models).applied()?;
        catalog.items_at(MODELS.list).iter().find(|entry| {
            entry.str_at("provider") == Some(provider) && entry.str_at("id") == Some(id)
        })
    }
}

impl CatalogKind {
    /// Adds the user's catalog and, if there is none, the built-in one. Returns the one in use.
    fn add_layers(&self, loader: &mut Loader) -> LayerId {
        let about =
            "Your catalog replaces the built-in one, and fills what the manifests leave unset.";
        let layer = Layer::new(self.name, Role::User, about).of_kind(LayerKind::Support);
        let path = folders::config(loader.env).join(format!("{}.toml", self.name));
        let mut id = loader.add_file(layer, &path, Dialect::TOML, OnBroken::Stops);
        if let Status::Missing | Status::Off = loader.report().layer(id).status {
            id = self.add_built_in(loader);
        }
        loader.rewrite(id, |loader, tree| self.check(loader, tree));
        id
    }

    fn add_built_in(&self, loader: &mut Loader) -> LayerId {
        let mut source = Source::inline(self.built_in);
        if let Some(resources) = folders::installed_resources(loader.env)
            && let Some(installed) = loader.read(&resources.join(self.name).join("builtin.toml"))
        {
            // It is compiled into `pod`, so its values are shown as coming from no file.
            source = Source::inline(installed.text());
        }
        let about = "The built-in catalog fills what the manifests leave unset.";
        let layer = Layer::new(format!("built-in:{}", self.name), Role::Builtin, about)
            .of_kind(LayerKind::Support);
        loader.add_source(layer, Arc::new(source), Dialect::TOML, OnBroken::Stops)
    }

    fn check(&self, loader: &mut Loader, tree: &mut Node) {
        for violation in find_violations(&SCHEMA, tree) {
            // One schema describes both lists, and `pod` ignores the list that belongs elsewhere.
            if !violation.key.prefix(1).matches(self.list) {
                continue;
            }
            if !violation.is_unknown() {
                let mut diagnostic = violation.diagnostic(loader.report(), Severity::Error);
                // This is a key of the catalog, and would be taken for one of the manifest.
                diagnostic.key = None;
                loader.emit(diagnostic.stopping());
            } else if let Some(unknown) = tree.find_mut(&violation.key) {
                unknown.drop_because("pod ignores this key without a word.");
            }
        }
    }
}
