//! Handlebars as xcsh sets it up, with a record of which text came from where.

use handlebars::{
    BlockContext, Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext,
    Renderable, handlebars_helper,
};
use serde_json::Value as Json;

use crate::model::Part;

/// Frames the number of a slot in rendered text.
const FRAME: char = '\0';
/// The library has no `list.length`, so each list gets a sibling of this suffix.
const LENGTH: &str = "__length";

/// The user's texts. The template sees a token for each, and the text goes in afterwards, with its source.
#[derive(Default)]
pub struct Slots(Vec<Vec<Part>>);

impl Slots {
    /// The token for `parts`: empty, and so false, if they are.
    pub fn add(&mut self, parts: Vec<Part>) -> String {
        if parts.iter().all(|part| part.text.is_empty()) {
            return String::new();
        }
        self.0.push(parts);
        format!("{FRAME}{}{FRAME}", self.0.len() - 1)
    }
}

pub struct Fault {
    pub message: String,
    pub line: Option<usize>,
}

/// Renders `template`. Its own text takes the source of `own`.
pub fn render(
    template: &str,
    mut data: Json,
    slots: &Slots,
    own: &Part,
) -> Result<Vec<Part>, Fault> {
    let mut engine = Handlebars::new();
    engine.register_escape_fn(handlebars::no_escape);
    engine.register_helper("list", Box::new(List));
    engine.register_helper(
        "has",
        Box::new(Condition(
            |values| matches!(values, [holder, wanted] if has(holder, wanted)),
        )),
    );
    engine.register_helper(
        "ifAny",
        Box::new(Condition(|values| {
            values.iter().any(|value| is_truthy(value))
        })),
    );
    engine.register_helper(
        "ifAll",
        Box::new(Condition(|values| {
            values.iter().all(|value| is_truthy(value))
        })),
    );
    engine.register_helper("includes", Box::new(includes));
    engine.register_helper("SECTION_SEPERATOR", Box::new(separator));
    add_lengths(&mut data);
    engine
        .register_template_string("prompt", adapt(template))
        .map_err(|error| Fault {
            message: error.reason().to_string(),
            line: error.pos().map(|(line, _)| line),
        })?;
    let text = engine.render("prompt", &data).map_err(|error| Fault {
        message: error.reason().to_string(),
        line: error.line_no,
    })?;

    let mut parts = Vec::new();
    for (index, piece) in text.split(FRAME).enumerate() {
        match piece
            .parse()
            .ok()
            .filter(|_| index % 2 == 1)
            .and_then(|slot: usize| slots.0.get(slot))
        {
            Some(slot) => parts.extend(slot.iter().cloned()),
            None => parts.push(own.with_text(piece)),
        }
    }
    Ok(parts)
}

/// Rewrites the two things inside `{{ }}` that the library reads differently from Handlebars 4.7.
fn adapt(template: &str) -> String {
    let mut adapted = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((before, (inside, after))) = rest
        .split_once("{{")
        .and_then(|(before, tail)| Some((before, tail.split_once("}}")?)))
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
        Json::Array(items) => items.iter_mut().for_each(add_lengths),
        Json::Object(members) => {
            members.values_mut().for_each(add_lengths);
            let lengths: Vec<_> = members
                .iter()
                .filter_map(|(name, value)| {
                    Some((format!("{name}{LENGTH}"), value.as_array()?.len().into()))
                })
                .collect();
            members.extend(lengths);
        }
        _ => {}
    }
}

fn is_truthy(value: &Json) -> bool {
    !(value.is_null() || *value == false || *value == 0 || *value == "")
}

fn has(holder: &Json, wanted: &Json) -> bool {
    holder
        .as_array()
        .is_some_and(|items| items.contains(wanted))
        || wanted.as_str().is_some_and(|key| holder.get(key).is_some())
}

handlebars_helper!(includes: |holder: Json, wanted: Json| holder.is_array() && has(holder, wanted));
handlebars_helper!(separator: |name: str| format!("\n\n{bar}{name}{bar}\n", bar = "═".repeat(11)));

/// A block that prints its body or its `else` part.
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
        branch.map_or(Ok(()), |branch| branch.render(engine, context, state, out))
    }
}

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
        let option = |name| {
            helper
                .hash_get(name)
                .and_then(|option| option.value().as_str())
        };
        let join = option("join")
            .unwrap_or("\n")
            .replace("\\n", "\n")
            .replace("\\t", "\t");
        let items = helper.param(0).and_then(|list| list.value().as_array());
        let Some((items, body)) = items.zip(helper.template()) else {
            return Ok(());
        };
        for (index, item) in items.iter().enumerate() {
            out.write(if index > 0 { &join } else { "" })?;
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
