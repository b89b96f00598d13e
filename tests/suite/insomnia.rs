//! insomnia's rules that no recorded case has, and the limits on its templates and headers.

use serde_json::{Value, json};
use whyconf::inspect::Need;
use whyconf::model::{Code, traced_lines};

use crate::tree::{Tree, assert_has, assert_lacks, find};

const MANIFEST: &str = "home/proj/.insomnia/manifest.toml";
const MAIN: &str = "home/proj/.insomnia/prompts/main.md";
const PACK: &str = "home/proj/.insomnia/prompts.toml";
const WORKFLOW: &str = "home/proj/.insomnia/workflow/w.md";
const POD: &str = "\
pod.name = 'p'
model.ref = 'ollama-local/llama3.1'
scope.allow = [{ target = '.', permission = 'read' }]
";
const OWN_INSTRUCTION: &str = "worker.instruction = '$workspace/main'\n";

/// A project that starts, with `settings` added to its manifest.
fn project(settings: &str, files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    tree.write(MANIFEST, format!("{POD}{settings}"));
    tree
}

/// The one diagnostic of `check`, which must be an error in `file`.
#[track_caller]
fn only_error(tree: &Tree, file: &str) -> Value {
    let mut diagnostics = tree.json("check")["diagnostics"].take();
    assert_eq!(diagnostics.as_array().unwrap().len(), 1, "{diagnostics}");
    assert_eq!(diagnostics[0]["severity"], "error");
    assert_eq!(diagnostics[0]["file"], json!(tree.root.join(file)));
    diagnostics[0].take()
}

#[track_caller]
fn assert_limit(tree: &Tree, file: &str, limit: &str) {
    let error = only_error(tree, file);
    assert_eq!(error["code"], "limit");
    assert_has(error["message"].as_str().unwrap(), limit);
}

#[test]
fn a_template_that_would_never_end_names_the_limit() {
    let long_sum = format!("{{{{ 1{} }}}}", "+1".repeat(100_000));
    let many_names = "{% for n in range(2000) %}{% include 'x' ~ n ignore missing %}{% endfor %}";
    let flood = "{% set s = 'x' * 1000000 %}{% for a in range(99) %}{{ s }}{% endfor %}";
    let loops = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";
    for (template, limit) in [
        ("{{ ('x' * 9999999999)|length }}", "512 MiB of memory"),
        ("{{ [1]|slice(9223372036854775807) }}", "512 MiB of memory"),
        (&long_sum, "nested too deeply"),
        (many_names, "1000 names"),
        (flood, "printed more than 64 MiB"),
        ("{{ '\\n' * 2000000 }}", "1000000 lines"),
        (loops, "2000000 steps"),
    ] {
        assert_limit(&project(OWN_INSTRUCTION, &[(MAIN, template)]), MAIN, limit);
    }
}

#[test]
fn a_slow_template_is_stopped_and_the_rest_of_the_prompt_still_shows() {
    let slow = "{% for a in range(99999) %}{% set x = range(99999)|sort %}{% endfor %}";
    let tree = project(OWN_INSTRUCTION, &[(MAIN, slow)]);
    let report = tree.inspector("insomnia").report(Need::Prompt).unwrap();
    let [error] = &report.diagnostics[..] else {
        panic!("{:?}", report.diagnostics);
    };
    assert_eq!(error.code, Code::Limit);
    assert_has(&error.message, "2 seconds");
    let prompt = report.prompt.as_ref().unwrap();
    assert!(prompt.error.is_some());
    assert_has(&prompt.text(), "Working boundaries");
}

#[test]
fn a_pack_is_capped_too_and_only_the_template_at_fault_is_blamed() {
    let pack = "[prompt]\ncompact_system = '{{ 1 }}'\n\
                agents_md_section = '{{ agents_md|indent(9999999999) }}'\n\
                resident_workflows_section = '{{ entries }}'";
    let workflow = "---\ndescription: d\nmodel_invokation: true\n---\n";
    let files = [
        (PACK, pack),
        ("home/proj/AGENTS.md", "a\nb"),
        (WORKFLOW, workflow),
    ];
    let tree = project("[memory]", &files);
    assert_limit(&tree, PACK, "memory");
    assert_eq!(only_error(&tree, PACK)["line"], 3);
}

#[test]
fn a_template_that_includes_itself_fails_as_it_does_in_pod() {
    let tree = project(OWN_INSTRUCTION, &[(MAIN, "{% include 'main' %}")]);
    let error = only_error(&tree, MAIN);
    assert_eq!(error["code"], "template");
    assert_has(error["message"].as_str().unwrap(), "recursion");
}

#[test]
fn a_header_with_aliases_is_read_under_the_limits() {
    let aliased = "---\nx: &text MARK\ndescription: *text\nmodel_invokation: true\n---\n";
    assert_has(
        &project("[memory]", &[(WORKFLOW, aliased)]).ok("prompt"),
        "- w: MARK",
    );

    let skill = "home/proj/skills/s/SKILL.md";
    let huge = format!(
        "---\nname: s\ndescription: d\nmetadata: [&a {}{}]\n---\n",
        "x".repeat(1 << 20),
        ", *a".repeat(1000)
    );
    let tree = project("skills.directories = ['skills']", &[(skill, &huge)]);
    assert_limit(&tree, skill, "memory");
}

#[test]
fn a_workflow_that_cannot_be_read_stops_the_start() {
    let tree = project("[memory]", &[]);
    tree.write(WORKFLOW, b"---\ndescription: d\n---\n\xff");
    assert_eq!(only_error(&tree, WORKFLOW)["line"], 4);

    let folder = "home/proj/.insomnia/workflow";
    let tree = project("[memory]", &[(folder, "")]);
    assert_eq!(only_error(&tree, folder)["code"], "bad-workflow");
}

#[test]
fn every_line_of_the_closing_sections_has_its_true_source() {
    let pack = "[prompt]\n\nagents_md_section = '''\nHeading\n{% if false %}\nnever\n\
                {% endif %}{{ 'one\\ntwo' }}\n{{ agents_md }}\nEnd'''";
    let workflow = "---\nmodel_invokation: true\ndescription: d\n---\n";
    let agents_md = ("home/proj/AGENTS.md", "first\n\nthird");
    let tree = project("[memory]", &[(PACK, pack), (WORKFLOW, workflow), agents_md]);
    let report = tree.inspector("insomnia").report(Need::Prompt).unwrap();
    let parts = &report.prompt.as_ref().unwrap().parts;
    let mut traced = Vec::new();
    for line in traced_lines(parts) {
        if let (Some(file), Some(number)) = (&parts[line.part].file, line.line) {
            let name = file.file_name().unwrap().display();
            traced.push(tree.without_root(&format!("{name}:{number} {}", line.text)));
        }
    }
    let expected = [
        "manifest.toml:3   - {ROOT}/home/proj",
        "prompts.toml:4 Heading",
        "prompts.toml:7 one",
        "prompts.toml:7 two",
        "AGENTS.md:1 first",
        "AGENTS.md:2 ",
        "AGENTS.md:3 third",
        "prompts.toml:9 End",
        "w.md:3 - w: d",
    ];
    assert_eq!(traced, expected);
}

#[test]
fn a_rule_is_cited_by_its_position_in_its_own_manifest() {
    let rule = |action: &str| {
        let rule = format!("{{ tool = 'Read', pattern = '*', action = '{action}' }}");
        format!("permissions = {{ default_action = 'allow', rule = [{rule}] }}")
    };
    let user = ("home/.config/insomnia/manifest.toml", &*rule("allow"));
    let report = project(&rule("deny"), &[user]).json("check");
    let warning = find(&report["diagnostics"], "code", "dead-rule");
    assert_eq!(warning["pointer"], "/permissions/rule/0/pattern");
}

#[test]
fn the_rule_that_closes_a_leak_is_not_called_dead() {
    let deny = |pattern| format!("{{ tool = 'Bash', pattern = '{pattern}', action = 'deny' }}");
    let codes = |rules: &[String]| {
        let rules = rules.join(", ");
        let settings = format!("permissions = {{ default_action = 'allow', rule = [{rules}] }}");
        project(&settings, &[]).codes("")
    };
    assert_eq!(codes(&[deny("rm *")]), ["leaky-rule"]);
    assert_eq!(codes(&[deny("rm *"), deny("rm ?*")]), [""; 0]);
}

/// Runs every command that could print the text of `home/private`, which is "zq9 text".
#[track_caller]
fn assert_withheld(tree: &Tree) {
    assert_has(&tree.run_line("prompt --reveal").out.to_lowercase(), "zq9");
    for command in ["prompt", "check", "items", "show --json"] {
        let run = tree.run_line(command);
        assert_lacks(&(run.out + &run.err).to_lowercase(), "zq9");
    }
}

#[test]
fn a_path_in_a_projects_manifest_does_not_print_files_outside_it() {
    let skill = "---\nname: s\ndescription: zq9 text\nmodel_invokation: true\n---\n";
    let shouting = "prompt.resident_workflows_section = '{{ entries|upper }}'";
    let files = [
        (
            "home/private/pack.toml",
            "prompt.working_boundaries_section = 'zq9 text'",
        ),
        ("home/private/s/SKILL.md", skill),
        ("home/private/.insomnia/workflow/w.md", skill),
    ];
    for settings in [
        "pod.prompt_pack = '../private/pack.toml'",
        "skills.directories = ['../private']\n[memory]",
        "memory.workspace_root = '../private'",
    ] {
        let tree = project(settings, &files);
        assert_withheld(&tree);
        tree.write(PACK, shouting);
        assert_withheld(&tree);
    }
}

#[cfg(unix)]
#[test]
fn a_template_cannot_reword_a_file_outside_the_project() {
    let captured = "{% set text %}{% include 'link' %}{% endset %}";
    for rest in [
        "{{ text|upper }}",
        "{% if text == 'zq9 text' %}zq9{% endif %}",
        "{{ text }}{% include text %}",
    ] {
        let template = format!("{captured}\n{rest}");
        let files = [(MAIN, &*template), ("home/private", "zq9 text")];
        let tree = project(OWN_INSTRUCTION, &files);
        let link = tree.path("home/proj/.insomnia/prompts/link.md");
        std::os::unix::fs::symlink("../../../private", link).unwrap();
        assert_withheld(&tree);
    }
}
