//! One case laid out on disk, and the checks that need a command other than `show`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use libtest_mimic::Failed;
use serde::Deserialize;
use serde_json::Value;

use crate::case::{Case, Content, Expectations, Files, Special, Step};
use crate::mismatches::Mismatches;
use crate::tree::{self, Run, Tree};

pub struct Trial {
    pub tree: Tree,
    /// The case, with the tree's path in the place of `{ROOT}`.
    pub case: Case,
}

impl Trial {
    /// Makes the case's tree. It fails if the case is malformed or expects nothing.
    pub fn new(case: &Value) -> Result<Self, Failed> {
        let mut tree = Tree::starting_in(case["cwd"].as_str().unwrap_or("home/proj"));
        let case: Case = serde_json::from_str(&tree.with_root(&case.to_string()))?;
        if case.expect == Expectations::default() {
            return Err("the case expects nothing".into());
        }
        for (name, value) in &case.env {
            tree = tree.with_variable(name, value);
        }
        make_files(&tree, &case.files);
        Ok(Self { tree, case })
    }

    /// Runs whyconf with the case's target and options.
    pub fn run(&self, arguments: &[&str]) -> Run {
        let mut words = vec!["--target", &self.case.target];
        words.extend(borrowed(&self.case.args));
        words.extend(arguments);
        self.tree.run(&words)
    }

    /// Runs a command that must print JSON.
    pub fn json(&self, arguments: &[&str]) -> Result<Value, Failed> {
        let run = self.run(arguments);
        match serde_json::from_str(&run.out) {
            Ok(value) => Ok(value),
            Err(_) => Err(format!("`{}` printed no JSON: {run:?}", arguments.join(" ")).into()),
        }
    }

    pub fn run_steps(&self, mismatches: &mut Mismatches) {
        for step in &self.case.run {
            match step {
                Step::Write { write } => make_files(&self.tree, write),
                Step::Command { args, exit } => {
                    let run = self.run(&borrowed(args));
                    if run.status != *exit {
                        let subject = format!("status of `{}`", shell_words::join(args));
                        let got = format!("{}\n{}{}", run.status, run.out, run.err);
                        mismatches.add(subject, exit, got);
                    }
                }
            }
        }
    }

    pub fn check_files(&self, mismatches: &mut Mismatches) {
        for (name, expected) in &self.case.expect.files_after {
            let bytes = fs::read(self.tree.root.join(name)).ok();
            let got = bytes.as_deref().map(String::from_utf8_lossy);
            match (expected, got) {
                (None, None) => {}
                (None, Some(got)) => mismatches.add(name, "no file", format!("{got:?}")),
                (Some(expected), None) => mismatches.add(name, format!("{expected:?}"), "no file"),
                (Some(expected), Some(got)) => {
                    if *expected != got {
                        mismatches.add_diff(name, expected, &got);
                    }
                }
            }
        }
    }

    pub fn check_prompt(&self, mismatches: &mut Mismatches) {
        let expect = &self.case.expect;
        if !expect.concern_the_prompt() {
            return;
        }
        let run = self.run(&["prompt", "--reveal"]);
        let should_fail = expect.prompt_fails == Some(true);
        let has_failed = run.status != 0;
        if has_failed != should_fail {
            let expected = if should_fail { "not 0" } else { "0" };
            let got = format!("{}\n{}", run.status, run.err);
            mismatches.add("status of `prompt`", expected, got);
            return;
        }

        if let Some(text) = &expect.prompt {
            let expected = format!("{text}\n");
            if run.out != expected {
                mismatches.add_diff("prompt", &expected, &run.out);
            }
        }
        let mut rest = run.out.as_str();
        for part in &expect.prompt_order {
            let Some((_, after)) = rest.split_once(part) else {
                let expected = format!("{part:?}, in the order {:?}", expect.prompt_order);
                mismatches.add("prompt", expected, &run.out);
                break;
            };
            rest = after;
        }
        for part in &expect.prompt_lacks {
            if run.out.contains(part) {
                mismatches.add("prompt", format!("no {part:?}"), &run.out);
            }
        }
    }

    pub fn check_verdicts(&self, mismatches: &mut Mismatches) -> Result<(), Failed> {
        for question in &self.case.expect.can {
            let mut arguments = vec!["can", "--json"];
            arguments.extend(borrowed(&question.ask));
            let answer = self.json(&arguments)?;
            let verdict = answer["verdict"].as_str().unwrap_or("no verdict");
            if verdict != question.verdict {
                let subject = format!("can {}", shell_words::join(&question.ask));
                let got = format!("{verdict}, with the reason {}", answer["reason"]);
                mismatches.add(subject, &question.verdict, got);
            }
        }
        Ok(())
    }

    pub fn check_reads(&self, mismatches: &mut Mismatches) -> Result<(), Failed> {
        for (name, expected) in &self.case.expect.reads {
            let path = self.tree.root.join(name);
            let answer = self.json(&["explain", "--json", path.to_str().unwrap()])?;
            // Null is an answer of its own, so a missing member must not pass for it.
            if answer["file"].get("read") != Some(expected) {
                mismatches.add(format!("whether {name} is read"), expected, &answer["file"]);
            }
        }
        Ok(())
    }

    /// Checks that the tree is as `tree::snapshot` saw it before.
    pub fn check_unchanged(
        &self,
        before: &[(PathBuf, Option<Vec<u8>>)],
        mismatches: &mut Mismatches,
    ) {
        let after = tree::snapshot(&self.tree.root);
        let before = BTreeSet::from_iter(before);
        let after = BTreeSet::from_iter(&after);
        let differences = before.symmetric_difference(&after);
        let changed: BTreeSet<&PathBuf> = differences.map(|(path, _)| path).collect();
        if !changed.is_empty() {
            let subject = "files changed by commands that only read";
            mismatches.add(subject, "none", format!("{changed:?}"));
        }
    }
}

fn make_files(tree: &Tree, files: &Files) {
    for (name, content) in files {
        let Ok(content) = Content::deserialize(content) else {
            panic!("{name} is an unknown kind of file: {content}");
        };
        match content {
            Content::Text(text) => tree.write(name, text),
            Content::Special(Special::Dir(_)) => tree.make_folder(name),
            Content::Special(Special::Symlink(target)) => tree.link(name, &target),
            Content::Special(Special::Base64(encoded)) => {
                tree.write(name, BASE64_STANDARD.decode(encoded).unwrap());
            }
            Content::Special(Special::Sqlite(script)) => {
                let database = rusqlite::Connection::open(tree.path(name)).unwrap();
                database.execute_batch(&script).unwrap();
            }
        }
    }
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}
