//! The sample tree behind `--demo`, unpacked into a temporary folder.

mod history;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use crate::environment::{Environment, Options};

/// Each file starts with a line `=== PATH`. `{ROOT}` stands for the folder that it is unpacked into.
const TREES: [&str; 6] = [
    include_str!("../../resources/demo/xcsh.txt"),
    include_str!("../../resources/demo/omp.txt"),
    include_str!("../../resources/demo/insomnia.txt"),
    include_str!("../../resources/demo/takosumi.txt"),
    include_str!("../../resources/demo/agents.txt"),
    include_str!("../../resources/demo/vendor.txt"),
];
/// The project's files as they are in its commit, where that is not as they are now.
const COMMITTED: &str = include_str!("../../resources/demo/committed.txt");
/// In [`COMMITTED`], the text of a file that was added later.
const NOT_THERE: &str = "(not there)\n";
const PROJECT: &str = "home/code/shop";
/// All that the demo takes from the real environment.
const PASSED_ON: [&str; 3] = ["VISUAL", "EDITOR", "NO_COLOR"];

/// Writes the sample below `root`, and gives an environment that sees nothing else.
pub fn unpack(root: &Path, outer: &Environment, options: Options) -> io::Result<Environment> {
    let root = outer.real(root);
    let spelled = root.to_string_lossy().replace('\\', "/");
    let mut files = Vec::new();
    for tree in TREES {
        files.extend(parse(tree, &spelled));
    }
    for file in &files {
        let path = root.join(&file.name);
        std::fs::create_dir_all(path.parent().unwrap_or(&root))?;
        std::fs::write(path, &file.text)?;
    }
    files.extend(parse(COMMITTED, &spelled));
    history::commit(&root.join(PROJECT).join(".git"), &committed(&files))?;

    let mut variables: HashMap<_, _> = PASSED_ON
        .iter()
        .filter_map(|name| Some((name.into(), outer.os_var(name)?.clone())))
        .collect();
    variables.extend([
        ("HOME".into(), root.join("home").into()),
        ("WHYCONF_SYSTEM_ROOT".into(), root.clone().into()),
    ]);
    Ok(Environment::new(root.join(PROJECT), variables, options))
}

struct File {
    name: String,
    text: String,
}

fn parse(tree: &str, root: &str) -> Vec<File> {
    let tree = format!("\n{}", tree.replace("\r\n", "\n").trim_end());
    let mut files = Vec::new();
    for section in tree.split("\n=== ") {
        if let Some((name, text)) = section.split_once('\n') {
            files.push(File {
                name: name.replace("{PROJECT}", PROJECT),
                text: format!("{}\n", text.replace("{ROOT}", root)),
            });
        }
    }
    files
}

/// The project's files among `files`, by their paths from its root. Of two of one name, the later
/// counts.
fn committed(files: &[File]) -> BTreeMap<&str, &str> {
    let project = format!("{PROJECT}/");
    let mut committed = BTreeMap::new();
    for file in files {
        if let Some(name) = file.name.strip_prefix(&project) {
            committed.insert(name, file.text.as_str());
        }
    }
    // Personal files are ignored, as `.git/info/exclude` in the sample says.
    committed.retain(|name, text| {
        !name.starts_with(".git/") && !name.contains(".local.") && *text != NOT_THERE
    });
    committed
}
