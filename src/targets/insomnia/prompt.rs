//! The system prompt: the instruction, then the closing sections.

use minijinja::{Value, context};

use super::manifest::Cascade;
use super::templates::{Engine, Fault};
use super::{SCHEMA, packs, residents, scope};
use crate::cascade::Loader;
use crate::environment::paths::text_of;
use crate::model::{
    Capability, Code, Diagnostic, Item, KeyPath, LayerKind, Level, Node, Part, PartKind, Place,
    Prompt,
};

const TOOLS: [&str; 15] = [
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "ListPods",
    "Read",
    "ReadPodOutput",
    "SendToPod",
    "SpawnPod",
    "StopPod",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "Write",
];
const MEMORY_TOOLS: [&str; 5] = [
    "KnowledgeQuery",
    "MemoryEdit",
    "MemoryQuery",
    "MemoryRead",
    "MemoryWrite",
];

/// Renders the prompt, as that is the only way to find its faults.
pub fn inspect(loader: &mut Loader, cascade: &Cascade) -> Prompt {
    let mut engine = Engine::new(loader.env, cascade);
    let sections = packs::load(loader, cascade, &mut engine);
    residents::discover(loader);
    let mut prompt = Prompt::default();
    body(loader, &engine, &mut prompt);

    let generated =
        |label, text: String| (!text.is_empty()).then(|| Part::new(PartKind::Builtin, label, text));
    let (agents, items) = (agents_md(loader), &loader.report().items);
    let closing = [
        (
            "working_boundaries_section",
            "scope_summary",
            generated("the scope", scope::summary(loader.env, loader.report())),
        ),
        ("agents_md_section", "agents_md", agents),
        (
            "resident_knowledge_section",
            "entries",
            generated(
                "knowledge files",
                residents::entries(items, &[Capability::Knowledge]),
            ),
        ),
        (
            "resident_workflows_section",
            "entries",
            generated(
                "workflows and skills",
                residents::entries(items, &[Capability::Workflows, Capability::Skills]),
            ),
        ),
    ];
    for (key, variable, content) in closing {
        let Some((section, content)) = sections.get(key).zip(content) else {
            continue;
        };
        let variables = Value::from_iter([(variable, content.text.as_str())]);
        let (mut parts, fault) =
            engine.render(key, variables, &section.part, Some(&content.with_text("")));
        if let Some(fault) = fault {
            render_fault(loader, &mut prompt, fault, section.place.clone());
        }
        trim_end(&mut parts);
        prompt.append("\n");
        prompt.parts.extend(parts);
        prompt.append("\n");
    }
    trim_end(&mut prompt.parts);

    if prompt
        .parts
        .iter()
        .any(|part| part.kind == PartKind::StandIn)
    {
        prompt.notes.push(
            "Parts marked stand-in have whyconf's wording, not insomnia's. --install DIR renders the real ones.".into(),
        );
    }
    prompt
}

fn body(loader: &mut Loader, engine: &Engine, prompt: &mut Prompt) {
    let instruction = loader
        .report()
        .effective
        .at("worker.instruction")
        .cloned()
        .unwrap_or_default();
    let place = loader.report().place(instruction.origin);
    match engine.open(&instruction.bare()) {
        Ok(name) => {
            let fault;
            (prompt.parts, fault) = engine.render(
                &name,
                variables(loader),
                &Part::new(PartKind::Builtin, &name, ""),
                None,
            );
            fault
                .into_iter()
                .for_each(|fault| render_fault(loader, prompt, fault, place.clone()));
        }
        Err(fault) => {
            loader.emit(
                Diagnostic::fatal(Code::Template, fault.message)
                    .at(fault.place.or(place))
                    .about(KeyPath::dotted("worker.instruction")),
            );
        }
    }
    prompt.parts.retain(|part| !part.text.is_empty());
    if prompt.parts.is_empty() {
        prompt
            .parts
            .push(Part::new(PartKind::Builtin, "an empty instruction", ""));
    }
    if prompt
        .parts
        .last()
        .is_some_and(|last| !last.text.ends_with('\n'))
    {
        prompt.append("\n");
    }
}

/// `pod` starts in spite of these, and fails when the first turn needs the prompt.
fn render_fault(loader: &mut Loader, prompt: &mut Prompt, fault: Fault, fallback: Option<Place>) {
    prompt
        .error
        .get_or_insert_with(|| format!("a template cannot be rendered: {}", fault.message));
    let diagnostic = Diagnostic::error(Code::Template, fault.message).at(fault.place.or(fallback));
    loader.emit(diagnostic.help(
        "pod starts, but fails at its first turn. Templates know date, time, datetime, cwd, language and tools.",
    ));
}

fn variables(loader: &Loader) -> Value {
    let (env, manifest) = (loader.env, &loader.report().effective);
    let mut tools = env.options.tools.clone().unwrap_or_else(|| {
        TOOLS
            .iter()
            .chain(
                MEMORY_TOOLS
                    .iter()
                    .filter(|_| manifest.get("memory").is_some()),
            )
            .map(|tool| (*tool).to_owned())
            .collect()
    });
    tools.sort();
    let default = SCHEMA
        .setting(&KeyPath::dotted("worker.language"))
        .and_then(|setting| setting.default.as_ref())
        .and_then(Node::as_str);
    let language = manifest
        .str_at("worker.language")
        .map(str::trim)
        .filter(|language| !language.is_empty())
        .or(default);
    let at = |format| env.now.strftime(format).to_string();
    context! {
        date => at("%Y-%m-%d"),
        time => at("%H:%M:%S"),
        datetime => at("%Y-%m-%dT%H:%M:%SZ"),
        cwd => text_of(&env.cwd),
        language,
        tools,
    }
}

fn agents_md(loader: &mut Loader) -> Option<Part> {
    let env = loader.env;
    let path = env.cwd.join("AGENTS.md");
    if let Some(repo) = env
        .nearest_with(&env.cwd, ".git")
        .filter(|repo| *repo != env.cwd)
    {
        loader.add_unread(
            &repo.join("AGENTS.md"),
            LayerKind::Support,
            "AGENTS.md is read from the working folder only.",
        );
    }
    let mut item = Item::new(
        Capability::ContextFiles,
        "AGENTS.md",
        "pod",
        Level::Project,
        path.clone(),
    );
    let text = match env.read(&path) {
        Ok(source) if source.invalid_utf8_at.is_none() => Ok(source.text_with_bom().into_owned()),
        Ok(_) => Err("it is not UTF-8".to_owned()),
        Err(crate::environment::ReadError::Missing) => return None,
        Err(error) => Err(error.to_string()),
    };
    if let Err(why) = &text {
        item.invalidate(format!("It is left out, because {why}."));
        loader.emit(
            Diagnostic::warning(
                Code::Unreadable,
                format!("AGENTS.md is left out of the prompt, because {why}"),
            )
            .at(Place::file(&path)),
        );
    }
    loader.add_item(item);
    text.ok()
        .map(|text| Part::from_file("AGENTS.md", &path, text))
}

/// Strips spaces and line feeds from the end. Tabs and carriage returns stay.
fn trim_end(parts: &mut Vec<Part>) {
    while let Some(last) = parts.last_mut() {
        last.text
            .truncate(last.text.trim_end_matches([' ', '\n']).len());
        if !last.text.is_empty() {
            return;
        }
        parts.pop();
    }
}
