//! minijinja as `pod` sets it up, with a trace of which template wrote each line.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::{UndefinedBehavior, Value};

use super::installed;
use super::manifest::Cascade;
use crate::environment::Environment;
use crate::model::{Part, PartKind, Place, Source};

const MAX_STEPS: u64 = 2_000_000;
const MAX_OUTPUT_BYTES: usize = 64 << 20;

const STAND_INS: [(&str, &str); 5] = [
    (
        "default",
        include_str!("../../../resources/prompts/insomnia/default.md"),
    ),
    (
        "common/workspace",
        include_str!("../../../resources/prompts/insomnia/common/workspace.md"),
    ),
    (
        "common/tool-usage",
        include_str!("../../../resources/prompts/insomnia/common/tool-usage.md"),
    ),
    (
        "common/language",
        include_str!("../../../resources/prompts/insomnia/common/language.md"),
    ),
    (
        "common/writing",
        include_str!("../../../resources/prompts/insomnia/common/writing.md"),
    ),
];

/// The prefix and the path of `$prefix/some/path`, if it is a valid reference.
fn split(reference: &str) -> Option<(&str, &str)> {
    let (prefix, path) = reference.trim().split_once('/')?;
    let path = path.trim_matches('/');
    let valid = matches!(prefix, "$insomnia" | "$user" | "$workspace")
        && !path.is_empty()
        && !path.split('/').any(|part| matches!(part, "." | ".."));
    valid.then_some((prefix, path))
}

/// The name by which a reference is loaded. One without a prefix is relative to the template that holds it.
fn qualify(name: &str, holder: &str) -> String {
    let joined = match holder.rsplit_once('/') {
        Some((folder, _)) if !name.trim().starts_with('$') => {
            format!("{folder}/{}", name.trim().trim_matches('/'))
        }
        _ => name.to_owned(),
    };
    split(&joined).map_or_else(
        || name.to_owned(),
        |(prefix, path)| format!("{prefix}/{path}"),
    )
}

/// Where references lead.
#[derive(Clone)]
struct Library {
    env: Environment,
    user: Option<PathBuf>,
    workspace: Option<PathBuf>,
}

impl Library {
    fn load(&self, name: &str) -> Result<Arc<Source>, String> {
        let (prefix, path) = split(name)
            .ok_or("it is not of the form $insomnia/NAME, $user/NAME or $workspace/NAME")?;
        let folder = match prefix {
            "$user" => self
                .user
                .clone()
                .ok_or("$user exists only when a user manifest is loaded")?,
            "$workspace" => self
                .workspace
                .clone()
                .ok_or("$workspace exists only when a project manifest is loaded")?,
            _ => match installed(&self.env, "") {
                Some(resources) => resources,
                None => {
                    let stand_in = STAND_INS
                        .iter()
                        .find(|(known, _)| *known == path)
                        .ok_or("insomnia has no built-in prompt of that name")?;
                    return Ok(Arc::new(Source::inline(stand_in.1)));
                }
            },
        };
        let file = folder.join(format!("prompts/{path}.md"));
        let source = self
            .env
            .read(&file)
            .map_err(|error| format!("{} cannot be read: {error}", file.display()))?;
        if source.invalid_utf8_at.is_some() {
            Err(format!("{} is not UTF-8", file.display()))
        } else {
            Ok(source)
        }
    }
}

pub struct Fault {
    pub message: String,
    /// `None` for a template that is no file of its own.
    pub place: Option<Place>,
}

#[derive(Default)]
struct Trace {
    sources: HashMap<String, Arc<Source>>,
    /// The template whose expression is being printed.
    printing: Option<String>,
}

pub struct Engine {
    jinja: minijinja::Environment<'static>,
    library: Library,
    trace: Arc<Mutex<Trace>>,
}

fn lock(trace: &Mutex<Trace>) -> std::sync::MutexGuard<'_, Trace> {
    trace.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine {
    pub fn new(env: &Environment, cascade: &Cascade) -> Self {
        let library = Library {
            env: env.clone(),
            user: cascade.user.clone(),
            workspace: cascade.workspace.clone(),
        };
        let trace = Arc::new(Mutex::new(Trace::default()));
        let mut jinja = minijinja::Environment::new();
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.set_fuel(Some(MAX_STEPS));
        jinja.set_path_join_callback(|name, holder| qualify(name, holder).into());
        let (files, loaded) = (library.clone(), Arc::clone(&trace));
        jinja.set_loader(move |name| {
            let Ok(source) = files.load(name) else {
                return Ok(None);
            };
            lock(&loaded)
                .sources
                .insert(name.to_owned(), Arc::clone(&source));
            Ok(Some(source.text_with_bom().into_owned()))
        });
        let printed = Arc::clone(&trace);
        jinja.set_formatter(move |out, state, value| {
            lock(&printed).printing = Some(state.name().to_owned());
            minijinja::escape_formatter(out, state, value)
        });
        Self {
            jinja,
            library,
            trace,
        }
    }

    /// Loads and compiles a reference, and gives its name.
    pub fn open(&self, reference: &str) -> Result<String, Fault> {
        let name = qualify(reference, "");
        self.library.load(&name).map_err(|why| Fault {
            message: format!("{reference} cannot be loaded: {why}"),
            place: None,
        })?;
        self.jinja
            .get_template(&name)
            .map_err(|error| self.fault(&error))?;
        Ok(name)
    }

    /// Compiles a template that comes from a prompt pack.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Fault> {
        self.jinja
            .add_template_owned(name.to_owned(), text.to_owned())
            .map_err(|error| self.fault(&error))
    }

    fn fault(&self, error: &minijinja::Error) -> Fault {
        // An error inside an include is wrapped in one at the include.
        let chain = std::iter::successors(Some(error), |error| {
            std::error::Error::source(*error)?.downcast_ref()
        });
        let cause = chain.last().unwrap_or(error);
        let message = match (cause.kind(), cause.detail()) {
            (minijinja::ErrorKind::OutOfFuel, _) => {
                format!(
                    "the template was stopped after {MAX_STEPS} steps, which is whyconf's limit"
                )
            }
            (minijinja::ErrorKind::WriteFailure, _) => {
                "the template printed more than 64 MiB, which is whyconf's limit".to_owned()
            }
            (kind, Some(detail)) => format!("{kind}: {detail}"),
            (kind, None) => kind.to_string(),
        };
        let source = cause
            .name()
            .and_then(|name| lock(&self.trace).sources.get(name).cloned());
        Fault {
            message,
            place: source.map(|source| Place::on_line(&source, cause.line().unwrap_or(1))),
        }
    }

    /// Renders a template. On a fault, the parts are what was written before it.
    ///
    /// Text of a template that is no file takes the source of `own`, and a printed expression that of `printed`, if given.
    pub fn render(
        &self,
        name: &str,
        variables: Value,
        own: &Part,
        printed: Option<&Part>,
    ) -> (Vec<Part>, Option<Fault>) {
        let mut output = Output {
            trace: &self.trace,
            bytes: Vec::new(),
            chunks: Vec::new(),
        };
        let result = self.jinja.get_template(name).and_then(|template| {
            template
                .render_captured_to(variables, &mut output)
                .map(drop)
        });
        let fault = result.err().map(|error| {
            let mut fault = self.fault(&error);
            fault.place = fault.place.or_else(|| {
                lock(&self.trace)
                    .sources
                    .get(name)
                    .map(|source| Place::new(source, None))
            });
            fault
        });
        (self.attribute(&output, own, printed), fault)
    }

    /// The engine writes a template's own text as slices of its source, so an address tells the template and the line.
    fn attribute(&self, output: &Output, own: &Part, printed: Option<&Part>) -> Vec<Part> {
        let templates: Vec<_> = self.jinja.templates().collect();
        let extents: Vec<_> = templates
            .iter()
            .map(|(name, template)| {
                (
                    *name,
                    template.source().as_ptr().addr(),
                    template.source().len(),
                )
            })
            .collect();
        let trace = lock(&self.trace);
        let mut lines: HashMap<&str, usize> = HashMap::new();
        let mut parts: Vec<Part> = Vec::new();
        let mut last = None;
        for chunk in &output.chunks {
            let text = String::from_utf8_lossy(&output.bytes[chunk.range.clone()]);
            let literal = extents
                .iter()
                .find(|(_, start, length)| (*start..start + length).contains(&chunk.address));
            let name = literal
                .map(|(name, ..)| *name)
                .or(chunk.printing.as_deref())
                .or(last.map(|(name, _, _)| name))
                .unwrap_or_default();
            let source = trace.sources.get(name);
            let line = match (literal, source) {
                (Some((_, start, _)), Some(source)) => source.line_of(
                    (chunk.address - start).saturating_sub(3 * usize::from(source.has_bom)),
                ),
                _ => lines.get(name).copied().unwrap_or(1),
            };
            let is_printed = literal.is_none() && source.is_none() && printed.is_some();
            let end_line = line
                + if literal.is_some() {
                    text.matches('\n').count()
                } else {
                    0
                };
            lines.insert(name, end_line);
            match parts.last_mut() {
                Some(part) if last == Some((name, line, is_printed)) => {
                    if part.file.is_some() && !is_printed && source.is_some() {
                        let breaks = text.matches('\n').count();
                        part.lines
                            .extend((1..=breaks).map(|offset| end_line.min(line + offset)));
                    }
                    part.text.push_str(&text);
                }
                _ => parts.push(match source {
                    Some(source) => {
                        let kind = if source.path.is_none() {
                            PartKind::StandIn
                        } else if name.starts_with("$insomnia") {
                            PartKind::Builtin
                        } else {
                            PartKind::User
                        };
                        Part {
                            file: source.path.clone(),
                            lines: if source.path.is_some() {
                                (line..=end_line).collect()
                            } else {
                                Vec::new()
                            },
                            ..Part::new(kind, name, text)
                        }
                    }
                    None => printed
                        .filter(|_| is_printed)
                        .unwrap_or(own)
                        .with_text(text),
                }),
            }
            last = Some((name, end_line, is_printed));
        }
        parts
    }
}

struct Chunk {
    range: std::ops::Range<usize>,
    address: usize,
    printing: Option<String>,
}

struct Output<'a> {
    trace: &'a Mutex<Trace>,
    bytes: Vec<u8>,
    chunks: Vec<Chunk>,
}

impl io::Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let range = self.bytes.len()..self.bytes.len() + bytes.len();
        if range.end > MAX_OUTPUT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.chunks.push(Chunk {
            range,
            address: bytes.as_ptr().addr(),
            printing: lock(self.trace).printing.take(),
        });
        self.bytes.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
