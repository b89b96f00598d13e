//! Prompt packs, which replace the templates of the prompt's closing sections by key.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::installed;
use super::manifest::Cascade;
use super::templates::Engine;
use crate::cascade::{Loader, OnBroken};
use crate::formats::Dialect;
use crate::model::{
    Code, Diagnostic, KeyPath, Layer, LayerKind, Node, Part, PartKind, Place, Role, Source,
};

const KEYS: [&str; 10] = [
    "working_boundaries_section",
    "agents_md_section",
    "resident_knowledge_section",
    "resident_workflows_section",
    "compact_system",
    "memory_extract_system",
    "memory_consolidation_system",
    "notify_wrapper",
    "interrupt_tool_result_summary",
    "interrupt_system_note",
];

/// A template that won its key.
pub struct Section {
    /// The source of its text.
    pub part: Part,
    pub place: Option<Place>,
}

/// Loads the packs, and compiles each winning template under its key.
pub fn load(
    loader: &mut Loader,
    cascade: &Cascade,
    engine: &mut Engine,
) -> BTreeMap<String, Section> {
    let env = loader.env;
    let layer = |id| {
        Layer::new(
            format!("pack:{id}"),
            Role::User,
            "A later prompt pack replaces an earlier one's sections by key.",
        )
        .of_kind(LayerKind::Support)
    };
    let stand_in = Source::inline(include_str!(
        "../../../resources/prompts/insomnia/internal.toml"
    ));
    let mut packs = vec![(
        loader.add_source(
            layer("built-in"),
            Arc::new(stand_in),
            Dialect::TOML,
            OnBroken::Stops,
        ),
        PartKind::StandIn,
    )];
    let named = loader.report().effective.at("pod.prompt_pack").cloned();
    let beside = |folder: &Option<std::path::PathBuf>| {
        folder.as_ref().map(|folder| folder.join("prompts.toml"))
    };
    for (id, path, kind) in [
        (
            "install",
            installed(env, "prompts/internal.toml"),
            PartKind::Builtin,
        ),
        ("user", beside(&cascade.user), PartKind::User),
        ("project", beside(&cascade.workspace), PartKind::User),
        (
            "pod",
            named.as_ref().map(|node| env.cwd.join(node.bare())),
            PartKind::User,
        ),
    ] {
        packs.extend(path.map(|path| {
            (
                loader.add_file(layer(id), &path, Dialect::TOML, OnBroken::Stops),
                kind,
            )
        }));
    }
    if let Some(node) = named.filter(|node| !env.exists(&env.cwd.join(node.bare()))) {
        let diagnostic = Diagnostic::fatal(
            Code::MissingFile,
            "pod.prompt_pack names a file that does not exist",
        );
        loader.emit(
            diagnostic
                .at(loader.report().place(node.origin))
                .about(KeyPath::dotted("pod.prompt_pack")),
        );
    }

    let report = loader.report();
    let (mut winners, mut found) = (BTreeMap::<&str, (&Node, PartKind)>::new(), Vec::new());
    for (table, kind) in packs
        .iter()
        .filter_map(|&(id, kind)| Some((report.layer(id).applied()?.get("prompt")?, kind)))
    {
        if !table.is_table() {
            found.push(
                Diagnostic::fatal(Code::TypeMismatch, "prompt must be a table of strings")
                    .at(report.place(table.origin)),
            );
        }
        for (key, template) in table.members() {
            let about = KeyPath::from_iter(["prompt", key]);
            if template.as_str().is_none() {
                found.push(
                    Diagnostic::fatal(Code::TypeMismatch, format!("{about} must be a string"))
                        .at(report.place(template.origin))
                        .about(about),
                );
            } else if KEYS.contains(&key) {
                winners.insert(key, (template, kind));
            } else {
                let diagnostic =
                    Diagnostic::warning(Code::UnknownKey, format!("unknown key {about}"))
                        .help(format!("A pack's keys are {}.", KEYS.join(", ")));
                found.push(
                    diagnostic
                        .at(report.key_place(template.origin))
                        .about(about),
                );
            }
        }
    }
    let mut sections = BTreeMap::new();
    for (key, (template, kind)) in winners {
        let (place, file) = (
            report.place(template.origin),
            report.layer(template.origin.layer).file.clone(),
        );
        let line = file.as_ref().and(report.line(template.origin));
        // The first two stand-ins have the real wording: headings, and nothing else.
        let kind = if kind == PartKind::StandIn && KEYS[..2].contains(&key) {
            PartKind::Builtin
        } else {
            kind
        };
        match engine.add(key, template.as_str().unwrap_or_default()) {
            Ok(()) => drop(sections.insert(
                key.to_owned(),
                Section {
                    part: Part {
                        file,
                        lines: Vec::from_iter(line),
                        ..Part::new(kind, key, "")
                    },
                    place,
                },
            )),
            Err(fault) => found.push(Diagnostic::fatal(Code::Template, fault.message).at(place)),
        }
    }
    loader.emit_all(found);
    sections
}
