//! The selected module's files: its variables and outputs, and whatever makes it unsupported.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::terraform::{Block, Scanned};
use crate::cascade::Loader;
use crate::environment::FileKind;
use crate::environment::paths::{folder_of, name_of, normalize};
use crate::model::{Node, Place, Source, Span};

const MAX_FILES: usize = 256;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: u64 = 4 << 20;
const DEFAULT_REGISTRY: &str = "registry.opentofu.org/";

pub struct Variable {
    /// `None` if it is unknown, which fits any.
    pub kind: Option<&'static str>,
    pub has_default: bool,
    pub place: Place,
}

pub struct Output {
    pub sensitive: Option<bool>,
    pub ephemeral: Option<bool>,
    pub place: Place,
}

struct File {
    folder: PathBuf,
    source: Arc<Source>,
    scanned: Scanned,
}

impl File {
    fn place(&self, block: &Block) -> Place {
        Place::new(&self.source, Span::from(block.header.clone()))
    }
}

pub struct Module {
    pub folder: PathBuf,
    pub variables: HashMap<String, Variable>,
    pub outputs: HashMap<String, Output>,
    files: Vec<File>,
    oversized: Option<&'static str>,
}

impl Module {
    /// `None` if the folder itself holds no `.tf` file.
    pub fn read(loader: &mut Loader, folder: &Path) -> Option<Self> {
        let env = loader.env;
        let folder = normalize(folder);
        let is_code = |name: &str| name.ends_with(".tf");
        if env.is_link(&folder)
            || !env
                .list(&folder)
                .iter()
                .any(|entry| entry.kind == FileKind::File && is_code(&entry.name))
        {
            return None;
        }
        let (mut paths, mut folders) = (Vec::new(), vec![folder.clone()]);
        while let Some(next) = folders.pop() {
            for entry in env.list_unsorted(&next) {
                if entry.kind == FileKind::Folder
                    && !matches!(entry.name.as_str(), ".git" | ".terraform" | "node_modules")
                {
                    folders.push(entry.path);
                } else if entry.kind == FileKind::File
                    && (is_code(&entry.name) || entry.name == ".terraform.lock.hcl")
                {
                    paths.push(entry.path);
                }
            }
        }
        // Dictionary order: case only breaks ties, and then lower case is first.
        paths.sort_by_cached_key(|path| {
            (
                folder_of(path) != folder,
                name_of(path).to_lowercase(),
                std::cmp::Reverse(name_of(path)),
            )
        });
        let sizes: Vec<_> = paths
            .iter()
            .map(|path| env.stat(path).map_or(0, |stat| stat.len))
            .collect();
        let oversized = [
            (paths.len() > MAX_FILES, "it has more than 256 files"),
            (
                sizes.iter().any(|&size| size > MAX_FILE_BYTES),
                "one of its files is larger than 1 MiB",
            ),
            (
                sizes.iter().sum::<u64>() > MAX_TOTAL_BYTES,
                "its files add up to more than 4 MiB",
            ),
        ];
        let oversized = oversized
            .into_iter()
            .find_map(|(exceeded, why)| exceeded.then_some(why));

        let mut module = Self {
            folder,
            variables: HashMap::new(),
            outputs: HashMap::new(),
            files: Vec::new(),
            oversized,
        };
        for (path, _) in paths
            .iter()
            .zip(sizes)
            .filter(|(path, size)| is_code(&name_of(path)) && *size <= MAX_FILE_BYTES)
            .take(MAX_FILES)
        {
            if let Some(source) = loader.read(path) {
                module.add(File {
                    folder: folder_of(path).to_owned(),
                    scanned: Scanned::new(source.text()),
                    source,
                });
            }
        }
        Some(module)
    }

    fn add(&mut self, file: File) {
        if file.folder == self.folder {
            for block in file.scanned.blocks("variable", 1) {
                let variable = Variable {
                    kind: block.variable_type(),
                    has_default: block.attributes("default").next().is_some(),
                    place: file.place(&block),
                };
                self.variables.insert(block.label.to_owned(), variable);
            }
            for block in file.scanned.blocks("output", 1) {
                let output = Output {
                    sensitive: block.flag("sensitive"),
                    ephemeral: block.flag("ephemeral"),
                    place: file.place(&block),
                };
                self.outputs.insert(block.label.to_owned(), output);
            }
        }
        self.files.push(file);
    }

    /// Each reason why Takosumi would not support the module under `policy`.
    pub fn unsupported(&self, policy: &Node) -> Vec<(String, Option<Place>)> {
        let mut reasons: Vec<_> = self
            .oversized
            .iter()
            .map(|why| ((*why).to_owned(), None))
            .collect();
        for (name, output) in &self.outputs {
            let why = match (output.ephemeral, output.sensitive) {
                (Some(true), _) => "is ephemeral",
                (None, _) | (_, None) => {
                    "has a sensitive or ephemeral flag that is not a bare true or false"
                }
                _ => continue,
            };
            reasons.push((
                format!("its output {name} {why}"),
                Some(output.place.clone()),
            ));
        }
        reasons.sort_by(|a, b| a.0.cmp(&b.0));

        let lists = |list: &str, name: &str| {
            policy
                .strings_at(list)
                .any(|entry| entry == name || entry == "*")
        };
        let excludes = |list: &str, name: &str| policy.get(list).is_some() && !lists(list, name);
        let (mut queue, mut seen) = (
            vec![self.folder.clone()],
            HashSet::from([self.folder.clone()]),
        );
        while let Some(folder) = queue.pop() {
            for file in self.files.iter().filter(|file| file.folder == folder) {
                let mut refuse =
                    |block: &Block, why: String| reasons.push((why, Some(file.place(block))));
                for block in file.scanned.blocks("provisioner", 1) {
                    if !policy
                        .strings_at("allowedProvisionerTypes")
                        .any(|allowed| allowed == block.label)
                    {
                        refuse(&block, format!("it has a {} provisioner", block.label));
                    }
                }
                for block in file.scanned.blocks("data", 2).iter().filter(|block| {
                    block.label == "external" && !lists("allowedDataSourceTypes", "external")
                }) {
                    refuse(block, "it has an external data source".to_owned());
                }
                for block in file
                    .scanned
                    .blocks("resource", 2)
                    .iter()
                    .filter(|block| excludes("allowedResourceTypes", block.label))
                {
                    refuse(
                        block,
                        format!("the policy does not list the resource type {}", block.label),
                    );
                }
                for block in file.scanned.blocks("required_providers", 0) {
                    for source in block.sources() {
                        let short = source.strip_prefix(DEFAULT_REGISTRY).unwrap_or(source);
                        if !(2..=3).contains(&source.split('/').count())
                            || source.split('/').any(str::is_empty)
                        {
                            refuse(
                                &block,
                                "a provider's source is not namespace/name or host/namespace/name"
                                    .to_owned(),
                            );
                        } else if excludes("allowedProviders", short)
                            && excludes("allowedProviders", &format!("{DEFAULT_REGISTRY}{short}"))
                        {
                            refuse(
                                &block,
                                format!("the policy does not list the provider {source}"),
                            );
                        }
                    }
                }
                for block in file.scanned.blocks("module", 1) {
                    let Some(source) = block
                        .string("source")
                        .filter(|source| source.starts_with("./") || source.starts_with("../"))
                    else {
                        continue;
                    };
                    let child = normalize(&folder.join(source));
                    if !child.starts_with(&self.folder) {
                        refuse(
                            &block,
                            format!("the source of its module {} leaves its folder", block.label),
                        );
                    } else if seen.insert(child.clone()) {
                        queue.push(child);
                    }
                }
            }
        }
        reasons
    }
}
