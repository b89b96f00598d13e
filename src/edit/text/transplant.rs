//! Carries a library's change over to the user's own bytes.
//!
//! Editing libraries normalise line ends, and some regroup lines. Only the lines that a step changed are taken from
//! them; every other line stays exactly as it was, where it was.

use std::collections::HashMap;

use similar::{Algorithm, DiffTag};

use super::Revision;

pub fn transplant(original: &str, revision: &Revision) -> Option<String> {
    let own: Vec<&str> = original.split_inclusive('\n').collect();
    let (before, after): (Vec<_>, Vec<_>) = (
        revision.before.lines().collect(),
        revision.after.lines().collect(),
    );
    let ending = |line: &'_ str| {
        ["\r\n", "\n"]
            .into_iter()
            .find(|ending| line.ends_with(ending))
    };
    let usual_ending = own.first().and_then(|line| ending(line)).unwrap_or("\n");

    // Where each of the library's lines is in the original: equal lines are matched in order.
    let mut positions: HashMap<&str, Vec<usize>> = HashMap::new();
    original
        .lines()
        .enumerate()
        .for_each(|(index, line)| positions.entry(line).or_default().push(index));
    positions.values_mut().for_each(|indices| indices.reverse());
    let position: Vec<Option<usize>> = before
        .iter()
        .map(|line| positions.get_mut(line)?.pop())
        .collect();

    let mut removed = vec![false; own.len()];
    let mut inserted: HashMap<usize, String> = HashMap::new();
    for change in similar::capture_diff_slices(Algorithm::Myers, &before, &after)
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
    {
        let old = change.old_range();
        for index in old.clone() {
            removed[position[index]?] = true;
        }
        let (at, neighbour) = match old.start.checked_sub(1) {
            _ if !old.is_empty() => (position[old.start]?, position[old.start]),
            Some(previous) => (position[previous]? + 1, position[previous]),
            None => (0, None),
        };
        let ending = neighbour
            .and_then(|index| ending(own[index]))
            .unwrap_or(usual_ending);
        inserted.entry(at).or_default().extend(
            after[change.new_range()]
                .iter()
                .flat_map(|line| [line, ending]),
        );
    }

    let mut text = String::with_capacity(original.len());
    let inserted_at = |index| inserted.get(&index).map_or("", String::as_str);
    for (index, (line, removed)) in own.iter().zip(removed).enumerate() {
        text.push_str(inserted_at(index));
        if !removed {
            text.extend([
                *line,
                if line.ends_with('\n') {
                    ""
                } else {
                    usual_ending
                },
            ]);
        }
    }
    text.push_str(inserted_at(own.len()));
    if !original.is_empty() && !original.ends_with('\n') {
        text.truncate(text.len() - ending(&text).map_or(0, str::len));
    }
    Some(text)
}
