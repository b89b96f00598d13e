//! What `can` says besides its verdict, and what `check` says about rules.

use serde_json::{Value, json};
use whyconf::inspect::Need;
use whyconf::model::{Question, Verdict};

use crate::tree::{Tree, assert_has, assert_lacks, column, elements, find};

const USER: &str = "home/.claude/settings.json";
const PROJECT: &str = "home/proj/.claude/settings.json";
const LOCAL: &str = "home/proj/.claude/settings.local.json";
const CODEX_RULES: &str = "home/.codex/rules/default.rules";
const GEMINI_POLICY: &str = "home/.gemini/policies/mine.toml";

/// A trusted project, with each value as the `permissions` of its file.
fn claude(files: &[(&str, Value)]) -> Tree {
    let state = r#"{"projects": {"{ROOT}/home/proj": {"hasTrustDialogAccepted": true}}}"#;
    let tree = Tree::new(&[("home/.claude.json", state)]);
    for (name, permissions) in files {
        write_permissions(&tree, name, permissions);
    }
    tree
}

fn write_permissions(tree: &Tree, name: &str, permissions: &Value) {
    let text = serde_json::to_string_pretty(&json!({ "permissions": permissions }));
    tree.write(name, tree.with_root(&text.unwrap()));
}

fn can(tree: &Tree, target: &str, question: &[&str]) -> Value {
    let arguments = [&["-t", target, "can", "--json"], question].concat();
    serde_json::from_str(&tree.run(&arguments).out).unwrap()
}

fn bash(tree: &Tree, line: &str) -> Value {
    can(tree, "claude", &["run", "Bash", line])
}

#[test]
fn answers_read_well() {
    let rules = json!({"allow": ["Bash(make *)"], "deny": ["Bash(git push *)", "Read(.env)"]});
    let tree = claude(&[(USER, rules)]);
    tree.write(CODEX_RULES, "prefix_rule(['git', 'push'], 'forbidden')\n");
    let policy = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'make'\n\
        decision = 'allow'\npriority = 100\n";
    tree.write(GEMINI_POLICY, policy);
    insta::assert_snapshot!(tree.transcript(&[
        "-t claude can run Bash 'make test && ./deploy.sh | tail -1'",
        "-t claude can run Bash 'make | tail -1'",
        "-t claude can run Bash 'make >log'",
        "-t claude can run Bash 'ls; cat .env'",
        "-t claude can run Bash 'make $TARGET'",
        "-t claude can run Bash 'git log --mystery'",
        "-t claude can run 'pnpm lint'",
        "-t claude can run bash 'pnpm test'",
        "-t claude can --expect allow run Bash 'git push'",
        "-t codex can run Bash 'git push 2>&1'",
        "-t codex can run Bash 'ls && rm -rf build'",
        "-t gemini can run run_shell_command 'make && ls'",
        "-t gemini can read .env",
    ]));
}

#[test]
fn a_switch_can_refuse_what_the_rules_allow_or_ask() {
    let outcome = |switch: &str, question: &[&str]| {
        let rules = json!({"allow": ["Read(~/**)", "Edit(~/**)", "Bash(cat *)"], switch: true});
        let answer = can(&claude(&[(USER, rules)]), "claude", question);
        json!([answer["verdict"], answer["certain"]])
    };
    let allowed = json!(["allow", true]);
    let denied = json!(["deny", true]);

    let reads = "blockReadsOutsideWorkingDirectories";
    assert_eq!(outcome(reads, &["read", "../a"]), denied);
    assert_eq!(outcome(reads, &["read", "a"]), allowed);
    assert_eq!(outcome(reads, &["write", "../a"]), allowed);
    let command = outcome(reads, &["run", "Bash", "cat ../a"]);
    assert_eq!(command, json!(["ask", false]));

    let writes = "blockWritesOutsideWorkingDirectories";
    assert_eq!(outcome(writes, &["write", "../a"]), denied);
    assert_eq!(outcome(writes, &["read", "../a"]), allowed);

    let questions = "denyInsteadOfPrompting";
    assert_eq!(outcome(questions, &["run", "Bash", "make"]), denied);
    assert_eq!(outcome(questions, &["read", "../a"]), allowed);
}

#[test]
fn a_denial_across_a_pipe_says_when_it_is_not_tried_and_suggests_no_way_round() {
    let rules = json!({"allow": ["Bash(make a)", "Bash(tee)"], "deny": ["Bash(make * | tee)"]});
    let tree = claude(&[(USER, rules)]);
    let passed = bash(&tree, "make a | tee");
    assert_eq!(passed["verdict"], "allow");
    assert_eq!(passed["lost"][0]["rule"], "deny Bash(make * | tee)");
    let text = tree.ok("-t claude can run Bash 'make a | tee'");
    assert_has(&text, "rule matches the whole line");
    let denied = bash(&tree, "make b | tee");
    assert_eq!(denied["verdict"], "deny");
    assert_eq!(denied["suggestion"], Value::Null);
    assert_eq!(column(&denied["parts"], "suggestion"), json!([null, null]));
}

#[test]
fn the_fix_for_a_needless_rule_names_it_without_its_secret() {
    let rules = [
        "Bash(mysql *)",
        "Bash(mysql -u a)",
        "Bash(mysql -pHunter2x9)",
    ];
    let tree = claude(&[(USER, json!({ "allow": rules }))]);
    let text = tree.ok("-t claude check --fix");
    assert_has(&text, "Remove Bash(mysql -u a) from permissions.allow");
    assert_lacks(&text, "Hunter2x9");
}

#[test]
fn task_and_agent_are_one_tool() {
    let rules = json!({"allow": ["Agent"], "deny": ["Task(Explore)"]});
    let tree = claude(&[(USER, rules)]);
    for tool in ["Agent", "Task"] {
        let verdict = |agent| can(&tree, "claude", &["run", tool, agent])["verdict"].clone();
        assert_eq!(verdict("Explore"), "deny");
        assert_eq!(verdict("Plan"), "allow");
    }
}

#[test]
fn a_rule_for_another_part_is_not_said_to_lose() {
    let tree = claude(&[(USER, json!({"allow": ["Bash(a)"]}))]);
    let answer = bash(&tree, "a && zzz");
    assert_eq!(answer["lost"], json!([]));
    let parts = &answer["parts"];
    assert_eq!(column(parts, "command"), json!(["a", "zzz"]));
    assert_eq!(column(parts, "verdict"), json!(["allow", "ask"]));
    assert_eq!(column(parts, "decides"), json!([false, true]));
    assert_eq!(parts[0]["decided_by"]["rule"], "allow Bash(a)");
}

#[test]
fn the_suggested_rules_allow_the_call() {
    let expected: [(&[&str], &[&str]); 10] = [
        (&["run", "Bash", "ls && zz 'a b' 2>&1"], &["Bash(zz 'a b')"]),
        (&["run", "Bash", "yy && zz"], &["Bash(yy && zz)"]),
        (&["run", "Bash", "yy | zz"], &["Bash(yy)", "Bash(zz)"]),
        (&["run", "Bash", r"zz '\(' $A"], &[r"Bash(zz '\\(' $A)"]),
        (&["run", "Bash", "cat ../a"], &["Read(~/a)"]),
        (&["run", "Bash", "ls >log"], &["Edit(~/proj/log)"]),
        (&["read", "/no/such"], &["Read(//no/such)"]),
        (&["write", "a.txt"], &["Edit(~/proj/a.txt)"]),
        (&["run", "mcp__db__get"], &["mcp__db__get"]),
        (
            &["run", "WebFetch", "https://a.example/b"],
            &["WebFetch(domain:a.example)"],
        ),
    ];
    for (question, rules) in expected {
        let tree = claude(&[]);
        let answer = can(&tree, "claude", question);
        let holders = std::iter::once(&answer).chain(elements(&answer["parts"]));
        let suggested: Vec<&str> = holders
            .filter_map(|it| it["suggestion"]["element"].as_str())
            .collect();
        assert_eq!(suggested, rules);
        write_permissions(&tree, USER, &json!({ "allow": suggested }));
        assert_eq!(
            can(&tree, "claude", question)["verdict"],
            "allow",
            "{rules:?}"
        );
    }
}

#[test]
fn nothing_is_suggested_that_would_not_help_or_would_allow_more() {
    let tree = claude(&[(USER, json!({"ask": ["Bash(npm *)"]}))]);
    for line in ["npm test", "chmod +x *", "rm -rf .git", "zz &"] {
        assert_eq!(bash(&tree, line)["suggestion"], Value::Null, "{line}");
    }
    let managed = r#"{"allowManagedPermissionRulesOnly": true}"#;
    tree.write("etc/claude-code/managed-settings.json", managed);
    assert_eq!(bash(&tree, "zz")["suggestion"], Value::Null);
}

#[test]
fn the_printed_command_survives_a_shell_and_holds_no_secret() {
    let tree = claude(&[]);
    let line = r#"zz "it's $(a)" `b`"#;
    let suggestion = &bash(&tree, line)["suggestion"];
    let words = shell_words::split(suggestion["command"].as_str().unwrap()).unwrap();
    let rule = format!("Bash({line})");
    assert_eq!(words[3..], ["add", "permissions.allow", &rule]);
    tree.ok(&shell_words::join(&words[1..]));
    assert_eq!(bash(&tree, line)["verdict"], "allow");

    let answer = bash(&tree, "ls && mysql --password=hunter2hunter2");
    assert_lacks(&answer.to_string(), "hunter2");
    assert_eq!(answer["suggestion"], Value::Null);
    assert_has(&answer["notes"].to_string(), "--reveal");
}

#[test]
fn expect_sets_the_status_wherever_it_stands() {
    let tree = claude(&[(USER, json!({"deny": ["Bash(git push)"]}))]);
    let status = |words: &str| tree.run_line(&format!("-t claude can {words}")).status;
    assert_eq!(status("--expect deny run Bash 'git push'"), 0);
    assert_eq!(status("--expect allow run Bash 'git push'"), 1);
    assert_eq!(status("run Bash 'git push' --expect deny"), 0);
    assert_eq!(status("run Bash git push --expect=ask"), 1);
    assert_eq!(status("run Bash 'git push' --expect ask --json"), 1);
    assert_eq!(status("read a --expect deny"), 1);
    assert_eq!(status("run Bash 'git push' --expect never"), 2);
    // This one is `ask`, but not for certain.
    assert_eq!(status("--expect ask run Bash 'git log --mystery'"), 1);
}

#[test]
fn the_modes_that_consult_a_model_are_not_predicted() {
    let rules = json!({"defaultMode": "auto", "allow": ["Bash(python3 *)", "Bash(make *)"]});
    let tree = claude(&[(USER, rules)]);
    assert_eq!(bash(&tree, "make")["verdict"], "allow");
    let answer = bash(&tree, "python3 a.py");
    assert_eq!(answer["certain"], false);
    assert_has(answer["lost"][0]["note"].as_str().unwrap(), "any code");
}

#[test]
fn long_and_deep_lines_are_judged() {
    let tree = claude(&[(USER, json!({"deny": ["Bash(zz *)"]}))]);
    let long = "ls; ".repeat(3_000) + "zz";
    assert_eq!(bash(&tree, &long)["verdict"], "deny");
    let nested = |depth: usize| "a $(".repeat(depth) + "zz" + &")".repeat(depth);
    assert_eq!(bash(&tree, &nested(30))["verdict"], "deny");
    for (target, tool) in [
        ("claude", "Bash"),
        ("codex", "Bash"),
        ("gemini", "run_shell_command"),
    ] {
        assert_eq!(
            can(&tree, target, &["run", tool, &nested(30)])["certain"],
            true
        );
        assert_eq!(
            can(&tree, target, &["run", tool, &nested(900)])["certain"],
            false
        );
    }
}

#[test]
fn one_slash_before_an_absolute_path_is_pointed_out() {
    let tree = claude(&[(
        USER,
        json!({"deny": ["Read({ROOT}/home/proj/a)", "Read(/docs/**)"]}),
    )]);
    assert_eq!(tree.codes("-t claude"), ["dead-rule"]);
    let answer = can(&tree, "claude", &["read", "a"]);
    assert_eq!(answer["verdict"], "allow");
    assert_has(
        answer["lost"][0]["note"].as_str().unwrap(),
        "Two mean the root",
    );
}

#[test]
fn codex_rule_files_are_layers_and_their_faults_are_errors() {
    let tree = Tree::new(&[
        (CODEX_RULES, "prefix_rule(['ls'], 'forbidden')\r\n"),
        (
            "home/.codex/rules/more.rules",
            "\nprefix_rule(['a'], match = ['b'])",
        ),
    ]);
    let layers = &tree.json("-t codex layers")["layers"];
    assert_eq!(find(layers, "id", "rules:more.rules")["status"], "broken");
    assert_eq!(
        find(layers, "id", "rules:default.rules")["status"],
        "ignored"
    );
    let problems = &tree.json("-t codex check")["diagnostics"];
    assert_eq!(find(problems, "code", "bad-rule")["line"], 2);
    assert_eq!(tree.run_line("-t codex check").status, 1);

    tree.write("home/.codex/rules/more.rules", "\u{feff}# Nothing yet.\n");
    assert_has(&tree.run_line("-t codex check").out, "byte order mark");

    tree.write(
        "home/.codex/rules/more.rules",
        "for a in ['b']:\n    prefix_rule([a])\n",
    );
    assert_eq!(tree.codes("-t codex"), ["not-modelled"]);
    let answer = can(&tree, "codex", &["run", "Bash", "b"]);
    assert_eq!(
        [&answer["verdict"], &answer["certain"]],
        [&json!("ask"), &json!(false)]
    );
    assert_has(answer["reason"].as_str().unwrap(), "Starlark");
}

#[test]
fn codex_names_the_white_space_that_loses_a_rule() {
    let in_comment = "# Mine.\rprefix_rule(['ls'], 'forbidden')\r";
    let tree = Tree::new(&[(CODEX_RULES, in_comment)]);
    let answer = can(&tree, "codex", &["run", "Bash", "ls"]);
    assert_eq!(answer["verdict"], "allow");
    assert_eq!(answer["certain"], true);
    assert_has(&answer["notes"].to_string(), "carriage return");
    assert_eq!(tree.codes("-t codex"), ["dead-rule"]);

    for (text, cause) in [
        ("prefix_rule(['ls'], 'forbidden')\r", "carriage return"),
        ("prefix_rule(\n\t['ls'], 'forbidden')\n", "no tab"),
    ] {
        tree.write(CODEX_RULES, text);
        assert_eq!(
            can(&tree, "codex", &["run", "Bash", "ls"])["verdict"],
            "allow"
        );
        assert_eq!(tree.codes("-t codex"), ["bad-rule"]);
        assert_has(&tree.run_line("-t codex check").out, cause);
    }
}

#[test]
fn gemini_policy_files_are_layers_and_their_faults_are_errors() {
    let denying = |pattern: &str| {
        format!(
            "[[rule]]\ntoolName = 'run_shell_command'\ndecision = 'deny'\npriority = 1\n\
             commandRegex = '{pattern}'\n"
        )
    };
    let tree = Tree::new(&[(GEMINI_POLICY, &(denying("ls") + &denying("pwd(?= )")))]);
    let verdict =
        |line| can(&tree, "gemini", &["run", "run_shell_command", line])["verdict"].clone();
    let status = || {
        find(
            &tree.json("-t gemini layers")["layers"],
            "id",
            "policy:mine.toml",
        )["status"]
            .clone()
    };
    assert_eq!(tree.codes("-t gemini"), ["bad-rule"]);
    assert_eq!(
        [verdict("ls"), verdict("pwd -P"), status()],
        ["deny", "allow", "loaded"]
    );

    tree.write(
        GEMINI_POLICY,
        denying("ls") + "[[rule]]\ntoolName = 'glob'\n",
    );
    let problems = &tree.json("-t gemini check")["diagnostics"];
    assert_eq!(find(problems, "code", "bad-rule")["line"], 6);
    assert_eq!([verdict("ls"), status()], ["allow", "broken"]);
}

#[test]
fn gemini_is_told_to_allow_a_command_only_where_that_denies_no_other() {
    let settings = "home/.gemini/settings.json";
    let tree = Tree::new(&[(settings, "{}")]);
    let answer = || {
        can(
            &tree,
            "gemini",
            &["run", "run_shell_command", "git status && make a"],
        )
    };
    assert_eq!(answer()["suggestion"], Value::Null);

    let mut allowed = vec![json!("run_shell_command(git)")];
    tree.write(settings, json!({"tools": {"allowed": allowed}}).to_string());
    assert_eq!(answer()["verdict"], "deny");
    allowed.push(answer()["suggestion"]["element"].clone());
    tree.write(settings, json!({"tools": {"allowed": allowed}}).to_string());
    assert_eq!(answer()["verdict"], "allow");
}

/// Each diagnostic's code and message, and whether `check --fix` would act on it.
fn needless_rules(tree: &Tree) -> Vec<String> {
    let report = tree.inspector("claude").report(Need::Items).unwrap();
    let mut found = Vec::new();
    for problem in &report.diagnostics {
        let is_fixed = problem.fix.as_ref().is_some_and(|fix| fix.is_safe);
        let action = if is_fixed { "remove" } else { "keep" };
        found.push(format!("{action}: {}", problem.message));
    }
    found.sort();
    found
}

#[test]
fn duplicate_covered_and_overruled_rules_are_found() {
    let allow = [
        "Bash(git *)",
        "Bash(git:*)",
        "Bash(git status)",
        "Bash(git push o)",
        "Bash(git log | head)",
        "Bash(gitk)",
        "Bash(node *)",
        "Bash(node a.js)",
        "Read(~/notes/**)",
        "Read(~/notes/a.md)",
        "Edit(dist/a)",
        "mcp__db",
        "mcp__db__get",
    ];
    let tree = claude(&[(
        USER,
        json!({"allow": allow, "deny": ["Bash(git push *)", "Edit(dist/**)"]}),
    )]);
    assert_eq!(
        needless_rules(&tree),
        [
            "keep: allow Bash(node a.js) is covered by allow Bash(node *)",
            "remove: allow Bash(git push o) has no effect, because of deny Bash(git push *)",
            "remove: allow Bash(git status) is covered by allow Bash(git *)",
            "remove: allow Bash(git:*) repeats allow Bash(git *)",
            "remove: allow Read(~/notes/a.md) is covered by allow Read(~/notes/**)",
            "remove: allow mcp__db__get is covered by allow mcp__db",
        ]
    );
}

#[test]
fn a_rule_stays_if_anyone_gets_it_without_the_other() {
    let tree = claude(&[
        (
            USER,
            json!({"allow": ["Bash(a *)", "Bash(b 1)", "Bash(e)"]}),
        ),
        (
            PROJECT,
            json!({"allow": ["Bash(a 1)", "Bash(b *)", "Bash(c 1)"], "deny": ["Bash(e)"]}),
        ),
        (
            LOCAL,
            json!({"allow": ["Bash(a 2)", "Bash(b 2)", "Bash(c *)"], "deny": ["Bash(e)"]}),
        ),
    ]);
    let for_anyone = [
        "keep: allow Bash(e) has no effect here, because of deny Bash(e)",
        "remove: allow Bash(b 2) is covered by allow Bash(b *)",
    ];
    let only_if_private = "remove: allow Bash(a 2) is covered by allow Bash(a *)";
    assert_eq!(
        needless_rules(&tree),
        [for_anyone[0], only_if_private, for_anyone[1]]
    );

    tree.git("init -q");
    tree.git("add -f .claude/settings.local.json");
    assert_eq!(needless_rules(&tree), for_anyone);
}

const RULES: &str = "Bash;Bash(git *);Bash(git:*);Bash(git*);Bash(git push *);Bash(git push);\
    Bash(git * main);Bash(git push o main);Bash(* main);Bash(git log && zz);Bash(git $A);\
    Bash(find *);Bash(find . -delete);Bash(node *);Bash(node a);Bash(rm *);Bash(rm a/b);\
    Bash(cat *);Read;Read(a/**);Read(./a/b);Read(/a/**);Read(/a/b);Read(!a/b);Read(b);Read(~/**);Read(~/c);\
    Edit;Edit(a/**);Edit(a/b);Edit(~/c);mcp__s;mcp__s__*;mcp__s__get;mcp__s__g*;\
    WebFetch;WebFetch(domain:*.x);WebFetch(domain:a.x)";
const QUESTIONS: &str = "run Bash git;run Bash gitk;run Bash git push;run Bash git push o main;\
    run Bash git log && zz;run Bash git $A;run Bash timeout 1 git a main;run Bash find . -delete;\
    run Bash node a;run Bash rm a/b;run Bash cat ../c;run Bash cd a && cat b;run Bash ls >../c;\
    read a/b;read d/a/b;read ../c;read ../.claude/a/b;write a/b;write ../c;\
    run mcp__s__get;run mcp__s__put;run WebFetch https://a.x;run WebFetch https://b.x";

#[test]
fn removing_all_needless_rules_changes_no_verdict() {
    let rules: Vec<&str> = RULES.split(';').collect();
    let mut random = fastrand::Rng::with_seed(11);
    let mut removed = 0;
    for _ in 0..25 {
        let tree = claude(&[]);
        for file in [USER, PROJECT, LOCAL] {
            let mut some = |most: usize| -> Vec<&str> {
                let count = random.usize(..=most);
                (0..count)
                    .map(|_| rules[random.usize(..rules.len())])
                    .collect()
            };
            let mut permissions = json!({"allow": some(12), "ask": some(2), "deny": some(2)});
            if file == USER {
                let modes = ["default", "acceptEdits", "auto", "dontAsk"];
                permissions["defaultMode"] = json!(random.choice(modes));
            }
            write_permissions(&tree, file, &permissions);
        }
        let written = [USER, PROJECT, LOCAL].map(|file| tree.read(file));
        let before = verdicts(&tree);
        removed += remove_needless_rules(&tree);
        assert_eq!(verdicts(&tree), before, "{}", written.join("\n"));
    }
    assert!(removed > 100, "{removed}");
}

/// Here, and for a colleague and in another project, where only one of the files is read.
fn verdicts(tree: &Tree) -> Vec<(&'static str, Verdict, bool)> {
    let mut verdicts = Vec::new();
    for without in [&[][..], &["user", "local"], &["project", "local"]] {
        let mut inspector = tree.inspector("claude");
        inspector.reveal = true;
        inspector.env.options.without = without.iter().map(|id| (*id).to_owned()).collect();
        for text in QUESTIONS.split(';') {
            let (_, answer) = inspector.answer(&Question::parse(text).unwrap()).unwrap();
            verdicts.push((text, answer.verdict, answer.certain));
        }
    }
    verdicts
}

/// Runs `check --fix`, and returns how many rules it has removed.
fn remove_needless_rules(tree: &Tree) -> usize {
    let count_fixable = || {
        needless_rules(tree)
            .iter()
            .filter(|it| it.starts_with("remove"))
            .count()
    };
    let before = count_fixable();
    tree.ok("-t claude check --fix");
    assert_eq!(count_fixable(), 0, "{:?}", needless_rules(tree));
    before
}

#[test]
fn a_rule_that_spans_one_side_of_a_pipe_leaves_no_certain_allow() {
    let settings =
        r#"{"permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(make * && make b)"]}}"#;
    let tree = Tree::new(&[("home/.claude/settings.json", settings)]);
    let status_of = |line| {
        tree.run(&["can", "--expect", "allow", "run", "Bash", line])
            .status
    };
    assert_eq!(status_of("make a && make b | ls"), 1);
    assert_eq!(status_of("make a && make c | ls"), 0);
}
