//! Undo takes back one whole edit, and only that.

use std::fs;

use serde_json::{Value, json};

use crate::tree::{CONFIG, Tree, assert_has, column};

const USER: &str = "home/.claude/settings.json";
const PROJECT: &str = "home/proj/.claude/settings.json";
const CODEX: &str = "home/.codex/config.toml";

#[test]
fn an_edit_that_was_taken_back_by_hand_is_passed_over() {
    let tree = Tree::new(&[(USER, "{}\n"), (CODEX, "")]);
    tree.ok("-t codex set model a");
    tree.ok("-t claude set model b");
    tree.write(USER, "{}\n");
    tree.ok("undo");
    assert_eq!(tree.read(CODEX), "");
    assert_has(&tree.refused("undo"), "no edit to undo");
}

#[test]
fn a_rule_that_the_agent_added_since_stays() {
    let tree = Tree::new(&[(USER, "{}\n")]);
    tree.ok("-t claude add permissions.allow 'Bash(ours)'");
    tree.write(
        USER,
        r#"{"permissions": {"allow": ["Bash(ours)", "Bash(theirs)"]}}"#,
    );
    tree.ok("undo");
    assert_eq!(
        tree.read(USER),
        r#"{"permissions": {"allow": ["Bash(theirs)"]}}"#
    );
}

#[test]
fn settings_that_were_carried_into_a_new_file_stay_once_the_agent_has_saved_it() {
    let tree = Tree::new(&[("home/.xcsh/agent/settings.json", r#"{"topK": 5}"#)]);
    tree.ok("-t xcsh set autoResume true");
    tree.write(CONFIG, tree.read(CONFIG) + "topP: 1\n");
    tree.ok("undo");
    assert_eq!(tree.read(CONFIG), "topK: 5\ntopP: 1\n");
}

#[test]
fn the_list_tells_what_can_be_taken_back_and_any_entry_can_be_chosen() {
    let tree = Tree::new(&[(USER, "{}\n")]);
    for edit in ["model a", "language de", "model b"] {
        tree.ok(&format!("-t claude set {edit}"));
    }
    tree.write(USER, r#"{"model": "theirs", "language": "de"}"#);
    let edits = tree.json("undo --list")["edits"].take();
    assert_eq!(
        column(&edits, "summary"),
        json!(["Set model", "Set language", "Set model"])
    );
    assert_eq!(edits[1]["blocked"], Value::Null);
    assert_has(edits[0]["blocked"].as_str().unwrap(), "model in");

    assert_has(&tree.refused("undo"), "has changed since");
    tree.ok("undo 2");
    assert_eq!(tree.read(USER), r#"{"model": "theirs"}"#);
    assert_has(&tree.refused("undo 7"), "has no edit 7");
}

#[test]
fn a_projects_edit_is_undone_from_any_folder() {
    let tree = Tree::new(&[(PROJECT, "{}\n")]);
    tree.ok("-t claude set model a --layer project");
    tree.make_folder("home/elsewhere");
    tree.ok("-C ../elsewhere undo");
    assert_eq!(tree.read(PROJECT), "{}\n");
}

#[test]
fn a_kill_between_two_files_is_reported_and_can_be_undone() {
    let project = r#"{"model": "a"}"#;
    let tree = Tree::new(&[(USER, "{}\n"), (PROJECT, project)]);
    tree.ok("-t claude move model --from project --to user");
    // This is how things stand if the process dies after writing the first file.
    tree.write(PROJECT, project);
    for entry in fs::read_dir(tree.state().join("whyconf/undo")).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            fs::rename(&path, path.with_extension("unfinished")).unwrap();
        }
    }

    assert_has(
        &tree.refused("-t claude set language de"),
        "was interrupted",
    );
    tree.ok("undo");
    assert_eq!(tree.read(USER), "{}\n");
    assert_eq!(tree.read(PROJECT), project);
    tree.ok("-t claude set language de");
}

#[test]
fn an_undo_copy_of_the_second_format_stays_readable() {
    let stored = r#"{"version":2,"target":"claude","folder":"{ROOT}/home/proj",
        "summary":"Move model from user to project","key":"model","files":[
        {"path":"{ROOT}/home/proj/.claude/settings.json","format":"json","lock":null,
         "before":null,"after":"{\n  \"model\": \"a\"\n}\n","seed":null},
        {"path":"{ROOT}/home/.claude/settings.json","format":"json","lock":null,
         "before":"{\"model\":  \"a\"}\n","after":"{}\n","seed":null}]}"#;
    let user = "home/.claude/settings.json";
    let tree = Tree::new(&[(user, "{\"model\": \"a\"}\n")]);
    tree.ok("-t claude move model --from user --to project");
    for (path, _) in crate::tree::snapshot(&tree.state()) {
        if path.extension().is_some_and(|ending| ending == "json") {
            tree.write(tree.state().join(path), tree.with_root(stored));
        }
    }

    tree.ok("undo");
    // The second space shows that this is the stored text, and not that of the edit above.
    assert_eq!(tree.read(user), "{\"model\":  \"a\"}\n");
    assert!(!tree.path("home/proj/.claude/settings.json").exists());
}
