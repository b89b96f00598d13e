//! `prompt --live`: the report, with the real request in the place of the predicted prompt.

use std::collections::HashSet;

use super::agents::{LEFT_OUT, Recipe};
use super::launch::{active_servers, is_local};
use super::request::PICTURES;
use super::session::Session;
use super::trace::trace;
use super::{LiveError, Mode, Watch};
use crate::inspect::Inspector;
use crate::model::{Capability, Part, Prompt, Recording, Report};
use crate::secrets;

/// Starts the agent, and returns a masked report whose prompt is what it sent.
pub fn capture(inspector: &Inspector, mode: Mode, watch: &Watch) -> Result<Report, LiveError> {
    let session = Session::new(inspector, watch)?;
    let mut report = session.prediction(inspector)?;
    let (request, start) = session.record(mode)?;
    let trace = trace(session.recipe, &session.env, &report, &request);
    let mut uncounted = uncounted(session.recipe, &report, &trace.parts, mode);
    if request.has_pictures {
        uncounted.push(PICTURES.to_owned());
    }
    let recording = Recording {
        start,
        model: request.model,
        uncounted,
        has_unstarted_servers: !mode.start_servers && active_servers(&report).any(is_local),
        not_sent: trace.not_sent,
    };
    report.items.extend(trace.tools);
    let note = format!(
        "{} was given a made-up API key. With your own sign-in or provider, a few of its tools \
         and sentences may differ.",
        report.target
    );
    report.prompt = Some(Prompt {
        parts: trace.parts,
        notes: vec![note],
        recording: Some(recording),
        ..Prompt::default()
    });
    if !inspector.reveal {
        secrets::mask(&mut report);
    }
    Ok(report)
}

/// What a real start would add to this request.
fn uncounted(recipe: &Recipe, report: &Report, parts: &[Part], mode: Mode) -> Vec<String> {
    let items = parts.iter().filter_map(|part| report.items.get(part.item?));
    let servers = items.filter(|item| item.capability == Capability::Mcps);
    let heard: HashSet<&str> = servers.map(|server| server.name.as_str()).collect();
    let mut remote = Vec::new();
    let mut local = Vec::new();
    for server in active_servers(report) {
        if !is_local(server) {
            remote.push(server.name.as_str());
        } else if !heard.contains(server.name.as_str()) {
            local.push(server.name.as_str());
        }
    }
    let why_not_local = if mode.start_servers {
        "no answer in the sandbox, which has no network"
    } else {
        "not started"
    };
    let mut phrases = Vec::new();
    for (names, why) in [(local, why_not_local), (remote, "needs the network")] {
        let noun = if names.len() == 1 {
            "server"
        } else {
            "servers"
        };
        if !names.is_empty() {
            phrases.push(format!("MCP {noun} {} ({why})", names.join(", ")));
        }
    }
    for (capability, phrase) in [
        (Capability::Hooks, "what hooks print"),
        (Capability::Tools, "custom tools"),
        (Capability::ExtensionModules, "what extensions add"),
    ] {
        let mut items = report.items.iter();
        if items.any(|item| item.capability == capability && item.is_active()) {
            phrases.push(phrase.to_owned());
        }
    }
    if report.items.iter().any(|item| recipe.leaves_out(item)) {
        phrases.push(LEFT_OUT.to_owned());
    }
    phrases
}
