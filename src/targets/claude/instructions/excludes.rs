//! The setting `claudeMdExcludes`: globs that are held against absolute paths.
//!
//! | pattern | excludes |
//! | --- | --- |
//! | `**/legacy/**` | everything in any folder `legacy` |
//! | `**/(a\|b).md` | `a.md` and `b.md`: round brackets are a choice, as braces are |
//! | `/shop/app/(cart)/CLAUDE.md` | that file, since a pattern also matches its own text |
//! | `!**/keep.md` | every file but `keep.md`. It is no exception to other patterns |

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::cascade::Loader;
use crate::environment::{Environment, paths};
use crate::model::{Change, Code, Diagnostic, Fix, KeyPath, Node, Origin};

pub const KEY: &str = "claudeMdExcludes";

/// The signs that make a pattern more than a path.
const SPECIAL: [char; 8] = ['*', '?', '[', ']', '{', '}', '(', ')'];

#[derive(Default)]
pub struct Excludes {
    globs: GlobSet,
    /// The element that each glob was made from.
    elements: Vec<Node>,
    /// The positions of the globs that were written with `!`.
    negated: Vec<usize>,
}

impl Excludes {
    pub fn of(loader: &mut Loader) -> Self {
        let settings = loader.settings();
        let mut globs = GlobSetBuilder::new();
        let mut elements = Vec::new();
        let mut negated = Vec::new();
        for (index, element) in settings.items_at(KEY).iter().enumerate() {
            warn_if_mistaken(loader, element, &KeyPath::dotted(KEY).child(index));
            let written = element.bare().replace('\\', "/");
            let negation = written.strip_prefix('!');
            let patterns = match negation {
                Some(rest) => vec![as_glob(rest)],
                None => readings(loader.env, &written),
            };
            for pattern in patterns {
                let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() else {
                    continue;
                };
                if negation.is_some() {
                    negated.push(elements.len());
                }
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
            negated.clear();
            GlobSet::empty()
        });
        Self {
            globs,
            elements,
            negated,
        }
    }

    /// An element that excludes the file.
    pub fn find(&self, path: &Path) -> Option<&Node> {
        let matching = self.globs.matches(path);
        let is_plain = |index: &&usize| self.negated.binary_search(index).is_err();
        let misses = |index: &&usize| matching.binary_search(index).is_err();
        let plain = matching.iter().find(is_plain);
        let index = plain.or_else(|| self.negated.iter().find(misses))?;
        self.elements.get(*index)
    }
}

/// The globs that one pattern stands for.
fn readings(env: &Environment, pattern: &str) -> Vec<String> {
    let mut globs = vec![as_glob(pattern)];
    // `[id]` is a class of letters, and also a folder of that very name.
    if pattern.contains('[') {
        globs.push(as_glob(&pattern.replace('[', "[[]")));
    }
    if !pattern.starts_with('/') {
        return globs;
    }
    if pattern.contains(['{', '(']) {
        globs.push(globset::escape(pattern));
    }
    // Links are resolved up to the last name before any special sign, which is left as it is.
    let plain_start = pattern.split(SPECIAL).next().unwrap_or_default();
    if let Some((folder, _)) = plain_start.trim_end_matches('/').rsplit_once('/')
        && !folder.is_empty()
    {
        let real = paths::text_of(&env.real(&paths::normalize(Path::new(folder))));
        if real != folder {
            globs.push(globset::escape(&real) + &as_glob(&pattern[folder.len()..]));
        }
    }
    globs
}

/// Rewrites a pattern in the syntax of `globset`.
fn as_glob(pattern: &str) -> String {
    let mut pattern = pattern.trim_start_matches("./").replace("@(", "(");
    if pattern.starts_with("**.") && !pattern.contains('/') {
        pattern.replace_range(..2, "**/*");
    }
    let mut glob = String::new();
    let mut is_in_class = false;
    for sign in pattern.chars() {
        match sign {
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            _ => {}
        }
        glob.push(match sign {
            '(' if !is_in_class => '{',
            '|' if !is_in_class => ',',
            ')' if !is_in_class => '}',
            other => other,
        });
    }
    glob
}

/// The edit that excludes exactly this file.
pub fn exclude(path: &Path) -> Fix {
    let text = paths::text_of(path).replace(std::path::MAIN_SEPARATOR, "/");
    let mut pattern = globset::escape(&text);
    for sign in ['(', '|', ')'] {
        pattern = pattern.replace(sign, &format!("[{sign}]"));
    }
    Fix::add(KeyPath::dotted(KEY), pattern)
}

fn warn_if_mistaken(loader: &mut Loader, element: &Node, key: &KeyPath) {
    if !element.bare().starts_with('!') {
        warn_if_relative(loader, element, key);
        return;
    }
    let message = "this pattern excludes every instruction file that it does not name";
    let warning = Diagnostic::warning(Code::BadPath, message)
        .at(loader.report().place(element.origin))
        .about(key.clone())
        .help("A leading ! makes no exception to other patterns. Remove it, and narrow those.");
    loader.emit(warning);
}

fn warn_if_relative(loader: &mut Loader, element: &Node, key: &KeyPath) {
    let pattern = element.bare();
    let start = pattern.trim_start_matches("./");
    if start.starts_with(['/', '*', '{', '(', '\\']) || paths::has_drive(&pattern) {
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
