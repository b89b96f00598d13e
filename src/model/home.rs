//! Writing paths with `~`.

use std::path::{Path, PathBuf};

/// The home folder, which has two spellings if a link leads to it.
#[derive(Clone, Debug)]
pub struct Home {
    /// As `$HOME` has it.
    pub spelled: PathBuf,
    /// Free of links, as the current folder is.
    pub real: PathBuf,
}

impl Home {
    /// `path` as a user in the folder `here` would say it: from there, else from `~`.
    pub fn shorten_from(&self, here: &Path, path: &Path) -> String {
        // From the home folder, `~/.claude` says more than `.claude`.
        let is_in_a_project = !self.real.starts_with(here);
        match path.strip_prefix(here) {
            Ok(near) if is_in_a_project && near != Path::new("") => near.display().to_string(),
            _ => self.shorten(path),
        }
    }

    /// `path`, with `~` for the home folder.
    pub fn shorten(&self, path: &Path) -> String {
        for home in [&self.spelled, &self.real] {
            // With `/` for a home, every path would start with `~`.
            let is_root = home.parent().is_none();
            if let Ok(rest) = path.strip_prefix(home)
                && !is_root
            {
                let mut short = PathBuf::from("~");
                short.extend(rest);
                return short.display().to_string();
            }
        }
        path.display().to_string()
    }
}
