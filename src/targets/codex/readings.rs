//! Values that Codex takes to mean something other than what is written, or not written.

use super::features;
use super::trust::{Project, Trust};
use crate::cascade::Loader;
use crate::model::{KeyPath, Node, Origin, Value};

pub fn apply(loader: &mut Loader, project: &Project) {
    features::read_old_names(loader);
    read_on_failure(loader.settings_mut());
    read_milliseconds(loader.settings_mut());
    assume_sandbox(loader, project);
}

fn read_on_failure(settings: &mut Node) {
    if let Some(policy) = settings.at_mut("approval_policy")
        && policy.as_str() == Some("on-failure")
    {
        let note = "Written as on-failure, which Codex reads as on-request.";
        *policy = Node::new("on-request", policy.origin).noted(note);
    }
}

fn read_milliseconds(settings: &mut Node) {
    let Some(servers) = settings.at_mut("mcp_servers") else {
        return;
    };
    for (_, server) in servers.members_mut() {
        if server.get("startup_timeout_sec").is_none()
            && let Some(written) = server.get("startup_timeout_ms")
            && let Some(milliseconds) = written.as_f64()
        {
            let seconds = Node::new(Value::double(milliseconds / 1000.0), written.origin);
            let note = "Written in milliseconds, as startup_timeout_ms.";
            server.put_at("startup_timeout_sec", seconds.noted(note));
        }
    }
}

fn assume_sandbox(loader: &mut Loader, project: &Project) {
    let settings = &loader.report().effective;
    if settings.get("sandbox_mode").is_some() || settings.get("default_permissions").is_some() {
        return;
    }
    let mode = match project.trust_here(loader.env, settings) {
        Trust::Trusted | Trust::Untrusted => "workspace-write",
        Trust::NoEntry => "read-only",
    };
    let note =
        "Unset, it is workspace-write once the project has a trust entry, and read-only before.";
    let mode = Node::new(mode, Origin::default()).noted(note);
    loader.assume(&KeyPath::dotted("sandbox_mode"), mode);
}
