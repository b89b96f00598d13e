//! The setting `claudeMdExcludes`: globs that are held against absolute paths.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::cascade::Loader;
use crate::environment::paths;
use crate::model::{Change, Code, Diagnostic, Fix, KeyPath, Node, Origin};

pub const KEY: &str = "claudeMdExcludes";

pub struct Excludes {
    globs: GlobSet,
    /// The element that each glob was made from.
    elements: Vec<Node>,
}

impl Excludes {
    pub fn of(loader: &mut Loader) -> Self {
        let settings = loader.settings();
        let mut globs = GlobSetBuilder::new();
        let mut elements = Vec::new();
        for (index, element) in settings.items_at(KEY).iter().enumerate() {
            let pattern = element.bare();
            warn_if_relative(loader, element, &KeyPath::dotted(KEY).child(index));
            if let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() {
                globs.add(glob);
                elements.push(element.clone());
            }
        }
        let globs = globs.build().unwrap_or_else(|_| {
            let message = format!("{KEY} is too large for whyconf, which applies none of it");
            let list = settings
                .get(KEY)
                .map(|list| list.origin)
                .unwrap_or_default();
            let place = loader.report().key_place(list);
            loader.emit(Diagnostic::error(Code::Limit, message).at(place));
            GlobSet::empty()
        });
        Self { globs, elements }
    }

    /// The first element that matches.
    pub fn find(&self, path: &Path) -> Option<&Node> {
        let index = *self.globs.matches(path).first()?;
        self.elements.get(index)
    }
}

/// The edit that excludes exactly this file.
pub fn exclude(path: &Path) -> Fix {
    let text = paths::text_of(path).replace(std::path::MAIN_SEPARATOR, "/");
    Fix::add(KeyPath::dotted(KEY), globset::escape(&text))
}

fn warn_if_relative(loader: &mut Loader, element: &Node, key: &KeyPath) {
    let pattern = element.bare();
    let has_drive = pattern.get(1..2) == Some(":");
    if pattern.starts_with(['/', '*', '{', '!', '\\']) || has_drive {
        return;
    }
    let report = loader.report();
    let meant = match pattern.strip_prefix("~/") {
        Some(rest) => paths::text_of(&loader.env.home.join(rest)),
        None => format!("**/{}", pattern.trim_start_matches("./")),
    };
    let fix = report.address(element.origin, key).map(|at| {
        let value = Node::new(meant.as_str(), Origin::default());
        Fix::new(
            format!("Change it to {meant}"),
            Change::Replace { at, value },
        )
    });
    let message = format!("this pattern matches nothing, because {KEY} sees absolute paths");
    let warning = Diagnostic::warning(Code::BadPath, message)
        .at(report.place(element.origin))
        .about(key.clone())
        .help(format!("Did you mean {meant}?"))
        .with_fix(fix);
    loader.emit(warning);
}
