//! The sample tree behind `--demo`, unpacked into a temporary folder.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use crate::environment::{Environment, Options};

/// Each file starts with a line `=== PATH`. `{ROOT}` stands for the folder that it is unpacked into.
const TREES: [&str; 5] = [
    include_str!("../resources/demo/xcsh.txt"),
    include_str!("../resources/demo/omp.txt"),
    include_str!("../resources/demo/insomnia.txt"),
    include_str!("../resources/demo/takosumi.txt"),
    include_str!("../resources/demo/agents.txt"),
];
const PROJECT: &str = "home/code/shop";
/// All that the demo takes from the real environment.
const PASSED_ON: [&str; 3] = ["VISUAL", "EDITOR", "NO_COLOR"];

/// Writes the sample below `root`, and gives an environment that sees nothing else.
pub fn unpack(root: &Path, outer: &Environment, options: Options) -> io::Result<Environment> {
    let root = outer.real(root);
    let spelled = root.to_string_lossy().replace('\\', "/");
    for tree in TREES.map(|tree| format!("\n{}", tree.replace("\r\n", "\n").trim_end())) {
        for (name, text) in tree
            .split("\n=== ")
            .filter_map(|file| file.split_once('\n'))
        {
            let path = root.join(name.replace("{PROJECT}", PROJECT));
            std::fs::create_dir_all(path.parent().unwrap_or(&root))?;
            std::fs::write(path, format!("{}\n", text.replace("{ROOT}", &spelled)))?;
        }
    }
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
