//! Arranges the report's fields as a tree of rows.
//!
//! ```text
//! ▸ cycleOrder  [slow, smol]     a field whose value can be unfolded into parts
//! ▾ permissions                  a table
//!   ▾ allow  3 rules             a list that has one field for each element
//!     ▾ Bash  2 rules            the rules of one tool
//!       • Bash(git status)       a field
//!       • Bash(ls *)
//!     • Read(docs/**)            a tool's only rule needs no heading
//! ```

use std::ops::Range;

use super::folds::{FoldId, Folds};
use crate::model::{Field, KeyPath, Node};
use crate::tui::editing::{Inner, Selection};
use crate::tui::subject::Subject;

/// A list with more elements than this starts folded.
const LONG_LIST: usize = 8;

#[derive(Default)]
pub struct Tree {
    pub rows: Vec<Row>,
    /// The indices of the fields that are listed, folded away or not, in the order of the rows.
    pub listed: Vec<usize>,
}

pub struct Row {
    /// The index of the row's field, or of its group's first.
    pub field: usize,
    pub depth: usize,
    pub kind: Kind,
    pub fold: Fold,
}

pub enum Kind {
    Group(Group),
    Field,
    /// Something inside a field's value. The path leads there from the value.
    Part(KeyPath),
}

pub struct Group {
    pub kind: GroupKind,
    /// How many segments of a member's key make the group's key.
    pub key_length: usize,
    /// A range of [`Tree::listed`].
    pub members: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GroupKind {
    Table,
    List,
    /// A list of permission rules.
    Rules,
    /// Those of a list's rules that are about one tool.
    Tool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    /// There is nothing to unfold.
    Leaf,
    Folded,
    Unfolded,
}

impl Fold {
    fn of(is_folded: bool) -> Self {
        if is_folded {
            Self::Folded
        } else {
            Self::Unfolded
        }
    }
}

impl Tree {
    /// `listed` must be in the order of the report.
    pub fn nested(fields: &[Field], listed: Vec<usize>, folds: &mut Folds) -> Self {
        let whole = 0..listed.len();
        let mut builder = Builder {
            fields,
            folds,
            listed,
            rows: Vec::new(),
        };
        builder.add_members(whole, 0);
        Self {
            rows: builder.rows,
            listed: builder.listed,
        }
    }

    /// One row for each field, and no groups.
    pub fn flat(listed: Vec<usize>) -> Self {
        let row = |&field: &usize| Row {
            field,
            depth: 0,
            kind: Kind::Field,
            fold: Fold::Leaf,
        };
        Self {
            rows: listed.iter().map(row).collect(),
            listed,
        }
    }

    /// The index of the row that this one is listed under.
    pub fn parent(&self, index: usize) -> Option<usize> {
        let depth = self.rows[index].depth;
        self.rows[..index].iter().rposition(|row| row.depth < depth)
    }
}

impl Row {
    pub fn key(&self, fields: &[Field]) -> KeyPath {
        let key = &fields[self.field].key;
        match &self.kind {
            Kind::Group(group) => key.prefix(group.key_length),
            Kind::Field => key.clone(),
            Kind::Part(path) => key.segments().iter().chain(path.segments()).collect(),
        }
    }

    /// The value that the row shows. A group shows none.
    pub fn value<'r>(&self, fields: &'r [Field]) -> Option<&'r Node> {
        let value = fields[self.field].value_or_loser();
        match &self.kind {
            Kind::Group(_) => None,
            Kind::Field => value,
            Kind::Part(path) => value?.find(path),
        }
    }

    /// Whether the row is one element of a list.
    pub fn is_element(&self, fields: &[Field]) -> bool {
        let field = &fields[self.field];
        match &self.kind {
            Kind::Group(_) => false,
            Kind::Field => field.is_element,
            Kind::Part(path) => {
                let value = field.value_or_loser();
                let parent = value.and_then(|value| value.find(&path.parent()));
                parent.is_some_and(|parent| parent.as_list().is_some())
            }
        }
    }

    /// The tool's name, if the row is the heading of its rules.
    pub fn tool<'r>(&self, fields: &'r [Field]) -> Option<&'r str> {
        match &self.kind {
            Kind::Group(group) if group.kind == GroupKind::Tool => {
                Some(tool_of(&fields[self.field]))
            }
            _ => None,
        }
    }

    pub fn fold_id(&self, fields: &[Field]) -> FoldId {
        FoldId {
            key: self.key(fields),
            tool: self.tool(fields).map(str::to_owned),
        }
    }

    /// What an edit of the row acts on.
    pub fn selection<'r>(&self, fields: &'r [Field]) -> Option<Selection<'r>> {
        let field = &fields[self.field];
        let key = self.key(fields);
        Some(match &self.kind {
            Kind::Group(group) => match group.kind {
                GroupKind::Table => Selection::Table(key),
                GroupKind::List | GroupKind::Rules => Selection::List(key),
                GroupKind::Tool => Selection::Tool {
                    list: key,
                    tool: tool_of(field),
                },
            },
            Kind::Field => Selection::of_field(field),
            Kind::Part(_) => Selection::Inner(Inner {
                field,
                key,
                value: self.value(fields)?,
                is_element: self.is_element(fields),
            }),
        })
    }

    pub fn subject(&self, fields: &[Field]) -> Subject {
        let key = self.key(fields);
        if let Some(tool) = self.tool(fields) {
            let tool = tool.to_owned();
            return Subject::Tool { list: key, tool };
        }
        match self.value(fields) {
            Some(value) if self.is_element(fields) => Subject::of_element(key.parent(), value),
            _ => Subject::Key(key),
        }
    }
}

fn text_of(field: &Field) -> &str {
    let value = field.value_or_loser();
    value.and_then(Node::as_str).unwrap_or_default()
}

/// Whether the element has the form that the agents share for a permission rule: `Tool(argument)`.
fn is_rule(field: &Field) -> bool {
    let Some((tool, argument)) = text_of(field).split_once('(') else {
        return false;
    };
    let is_name = !tool.is_empty() && tool.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name && argument.ends_with(')')
}

/// The tool that a rule is about. The tools of one server, `mcp__server__tool`, count as one.
pub fn tool_of(field: &Field) -> &str {
    let rule = text_of(field);
    let name = rule.split_once('(').map_or(rule, |(name, _)| name);
    match name.match_indices("__").nth(1) {
        Some((end_of_server, _)) => &name[..end_of_server],
        None => name,
    }
}

struct Builder<'a> {
    fields: &'a [Field],
    folds: &'a mut Folds,
    listed: Vec<usize>,
    rows: Vec<Row>,
}

impl<'a> Builder<'a> {
    /// The field at this position of `listed`.
    fn field(&self, position: usize) -> &'a Field {
        &self.fields[self.listed[position]]
    }

    /// Splits `members` into runs of neighbours for which `name_of` gives the same.
    fn runs(&self, members: Range<usize>, name_of: impl Fn(&Field) -> &str) -> Vec<Range<usize>> {
        let is_alike =
            |&a: &usize, &b: &usize| name_of(&self.fields[a]) == name_of(&self.fields[b]);
        let mut runs = Vec::new();
        let mut start = members.start;
        for run in self.listed[members].chunk_by(is_alike) {
            runs.push(start..start + run.len());
            start += run.len();
        }
        runs
    }

    /// Adds the fields of a table, whose keys all agree in their first `depth` segments.
    fn add_members(&mut self, members: Range<usize>, depth: usize) {
        let runs = self.runs(members, |field| {
            field.key.segments().get(depth).map_or("", String::as_str)
        });
        for mut run in runs {
            // One key can have a value of its own as well as keys below it.
            while !run.is_empty() && self.field(run.start).key.len() <= depth + 1 {
                self.add_field(run.start, depth);
                run.start += 1;
            }
            if !run.is_empty() {
                self.add_group(run, depth);
            }
        }
    }

    fn add_group(&mut self, members: Range<usize>, depth: usize) {
        let key_length = depth + 1;
        let id = FoldId::of(self.field(members.start).key.prefix(key_length));
        let mut fields = members.clone().map(|position| self.field(position));
        let is_element = |field: &Field| field.is_element && field.key.len() == key_length + 1;
        let kind = if !fields.clone().all(is_element) {
            GroupKind::Table
        } else if fields.any(is_rule) {
            GroupKind::Rules
        } else {
            GroupKind::List
        };
        let is_folded = match kind {
            GroupKind::Table => self.folds.is_table_folded(&id),
            _ => self.folds.is_list_folded(id, members.len() > LONG_LIST),
        };
        let group = Group {
            kind,
            key_length,
            members: members.clone(),
        };
        self.add_heading(group, depth, is_folded);
        match kind {
            _ if is_folded => {}
            GroupKind::Table => self.add_members(members, depth + 1),
            GroupKind::Rules => self.add_rules(members, depth + 1),
            GroupKind::List | GroupKind::Tool => self.add_fields(members, depth + 1),
        }
    }

    fn add_heading(&mut self, group: Group, depth: usize, is_folded: bool) {
        self.rows.push(Row {
            field: self.listed[group.members.start],
            depth,
            kind: Kind::Group(group),
            fold: Fold::of(is_folded),
        });
    }

    fn add_rules(&mut self, rules: Range<usize>, depth: usize) {
        // The sort is stable, so each tool's rules stay in the order of their files.
        self.listed[rules.clone()].sort_by_cached_key(|&index| tool_of(&self.fields[index]));
        let is_long = rules.len() > LONG_LIST;
        let runs = self.runs(rules, tool_of);
        let has_one_tool = runs.len() == 1;
        for run in runs {
            if has_one_tool || run.len() == 1 {
                self.add_fields(run, depth);
                continue;
            }
            let first = self.field(run.start);
            let id = FoldId {
                key: first.key.parent(),
                tool: Some(tool_of(first).to_owned()),
            };
            let is_folded = self.folds.is_list_folded(id, is_long);
            let group = Group {
                kind: GroupKind::Tool,
                key_length: depth,
                members: run.clone(),
            };
            self.add_heading(group, depth, is_folded);
            if !is_folded {
                self.add_fields(run, depth + 1);
            }
        }
    }

    fn add_fields(&mut self, members: Range<usize>, depth: usize) {
        for position in members {
            self.add_field(position, depth);
        }
    }

    fn add_field(&mut self, position: usize, depth: usize) {
        let field = self.field(position);
        let value = field.value_or_loser().filter(|value| has_parts(value));
        let fold = match value {
            Some(_) => Fold::of(self.folds.is_value_folded(&FoldId::of(field.key.clone()))),
            None => Fold::Leaf,
        };
        let index = self.listed[position];
        self.rows.push(Row {
            field: index,
            depth,
            kind: Kind::Field,
            fold,
        });
        if let Some(value) = value
            && fold == Fold::Unfolded
        {
            self.add_parts(index, value, &KeyPath::default(), depth + 1);
        }
    }

    /// Adds what is inside `value`, which lies at `path` in the value of the field.
    fn add_parts(&mut self, field: usize, value: &Node, path: &KeyPath, depth: usize) {
        let members = value.members().map(|(name, part)| (path.child(name), part));
        let elements = value.items().iter().enumerate();
        let elements = elements.map(|(index, part)| (path.child(index), part));
        for (path, part) in members.chain(elements) {
            let mut row = Row {
                field,
                depth,
                kind: Kind::Part(path.clone()),
                fold: Fold::Leaf,
            };
            if has_parts(part) {
                row.fold = Fold::of(self.folds.is_part_folded(&row.fold_id(self.fields)));
            }
            let is_unfolded = row.fold == Fold::Unfolded;
            self.rows.push(row);
            if is_unfolded {
                self.add_parts(field, part, &path, depth + 1);
            }
        }
    }
}

fn has_parts(value: &Node) -> bool {
    !value.items().is_empty() || value.members().next().is_some()
}
