//! What each layer puts into the InstallConfig. Lists that merge by a name are shown as tables keyed by it.

use super::SCHEMA;
use super::module::Module;
use super::requirements::{CONSUME, ENDPOINT, GENERATED, OIDC};
use crate::cascade::Loader;
use crate::model::{KeyPath, LayerId, Node, Origin, Rule, Status, Table, Value};

/// The base's lists, and the member that names an entry of each.
const KEYED_LISTS: [(&str, &str); 3] = [
    ("variablePresentation", "name"),
    ("interfaceBlueprints", "key"),
    ("installExperience.projections", "kind"),
];
const BASE_MEMBERS: [&str; 8] = [
    "policy",
    "variableMapping",
    "variablePresentation",
    "outputAllowlist",
    "interfaceBlueprints",
    "installExperience",
    "sourceBuild",
    "hostRuntimeMaterialization",
];

pub struct Layers {
    pub variables: LayerId,
    pub proposal: LayerId,
    pub base: Option<LayerId>,
    pub policy: Option<LayerId>,
}

/// The three lower layers' shares, each as the content of `installConfig`.
#[derive(Default)]
struct Shares {
    defaults: Node,
    variables: Node,
    proposal: Node,
}

fn key<const N: usize>(segments: [&str; N]) -> KeyPath {
    segments.into_iter().collect()
}

pub fn assemble(
    loader: &mut Loader,
    layers: &Layers,
    selected: Option<&Node>,
    module: Option<&Module>,
) {
    let mut shares = Shares::default();
    let modules = loader
        .report()
        .layer(layers.proposal)
        .applied()
        .and_then(|document| document.at("install.modules"));
    if let Some((name, entry)) = selected.and_then(|name| Some((name, modules?.get(&name.bare())?)))
    {
        shares.proposal.put_at("modulePath", name.clone());
        entry
            .items_at("inputs")
            .iter()
            .for_each(|input| shares.input(loader, layers, input, module));
        entry
            .items_at("requires")
            .iter()
            .enumerate()
            .for_each(|(index, requirement)| shares.requirement(index, requirement));
        entry
            .items_at("interfaces")
            .iter()
            .for_each(|interface| shares.interface(interface));
        entry
            .get("sourceBuild")
            .into_iter()
            .for_each(|build| shares.proposal.put_at("sourceBuild", build.clone()));
    }
    if let Some(module) = module {
        let env = loader.env;
        let layer = loader.layer_mut(layers.variables);
        layer.file = Some(module.folder.clone());
        layer.status = if env.options.without.contains(&layer.id) {
            Status::Off
        } else {
            Status::Loaded
        };
        layer.tree = Some(Node::empty_table(Origin::of(layers.variables)));
    }
    for (id, share) in [
        (LayerId::DEFAULTS, shares.defaults),
        (layers.variables, shares.variables),
        (layers.proposal, shares.proposal),
    ] {
        loader.rewrite(id, |_, tree| {
            share
                .members()
                .for_each(|(name, node)| tree.put(&key(["installConfig", name]), node.clone()))
        });
    }
    for (id, under) in [
        (layers.base, "installConfig"),
        (layers.policy, "installConfig.policy"),
    ] {
        let Some(id) = id else { continue };
        loader.rewrite(id, |_, tree| {
            let mut written = std::mem::take(tree);
            if Some(id) == layers.base {
                key_the_base(&mut written);
            }
            tree.put_at(under, written);
        });
    }
    let rule = |key: &KeyPath, _: &Node, upper: &Node| {
        if upper.origin.layer > layers.proposal {
            SCHEMA.rule(key)
        } else {
            Rule::ByKey
        }
    };
    let merged = loader.merged(loader.report().layer_ids(), &rule);
    loader.set_settings(merged);
}

fn key_the_base(base: &mut Node) {
    for (_, other) in base
        .members_mut()
        .filter(|(name, _)| !BASE_MEMBERS.contains(name))
    {
        other.drop_because("The compiler takes nothing from this member of the base.");
    }
    for (list, member) in KEYED_LISTS {
        if let Some(list) = base.at_mut(list) {
            list.value = list
                .items()
                .iter()
                .filter_map(|entry| Some((entry.str_at(member)?.to_owned(), entry.clone())))
                .collect::<Table>()
                .into();
        }
    }
}

impl Shares {
    fn input(&mut self, loader: &Loader, layers: &Layers, input: &Node, module: Option<&Module>) {
        let Some((name, source)) = input.str_at("name").zip(input.at("source.kind")) else {
            return;
        };
        let mut shown = input.clone();
        shown.take_at("source");
        if let Some(role) = shown.take_at("role") {
            self.project(
                &role.bare(),
                Node::new(
                    Table::from_iter([("variable".to_owned(), Node::new(name, role.origin))]),
                    role.origin,
                ),
            );
        }
        self.proposal
            .put(&key(["variablePresentation", name]), shown);
        if let Some(kind) = source
            .as_str()
            .filter(|kind| kind.ends_with("capsule_name"))
        {
            self.proposal.put(
                &key(["variableMapping", name]),
                Node::new(format!("<{kind}>"), source.origin)
                    .noted("The host fills this in at install."),
            );
        }

        let Some(variable) = module.and_then(|module| module.variables.get(name)) else {
            return;
        };
        let (required, why) = match source.as_str() {
            Some("user") => (
                !variable.has_default,
                "A user input is required unless its variable has a default.",
            ),
            _ => (false, "Only a user input can be required."),
        };
        self.defaults.put(
            &key(["variablePresentation", name, "required"]),
            Node::new(required, Origin::default()).noted(why),
        );
        if let Some((kind, path)) = variable.kind.zip(variable.place.path()) {
            let note = format!(
                "The variable's type, from {}:{}.",
                loader.report().short(path),
                variable.place.line().unwrap_or(1)
            );
            self.variables.put(
                &key(["variablePresentation", name, "type"]),
                Node::new(kind, Origin::of(layers.variables)).noted(note),
            );
        }
    }

    fn project(&mut self, kind: &str, projection: Node) {
        self.proposal
            .put(&key(["installExperience", "projections", kind]), projection);
    }

    fn requirement(&mut self, index: usize, requirement: &Node) {
        let at_run_time = key([
            "hostRuntimeMaterialization",
            "requirements",
            &index.to_string(),
        ]);
        match (
            requirement.str_at("kind"),
            requirement.at("deliver.variables").is_some(),
        ) {
            (Some(ENDPOINT), true) => self.project("public_endpoint", requirement.clone()),
            (Some(OIDC), true) => self.project("oidc_client", requirement.clone()),
            (Some(GENERATED), false) => {
                for (member, default) in
                    [("bytes", Value::Int(32)), ("encoding", "base64url".into())]
                {
                    self.defaults.put(
                        &at_run_time.child(member),
                        Node::new(default, Origin::default()),
                    );
                }
                self.proposal.put(&at_run_time, requirement.clone());
            }
            (Some(OIDC | CONSUME), _) => self.proposal.put(&at_run_time, requirement.clone()),
            _ => {}
        }
    }

    fn interface(&mut self, interface: &Node) {
        let Some(name) = interface.str_at("key") else {
            return;
        };
        let mut blueprint = interface.clone();
        blueprint
            .take_at("bindingRequests")
            .into_iter()
            .for_each(|requests| blueprint.put_at("bindings", requests));
        for (_, input) in blueprint
            .at_mut("spec.inputs")
            .into_iter()
            .flat_map(Node::members_mut)
        {
            let Some((output, kind)) = input
                .get("outputName")
                .cloned()
                .zip(input.take_at("outputType"))
            else {
                continue;
            };
            input
                .at_mut("source")
                .into_iter()
                .for_each(|source| source.value = "capsule_output".into());
            let required = Node::new(true, output.origin)
                .noted("An output that an interface uses is always required.");
            let entry = Table::from_iter(
                [
                    ("from", output.clone()),
                    ("type", kind),
                    ("required", required),
                ]
                .map(|(name, node)| (name.to_owned(), node)),
            );
            self.proposal.put(
                &key(["outputAllowlist", &output.bare()]),
                Node::new(entry, output.origin),
            );
        }
        self.proposal
            .put(&key(["interfaceBlueprints", name]), blueprint);
    }
}
