//! xcsh and omp: what the cases cannot express.

use serde_json::{Value, json};

use crate::tree::{Tree, assert_has, assert_lacks, elements, find};

const OMP_CONFIG: &str = "home/.omp/agent/config.yml";
const SKILL: &str = "---\ndescription: d\n---\nbody\n";

/// The line of its file that the prompt gives for `wanted`.
fn line_of(prompt: &Value, wanted: &str) -> usize {
    for part in elements(&prompt["parts"]) {
        let mut lines = part["text"].as_str().unwrap().lines();
        if let Some(offset) = lines.position(|line| line.contains(wanted)) {
            return part["line"].as_u64().unwrap() as usize + offset;
        }
    }
    panic!("{wanted} is not in the prompt");
}

/// What Bun 1.3 makes of a program that imports this default template.
fn compiled_xcsh(template_as_code: &str) -> Vec<u8> {
    let mut binary = b"\x7fELF".to_vec();
    binary.resize(600_000, 0xCC);
    let bundle = format!(
        "// packages/coding-agent/src/prompts/system/system-prompt.md\n\
         var system_prompt_default = {template_as_code};\n\
         var BUILD_INFO = {{\n  version: \"19.61.0\"\n}};\n"
    );
    binary.extend(bundle.as_bytes());
    binary
}

#[test]
fn the_single_binary_gives_its_templates_and_its_version() {
    let tree = Tree::new(&[("home/proj/XCSH.md", "mine\n")]);
    let template = r"`Use \`read\` \u2014 {{#each contextFiles}}{{content}}{{/each}}`";
    tree.write("bin/xcsh", compiled_xcsh(template));
    for install in ["../../bin", "../../bin/xcsh"] {
        let prompt = tree.json(&format!("--install {install} prompt"));
        assert_eq!(prompt["text"], "Use `read` — mine");
    }
    let tree = tree.with_variable("PATH", "{ROOT}/bin");
    assert_has(&tree.ok("layers"), "19.61.0 is installed");

    tree.write("bin/xcsh", compiled_xcsh("__require(\"a.md\")"));
    let prompt = tree.json("prompt");
    assert_has(prompt["text"].as_str().unwrap(), "[xcsh's own text");
    assert_has(
        &prompt["notes"].to_string(),
        "cannot be read out of this build",
    );
}

#[test]
fn rule_bodies_and_descriptions_keep_their_lines() {
    let rule = "---\r\nalwaysApply: true\r\n---\r\nalways\r\n<!--\r\nx\r\n-->\r\nafter\r\n";
    let skill = "---\nname: twice\n<!-- a\nb -->\ndescription: twice\n---\n";
    let tree = Tree::new(&[
        ("home/proj/.xcsh/rules/r.md", rule),
        ("home/proj/.xcsh/skills/s/SKILL.md", skill),
    ]);
    let prompt = tree.json("prompt");
    assert_eq!(line_of(&prompt, "always"), 4);
    assert_eq!(line_of(&prompt, "after"), 8);
    assert_eq!(line_of(&prompt, "twice"), 5);
}

#[test]
fn explain_names_the_rule_that_passes_a_file_over() {
    let tree = Tree::new(&[
        ("home/proj/.git/HEAD", ""),
        ("home/proj/.gitignore", "secret.md\n"),
        ("home/proj/.omp/skills/s/SKILL.md", SKILL),
    ]);
    for (target, file, read, reason) in [
        ("xcsh", "web/XCSH.md", json!(null), "its path is"),
        ("xcsh", "a/b/c/d/e/XCSH.md", json!(false), "only 4 levels"),
        ("xcsh", ".xcsh/commands/a.txt", json!(false), "end in .md"),
        ("xcsh", ".xcsh/commands/.a.md", json!(false), "with a dot"),
        ("xcsh", ".xcsh/rules/secret.md", json!(false), "ignore file"),
        ("omp", "web/AGENTS.md", json!(false), "includeWorkspaceTree"),
        ("omp", ".omp/commands/git/a.md", json!(false), "subfolders"),
        ("omp", ".codex/hooks/a.ts", json!(false), "pre- or post-"),
        ("omp", ".omp/skills/s/run.sh", json!(null), "the skill s"),
        ("omp", ".omp/agents/a.md", json!(null), "does not model"),
    ] {
        tree.write(format!("home/proj/{file}"), "x\n");
        let answer = &tree.json(&format!("-t {target} explain {file}"))["file"];
        assert_eq!(answer["read"], read, "{file}");
        assert_has(answer["reason"].as_str().unwrap(), reason);
    }
}

#[test]
fn every_item_that_a_setting_can_reach_has_a_switch_that_works() {
    use whyconf::edit::{self, Request};
    use whyconf::inspect::Need;

    let tree = Tree::new(&[
        (OMP_CONFIG, "extensions: [~/one.ts]\n"),
        ("home/one.ts", ""),
        ("home/proj/AGENTS.md", "x"),
        (
            "home/proj/.mcp.json",
            r#"{"mcpServers": {"a": {"url": "u"}}}"#,
        ),
        ("home/proj/.omp/skills/s/SKILL.md", SKILL),
        ("home/proj/.omp/commands/c.md", "x"),
        ("home/proj/.omp/rules/r.md", SKILL),
        ("home/proj/.omp/hooks/pre/h.ts", ""),
        ("home/proj/.omp/tools/t.ts", ""),
        ("home/proj/.omp/extensions/e.ts", ""),
    ]);
    let inspector = tree.inspector("omp");
    for left in (0..=9).rev() {
        let mut items = inspector.report(Need::Items).unwrap().items;
        items.retain(|item| item.is_active());
        assert_eq!(items.len(), left);
        if let Some(item) = items.pop() {
            edit::apply(&inspector, &Request::Apply(*item.switch_off.unwrap())).unwrap();
        }
    }
}

#[test]
fn patterns_and_conditions_are_bounded_and_name_the_limit() {
    let patterns = json!({"skills": {"ignoredSkills": ["?".repeat(200_000), "{".repeat(400)]}});
    let condition = format!("---\ncondition: '{}b'\n---\nx", "a|".repeat(100_000));
    let nested = format!("---\ncondition: '{}'\n---\nx", "(".repeat(1_900));
    let tree = Tree::new(&[
        ("home/proj/.xcsh/settings.json", &patterns.to_string()),
        ("home/proj/.xcsh/skills/a/SKILL.md", SKILL),
        ("home/proj/.xcsh/rules/long.md", &condition),
        ("home/proj/.xcsh/rules/nested.md", &nested),
    ]);
    let problems = tree.run_line("check").out;
    assert_has(&problems, "1000 patterns of 500 bytes");
    assert_has(&problems, "longer than 2000 bytes");
}

#[test]
fn many_links_to_one_large_file_are_bounded() {
    let tree = Tree::new(&[("home/proj/big.md", &"x".repeat(1 << 20))]);
    for number in 0..300 {
        tree.link(&format!("home/proj/.omp/rules/{number}.md"), "../../big.md");
    }
    let report = tree.json("-t omp show");
    assert_eq!(elements(&report["items"]).len(), 9);
    let error = find(&report["diagnostics"], "code", "limit");
    assert_has(error["message"].as_str().unwrap(), "8 MiB of rules");
}

#[test]
fn a_template_that_never_ends_gives_way_to_the_outline() {
    let endless = r#"{{#*inline "a"}}{{> b}}{{/inline}}{{#*inline "b"}}{{> a}}{{/inline}}{{> a}}"#;
    let repeating = "{{#each contextFiles}}{{content}}{{/each}}".repeat(1_000);
    for template in [endless, &repeating] {
        let tree = Tree::new(&[
            ("pkg/src/prompts/system/system-prompt.md", template),
            ("home/proj/XCSH.md", &"mine ".repeat(20_000)),
        ]);
        let run = tree.run_line("--install ../../pkg prompt");
        assert_has(&run.err, "cannot be rendered: it ");
        assert_has(&run.err, "limit");
        assert_eq!(tree.codes("--install ../../pkg"), ["limit"]);
    }
}

#[test]
fn what_a_project_names_outside_itself_is_withheld() {
    let rule = "---\ndescription: private-words\nglobs: private-glob\n---\nx";
    let registry = r#"{"version": 2, "plugins": {"p@m": [{"installPath": "../kit"}]}}"#;
    let custom = "skills: {customDirectories: [~/kit/skills]}";
    for (target, file, text) in [
        ("omp", "AGENTS.md", "| See | @~/notes |"),
        ("omp", "opencode.json", r#"{"shellPath": "{file:~/notes}"}"#),
        ("omp", ".omp/config.yml", custom),
        ("omp", ".omp/config.yml", "extensions: [~/kit]"),
        ("omp", ".omp/plugins/installed_plugins.json", registry),
        ("omp", ".env", "OMP_CONFIG_FILES=~/kit/config.yml"),
        ("omp", ".env", "CLAUDE_CONFIG_DIR=../kit"),
        ("omp", ".env", "OMP_CODING_AGENT_DIR=../kit"),
        ("xcsh", ".env", "PI_CODING_AGENT_DIR=../kit"),
        ("xcsh", ".xcsh/SYSTEM.md", "../notes"),
    ] {
        let tree = Tree::new(&[
            ("home/proj/.git/HEAD", ""),
            (&format!("home/proj/{file}"), text),
            ("home/notes", "private-words"),
            ("home/kit/config.yml", "shellPath: private-words"),
            ("home/kit/skills/s/SKILL.md", rule),
            ("home/kit/rules/r.md", rule),
        ]);
        let output = |options: &str| {
            let run = |command| tree.ok(&format!("-t {target} {options} {command} --json"));
            run("show") + &run("prompt")
        };
        assert_lacks(&output(""), "private-");
        assert_has(&output("--reveal"), "private-words");
    }
}

#[test]
fn a_projects_dotenv_cannot_choose_the_file_that_is_edited() {
    for (target, line) in [
        ("xcsh", "PI_CODING_AGENT_DIR=./agent"),
        ("xcsh", "PI_CONFIG_DIR=proj/own"),
        ("omp", "OMP_CODING_AGENT_DIR=./agent"),
        ("omp", "OMP_PROFILE=other"),
    ] {
        let tree = Tree::new(&[("home/proj/.env", line)]);
        let refusal = tree.refused(&format!("-t {target} set theme.dark a"));
        assert_has(&refusal, "--layer global");
    }
    // The user's own file may move it.
    let tree = Tree::new(&[("home/.env", "OMP_CONFIG_DIR=.other")]);
    tree.ok("-t omp set theme.dark a");
    assert_has(&tree.read("home/.other/agent/config.yml"), "dark: a");
}

#[test]
fn a_file_that_omp_has_set_aside_is_pointed_out() {
    let copy = format!("{OMP_CONFIG}.broken-1767225600000-1-x");
    let tree = Tree::new(&[(&copy, "topK: 1\ncycleOrder: [a\n")]);
    let report = tree.json("-t omp show");
    let warning = find(&report["diagnostics"], "code", "set-aside");
    assert_eq!(warning["file"], json!(tree.path(&copy)));
    assert_has(warning["help"].as_str().unwrap(), "rename it back");
    assert_eq!(report["ok"], true);
}

#[test]
fn an_edit_gets_an_old_key_out_of_its_way_and_keeps_comments() {
    let text = "# mine\ntheme: alabaster # light\nsearch:\n  contextAfter: 6 # lines\n\
                todo:\n  reminders:\n    max: 4\n";
    let tree = Tree::new(&[(OMP_CONFIG, text)]);
    tree.ok("-t omp set grep.contextAfter 9");
    tree.ok("-t omp set theme.dark obsidian");
    assert_eq!(tree.ok("-t omp get grep.contextAfter"), "9\n");
    assert_eq!(tree.ok("-t omp get theme.light"), "alabaster\n");
    tree.ok("-t omp set todo.reminders false");
    assert_eq!(tree.ok("-t omp get todo.remindersMax"), "4\n");
    for comment in ["# mine", "# light", "# lines"] {
        assert_has(&tree.read(OMP_CONFIG), comment);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_waits_for_omps_lock_and_keeps_what_omp_saved_under_it() {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};

    let tree = Tree::new(&[(OMP_CONFIG, "topK: 1\n")]);
    let lock = format!("{}.lock", tree.path(OMP_CONFIG).display());
    let hash = |seed| xxhash_rust::xxh64::xxh64(lock.as_bytes(), seed);
    let hashes = [0x4F4D_502D_4C4F_434B, 0x5049_2D46_494C_454C].map(hash);
    let name = format!("omp-file-lock-{:016x}{:016x}", hashes[0], hashes[1]);
    let held = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(name).unwrap()).unwrap();

    std::thread::scope(|scope| {
        let edit = scope.spawn(|| tree.ok("-t omp set topP 0.5"));
        // whyconf takes its own lock just before omp's.
        while !tree.state().join("whyconf/undo/lock").exists() && !edit.is_finished() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert_eq!(tree.read(OMP_CONFIG), "topK: 1\n");
        tree.write(OMP_CONFIG, "topK: 2\n");
        drop(held);
    });
    assert_eq!(tree.read(OMP_CONFIG), "topK: 2\ntopP: 0.5\n");
}

#[test]
fn a_lone_context_fills_the_prompt_without_its_token() {
    let context = r#"{"apiUrl": "https://Acme.example.com/api", "apiToken": "made-up-token"}"#;
    let template = "{{context.tenant}} {{context.namespace}} {{context.apiUrl}} {{context}}";
    let tree = Tree::new(&[
        ("home/.config/xcsh/contexts/lab.json", context),
        ("pkg/src/prompts/system/system-prompt.md", template),
    ]);
    let prompt = tree.ok("--install ../../pkg --reveal prompt");
    assert_has(&prompt, "acme default https://acme.example.com");
    assert_lacks(&prompt, "made-up-token");

    tree.write("home/.config/xcsh/contexts/other.json", context);
    assert_lacks(&tree.ok("--install ../../pkg prompt"), "acme");
    tree.write("home/proj/.xcsh/contexts/active_context", "here\n");
    tree.write(
        "home/proj/.xcsh/contexts/here.json",
        r#"{"context": "lab"}"#,
    );
    assert_has(&tree.ok("--install ../../pkg prompt"), "acme");
}

#[test]
fn the_memory_follows_xdg_state_and_its_budget() {
    let tree = Tree::new(&[]).with_variable("XDG_STATE_HOME", "{ROOT}/state");
    let folder = format!(
        "memories/-{}--",
        tree.cwd.to_str().unwrap().replace('/', "-")
    );
    tree.write(
        format!("home/.xcsh/agent/{folder}/memory_summary.md"),
        "stale",
    );
    tree.write(
        format!("state/xcsh/{folder}/memory_summary.md"),
        "abcdefghijklmnop",
    );
    let with_limit = |tokens: u32| {
        tree.ok(&format!(
            "-t xcsh --set memories.summaryInjectionTokenLimit={tokens} prompt"
        ))
    };
    assert_has(&with_limit(4), "abcdefghijklmnop");
    assert_has(&with_limit(2), "abcd\n\n...[truncated]...\n\nmnop");
    assert_lacks(&with_limit(0), "memory");
}

#[test]
fn a_carriage_return_ends_a_comment_in_opencodes_file() {
    let tree = Tree::new(&[("home/proj/shell", "/bin/zsh\n")]).with_variable("N", "3");
    let file = "home/proj/opencode.jsonc";
    let members = "/*/ \" */\r\"setupVersion\": {env:N},\r\"shellPath\": \"{file:shell}\"\r}\r";
    tree.write(file, format!("{{ // a \"comment\r{members}"));
    assert_eq!(tree.ok("-t omp get setupVersion").trim(), "3");
    assert_eq!(tree.ok("-t omp get shellPath --reveal").trim(), "/bin/zsh");
    assert_lacks(&tree.ok("-t omp check"), "misread");

    // To the step that fills in files, this is all one line of comment.
    tree.write(file, format!("// a comment\r{{\r{members}"));
    assert_eq!(tree.ok("-t omp get setupVersion").trim(), "3");
    assert_eq!(tree.ok("-t omp get shellPath").trim(), "{file:shell}");
    let problems = tree.ok("-t omp check");
    assert_eq!(problems.matches("LF or CRLF").count(), 1, "{problems}");

    tree.write(file, "// a comment\r{\"setupVersion\": {file:shell}}");
    let report = tree.json("-t omp show");
    let error = find(&report["diagnostics"], "code", "syntax");
    assert_has(error["message"].as_str().unwrap(), "LF or CRLF");
}

#[test]
fn what_only_bun_accepts_is_not_called_broken() {
    for text in ["{'topK': 1}", r#"{"topK": 0x1}"#, r#"{"topK": {env:K}} x"#] {
        let tree = Tree::new(&[("home/proj/opencode.json", text)]);
        assert_eq!(tree.codes("-t omp"), ["not-modelled"], "{text}");
        assert_lacks(&tree.run_line("-t omp check").out, "omp skips");
    }
}

#[test]
fn opencodes_file_must_be_a_table_even_with_placeholders() {
    let tree = Tree::new(&[("home/proj/opencode.json", r#"["{env:N}"]"#)]);
    assert_has(&tree.run_line("-t omp check").out, "error[not-a-table]");
}
