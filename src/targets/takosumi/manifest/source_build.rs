//! The rules for `sourceBuild`: the commands that prepare a module's source, and what they produce.

use super::checker::Checker;
use super::names::{PATH_RULE, is_build_path};
use crate::model::Code;
use crate::targets::takosumi::located::Located;

const MAX_ARGUMENT_LENGTH: usize = 4096;

pub fn check(checker: &mut Checker, build: &Located) {
    checker.object(build, &["commands", "outputs"], &[]);
    for command in checker.list(build.get("commands"), 1..=8) {
        checker.object(&command, &["argv"], &["workingDirectory"]);
        for argument in checker.list(command.get("argv"), 1..=32) {
            check_argument(checker, &argument);
        }
        if let Some(folder) = command.get("workingDirectory") {
            check_path(checker, &folder, is_build_path);
        }
    }
    for output in checker.list(build.get("outputs"), 1..=16) {
        check_path(checker, &output, |path| path != "." && is_build_path(path));
    }
}

fn check_argument(checker: &mut Checker, argument: &Located) {
    let Some(text) = checker.string(argument) else {
        return;
    };
    if text.is_empty() || text.chars().count() > MAX_ARGUMENT_LENGTH || text.contains('\0') {
        let problem = format!("must have 1 to {MAX_ARGUMENT_LENGTH} characters, none of them NUL");
        checker.faults.fail(argument, Code::BadText, problem);
    } else {
        checker.no_credential(argument, text);
    }
}

fn check_path(checker: &mut Checker, at: &Located, is_valid: fn(&str) -> bool) {
    if let Some(path) = checker.string(at)
        && !is_valid(path)
    {
        let problem = "is not a canonical path inside the repository";
        let fault = checker.faults.in_value(at, Code::BadPath, problem);
        checker.faults.add(fault.help(PATH_RULE));
    }
}
