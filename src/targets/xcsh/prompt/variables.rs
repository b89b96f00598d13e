//! The data that the templates are rendered with.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};

use super::super::Launch;
use super::super::discovery::{Candidate, Content, Role};
use super::super::folders::Variables;
use super::clean_up::Blocks;
use super::template::Slots;
use super::{facts, tools};
use crate::cascade::Loader;
use crate::environment::paths::{folder_of, name_of, text_of};
use crate::environment::{Environment, FileKind, Listed};
use crate::model::{Capability, Node, Part};

const NESTED_LIMIT: usize = 200;
/// Live reload sees a new nested file in this many folders. Watching every folder of a large tree is too costly.
const WATCHED_FOLDERS: usize = 500;

pub struct Contributions<'a> {
    pub custom: Option<Vec<Part>>,
    pub memory: Option<Vec<Part>>,
    pub found: &'a [Candidate],
    pub tools: &'a [String],
}

fn blocks(parts: &[Part]) -> Blocks {
    Blocks::of(
        &parts
            .iter()
            .map(|part| part.text.as_str())
            .collect::<String>(),
    )
}

pub fn gather(
    loader: &mut Loader,
    launch: &Launch,
    process: &Variables,
    given: Contributions,
    slots: &mut Slots,
    notes: &mut Vec<String>,
) -> Json {
    let env = loader.env;
    let active = |capability| {
        given
            .found
            .iter()
            .filter(move |candidate| candidate.is_active(capability))
    };
    let mut printed: Vec<Blocks> = given
        .custom
        .iter()
        .chain(&given.memory)
        .map(|parts| blocks(parts))
        .collect();

    let discovered = active(Capability::SystemPrompt).find_map(|file| {
        let Content::Text { source, .. } = &file.content else {
            return None;
        };
        Some(vec![
            Part::from_file(name_of(file.path()), file.path(), source.text()).trimmed(),
        ])
    });
    let discovered = discovered
        .filter(|parts| !printed.iter().any(|text| text.contains(&blocks(parts))))
        .unwrap_or_default();
    printed.push(blocks(&discovered));

    let mut context_files: Vec<_> = active(Capability::ContextFiles).collect();
    context_files.sort_by_key(|file| file.context_order());
    let context_files: Vec<_> = context_files
        .into_iter()
        .filter_map(|file| {
            let Content::Text { source, depth } = &file.content else {
                return None;
            };
            let content = slots.add(vec![Part::from_file(
                "context file",
                file.path(),
                source.text(),
            )]);
            Some(json!({ "path": text_of(file.path()), "content": content, "depth": depth }))
        })
        .collect();

    let mut skills: Vec<_> = active(Capability::Skills).collect();
    if !given.tools.iter().any(|tool| tool == "read") && !std::mem::take(&mut skills).is_empty() {
        notes.push("Skills are left out, because there is no read tool.".into());
    }
    skills.sort_by_cached_key(|skill| (skill.item.name.to_lowercase(), skill.item.name.clone()));
    let skills: Vec<_> = skills.into_iter().map(|skill| {
        let (item, path) = (&skill.item, skill.path());
        let contexts = if let Content::Skill { contexts } = &skill.content { contexts.as_slice() } else { &[] };
        json!({
            "name": item.name,
            "description": slots.add(vec![Part::from_file(format!("skill {}", item.name), path, &item.description)]),
            "filePath": text_of(path),
            "baseDir": text_of(folder_of(path)),
            "source": format!("{}:{}", item.provider, item.level.word()),
            "contexts": contexts,
        })
    }).collect();

    let (mut always, mut rulebook) = (Vec::new(), Vec::new());
    for candidate in active(Capability::Rules) {
        let Content::Rule(rule) = &candidate.content else {
            continue;
        };
        let (name, path) = (&candidate.item.name, text_of(candidate.path()));
        let mut slot = |text: &str, line| {
            slots.add(vec![
                Part::from_file(format!("rule {name}"), candidate.path(), text).starting_at(line),
            ])
        };
        match rule.role {
            Some(Role::AlwaysApply)
                if printed
                    .iter()
                    .any(|text| text.contains(&Blocks::of(&rule.body))) =>
            {
                notes.push(format!(
                    "The rule {name} is left out, because a SYSTEM.md or the memory already holds its text."
                ));
            }
            Some(Role::AlwaysApply) => always.push(
                json!({ "name": name, "path": path, "content": slot(&rule.body, rule.body_line) }),
            ),
            Some(Role::Rulebook) => {
                let globs = (!rule.globs.is_empty()).then_some(&rule.globs);
                rulebook.push(
                    json!({ "name": name, "path": path, "description": slot(&rule.description, 1), "globs": globs }),
                );
            }
            Some(Role::Stream) | None => {}
        }
    }

    let settings = &loader.report().effective;
    let intent_tracing =
        settings.truthy_at("tools.intentTracing") || process.flag("PI_INTENT_TRACING");
    let date = env.now.strftime("%Y-%m-%d").to_string();
    let user = facts::json_file(env, &env.home.join(".xcsh/user-profile.json"));
    let tool_info: Vec<_> = given
        .tools
        .iter()
        .map(|name| json!({ "name": name, "label": tools::label(name), "description": "" }))
        .collect();
    json!({
        "customPrompt": given.custom.map(|parts| slots.add(parts)),
        "systemPromptCustomization": slots.add(discovered),
        "appendPrompt": slots.add(given.memory.unwrap_or_default()),
        "contextFiles": context_files,
        "agentsMdSearch": { "files": nested_files(env), "scopePath": ".", "limit": NESTED_LIMIT, "pattern": "XCSH.md" },
        "skills": skills,
        "alwaysApplyRules": always,
        "rules": rulebook,
        "tools": given.tools,
        "toolInfo": tool_info,
        "repeatToolDescriptions": settings.at("repeatToolDescriptions"),
        "intentTracing": intent_tracing,
        "intentField": if intent_tracing { "_i" } else { "" },
        "eagerTasks": settings.at("task.eager"),
        "date": date,
        "dateTime": date,
        "cwd": text_of(&env.cwd).replace('\\', "/"),
        "secretsEnabled": facts::knows_secrets(env, launch, process, settings),
        "userProfile": facts::user_profile(&user),
        "computerProfile": facts::computer_profile(env),
        "environment": facts::machine(env, launch, process),
        "locale": facts::locale(process, &user),
        "mcpDiscoveryMode": false,
        "hasMCPDiscoveryServers": false,
        "mcpDiscoveryServerSummaries": [],
    })
}

/// The `XCSH.md` files one to four folders down.
fn nested_files(env: &Environment) -> Vec<String> {
    let unwatched = env.unrecorded();
    let mut found = Vec::new();
    let mut folders = VecDeque::from([(env.cwd.clone(), 0)]);
    let mut visited = 0;
    while let Some((folder, depth)) = folders.pop_front() {
        visited += 1;
        if visited <= WATCHED_FOLDERS {
            env.depend_on(&folder.join("XCSH.md"));
        }
        for Listed { name, kind } in unwatched.list_names(&folder) {
            let is_skipped = name == "node_modules" || name.as_encoded_bytes().starts_with(b".");
            if kind == FileKind::Folder && depth < 4 && !is_skipped {
                folders.push_back((folder.join(name), depth + 1));
            } else if kind == FileKind::File && depth > 0 && name == "XCSH.md" {
                let relative = folder.strip_prefix(&env.cwd).unwrap_or(&folder).join(name);
                found.push(text_of(&relative).replace('\\', "/"));
            }
        }
    }
    found.sort();
    found.truncate(NESTED_LIMIT);
    found
}

/// The summary of earlier conversations in this folder, cut to its budget.
pub fn memory_summary(loader: &mut Loader, launch: &Launch) -> Option<Part> {
    let settings = &loader.report().effective;
    let tokens = settings
        .at("memories.summaryInjectionTokenLimit")
        .and_then(Node::as_f64)
        .unwrap_or(5000.0);
    let folder = text_of(&loader.env.cwd)
        .trim_start_matches('/')
        .replace(['/', '\\', ':'], "-");
    let path = launch
        .folders
        .agent
        .join(format!("memories/--{folder}--/memory_summary.md"));
    let source = settings
        .truthy_at("memories.enabled")
        .then(|| loader.read(&path))??;
    let mut part = Some(Part::from_file("memory", &path, source.text()).trimmed())
        .filter(|part| !part.text.is_empty())?;
    let units: Vec<u16> = part.text.encode_utf16().collect();
    let budget = (tokens * 4.0) as usize;
    if units.len() > budget {
        let head = budget * 6 / 10;
        let (start, end) = (
            String::from_utf16_lossy(&units[..head]),
            String::from_utf16_lossy(&units[units.len() - (budget - head)..]),
        );
        part.text = format!(
            "{start}\n\n{}\n\n{end}",
            Part::placeholder("xcsh", "a marker for the cut").text
        );
        part.cut = Some(format!(
            "xcsh keeps {budget} of its {} characters: the start and the end.",
            units.len()
        ));
    }
    Some(part)
}
