//! xcsh's system prompt, from the user's own install or else from an outline of ours.

mod clean_up;
mod facts;
mod launcher;
mod template;
mod tools;
mod variables;

use std::path::PathBuf;

use super::Launch;
use super::discovery::Candidate;
use super::install::TEMPLATES;
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, Part, PartKind, Place, Prompt};
pub use launcher::LauncherFiles;
use template::Slots;

/// A template in the package, and our outline of it.
#[derive(Clone, Copy)]
struct Template {
    below_prompts: &'static str,
    outline: &'static str,
}

const DEFAULT: Template = Template {
    below_prompts: "system/system-prompt.md",
    outline: include_str!("../../../../resources/prompts/xcsh/default.hbs"),
};
const CUSTOM: Template = Template {
    below_prompts: "system/custom-system-prompt.md",
    outline: include_str!("../../../../resources/prompts/xcsh/custom.hbs"),
};
const MEMORY: Template = Template {
    below_prompts: "memories/read-path.md",
    outline: include_str!("../../../../resources/prompts/xcsh/memory.hbs"),
};

pub fn render(
    loader: &mut Loader,
    launch: &Launch,
    found: &[Candidate],
    files: &LauncherFiles,
) -> Prompt {
    let process = launch.folders.variables(loader.env);
    let tools = tools::list(loader, found, &process);
    let mut renderer = Renderer {
        package: launch
            .install
            .as_ref()
            .and_then(|install| install.package.clone()),
        error: None,
    };

    let mut memory_slots = Slots::default();
    let memory = variables::memory_summary(loader, launch).map(|summary| {
        let data = serde_json::json!({ "memory_summary": memory_slots.add(vec![summary]) });
        renderer.render(loader, MEMORY, data, &memory_slots)
    });
    let custom = files.custom_prompt(loader);
    let template = if custom.is_some() { CUSTOM } else { DEFAULT };

    let mut prompt = Prompt::default();
    let mut slots = Slots::default();
    let contributions = variables::Contributions {
        custom,
        memory,
        found,
        tools: &tools,
    };
    let data = variables::gather(
        loader,
        launch,
        &process,
        contributions,
        &mut slots,
        &mut prompt.notes,
    );
    if process.get("NULL_PROMPT") == Some("true") {
        prompt
            .notes
            .push("NULL_PROMPT=true empties the rendered part.".into());
    } else {
        prompt.parts = renderer.render(loader, template, data, &slots);
        if tools.iter().any(|tool| tool == "report_tool_issue") {
            prompt.paragraph(Part::placeholder("xcsh", "how to report a tool's faults"));
        }
    }
    if let Some(appended) = files
        .appended()
        .filter(|_| !files.selects_custom_template())
    {
        // Untouched: xcsh adds this after its clean-up.
        match prompt.parts.last_mut() {
            Some(last) => last.text.push_str("\n\n"),
            None => prompt
                .parts
                .push(Part::new(PartKind::Builtin, "separator", "\n\n")),
        }
        prompt.parts.push(appended);
    }

    if renderer.package.is_none() {
        prompt.notes.push("xcsh's own text is shown as placeholders. With its package on PATH, or --install DIR, it is rendered in full.".into());
    }
    prompt.notes.push(
        "Known only at run time, and left out: the F5 context and its knowledge topics, tool descriptions, the tools and \
         instructions of MCP servers and extensions, and a GPU that is not in xcsh's cache."
            .into(),
    );
    prompt.error = renderer.error;
    prompt
}

struct Renderer {
    package: Option<PathBuf>,
    error: Option<String>,
}

impl Renderer {
    /// Falls back on the outline if the real template fails, so that the user's text still shows.
    fn render(
        &mut self,
        loader: &mut Loader,
        template: Template,
        data: serde_json::Value,
        slots: &Slots,
    ) -> Vec<Part> {
        if let Some(path) = self
            .package
            .as_ref()
            .map(|package| package.join(TEMPLATES).join(template.below_prompts))
        {
            let own = Part {
                file: Some(path.clone()),
                ..Part::new(PartKind::Builtin, "xcsh's template", "")
            };
            let (message, place) = match loader.env.read(&path) {
                Ok(source) => match template::render(source.text(), data.clone(), slots, &own) {
                    Ok(parts) => return clean_up::parts(&parts),
                    Err(fault) => (
                        fault.message,
                        fault.line.map_or_else(
                            || Place::file(&path),
                            |line| Place::on_line(&source, line),
                        ),
                    ),
                },
                Err(error) => (error.to_string(), Place::file(&path)),
            };
            let message = format!(
                "xcsh's template {} cannot be rendered: {message}",
                template.below_prompts
            );
            loader.emit(Diagnostic::error(Code::Template, &message).at(place));
            self.error = Some(message);
        }
        let own = Part::new(PartKind::Placeholder, "xcsh's own text", "");
        let rendered = template::render(template.outline, data, slots, &own);
        clean_up::parts(&rendered.unwrap_or_else(|fault| {
            self.error = Some(fault.message);
            Vec::new()
        }))
    }
}
