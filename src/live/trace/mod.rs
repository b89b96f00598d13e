//! Gives every line of a recorded request its source.
//!
//! The prediction says which of the user's texts and items to look for, and where each of their
//! lines was written. Each search claims the lines that it finds, the surest search first. What
//! nobody claims is the agent's own text.

mod items;
mod sent;
mod texts;

use std::collections::HashSet;
use std::path::Path;

use foldhash::HashMap;

use super::agents::Recipe;
use super::request::{FIRST_MESSAGE, Request};
use crate::environment::Environment;
use crate::model::{Capability, Fix, Item, KeyPath, Level, MessageRole, Part, PartKind, Report};
use sent::{Claim, Sent, SentLine};

#[derive(Debug, Default)]
pub struct Trace {
    /// The whole request: its messages, and then its tools.
    pub parts: Vec<Part>,
    /// The predicted lines that are not in it.
    pub not_sent: Vec<Part>,
    /// The lines of the user's files that are in it, but were not predicted.
    pub not_predicted: Vec<Part>,
    /// The agent's own tools. They go after the report's items, where the parts expect them.
    pub tools: Vec<Item>,
}

struct Tracer<'a> {
    recipe: &'a Recipe,
    env: &'a Environment,
    report: &'a Report,
    sent: Sent<'a>,
    /// What a [`Claim`] refers to. Their texts are empty.
    sources: Vec<Part>,
    /// The sources that the prediction lacks.
    unpredicted: HashSet<usize>,
    /// For each file, the index of its item: an active one, if it has several.
    item_of_file: HashMap<&'a Path, usize>,
}

pub fn trace(recipe: &Recipe, env: &Environment, report: &Report, request: &Request) -> Trace {
    let mut tracer = Tracer {
        recipe,
        env,
        report,
        sent: Sent::new(&request.blocks),
        sources: Vec::new(),
        unpredicted: HashSet::new(),
        item_of_file: report.items_by_file(),
    };
    let mut texts = tracer.texts();
    tracer.claim_sure_texts(&mut texts);
    let listed = tracer.claim_listed_items();
    tracer.claim_other_texts(&mut texts);
    tracer.claim_withheld_lines(&texts);
    tracer.claim_server_lines();
    tracer.claim_quoted_settings();
    tracer.sent.fill_blank_lines();

    let mut not_sent = texts::not_sent(&texts, &listed);
    let is_left_out = |index: usize| recipe.leaves_out(&report.items[index]);
    not_sent.retain(|part| !part.item.is_some_and(is_left_out));
    if request.has_pictures {
        not_sent.clear();
    }
    let mut trace = Trace {
        not_sent,
        ..Trace::default()
    };
    tracer.add_messages(request, &mut trace);
    tracer.add_tools(request, &mut trace);
    trace
}

impl Tracer<'_> {
    /// Returns the number by which a [`Claim`] refers to it.
    fn add_source(&mut self, source: Part) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// An empty part that leads to the item with this index.
    fn part_for_item(&self, index: usize) -> Part {
        let item = &self.report.items[index];
        Part {
            file: item.file.clone(),
            item: Some(index),
            ..Part::new(PartKind::User, &item.name, "")
        }
    }

    fn add_messages(&self, request: &Request, trace: &mut Trace) {
        let source_of = |line: &SentLine| line.claim.map(|claim| claim.source);
        let runs = self
            .sent
            .lines
            .chunk_by(|one, next| one.block == next.block && source_of(one) == source_of(next));
        for run in runs {
            let role = request.blocks[run[0].block].role;
            let source = source_of(&run[0]);
            let mut part = match source {
                Some(source) => self.sources[source].clone(),
                None => self.own_text(role),
            };
            part.role = role;
            for line in run {
                part.text += line.text;
                part.text.push('\n');
                if let Some(Claim {
                    line: Some(number), ..
                }) = line.claim
                {
                    part.lines.push(number);
                }
            }
            if part.text.trim() == FIRST_MESSAGE {
                part = Part::new(
                    PartKind::Placeholder,
                    "your first message",
                    "[your first message]\n",
                );
                part.role = role;
            }
            if source.is_some_and(|source| self.unpredicted.contains(&source)) {
                trace.not_predicted.push(part.clone());
            }
            trace.parts.push(part);
        }
    }

    fn own_text(&self, role: MessageRole) -> Part {
        let label = format!("{}'s {} text", self.recipe.id, role.word());
        Part::new(PartKind::Builtin, label, "")
    }

    fn add_tools(&self, request: &Request, trace: &mut Trace) {
        for tool in &request.tools {
            let mut part = Part::new(PartKind::Tool, &tool.name, &tool.text);
            part.role = MessageRole::Tool;
            if let Some(index) = self.server_of(&tool.name) {
                let server = &self.report.items[index];
                part.item = Some(index);
                part.file.clone_from(&server.file);
                part.lines.extend(server.line);
            } else {
                part.item = Some(self.report.items.len() + trace.tools.len());
                trace.tools.push(self.own_tool(&tool.name));
            }
            trace.parts.push(part);
        }
    }

    fn own_tool(&self, name: &str) -> Item {
        let mut item = Item::new(Capability::Tools, name, "built in", Level::User, None);
        if let Some(list) = self.recipe.tool_switch {
            item.offer_switch_off(Fix::add(KeyPath::dotted(list), name.to_owned()));
        }
        item
    }
}
