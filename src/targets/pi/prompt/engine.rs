//! Handlebars, with the helpers that the programs' templates use and no HTML escaping.

use handlebars::{
    BlockContext, Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext,
    Renderable, handlebars_helper,
};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::capped::{Ask, Job};

/// The library has no `list.length`, so each list gets a sibling whose name ends in this.
const LENGTH: &str = "__length";

/// A template that is not ours. It can loop and recurse without end, so it is rendered under caps.
#[derive(Serialize, Deserialize)]
pub struct Rendering {
    pub(super) template: String,
    pub(super) data: Json,
}

impl Job for Rendering {
    const NAME: &'static str = "handlebars";
    type Question = ();
    type Answer = ();
    type Output = Result<String, Fault>;

    fn run(self, _: Ask<Self>) -> Self::Output {
        render_directly(&self.template, self.data)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    pub(super) message: String,
    pub(super) line: Option<usize>,
}

impl Fault {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            line: None,
        }
    }
}

/// Renders in this process, without any cap.
pub(super) fn render_directly(template: &str, mut data: Json) -> Result<String, Fault> {
    let mut engine = Handlebars::new();
    engine.register_escape_fn(handlebars::no_escape);
    engine.register_helper("list", Box::new(List));
    engine.register_helper("has", Box::new(Condition(has)));
    engine.register_helper("when", Box::new(Condition(compares)));
    engine.register_helper("ifAny", Box::new(Condition(any_is_true)));
    engine.register_helper("ifAll", Box::new(Condition(all_are_true)));
    engine.register_helper("includes", Box::new(includes));
    engine.register_helper("not", Box::new(not));
    engine.register_helper("pluralize", Box::new(pluralize));
    engine.register_helper("SECTION_SEPERATOR", Box::new(separator));

    engine
        .register_template_string("prompt", adapt(template))
        .map_err(|error| Fault {
            message: error.reason().to_string(),
            line: error.pos().map(|(line, _)| line),
        })?;
    add_lengths(&mut data);
    engine.render("prompt", &data).map_err(|error| Fault {
        message: error.reason().to_string(),
        line: error.line_no,
    })
}

/// Rewrites the two things inside `{{ }}` that the library reads differently from JavaScript's
/// Handlebars: `.length`, and a backslash in a string, which there escapes only a quote.
fn adapt(template: &str) -> String {
    let mut adapted = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((before, tail)) = rest.split_once("{{")
        && let Some((inside, after)) = tail.split_once("}}")
    {
        let inside = inside
            .replace(".length", LENGTH)
            .replace('\\', "\\\\")
            .replace("\\\\\"", "\\\"");
        adapted.extend([before, "{{", &inside, "}}"]);
        rest = after;
    }
    adapted + rest
}

fn add_lengths(data: &mut Json) {
    match data {
        Json::Array(items) => {
            for item in items {
                add_lengths(item);
            }
        }
        Json::Object(members) => {
            let mut lengths = Vec::new();
            for (name, value) in members.iter_mut() {
                add_lengths(value);
                if let Some(list) = value.as_array() {
                    lengths.push((format!("{name}{LENGTH}"), Json::from(list.len())));
                }
            }
            members.extend(lengths);
        }
        _ => {}
    }
}

/// JavaScript's idea of true. Unlike for `#if`, an empty list is true.
fn is_true(value: &Json) -> bool {
    !(value.is_null() || *value == false || *value == 0 || *value == "")
}

fn any_is_true(values: &[&Json]) -> bool {
    values.iter().any(|value| is_true(value))
}

fn all_are_true(values: &[&Json]) -> bool {
    values.iter().all(|value| is_true(value))
}

/// Whether a list holds a value, or an object has a key.
fn has(values: &[&Json]) -> bool {
    match values {
        [Json::Array(items), wanted] => items.contains(wanted),
        [Json::Object(members), Json::String(key)] => members.contains_key(key),
        _ => false,
    }
}

/// `A "OPERATOR" B`, where equality is strict.
fn compares(values: &[&Json]) -> bool {
    let [left, Json::String(operator), right] = values else {
        return false;
    };
    match (operator.as_str(), left.as_f64().zip(right.as_f64())) {
        ("==" | "===", _) => left == right,
        ("!=" | "!==", _) => left != right,
        (">", Some((left, right))) => left > right,
        ("<", Some((left, right))) => left < right,
        (">=", Some((left, right))) => left >= right,
        ("<=", Some((left, right))) => left <= right,
        _ => false,
    }
}

handlebars_helper!(includes: |list: Json, wanted: Json| list.is_array() && has(&[list, wanted]));
handlebars_helper!(not: |value: Json| !is_true(value));
handlebars_helper!(pluralize: |count: Json, one: str, many: str| {
    format!("{count} {}", if *count == 1 { one } else { many })
});
handlebars_helper!(separator: |name: str| {
    let bar = "═".repeat(11);
    format!("\n\n{bar}{name}{bar}\n")
});

/// A block that prints its body if a test of its arguments holds, and otherwise its `else` part.
struct Condition(fn(&[&Json]) -> bool);

impl HelperDef for Condition {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        engine: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let values: Vec<_> = helper.params().iter().map(|param| param.value()).collect();
        let branch = if self.0(&values) {
            helper.template()
        } else {
            helper.inverse()
        };
        match branch {
            Some(branch) => branch.render(engine, context, state, out),
            None => Ok(()),
        }
    }
}

/// `{{#list ITEMS prefix= suffix= join=}}`, which prints its body once for each item.
struct List;

impl HelperDef for List {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        engine: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let items = helper.param(0).and_then(|list| list.value().as_array());
        let (Some(items), Some(body)) = (items, helper.template()) else {
            return Ok(());
        };
        let option = |name| helper.hash_get(name)?.value().as_str();
        let join = option("join").unwrap_or("\n");
        let join = join.replace("\\n", "\n").replace("\\t", "\t");
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                out.write(&join)?;
            }
            out.write(option("prefix").unwrap_or_default())?;
            let mut block = BlockContext::new();
            block.set_base_value(item.clone());
            state.push_block(block);
            body.render(engine, context, state, out)?;
            state.pop_block();
            out.write(option("suffix").unwrap_or_default())?;
        }
        Ok(())
    }
}
