//! The environment variables that people look for. Most decide nothing that whyconf shows, so the
//! targets do not know them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Entry;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    target: &'static str,
    pub name: &'static str,
    pub about: &'static str,
}

static ALL: LazyLock<Vec<Variable>> = LazyLock::new(|| {
    let table = include_str!("../../resources/variables.json");
    serde_json::from_str(table).expect("the embedded table is valid")
});

impl Variable {
    pub(super) fn entry(&self) -> Entry {
        Entry::new(self.name, self.about)
    }

    pub fn known_to(target: &str) -> impl Iterator<Item = &'static Self> {
        ALL.iter().filter(move |known| known.target == target)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_variable_belongs_to_a_target() {
        for variable in super::ALL.iter() {
            let target = crate::targets::named(variable.target);
            assert!(target.is_some(), "{}", variable.name);
        }
    }
}
