//! Runs the cases in `tests/cases` against the binary. `docs/architecture.md` describes their format.

use std::fs;
use std::path::Path;

use base64::Engine;
use serde_json::Value;

use crate::tree::{Run, Tree, snapshot};

const MASKED_COMMANDS: [&[&str]; 7] = [
    &["show"],
    &["show", "--json"],
    &["layers"],
    &["items"],
    &["check"],
    &["check", "--json"],
    &["prompt"],
];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn strings(value: &Value) -> Vec<&str> {
    list(value).iter().filter_map(Value::as_str).collect()
}

/// JSON equality, with decimals compared at the precision of an f32.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            x.as_f64().unwrap() as f32 == y.as_f64().unwrap() as f32
        }
        (Value::Array(x), Value::Array(y)) => {
            x.len() == y.len() && x.iter().zip(y).all(|(x, y)| same(x, y))
        }
        (Value::Object(x), Value::Object(y)) => {
            x.len() == y.len()
                && x.iter()
                    .all(|(key, x)| y.get(key).is_some_and(|y| same(x, y)))
        }
        _ => a == b,
    }
}

struct Trial {
    tree: Tree,
    case: Value,
}

impl Trial {
    fn new(case: &Value) -> Self {
        let mut tree = Tree::new(&[]);
        let case: Value = serde_json::from_str(&tree.with_root(&case.to_string())).unwrap();
        if let Some(cwd) = case["cwd"].as_str() {
            fs::remove_dir(&tree.cwd).unwrap();
            tree.cwd = tree.root.join(cwd);
            fs::create_dir_all(&tree.cwd).unwrap();
        }
        tree.variables.extend(
            members(&case["env"])
                .map(|(name, value)| (name.into(), value.as_str().unwrap().into())),
        );
        for (name, content) in members(&case["files"]) {
            let path = tree.path(name);
            match members(content)
                .next()
                .map(|(kind, value)| (kind.as_str(), value.as_str().unwrap_or_default()))
            {
                None => fs::write(path, content.as_str().unwrap()).unwrap(),
                Some(("dir", _)) => fs::create_dir_all(path).unwrap(),
                #[cfg(unix)]
                Some(("symlink", target)) => std::os::unix::fs::symlink(target, path).unwrap(),
                Some(("base64", bytes)) => fs::write(
                    path,
                    base64::engine::general_purpose::STANDARD
                        .decode(bytes)
                        .unwrap(),
                )
                .unwrap(),
                Some(("sqlite", script)) => rusqlite::Connection::open(path)
                    .unwrap()
                    .execute_batch(script)
                    .unwrap(),
                Some((kind, _)) => panic!("unknown kind of file: {kind}"),
            }
        }
        Self { tree, case }
    }

    fn call(&self, arguments: &[&str]) -> Run {
        self.tree.run(
            &[
                &["--target", self.case["target"].as_str().unwrap()],
                &*strings(&self.case["args"]),
                arguments,
            ]
            .concat(),
        )
    }

    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.call(arguments).out).unwrap()
    }

    fn is_file(&self, wanted: &Value, got: &Value) -> bool {
        let absolute = |file: &Value| {
            file.as_str()
                .map(|file| whyconf::environment::paths::normalize(&self.tree.root.join(file)))
        };
        absolute(wanted) == absolute(got)
    }

    fn matches(&self, wanted: &Value, got: &Value) -> bool {
        members(wanted).all(|(key, value)| {
            if key == "file" {
                self.is_file(value, &got[key])
            } else {
                *value == got[key]
            }
        })
    }

    /// The expectations that do not hold.
    fn failures(&self) -> Vec<String> {
        for step in list(&self.case["run"]) {
            let run = self.call(&strings(&step["args"]));
            assert_eq!(
                i64::from(run.status),
                step["exit"].as_i64().unwrap_or(0),
                "{}: {step} {}",
                self.case["name"],
                run.err
            );
        }
        let before = snapshot(&self.tree.root);
        let expect = &self.case["expect"];
        assert!(members(expect).next().is_some());
        let report = std::cell::LazyCell::new(|| self.json(&["show", "--json", "--reveal"]));
        let prompt = std::cell::LazyCell::new(|| self.call(&["prompt", "--reveal"]));
        let holds = |check: &str, wanted: &Value| match check {
            "prompt_fails" => *wanted == (prompt.status != 0),
            "prompt" | "prompt_order" | "prompt_lacks" => {
                (prompt.status == 0 || expect["prompt_fails"] == true)
                    && prompt_holds(check, wanted, &prompt.out)
            }
            "can" => list(wanted).iter().all(|question| {
                self.json(&[&["can", "--json"], &*strings(&question["ask"])].concat())["verdict"]
                    == question["verdict"]
            }),
            "masked" => MASKED_COMMANDS
                .iter()
                .map(|command| self.call(command))
                .all(|run| {
                    strings(wanted)
                        .iter()
                        .all(|secret| !run.out.contains(secret) && !run.err.contains(secret))
                }),
            "files_after" => members(wanted).all(|(name, text)| {
                fs::read_to_string(self.tree.root.join(name))
                    .ok()
                    .as_deref()
                    == text.as_str()
            }),
            _ => self.report_holds(check, wanted, &report),
        };
        let mut failures: Vec<_> = members(expect)
            .filter(|(check, wanted)| !holds(check, wanted))
            .map(|(check, _)| check.clone())
            .collect();
        failures.extend(
            (snapshot(&self.tree.root) != before).then(|| "reading changed the tree".to_owned()),
        );
        failures
    }

    fn report_holds(&self, check: &str, wanted: &Value, report: &Value) -> bool {
        let is_reported = |wanted: &Value, severities: &[&str]| {
            list(&report["diagnostics"]).iter().any(|found| {
                severities.contains(&found["severity"].as_str().unwrap())
                    && self.matches(wanted, found)
            })
        };
        match check {
            "ok" => report["ok"] == *wanted,
            "values" => members(wanted).all(|(pointer, value)| {
                report["effective"]
                    .pointer(pointer)
                    .is_some_and(|got| same(got, value))
            }),
            "absent" => strings(wanted).iter().all(|pointer| {
                report["effective"]
                    .pointer(pointer)
                    .is_none_or(Value::is_null)
            }),
            "origins" => members(wanted).all(|(pointer, file)| {
                let pointer_of = |field: &Value| format!("{}/", field["pointer"].as_str().unwrap());
                let above = list(&report["fields"])
                    .iter()
                    .filter(|field| format!("{pointer}/").starts_with(&pointer_of(field)));
                above
                    .max_by_key(|field| pointer_of(field).len())
                    .is_some_and(|field| self.is_file(file, &field["origin"]["file"]))
            }),
            "errors" => list(wanted)
                .iter()
                .all(|error| is_reported(error, &["error"])),
            "warnings" => list(wanted)
                .iter()
                .all(|warning| is_reported(warning, &["error", "warning"])),
            "clean" => *wanted == false || !is_reported(&Value::Null, &["error"]),
            "active" | "inactive" => members(wanted).all(|(capability, wanted)| {
                let is_listed = |item: &&Value| {
                    item["capability"] == **capability
                        && (item["state"] == "active") == (check == "active")
                };
                let mut left: Vec<_> = list(&report["items"]).iter().filter(is_listed).collect();
                let all_found = list(wanted).iter().all(|wanted| {
                    left.iter()
                        .position(|item| self.matches(wanted, item))
                        .map(|index| left.remove(index))
                        .is_some()
                });
                all_found && (check == "inactive" || left.is_empty())
            }),
            _ => panic!("unknown expectation: {check}"),
        }
    }
}

fn prompt_holds(check: &str, wanted: &Value, text: &str) -> bool {
    match check {
        "prompt" => text.strip_suffix('\n') == wanted.as_str(),
        "prompt_order" => strings(wanted)
            .iter()
            .try_fold(text, |rest, part| Some(rest.split_once(part)?.1))
            .is_some(),
        _ => strings(wanted).iter().all(|part| !text.contains(part)),
    }
}

fn run_cases(folder: &str) {
    let files = fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/cases")
            .join(folder),
    )
    .unwrap();
    let cases: Vec<Value> = files
        .flat_map(|file| {
            serde_json::from_slice::<Vec<Value>>(&fs::read(file.unwrap().path()).unwrap()).unwrap()
        })
        .collect();
    assert!(!cases.is_empty());
    let failed: Vec<_> = cases
        .iter()
        .map(|case| (case["name"].as_str().unwrap(), Trial::new(case).failures()))
        .filter(|(_, failures)| !failures.is_empty())
        .collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

macro_rules! folders {
    ($($folder:ident),*) => {$(
        #[test]
        fn $folder() {
            run_cases(stringify!($folder));
        }
    )*};
}

folders!(xcsh, edit, insomnia, takosumi, claude, codex, gemini);
