//! The examples in the manual are true. Each `console` block runs on a fresh copy of the demo.
//!
//! A line that starts with `$ whyconf` is a command. The lines after it must be among those that it
//! prints. Its status must be 0, unless the block shows an error.

use whyconf::demo;
use whyconf::environment::{Environment, Options};

use crate::tree::Tree;

fn demo_tree() -> Tree {
    let tree = Tree::starting_in("home/code/shop");
    let options = Options::default();
    let outer = Environment::new(tree.cwd.clone(), tree.variables.clone(), options.clone());
    demo::unpack(&tree.root, &outer, options).unwrap();
    tree
}

fn follow(block: &str) {
    let tree = demo_tree();
    for step in block.split("$ whyconf ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap();
        let run = tree.run_line(command);
        let expected_status = i32::from(shown.contains("error["));
        assert_eq!(run.status, expected_status, "{command}: {run:#?}");
        for line in shown.lines() {
            let is_printed = run.out.lines().any(|printed| printed == line);
            assert!(
                is_printed,
                "{command} does not print\n{line}\nbut\n{}",
                run.out
            );
        }
    }
}

fn follow_all(page: &str) {
    let blocks: Vec<&str> = page.split("```console\n").skip(1).collect();
    assert!(!blocks.is_empty());
    for rest in blocks {
        follow(rest.split_once("```").unwrap().0);
    }
}

#[test]
fn every_recipe_works_on_the_demo() {
    follow_all(include_str!("../../docs/recipes.md"));
}

#[test]
fn the_readmes_example_works_on_the_demo() {
    follow_all(include_str!("../../README.md"));
}
