use super::*;

fn commands(text: &str) -> Vec<String> {
    let line = parse(text);
    assert_eq!(line.fault, None, "{text}");
    let words = line.commands.iter().map(Command::values);
    words.map(|words| words.join(" ")).collect()
}

#[test]
fn operators_count_only_outside_quotes() {
    assert_eq!(
        commands(r#"a 'b;c' && d "e|\"f" 2>&1 | g\;h # i; j"#),
        ["a b;c", "d e|\"f", "g;h"]
    );
}

#[test]
fn commands_are_found_inside_every_construct() {
    let lines = [
        "if x; then :; fi",
        "(a & x)",
        "{ a; x; } >log",
        "for f in $(x) b; do a; done",
        "for ((i = 0; i < 3; i++)); do x; done",
        "while ! x; do a; done <list",
        "case $a in b | c) x ;; *) d ;; esac",
        "f() { x; }",
        "a `x`",
        "a \"${b:-$(x)}\"",
        "a $((1 + $(x)))",
        "a <(x)",
        "B=$(x)",
        "B=(1 $(x))",
        "a <<END\n$(x)\nEND",
        "[[ a && (b || c) ]] && x",
    ];
    for text in lines {
        assert!(commands(text).contains(&"x".to_owned()), "{text}");
    }
}

#[test]
fn the_body_of_a_quoted_here_document_is_only_text() {
    assert_eq!(commands("a <<'END'\n\tEND\nx $(y)\nEND\nb"), ["a", "b"]);
    assert_eq!(commands("a <<-'END'\n\tEND\nb"), ["a", "b"]);

    let line = parse("a \"$(cat <<'END'\nit's (so\nEND\n)\"");
    assert_eq!(line.fault, None);
    let expansions: Vec<_> = line.commands[0].words[1].expansions().collect();
    assert_eq!(expansions, [Expansion::QuotedHeredoc("it's (so\n")]);
}

#[test]
fn assignments_and_redirections_are_no_arguments() {
    let line = parse("A=1 b C=2 >out 2>&1 &>>log <in");
    let command = &line.commands[0];
    assert_eq!(command.without_redirects, "A=1 b C=2");
    assert_eq!(command.values(), ["b", "C=2"]);
    let kinds: Vec<_> = line.redirects().map(|redirect| redirect.kind).collect();
    use RedirectKind::*;
    assert_eq!(kinds, [Write, Duplicate, WriteWithErrors, Read]);
}

#[test]
fn broken_lines_have_a_fault() {
    for text in ["a 'b", "a &&", "a $(b", "if a; then b", "a >"] {
        assert_eq!(parse(text).fault, Some(Fault::Unclosed), "{text}");
    }
    for text in ["| a", "a )", "fi", "a (b)", "a;; b"] {
        assert_eq!(parse(text).fault, Some(Fault::Misplaced), "{text}");
    }
    for opener in ["(a;", "$(", "${", "\"$(", "$(a <<E\n"] {
        let text = opener.repeat(5_000);
        assert_eq!(parse(&text).fault, Some(Fault::TooDeep), "{opener}");
    }
}

fn random_text(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
    let length = random.usize(..14);
    (0..length)
        .map(|_| pieces[random.usize(..pieces.len())])
        .collect()
}

#[test]
fn any_text_is_parsed_and_every_command_is_a_part_of_it() {
    let pieces: Vec<&str> = "a, , ,\n,;,;;,&,|,(,),((,{ ,},$,$(,${,$',`,>,<,<<,2,夜,',\",\\,#,=,\
        if ,fi,for ,case a in ,esac,function ,[[ , ]]"
        .split(',')
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..30_000 {
        let text = random_text(&mut random, &pieces);
        for command in parse(&text).commands {
            assert!(!command.written.is_empty(), "{text:?}");
            assert!(text[command.start..].starts_with(command.written));
        }
    }
}

#[test]
fn quoted_words_are_read_back() {
    let pieces = [
        "a", " ", "\n", ";", "$(", "'", "\"", "\\", "#", "*", "夜", "`",
    ];
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..3_000 {
        let first = random_text(&mut random, &pieces);
        let second = random_text(&mut random, &pieces);
        let words = ["x", &first, &second];
        let text = shell_words::join(words);
        assert_eq!(parse(&text).commands[0].values(), words);
    }
}
