//! `can` against what the real agents did with command lines. See `tests/verdicts/`.

use std::collections::BTreeMap;

use whyconf::model::{Question, Verdict};

use crate::tree::Tree;

type Files = BTreeMap<String, String>;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Setup {
    files: Files,
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
}

fn tree_with(files: &Files) -> Tree {
    let project: Files = serde_json::from_str(include_str!("../verdicts/project.json")).unwrap();
    let tree = Tree::new(&[]);
    for (name, text) in project.iter().chain(files) {
        tree.write(name, tree.with_root(text));
    }
    tree
}

/// No certain verdict may be wrong, and at least 19 in 20 must be certain.
fn agrees_with(target: &str, tool: &str, recorded: &str) {
    let setups: BTreeMap<String, Setup> = serde_json::from_str(recorded).unwrap();
    let mut wrong = Vec::new();
    let mut uncertain = 0;
    let mut total = 0;
    for (name, setup) in setups {
        let tree = tree_with(&setup.files);
        let mut inspector = tree.inspector(target);
        inspector.reveal = true;
        for (real, lines) in Verdict::ALL
            .into_iter()
            .zip([setup.allow, setup.ask, setup.deny])
        {
            for line in lines {
                let question = Question::Run {
                    tool: tool.to_owned(),
                    argument: tree.with_root(&line),
                };
                let (_, answer) = inspector.answer(&question).unwrap();
                total += 1;
                if !answer.certain {
                    assert_ne!(answer.verdict, Verdict::Allow, "{name}: {line}");
                    uncertain += 1;
                } else if answer.verdict != real {
                    wrong.push(format!("{name}: {line:?} is {real:?}. {}", answer.reason));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        total >= 300 && uncertain * 20 <= total,
        "{uncertain} of {total}"
    );
}

#[test]
fn claude() {
    agrees_with("claude", "Bash", include_str!("../verdicts/claude.json"));
}

#[test]
fn codex() {
    agrees_with("codex", "Bash", include_str!("../verdicts/codex.json"));
}

#[test]
fn gemini() {
    let recorded = include_str!("../verdicts/gemini.json");
    agrees_with("gemini", "run_shell_command", recorded);
}
