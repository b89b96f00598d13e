//! One instruction file: what Claude Code cuts from it, and what it imports.

use crate::formats::front_matter::FrontMatter;
use crate::model::Node;
use crate::targets::markdown::{mentions, without_comments};

pub struct MemoryFile {
    /// The stretches of the file that reach the model.
    pub kept: Vec<std::ops::Range<usize>>,
    /// What was cut, as a sentence.
    pub cut: Option<String>,
    /// Its front matter ties it to certain paths.
    pub scoped: bool,
    pub imports: Vec<String>,
}

pub fn is_scoped(header: &Node) -> bool {
    header
        .strings_at("paths")
        .flat_map(|paths| paths.split(','))
        .any(|path| !matches!(path.trim(), "" | "**"))
}

impl MemoryFile {
    pub fn parse(whole: &str) -> Self {
        let front = FrontMatter::split(whole);
        let body = front.as_ref().map_or(whole, |front| front.body);
        // `prose` is the text that imports are looked for in: without code blocks and comments.
        let (mut kept, mut prose, mut comments) = (Vec::new(), String::new(), false);
        let (mut fence, mut after_blank, mut in_list) = (None, true, false);
        let mut rest = body;
        while let Some(line) = rest.split_inclusive('\n').next() {
            let content = line.trim_start();
            let is_indented = line.starts_with("    ") || line.starts_with('\t');
            if fence.is_none()
                && !is_indented
                && content.starts_with("<!--")
                && let Some((_, after)) = rest.split_once("-->")
            {
                (rest, comments) = (after, true);
                continue;
            }
            let marker = ["```", "~~~"]
                .into_iter()
                .find(|marker| content.starts_with(marker));
            let is_code =
                fence.is_some() || marker.is_some() || is_indented && after_blank && !in_list;
            fence = if fence.is_some() {
                fence.filter(|_| marker != fence)
            } else {
                marker
            };
            let start = whole.len() - rest.len();
            kept.push(start..start + line.len());
            prose.push_str(if is_code { "\n" } else { line });
            after_blank = content.is_empty() || is_code;
            if !content.is_empty() && !is_indented {
                in_list = content
                    .trim_start_matches(|c: char| c.is_ascii_digit())
                    .starts_with(['-', '*', '+', '.']);
            }
            rest = &rest[line.len()..];
        }
        let prose = without_comments(&prose);
        let imports = mentions(&prose, true).into_iter().map(|range| {
            let name = prose[range.start + 1..range.end]
                .split('#')
                .next()
                .unwrap_or_default();
            name.strip_suffix(['.', ','])
                .unwrap_or(name)
                .replace("\\ ", " ")
        });
        let cut = match (front.is_some(), comments) {
            (true, true) => Some("front matter and block comments"),
            (true, false) => Some("front matter"),
            (false, comments) => comments.then_some("block comments"),
        };
        Self {
            kept,
            cut: cut.map(|cut| format!("Claude Code cuts this file's {cut}.")),
            scoped: front.is_some_and(|front| is_scoped(&front.parse_leniently())),
            imports: imports.filter(|name| !name.is_empty()).collect(),
        }
    }
}
