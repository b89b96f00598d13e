//! `AGENTS.md`, which goes into the prompt whole and is no template.

use crate::cascade::Loader;
use crate::environment::ReadError;
use crate::model::{Capability, Code, Diagnostic, Item, LayerKind, Level, Part, Place};

const NAME: &str = "AGENTS.md";

/// Adds the file's item, and returns its text if `pod` can read it. An empty file counts.
pub fn read(loader: &mut Loader) -> Option<Part> {
    let env = loader.env;
    if let Some(repository) = env.nearest_with(&env.cwd, ".git")
        && repository != env.cwd
    {
        let reason = "AGENTS.md is read from the working folder only.";
        loader.add_unread(&repository.join(NAME), LayerKind::Support, reason);
    }

    let path = env.cwd.join(NAME);
    let mut item = Item::new(
        Capability::ContextFiles,
        NAME,
        "pod",
        Level::Project,
        path.clone(),
    );
    let why = match env.read(&path) {
        Ok(source) if source.invalid_utf8_at.is_none() => {
            loader.add_item(item);
            return Some(Part::from_file(NAME, &path, source.text_with_bom()));
        }
        Ok(_) => "it is not UTF-8".to_owned(),
        Err(ReadError::Missing) => return None,
        Err(error) => error.to_string(),
    };
    item.invalidate(format!("It is left out, because {why}."));
    loader.add_item(item);
    let message = format!("{NAME} is left out of the prompt, because {why}");
    loader.emit(Diagnostic::warning(Code::Unreadable, message).at(Place::file(&path)));
    None
}
