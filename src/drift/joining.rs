//! Finds the import or the link that would give one agent another's instructions.
//!
//! No target says whether it follows imports, or which file it would read: both can depend on its
//! settings. So each idea is tried on the target, in memory, and suggested only if it works.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::instructions::{Instructions, Scope, files_in, lines_missing};
use crate::against::Reading;
use crate::environment::{Environment, PendingFile};
use crate::inspect::Need;
use crate::present::snapshot::TextRecord;

/// Most agents read this file, so it is the best place for what they share.
const COMMON_NAME: &str = "AGENTS.md";
const MAX_NEW_FILES_TRIED: usize = 3;

/// One agent has a file with lines that another lacks.
struct Gap<'a> {
    reader: &'a Instructions<'a>,
    giver: &'a Instructions<'a>,
    source: &'a TextRecord,
}

pub fn advice(left: &Instructions, right: &Instructions) -> Option<String> {
    let gaps = [Gap::between(left, right), Gap::between(right, left)];
    let mut gaps: Vec<Gap> = gaps.into_iter().flatten().collect();
    gaps.sort_by_key(|gap| !gap.source().ends_with(COMMON_NAME));
    if let [only] = gaps.as_slice()
        && let Some(shared) = only.shared_file()
    {
        return Some(format!(
            "{} gets all that {} does, and more. To share those lines, move them to {}.",
            only.giver.agent.id,
            only.reader.agent.id,
            only.reader.short(shared),
        ));
    }
    let mut ideas = gaps.iter();
    let harmless = ideas.find_map(|gap| gap.by_import().or_else(|| gap.by_new_link()));
    harmless.or_else(|| gaps.iter().find_map(Gap::by_replacing))
}

impl<'a> Gap<'a> {
    fn between(reader: &'a Instructions, giver: &'a Instructions) -> Option<Self> {
        let is_lacked = |text: &&TextRecord| !lines_missing(&[text], &reader.files).is_empty();
        let mut lacked: Vec<&TextRecord> = giver.files.iter().copied().filter(is_lacked).collect();
        lacked.sort_by_key(|text| !text.file.ends_with(COMMON_NAME));
        let source = *lacked.first()?;
        // No advice may lead anybody to a file that a stranger's project has picked.
        let is_withheld = giver
            .agent
            .reading
            .report
            .is_outside(Path::new(&source.file));
        (!is_withheld).then_some(Self {
            reader,
            giver,
            source,
        })
    }

    fn source(&self) -> &Path {
        Path::new(&self.source.file)
    }

    fn env(&self) -> Environment {
        self.reader.agent.inspector.env.unrecorded()
    }

    /// A file that both agents read already.
    fn shared_file(&self) -> Option<&Path> {
        let is_shared = |own: &&&TextRecord| {
            let mut theirs = self.giver.files.iter();
            theirs.any(|text| text.fingerprint == own.fingerprint)
        };
        Some(Path::new(&self.reader.files.iter().find(is_shared)?.file))
    }

    /// The reader's file that lies beside the source, or else its first.
    fn own_file(&self) -> Option<&Path> {
        let files = || self.reader.files.iter().map(|text| Path::new(&text.file));
        let beside = files().find(|file| file.parent() == self.source().parent());
        let own = beside.or_else(|| files().next())?;
        let is_withheld = self.reader.agent.reading.report.is_outside(own);
        (!is_withheld && !self.env().same_file(own, self.source())).then_some(own)
    }

    /// Whether the reader would have the source's lines and those of `kept`, if `file` held `text`.
    fn works(&self, file: &Path, text: String, kept: &[&TextRecord]) -> bool {
        let pending = PendingFile {
            path: file.to_owned(),
            text: Some(text),
        };
        let env = self.env().with_pending(vec![pending]);
        let Ok(after) = Reading::of_prompt(&self.reader.agent.inspector.with_env(env.clone()))
        else {
            return false;
        };
        let files = files_in(&env, &after, self.reader.scope);
        // The edit has changed the file's hash, so a line with a mask counts by its looks here.
        let lines: HashSet<&str> = files.iter().flat_map(|text| text.text.lines()).collect();
        let wanted = [kept, &[self.source]].concat();
        let missing = lines_missing(&wanted, &files);
        missing
            .iter()
            .all(|line| lines.contains(line.text.as_str()))
    }

    fn text_of(&self, file: &Path) -> Option<String> {
        Some(self.env().read(file).ok()?.text().to_owned())
    }

    fn by_import(&self) -> Option<String> {
        let own = self.own_file()?;
        let import = format!("@{}", relative(self.source(), own.parent()?).display());
        let text = format!("{import}\n\n{}", self.text_of(own)?);
        if !self.works(own, text, &self.reader.files) {
            return None;
        }
        Some(format!(
            "For {} to read {} too, add the line `{import}` to {}.",
            self.reader.agent.id,
            self.reader.short(self.source()),
            self.reader.short(own),
        ))
    }

    /// The Markdown files that the reader looks for in vain, the plainest name first.
    fn missing_files(&self) -> Vec<PathBuf> {
        let inspector = &self.reader.agent.inspector;
        let env = inspector.env.recording();
        if inspector
            .with_env(env.clone())
            .load(Need::Prompt, |_, _| ())
            .is_err()
        {
            return Vec::new();
        }
        let mut files = Vec::from_iter(env.take_footprint().paths);
        files.retain(|file| {
            let is_near = self.suits_as_link(file);
            let is_markdown = file.extension().is_some_and(|extension| extension == "md");
            let has_folder = file.parent().is_some_and(|folder| env.is_dir(folder));
            is_near && is_markdown && has_folder && !env.exists(file) && !env.is_link(file)
        });
        files.sort_by_cached_key(|file| (file.as_os_str().len(), file.clone()));
        files
    }

    fn suits_as_link(&self, file: &Path) -> bool {
        let env = &self.reader.agent.inspector.env;
        if self.reader.scope == Scope::Project {
            return file.parent() == self.source().parent();
        }
        // A file on the way down to this folder would count only for some projects.
        let is_on_the_way = file
            .parent()
            .is_some_and(|folder| env.cwd.starts_with(folder));
        file.starts_with(&env.home)
            && !is_on_the_way
            && Scope::of_path(env, file) == Scope::Personal
    }

    fn by_new_link(&self) -> Option<String> {
        let text = self.text_of(self.source())?;
        let mut files = self.missing_files().into_iter().take(MAX_NEW_FILES_TRIED);
        let link = files.find(|file| self.works(file, text.clone(), &self.reader.files))?;
        Some(format!(
            "For {} to read {} too, make a link: `{}`",
            self.reader.agent.id,
            self.reader.short(self.source()),
            self.link_command("-s", &link)?,
        ))
    }

    fn by_replacing(&self) -> Option<String> {
        let own = self.own_file()?;
        if !self.works(own, self.text_of(self.source())?, &[]) {
            return None;
        }
        Some(format!(
            "Move what you want to keep from {} to {}. Then put a link in its place: `{}`",
            self.reader.short(own),
            self.reader.short(self.source()),
            self.link_command("-sf", own)?,
        ))
    }

    fn link_command(&self, options: &str, link: &Path) -> Option<String> {
        let env = self.env();
        // A link's target counts from the folder in which the link really lies.
        let target = relative(&env.real(self.source()), &env.real(link.parent()?));
        let link = match link.strip_prefix(&env.home) {
            Ok(inside) if self.reader.scope == Scope::Personal => format!("~/{}", word(inside)),
            _ => word(&relative(link, &env.cwd)),
        };
        Some(format!("ln {options} {} {link}", word(&target)))
    }
}

/// A relative path as one word for the shell, which no program takes for an option.
fn word(path: &Path) -> String {
    let mut text = path.to_string_lossy().into_owned();
    if text.starts_with('-') {
        text.insert_str(0, "./");
    }
    shell_words::quote(&text).into_owned()
}

/// The way from `folder` to `file`. Both are absolute.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let mut way = PathBuf::new();
    for above in folder.ancestors() {
        if let Ok(down) = file.strip_prefix(above) {
            return way.join(down);
        }
        way.push("..");
    }
    file.to_owned()
}
