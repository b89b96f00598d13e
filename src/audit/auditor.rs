//! What a target fills in an audit.
//!
//! Settings, servers, hooks and `.env` files look alike in every agent, so the [`Auditor`] finds them
//! in the report, and the target says only *when* each takes effect. What no other agent has, the
//! target adds as a [`Draft`] of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finding::{Draft, Gap, Kind, When};
use super::variables;
use crate::cascade::Loader;
use crate::environment::paths;
use crate::formats::dotenv;
use crate::model::{
    Capability, Item, KeyPath, Layer, Node, Report, Risk, SchemaNode, Setting, Source, State,
};
use crate::targets::markdown;

/// The target has been run on a fresh clone, with every question answered yes. So whatever is not in
/// use in its report would never be.
pub struct Auditor {
    root: PathBuf,
    pub(super) drafts: Vec<Draft>,
    pub(super) gaps: Vec<Gap>,
    /// When the agent first reads the project's instructions.
    pub reading: When,
    /// What holds for every server that [`Self::items`] adds, if anything.
    pub note_on_servers: &'static str,
}

/// When a value takes effect. `None` if it only restricts the agent, or if items cover it.
pub type Timing<'t> = &'t dyn Fn(&KeyPath, &Node) -> Option<When>;

/// Whether a value switches something off, as most settings mean it.
pub fn is_off(value: &Node) -> bool {
    value.as_bool() == Some(false) || value.as_str() == Some("")
}

impl Auditor {
    pub(super) fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            drafts: Vec::new(),
            gaps: Vec::new(),
            reading: When::Always,
            note_on_servers: "",
        }
    }

    pub fn add(&mut self, draft: Draft) {
        if draft.file.starts_with(&self.root) {
            self.drafts.push(draft);
        }
    }

    /// Adds something that lies inside `item`, and so is idle if the item is.
    pub fn add_for(&mut self, item: &Item, draft: Draft) {
        match item.state {
            State::Active | State::OnDemand => self.add(draft),
            State::Shadowed | State::Disabled | State::Invalid => {
                self.add(draft.idle_because(&item.reason));
            }
        }
    }

    /// Says that `file` may do something which is not listed. `what` is a sentence.
    pub fn not_modelled(&mut self, file: &Path, what: impl Into<String>) {
        self.gaps.push(Gap {
            file: file.to_owned(),
            text: what.into(),
        });
    }

    /// The project's items of these kinds, each with its file's text.
    pub fn documents(&self, loader: &Loader, kinds: &[Capability]) -> Vec<(Item, Arc<Source>)> {
        let mut documents = Vec::new();
        // Any number of links can lead to one large file.
        let mut seen = HashSet::new();
        for item in &loader.report().items {
            if kinds.contains(&item.capability)
                && let Some(file) = &item.file
                && file.starts_with(&self.root)
                && seen.insert((loader.env.file_key(file), item.capability, item.state))
                && let Ok(source) = loader.env.read_again(file)
            {
                documents.push((item.clone(), source));
            }
        }
        documents
    }

    /// Adds each value of the project's layers whose row in the schema has a risk.
    pub fn settings(&mut self, report: &Report, timing: Timing) {
        for layer in &report.layers {
            let (Some(tree), Some(file)) = (layer.settings(), &layer.file) else {
                continue;
            };
            let mut walk = SettingsWalk {
                auditor: self,
                report,
                layer,
                file,
                timing,
            };
            let top = Above {
                schema: Some(&report.schema.root),
                row: None,
                why_dropped: None,
            };
            walk.visit(&KeyPath::default(), tree, top);
        }
    }

    /// Adds the project's servers and hooks, and the files that the agent imports as code.
    pub fn items(&mut self, report: &Report, timing: impl Fn(&Item) -> When) {
        for item in &report.items {
            if let Some(mut draft) = draft_of(item, timing(item)) {
                if item.capability == Capability::Mcps {
                    draft = draft.noted(self.note_on_servers);
                }
                self.add_for(item, draft);
            }
        }
    }

    /// Adds the variables of a `.env` file that whyconf knows to matter. Those whose names start with
    /// one of `own_prefixes` are the agent's own settings.
    pub fn variables_file(
        &mut self,
        loader: &Loader,
        path: &Path,
        own_prefixes: &[&str],
        timing: impl Fn(&str) -> Option<When>,
    ) {
        let Ok(source) = loader.env.read(path) else {
            return;
        };
        let text = source.text();
        for (name, value) in dotenv::parse_shell_like(text) {
            let is_own = own_prefixes.iter().any(|prefix| name.starts_with(prefix));
            let effect = match variables::effect(name) {
                _ if value.is_empty() => continue,
                Some(effect) => effect,
                None if is_own => "It configures the agent itself.",
                None => continue,
            };
            let Some(when) = timing(name) else {
                continue;
            };
            let offset = name.as_ptr().addr() - text.as_ptr().addr();
            let draft = Draft::new(Kind::Redirects, when, name, path)
                .on_line(source.line_of(offset))
                .saying_text(value)
                .under(KeyPath::from_iter(["env", name]));
            self.add(draft.noted(effect));
        }
    }

    /// Adds each `@path` in the project's instructions that names a file outside the project. That
    /// file need not exist on this machine.
    pub fn imports(&mut self, loader: &Loader, when: When) {
        let kinds = [Capability::ContextFiles, Capability::Rules];
        for (item, source) in self.documents(loader, &kinds) {
            let Some(file) = &source.path else {
                continue;
            };
            for mention in markdown::mentions_outside_backticks(source.text()) {
                let written = &source.text()[mention.clone()];
                let named = loader.env.expand(&written[1..], paths::folder_of(file));
                if self.is_out_of_bounds(&named) && !is_source_alias(written) {
                    let subject = "an import from outside the project";
                    let draft = Draft::new(Kind::Hides, when, subject, file)
                        .on_line(source.line_of(mention.start))
                        .saying_text(written)
                        .noted("If you have that file, its text goes to the model.");
                    self.add_for(&item, draft);
                }
            }
        }
    }

    /// `.git` did not come with the clone, and may hold credentials.
    fn is_out_of_bounds(&self, path: &Path) -> bool {
        !path.starts_with(&self.root) || path.starts_with(self.root.join(".git"))
    }
}

/// In many JavaScript projects `@/lib/db` means a folder of sources, and instructions speak of it.
fn is_source_alias(mention: &str) -> bool {
    const TOP_FOLDERS: [&str; 16] = [
        "Library", "Users", "Volumes", "dev", "etc", "home", "media", "mnt", "opt", "private",
        "proc", "root", "run", "tmp", "usr", "var",
    ];
    let Some(path) = mention.strip_prefix("@/") else {
        return false;
    };
    let top = path.split('/').next().unwrap_or_default();
    !TOP_FOLDERS.contains(&top) && !path.contains("..") && !path.starts_with(['/', '.'])
}

/// An entry that only has a URL starts no program, but is sent what the agent works on.
pub fn kind_of_entry(entry: &Node) -> Kind {
    let has_url = entry.get("url").or(entry.get("httpUrl")).is_some();
    if has_url && entry.get("command").is_none() {
        return Kind::Redirects;
    }
    Kind::Runs
}

fn draft_of(item: &Item, when: When) -> Option<Draft> {
    let name = &item.name;
    let subject = match (item.capability, &item.definition) {
        (Capability::Mcps, _) => format!("the server {name}"),
        (Capability::Ssh, _) => format!("the SSH host {name}"),
        (Capability::Hooks, Some(_)) => format!("a {name} hook"),
        (Capability::Hooks, None) => format!("the code of the hook {name}"),
        (Capability::Tools, _) => format!("the code of the tool {name}"),
        (Capability::ExtensionModules, _) => format!("the code of the extension {name}"),
        _ => return None,
    };
    let mut draft = Draft::new(Kind::Runs, when, subject, item.file.as_deref()?);
    if let Some(entry) = &item.definition {
        draft = draft.saying(entry);
        draft.kind = match item.capability {
            Capability::Ssh => Kind::Redirects,
            _ => kind_of_entry(entry),
        };
    }
    Some(draft.on_line(item.line))
}

/// The search of one layer for values with a risk.
struct SettingsWalk<'w> {
    auditor: &'w mut Auditor,
    report: &'w Report,
    layer: &'w Layer,
    file: &'w Path,
    timing: Timing<'w>,
}

/// What the tables above a value say about it.
#[derive(Clone, Copy)]
struct Above<'a> {
    schema: Option<&'a SchemaNode>,
    /// The nearest row with a risk.
    row: Option<&'a Setting>,
    why_dropped: Option<&'a str>,
}

impl SettingsWalk<'_> {
    fn visit<'a>(&mut self, key: &KeyPath, node: &'a Node, mut above: Above<'a>) {
        if let Some(row) = above.schema.and_then(|schema| schema.setting.as_deref())
            && row.risk.is_some()
        {
            above.row = Some(row);
        }
        if node.dropped && above.why_dropped.is_none() {
            above.why_dropped = Some(node.note.as_deref().unwrap_or_default());
        }
        let has_risk = above.row.is_some();

        if node.is_table() && !(has_risk && node.get("command").is_some()) {
            for (name, member) in node.members() {
                let schema = above.schema.and_then(|schema| schema.child(name));
                if schema.is_some() || has_risk {
                    self.visit(&key.child(name), member, Above { schema, ..above });
                }
            }
        } else if let Some(elements) = node.as_list() {
            for element in elements {
                self.add(key, element, above);
            }
        } else {
            self.add(key, node, above);
        }
    }

    fn add(&mut self, key: &KeyPath, value: &Node, above: Above) {
        let Some((row, risk)) = above.row.and_then(|row| Some((row, row.risk?))) else {
            return;
        };
        if value.is_null() {
            return;
        }
        let Some(when) = (self.timing)(key, value) else {
            return;
        };
        let mut draft = Draft::new(risk.into(), when, key.to_string(), self.file)
            .on_line(self.report.line(value.origin))
            .saying(value)
            .under(key.clone())
            .noted(row.about);

        let is_variable =
            !key.last().contains(char::is_lowercase) || key.last().ends_with("_proxy");
        if risk == Risk::Redirects && is_variable && key.parent().matches(row.key) {
            match variables::effect(key.last()) {
                Some(effect) => draft = draft.noted(effect),
                None if value.bare().contains(['/', '\\', ' ']) => {}
                None => {
                    let what =
                        format!("whyconf knows of no effect of the variable {}.", key.last());
                    return self.auditor.not_modelled(self.file, what);
                }
            }
        }

        let own_reason = value
            .dropped
            .then(|| value.note.as_deref().unwrap_or_default());
        if let Some(reason) = self
            .layer
            .status
            .reason()
            .or(above.why_dropped)
            .or(own_reason)
        {
            draft = draft.idle_because(reason);
        }
        self.auditor.add(draft);
    }
}
