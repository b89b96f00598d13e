//! One layer's file while changes are being made to its data.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::file_change::FileChange;
use super::wanted::Reader;
use super::{Refusal, text};
use crate::formats;
use crate::model::{
    Address, Dialect, Format, KeyPath, Layer, LayerId, Node, Origin, Report, Schema, Source, Span,
    Status,
};
use crate::parallel;

pub(super) struct Draft<'r> {
    pub layer: &'r Layer,
    path: PathBuf,
    dialect: Dialect,
    /// The text that the changes start from. It is the file's, unless its syntax has been mended.
    source: Arc<Source>,
    /// The data in that text.
    written: Node,
    /// Where each value of `written` stands, by the bytes of its key and its value.
    paths: OnceCell<HashMap<Spans, Vec<KeyPath>>>,
    /// The data that the file should hold. A deleted value is only marked as dropped until the end,
    /// so that the indices of its neighbours hold for later changes.
    pub wanted: Node,
    renames: Vec<(KeyPath, String)>,
    /// Where a member was taken out, which may have left its table empty.
    emptied: Vec<KeyPath>,
}

type Spans = (Option<Span>, Option<Span>);

impl<'r> Draft<'r> {
    /// `layer` must be one that can be edited. With `mend`, its syntax is repaired first.
    pub fn open(layer: &'r Layer, mend: bool) -> Result<Self, Refusal> {
        let (Some(path), Some(dialect)) = (layer.file.clone(), layer.dialect) else {
            return Err(Refusal::Layout);
        };
        let bad_file = |why: String| Refusal::BadFile {
            path: path.clone(),
            why,
        };
        let mut source = layer.source.clone().unwrap_or_default();
        let written = if layer.status == Status::Missing {
            Node::empty_table(Origin::default())
        } else if layer.source.is_none() {
            return Err(bad_file("it cannot be read".to_owned()));
        } else {
            if mend {
                let mended = text::mend(source.text(), dialect).ok_or(Refusal::Layout)?;
                source = Arc::new(Source::inline(&mended));
            }
            parse(&source, dialect).map_err(bad_file)?
        };
        let wanted = match &layer.saving.seed {
            Some(seed) if layer.status == Status::Missing => seed.clone(),
            _ => written.clone(),
        };
        Ok(Self {
            layer,
            path,
            dialect,
            source,
            written,
            paths: OnceCell::new(),
            wanted,
            renames: Vec::new(),
            emptied: Vec::new(),
        })
    }

    /// The way to an addressed value in the file's own data.
    pub fn path_of(&self, address: &Address) -> Result<KeyPath, Refusal> {
        let is_same_text = Arc::ptr_eq(&address.source, &self.source)
            || address.source.text() == self.source.text();
        if !is_same_text {
            return Err(Refusal::ChangedSincePreview(self.path.clone()));
        }
        let paths = self.paths.get_or_init(|| {
            let mut paths: HashMap<Spans, Vec<KeyPath>> = HashMap::new();
            self.written.walk(&mut |path, node| {
                let spans = (node.origin.key, node.origin.value);
                paths.entry(spans).or_default().push(path.clone());
            });
            paths
        });
        // A YAML alias repeats its anchor's bytes under other keys.
        let is_where_it_was_shown = |path: &&KeyPath| {
            let shown = &address.shown_as;
            path.parent() == shown.parent() || path.parent() == *shown
        };
        let spans = (address.origin.key, address.origin.value);
        let path = match paths.get(&spans).map(Vec::as_slice) {
            Some([only]) => Some(only),
            Some(several) => several.iter().find(is_where_it_was_shown),
            None => None,
        };
        // An earlier change of the same edit may have replaced it or moved it.
        let is_still_there = |path: &&KeyPath| {
            let now = self.wanted.find(path).map(|node| node.origin);
            now.is_some_and(|origin| (origin.key, origin.value) == spans)
        };
        path.filter(is_still_there).cloned().ok_or(Refusal::Layout)
    }

    /// Whether the value at `path` is an element of a list, rather than a member of a table.
    pub fn is_element(&self, path: &KeyPath) -> bool {
        let parent = self.wanted.find(&path.parent());
        parent.is_some_and(|parent| parent.as_list().is_some())
    }

    /// Makes the target read `value` at `key`, or nothing there.
    pub fn set(
        &mut self,
        reader: &Reader,
        key: &KeyPath,
        value: Option<&Node>,
    ) -> Result<(), Refusal> {
        self.wanted = reader.with_value(&self.wanted, key, value)?;
        if value.is_none() {
            self.emptied.push(key.clone());
        }
        Ok(())
    }

    /// Takes the value at `path` out, and gives it back.
    pub fn delete(&mut self, path: &KeyPath) -> Option<Node> {
        if !self.is_element(path) {
            self.emptied.push(path.clone());
        }
        let node = self.wanted.find_mut(path)?;
        let taken = node.kept();
        node.dropped = true;
        Some(taken)
    }

    pub fn rename(&mut self, path: KeyPath, name: String) {
        self.renames.push((path, name));
    }

    /// The file's text before and after.
    pub fn finish(mut self, schema: &Schema) -> Result<FileChange, Refusal> {
        let original = self.layer.source.as_ref();
        let before = original.map(|source| source.text_with_bom().into_owned());
        let start = self.apply_renames()?;
        let wanted = self.wanted.kept();

        let seed = match before {
            None => self.layer.saving.seed.clone(),
            Some(_) => None,
        };
        let is_unchanged = wanted == *seed.as_ref().unwrap_or(&self.written);
        let after = if is_unchanged && before.is_none() {
            None
        } else {
            let text = if is_unchanged {
                start
            } else {
                self.new_text(&start, wanted, schema)?
            };
            let has_bom = original.is_some_and(|source| source.has_bom);
            Some(if has_bom {
                format!("\u{feff}{text}")
            } else {
                text
            })
        };
        Ok(FileChange {
            path: self.path,
            format: self.dialect.format,
            lock: self.layer.saving.lock.clone(),
            before,
            after,
            seed,
        })
    }

    /// Renames are made in the text itself, which keeps each key's place and comment.
    fn apply_renames(&mut self) -> Result<String, Refusal> {
        let mut text = self.source.text().to_owned();
        // The deepest go first, while the way to them still has its old names.
        self.renames
            .sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        for (path, name) in &self.renames {
            text =
                text::rename_key(&text, path, name, self.dialect).map_err(|_| Refusal::Layout)?;
            for tree in [&mut self.written, &mut self.wanted] {
                let table = tree.find_mut(&path.parent()).and_then(Node::as_table_mut);
                if let Some(table) = table
                    && let Some((index, _, value)) = table.shift_remove_full(path.last())
                {
                    table.shift_insert(index, name.clone(), value);
                }
            }
        }
        Ok(text)
    }

    fn new_text(&self, start: &str, mut wanted: Node, schema: &Schema) -> Result<String, Refusal> {
        // After a rename, the spans in `written` no longer fit the text.
        let is_parsed = self.renames.is_empty() && self.layer.source.is_some();
        let (written, dialect) = (&self.written, self.dialect);
        let rewrite = |data: &Node| {
            if is_parsed {
                text::rewrite_parsed(start, written, data, dialect)
            } else {
                text::rewrite(start, data, dialect)
            }
        };
        // A table that the edit has emptied goes too, as long as no comment goes with it. That takes
        // one text with the table and one without, and the first two are made side by side.
        let mut text = None;
        for key in &self.emptied {
            let mut parent = key.parent();
            while is_removable(&wanted, &parent, schema) {
                let mut pruned = wanted.clone();
                pruned.take(&parent);
                let (longer, shorter) = parallel::both(
                    || text.take().map_or_else(|| rewrite(&wanted), Ok),
                    || rewrite(&pruned),
                );
                let longer = longer.map_err(|_| Refusal::Layout)?;
                match shorter {
                    Ok(shorter) if self.comment_marks(&shorter) == self.comment_marks(&longer) => {
                        text = Some(shorter);
                        wanted = pruned;
                    }
                    _ => {
                        text = Some(longer);
                        break;
                    }
                }
                parent.pop();
            }
        }
        match text {
            Some(text) => Ok(text),
            None => rewrite(&wanted).map_err(|_| Refusal::Layout),
        }
    }

    fn comment_marks(&self, text: &str) -> usize {
        let mark = match self.dialect.format {
            Format::Yaml | Format::Toml => '#',
            _ => '/',
        };
        text.matches(mark).count()
    }
}

/// Whether `key` is an empty table that means nothing.
fn is_removable(tree: &Node, key: &KeyPath, schema: &Schema) -> bool {
    let is_member = tree.find(&key.parent()).is_some_and(Node::is_table);
    let means_something = schema.setting(key).is_some_and(|row| row.keep_empty);
    !key.is_empty()
        && is_member
        && !means_something
        && tree.find(key).is_some_and(Node::is_empty_table)
}

/// The error completes "it cannot be edited:".
pub(super) fn parse(source: &Source, dialect: Dialect) -> Result<Node, String> {
    if source.invalid_utf8_at.is_some() {
        return Err("it is not UTF-8; save it as UTF-8 first".to_owned());
    }
    match formats::parse(source, dialect, LayerId::DEFAULTS) {
        Ok(document) if document.root.is_table() => Ok(document.root),
        Ok(_) => Err("its top level is not a table".to_owned()),
        Err(errors) => Err(match errors.first() {
            Some(error) => format!("line {}: {error}", source.line_of(error.span.start())),
            None => "it does not parse".to_owned(),
        }),
    }
}

/// A layer's data as it stands in its file: before migrations, and with variables unexpanded.
pub(super) fn as_written(layer: &Layer) -> Option<Node> {
    parse(layer.source.as_ref()?, layer.dialect?).ok()
}

/// Whether `key` is written in some layer's file, even if the target reads it as another.
pub(super) fn is_in_some_file(report: &Report, key: &KeyPath) -> bool {
    let shown = report.layers.iter().filter(|layer| !layer.private);
    shown
        .filter_map(as_written)
        .any(|tree| tree.find(key).is_some())
}
