//! Runs every case under `tests/cases` against the binary, each as a test of its own.
//!
//! The case `broken-json` in `tests/cases/claude/errors.json` would be the test
//! `claude::errors::broken-json`. `docs/testing.md` describes the format.
//!
//! - `case` is the format.
//! - `trial` lays a case out on disk and runs its commands.
//! - `report` and `masking` compare what they print with what the case expects.
//! - `explanation` compares the reasons that whyconf gives with the ones it gave before.
//! - `replay` asks the real agents instead, if that is wanted.

#![expect(
    clippy::unwrap_used,
    reason = "a test fails by panicking, in its helpers too"
)]
#![expect(
    clippy::disallowed_methods,
    reason = "tests look at the real disk to see what the binary did"
)]

mod case;
mod explanation;
mod masking;
mod mismatches;
mod replay;
mod report;
#[path = "../suite/tree.rs"]
mod tree;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed};
use serde_json::Value;

use explanation::Snapshot;
use mismatches::Mismatches;
use trial::Trial;

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    // A line for each of hundreds of cases would bury the failures, so a full run prints dots.
    if arguments.filter.is_none() && arguments.format.is_none() {
        arguments.quiet = true;
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut tests = Vec::new();
    for file in case_files(&folder.join("cases")) {
        tests.extend(tests_of(&folder, &file));
    }
    assert!(!tests.is_empty(), "no case was found");
    libtest_mimic::run(&arguments, tests).exit_code()
}

/// The JSON files at any depth below `folder`, relative to it and in order of name.
fn case_files(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut files = Vec::new();
    for entry in walk {
        let path = entry.unwrap().into_path();
        if path.extension() == Some("json".as_ref()) {
            files.push(path.strip_prefix(folder).unwrap().to_owned());
        }
    }
    files
}

/// One test for each case in `file`, which is relative to `tests/cases`.
fn tests_of(tests_folder: &Path, file: &Path) -> Vec<libtest_mimic::Trial> {
    let bytes = fs::read(tests_folder.join("cases").join(file)).unwrap();
    let cases: Vec<Value> = match serde_json::from_slice(&bytes) {
        Ok(cases) => cases,
        Err(error) => panic!("{} is not a list of cases: {error}", file.display()),
    };

    let mut names: Vec<String> = Vec::new();
    for case in &cases {
        let name = case["name"].as_str().unwrap_or_default().to_owned();
        let is_usable = !name.is_empty() && !names.contains(&name);
        assert!(is_usable, "{}: bad case name {name:?}", file.display());
        names.push(name);
    }

    let snapshot_file = tests_folder.join("explanations").join(file);
    let snapshot = Snapshot::new(snapshot_file.with_extension("txt"), names.clone());
    let snapshot = Arc::new(snapshot);
    let stem = file.with_extension("");
    let module = stem.to_str().unwrap().replace(['/', '\\'], "::");

    let mut tests = Vec::new();
    for (case, name) in cases.into_iter().zip(names) {
        let snapshot = Arc::clone(&snapshot);
        let name = format!("{module}::{name}");
        if !replay::is_wanted() {
            tests.push(libtest_mimic::Trial::test(name, move || {
                run_case(&case, &snapshot)
            }));
        } else if replay::is_possible(&case) {
            tests.push(libtest_mimic::Trial::test(name, move || replay::run(&case)));
        }
    }
    tests
}

/// Runs every check of one case, and fails with all that do not hold.
fn run_case(case: &Value, snapshot: &Snapshot) -> Result<(), Failed> {
    let trial = Trial::new(case)?;
    let mut mismatches = Mismatches::default();
    trial.run_steps(&mut mismatches);
    trial.check_files(&mut mismatches);

    let before = tree::snapshot(&trial.tree.root);
    let report = trial.json(&["show", "--json", "--reveal"])?;
    report::check(&trial, &report, &mut mismatches);
    trial.check_prompt(&mut mismatches);
    trial.check_verdicts(&mut mismatches)?;
    trial.check_reads(&mut mismatches)?;
    masking::check(&trial, &mut mismatches);
    trial.check_unchanged(&before, &mut mismatches);

    let explanation = explanation::of(&report, &trial.tree);
    snapshot.check(&trial.case.name, &explanation, &mut mismatches);

    if mismatches.is_empty() {
        return Ok(());
    }
    let message = format!("{}\n\n{mismatches}", trial.case.note);
    Err(trial.tree.without_root(message.trim()).into())
}
