//! Arranges the report's fields as a tree whose groups can be folded.

use std::collections::HashSet;

use crate::model::{Field, KeyPath};

pub struct Row {
    /// The index of the row's field, or of its group's first.
    pub field: usize,
    /// How many segments of that field's key make the row's key.
    pub length: usize,
    pub group: Option<Group>,
}

#[derive(Clone, Copy, Default)]
pub struct Group {
    pub is_folded: bool,
    pub fields: usize,
    pub changed: usize,
    pub conflicts: usize,
}

/// The rows for the fields with these indices, which must be in the order of the report.
pub fn rows(fields: &[Field], listed: &[usize], folded: &HashSet<KeyPath>) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    // The rows of the groups around the previous field, outermost first. None is inside a folded one.
    let mut open: Vec<usize> = Vec::new();
    let mut previous_parents: &[String] = &[];
    for &index in listed {
        let field = &fields[index];
        let parents = &field.key.segments()[..field.key.len().saturating_sub(1)];
        let pairs = parents.iter().zip(previous_parents);
        open.truncate(pairs.take_while(|(now, before)| now == before).count());
        previous_parents = parents;

        let innermost = open.last().and_then(|&row| rows[row].group);
        let mut is_hidden = innermost.is_some_and(|group| group.is_folded);
        while open.len() < parents.len() && !is_hidden {
            open.push(rows.len());
            is_hidden = !folded.is_empty() && folded.contains(&field.key.prefix(open.len()));
            rows.push(Row {
                field: index,
                length: open.len(),
                group: Some(Group {
                    is_folded: is_hidden,
                    ..Group::default()
                }),
            });
        }
        if !is_hidden {
            rows.push(Row::of_field(fields, index));
        }
        for &row in &open {
            if let Some(group) = &mut rows[row].group {
                group.fields += 1;
                group.changed += usize::from(field.is_changed());
                group.conflicts += usize::from(field.is_conflict());
            }
        }
    }
    rows
}

impl Row {
    pub fn of_field(fields: &[Field], index: usize) -> Self {
        Self {
            field: index,
            length: fields[index].key.len(),
            group: None,
        }
    }

    pub fn key(&self, fields: &[Field]) -> KeyPath {
        fields[self.field].key.prefix(self.length)
    }
}
