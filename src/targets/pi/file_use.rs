//! What the program does with a file that is no layer, no item and not in the prompt.

use std::path::Path;

use super::discovery::Found;
use super::{Launch, prompt};
use crate::cascade::Loader;
use crate::environment::paths::{folder_of, name_of};
use crate::model::{Capability, FileUse, Reading};

pub fn of(loader: &Loader, launch: &Launch, found: &Found, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    let report = loader.report();
    if let Some(usage) = unprinted_system_prompt(loader, found, path) {
        return Some(usage);
    }
    let mut item_files = report.items.iter().filter_map(|item| item.file.as_deref());
    let is_listed =
        loader.layer_of_file(path).is_some() || item_files.any(|file| env.same_file(file, path));
    if is_listed || !env.exists(path) {
        return None;
    }
    prompt::nested::file_use(loader, launch, path)
        .or_else(|| file_of_a_skill(found, path))
        .or_else(|| not_modelled(launch, path))
        .or_else(|| passed_over(loader, found, path))
}

/// Such an item is active, and has a remark only if nothing prints it.
fn unprinted_system_prompt(loader: &Loader, found: &Found, path: &Path) -> Option<FileUse> {
    let mut prompts = found.active(Capability::SystemPrompt);
    let prompt = prompts.find(|prompt| loader.env.same_file(prompt.path(), path))?;
    let is_unprinted = !prompt.item.reason.is_empty();
    is_unprinted.then(|| FileUse::new(Reading::NotRead, ""))
}

fn file_of_a_skill(found: &Found, path: &Path) -> Option<FileUse> {
    let mut skills = found.active(Capability::Skills);
    let skill = skills.find(|skill| folder_of(path).starts_with(folder_of(skill.path())))?;
    Some(FileUse::part_of_skill(&skill.item.name))
}

fn not_modelled(launch: &Launch, path: &Path) -> Option<FileUse> {
    let brand = launch.brand;
    let mut folders = vec![launch.folders.agent.clone(), launch.folders.root.clone()];
    folders.extend(
        brand
            .project_roots()
            .iter()
            .map(|root| launch.env.cwd.join(root)),
    );
    let name = folders.iter().find_map(|folder| {
        let first_step = path.strip_prefix(folder).ok()?.iter().next()?;
        let name = name_of(Path::new(first_step));
        let stem = name.trim_start_matches('.').split('.').next()?;
        brand.items.not_modelled.contains(&stem).then_some(name)
    })?;
    let reason = format!(
        "{} has a use for {name}, which whyconf does not model.",
        brand.name
    );
    Some(FileUse::new(Reading::NotModelled, reason))
}

fn passed_over(loader: &Loader, found: &Found, path: &Path) -> Option<FileUse> {
    if loader.env.is_dir(path) {
        return None;
    }
    let report = loader.report();
    let around = found.scanned.iter();
    let mut around = around.filter(|scanned| path.starts_with(&scanned.folder));
    around.find_map(|scanned| {
        let cause = scanned.why_passed_over(loader.env, path)?;
        let reason = format!(
            "{} scans {} for {}, but passes this over, because {cause}.",
            report.target,
            report.short(&scanned.folder),
            scanned.capability.title().to_lowercase()
        );
        Some(FileUse::new(Reading::NotRead, reason))
    })
}
