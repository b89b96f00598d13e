//! What Codex checks on the merged result, and the limits of `requirements.toml`.

use std::path::Path;

use super::{SCHEMA, trust};
use crate::cascade::{Loader, OnBroken, check};
use crate::formats::Dialect;
use crate::model::{
    Code, Diagnostic, KeyPath, Kind, Layer, LayerId, LayerKind, Node, Origin, Role, Severity, Value,
};

const BUILT_IN_PROVIDERS: [&str; 4] = ["openai", "ollama", "lmstudio", "amazon-bedrock"];
const HTTP_MEMBERS: [&str; 4] = [
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "oauth",
];
const LIMITED: [(&str, &str); 3] = [
    ("approval_policy", "allowed_approval_policies"),
    ("sandbox_mode", "allowed_sandbox_modes"),
    ("web_search", "allowed_web_search_modes"),
];

pub struct Fault {
    key: KeyPath,
    origin: Origin,
    problem: String,
}

pub fn server_and_provider_faults(tree: &Node) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut fault = |key: KeyPath, node: &Node, problem: &str| {
        faults.push(Fault {
            problem: format!("{key} {problem}"),
            key,
            origin: node.origin,
        })
    };
    for (name, server) in tree
        .members_at("mcp_servers")
        .filter(|(_, server)| server.is_table())
    {
        let key = KeyPath::from_iter(["mcp_servers", name]);
        let (misplaced, transport): (&[&str], _) = match (server.get("command"), server.get("url"))
        {
            (Some(_), None) => (&HTTP_MEMBERS, "command"),
            (None, Some(_)) => (&["args", "env"], "url"),
            (command, url) => {
                let later = command
                    .into_iter()
                    .chain(url)
                    .max_by_key(|node| node.origin.layer);
                fault(
                    key,
                    later.unwrap_or(server),
                    if later.is_some() {
                        "has both command and url, once the layers are merged"
                    } else {
                        "needs a command or a url"
                    },
                );
                continue;
            }
        };
        for (member, node) in server.members() {
            if member == "bearer_token" {
                fault(
                    key.child(member),
                    node,
                    "is refused; name a variable in bearer_token_env_var",
                );
            } else if misplaced.contains(&member) {
                fault(
                    key.child(member),
                    node,
                    &format!("is not allowed on a server with a {transport}"),
                );
            }
        }
    }
    for (id, provider) in tree.members_at("model_providers") {
        let key = KeyPath::from_iter(["model_providers", id]);
        if id == "openai" {
            fault(key, provider, "is built in and cannot be defined again");
        } else if provider.get("name").is_none() && !BUILT_IN_PROVIDERS.contains(&id) {
            fault(key, provider, "needs a name");
        }
    }
    faults
}

pub fn check_merged(loader: &mut Loader) {
    let (env, report) = (loader.env, loader.report());
    let settings = &report.effective;
    let invalid = check(&SCHEMA, settings)
        .into_iter()
        .filter(|violation| !violation.is_unknown());
    let mut found: Vec<_> = invalid
        .map(|violation| violation.diagnostic(report, Severity::Error).stopping())
        .collect();

    let mut faults = server_and_provider_faults(settings);
    let mut fault = |key: KeyPath, node: &Node, problem: String| {
        faults.push(Fault {
            key,
            origin: node.origin,
            problem,
        })
    };
    if let Some(node) = settings.get("profile") {
        fault(
            KeyPath::dotted("profile"),
            node,
            "profile is gone: pass --profile NAME, with the settings in NAME.config.toml".into(),
        );
    }
    if let Some((name, node)) = env
        .options
        .profile
        .as_ref()
        .and_then(|name| Some((name, settings.get("profiles")?.get(name)?)))
    {
        fault(
            KeyPath::from_iter(["profiles", name]),
            node,
            format!(
                "[profiles.{name}] is refused together with --profile; move it to {name}.config.toml"
            ),
        );
    }
    let is_known = |id: &str| {
        BUILT_IN_PROVIDERS.contains(&id)
            || settings
                .get("model_providers")
                .and_then(|providers| providers.get(id))
                .is_some()
    };
    if let Some(node) = settings
        .get("model_provider")
        .filter(|node| node.as_str().is_some_and(|id| !is_known(id)))
    {
        fault(
            KeyPath::dotted("model_provider"),
            node,
            "model_provider is neither built in nor defined under model_providers".into(),
        );
    }
    settings.walk(&mut |key, node| {
        let Some(path) = node
            .as_str()
            .map(Path::new)
            .filter(|_| SCHEMA.setting(key).is_some_and(|setting| setting.kinds == [Kind::Path]))
        else {
            return;
        };
        if path.is_relative() {
            fault(
                key.clone(),
                node,
                format!("{key} stays relative, as Codex resolves paths only in a layer that is valid alone"),
            );
        } else if key.matches("model_instructions_file")
            && env.read(path).ok().is_none_or(|source| source.text().trim().is_empty())
        {
            fault(key.clone(), node, format!("{key} names a file that is missing or blank"));
        }
    });
    found.extend(faults.into_iter().map(|fault| {
        Diagnostic::fatal(Code::RefusedValue, fault.problem)
            .at(report.place(fault.origin))
            .about(fault.key)
    }));
    loader.emit_all(found);
    read_as_codex_does(loader);
}

fn read_as_codex_does(loader: &mut Loader) {
    let env = loader.env;
    let settings = loader.settings_mut();
    if let Some(policy) = settings
        .at_mut("approval_policy")
        .filter(|policy| policy.as_str() == Some("on-failure"))
    {
        *policy = Node::new("on-request", policy.origin)
            .noted("Written as on-failure, which Codex reads as on-request.");
    }
    for (_, server) in settings
        .at_mut("mcp_servers")
        .into_iter()
        .flat_map(Node::members_mut)
    {
        if let Some(old) = server
            .get("startup_timeout_ms")
            .filter(|_| server.get("startup_timeout_sec").is_none())
        {
            let seconds = Node::new(
                Value::double(old.as_f64().unwrap_or_default() / 1000.0),
                old.origin,
            );
            server.put_at(
                "startup_timeout_sec",
                seconds.noted("Written in milliseconds, as startup_timeout_ms."),
            );
        }
    }
    if settings.get("sandbox_mode").is_none() {
        let repository = trust::repository_root(env);
        let has_entry = trust::level(
            settings,
            [env.cwd.as_path()].into_iter().chain(repository.as_deref()),
        )
        .is_some();
        let mode = Node::new(
            if has_entry {
                "workspace-write"
            } else {
                "read-only"
            },
            Origin::default(),
        );
        loader.assume(&KeyPath::dotted("sandbox_mode"),
            mode.noted("Unset, it is workspace-write once the project has a trust entry, and read-only before."),
        );
    }
}

pub fn apply_requirements(loader: &mut Loader) -> LayerId {
    let layer = Layer::new(
        "requirements",
        Role::Managed,
        "Limits set by an administrator: a value outside them gives way to an allowed one.",
    );
    let path = super::system_folder(loader.env).join("requirements.toml");
    let id = loader.add_file(
        layer.of_kind(LayerKind::Support),
        &path,
        Dialect::TOML,
        OnBroken::Stops,
    );
    for (key, list) in LIMITED {
        let report = loader.report();
        let allowed = report
            .layer(id)
            .applied()
            .map_or(&[][..], |limits| limits.items_at(list));
        let Some((value, first)) = report
            .effective
            .get(key)
            .or(report.assumed.get(key))
            .zip(allowed.first())
        else {
            continue;
        };
        if !allowed.contains(value) {
            let diagnostic = Diagnostic::warning(
                Code::Requirement,
                format!(
                    "{key} is outside {list}, so Codex uses {} instead",
                    first.bare()
                ),
            );
            let diagnostic = diagnostic
                .at(report.place(value.origin))
                .about(KeyPath::dotted(key))
                .see("the limit", report.place(first.origin));
            let forced = first.clone().noted(format!("The first value of {list}."));
            let reason = format!("It is not among {list} in requirements.toml.");
            loader.overrule_setting(&KeyPath::dotted(key), forced, &reason);
            loader.emit(diagnostic);
        }
    }
    id
}
