use super::*;

fn masked(text: &str, style: Style) -> String {
    let mut masked = text.to_owned();
    for range in secrets(text, style).into_iter().rev() {
        masked.replace_range(range, "#");
    }
    masked
}

/// In each example, what is between `«` and `»` must be masked, and nothing else.
#[track_caller]
fn assert_masks(style: Style, examples: &[&str]) {
    let mut wrong = Vec::new();
    for example in examples {
        let parts: Vec<&str> = example.split(['«', '»']).collect();
        let shown_parts: Vec<&str> = parts.iter().copied().step_by(2).collect();
        let got = masked(&parts.concat(), style);
        if got != shown_parts.join("#") {
            wrong.push(format!("{example}  became  {got}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn files_lose_what_follows_a_secret_name() {
    let examples = [
        "apiKey: «two words» # why\nmodel: m",
        "token: \"«unclosed»\nnext: 1",
        "password: |\n  «a\n  b»\nnext: 1",
        "password:\n  «plain»\nnext: 1",
        "secrets:\n  enabled: true",
        "environment:\n  A: «hunter2»\n  B: debug\n  # C: «Summer-24»\nnext: e",
        "auth = { kind = \"api_key\", env = \"K\" }",
        "args: [\"--token\",\n \"«abc»\", \"-v\"]",
        "token = '''«\nabc»'''\nnext = 1",
        "{token: «abc», next: 1}",
    ];
    assert_masks(Style::Config, &examples);
    assert_masks(Style::Unparsed, &examples);
}

#[test]
fn a_broken_line_shows_no_value_that_could_be_a_secret() {
    let examples = [
        "\"API_KEY\" \"«plain»\"",
        "    DB_PASSWORD «swordfish»\n    B: x",
        "[servers.a.env\nnotion = \"«Summer2024»\"\nregion = \"us-east-1\"",
        "\"model\" \"claude-sonnet-4-5\", \"$schema\": \"https://a1b2c3.example/x\"",
    ];
    assert_masks(Style::Unparsed, &examples);
}

#[test]
fn commands_lose_their_credentials_and_nothing_else() {
    let examples = [
        "Bash(mysql -u root -p«swordfish» shop:*)",
        "mysql -u root -p shop",
        "mysql -p'«two words»' shop",
        "sshpass -p «swordfish» ssh -p 22 host",
        "docker login -u me -p «swordfish» && mkdir -p out",
        "docker run --name mongo -p 27017:27017 -u 1000:1000 image",
        "echo «swordfish» | docker login --password-stdin",
        "curl -u me:«swordfish» -b 'theme=dark; sid=«abc»' host",
        "curl -H 'Authorization: Bearer «abc123def»' host",
        "curl -H \"Authorization: Bearer $TOKEN\" host",
        "some-cli -u me -p «harbor07» && gh auth login -p https",
        "jest --passWithNoTests 2>&1",
        "DB_PW=«swordfish» NODE_ENV=test run",
        "Bash(gh auth:*)",
        "pass --token to it",
    ];
    assert_masks(Style::Prose, &examples);
}

#[test]
fn a_url_keeps_its_host() {
    let examples = [
        "https://me:«p@ss»@host/x?api_key=«abcd»&b=c",
        "postgresql://u:«ab/cd»@db/x",
        "root:«swordfish»@tcp(db:3306)/x",
        "http://localhost:5173/@vite/client",
        "https://q7zx9lm2vb8nc4rt6ywk.example.com/api/«q7Zx9Lm2/Vb8Nc4Rt6YwKd»/sse",
        "git@host:a/b",
    ];
    assert_masks(Style::Prose, &examples);
}

#[test]
fn sentences_and_code_stay_readable() {
    let examples = [
        "- **Password**: «swordfish»",
        "The password for staging is «Summer2024!» until May.",
        "| User | Password |\n| --- | --- |\n| me | «swordfish» |",
        "| Redis | cache.example | «q7Zx9Lm2Vb8Nc4Rt6YwKd» |",
        "Use «sk-abcdefgh1234».",
        "Password: required",
        "Token: use the vault's",
        "const token = await getToken();",
        "Use primary_key=True and `cache_key = user.id`.",
        "Basic settings",
    ];
    assert_masks(Style::Prose, &examples);
}

#[test]
fn a_private_key_ends_with_its_base64() {
    let examples = [
        "-----BEGIN RSA PRIVATE KEY-----\n«abc»\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\\n«AAAAAAAAAAAAAAAAAAAA\\nAA==»\\n-----END",
        "-----BEGIN PRIVATE KEY-----\n«AAAAAAAAAAAAAAAAAAAA»\nAlways run the tests.",
        "Never commit a -----BEGIN RSA PRIVATE KEY----- block.\nAlways run the tests.",
        "-----BEGIN CERTIFICATE-----\nq7Zx9Lm2Vb8Nc4Rt6YwKd\n-----END CERTIFICATE-----",
    ];
    assert_masks(Style::Prose, &examples);
}

/// Every sign and word that one of the passes reacts to.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "env", "token", "password", "key", "API_KEY", "NAME", "Cookie", "login", "Authorization", "Bearer ", " is ", " for ",
    "--key", "-u", "-p", "-S", "mysql ", "curl ", "-b", "echo ", "htpasswd ", "-----BEGIN ", "PRIVATE KEY-----", "Comment:",
    ":", "=", " ", "\n", "\r", "\"", "'", "`", "\\", "{", "}", "[", "]", "(", ")", "<", ">", "夜", "：", "密码", "://", "@", "|",
    "#", "&", ";", ",", ".", "/", "?", "$", "**", "- ", "1", "sk-", "q7Zx9Lm2Vb8N", "0a1b2c3d4e5f6071", "'''",
];

#[test]
fn any_text_gives_ranges_on_character_boundaries() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..10_000 {
        let pieces = (0..random.usize(..14)).map(|_| PIECES[random.usize(..PIECES.len())]);
        let text: String = pieces.collect();
        for style in [Style::Prose, Style::Unparsed] {
            for range in secrets(&text, style) {
                assert!(text.get(range).is_some(), "{text:?}");
            }
        }
    }
}

/// A pass that read ahead once for each repetition would take minutes here.
#[test]
fn long_repetitions_end() {
    for unit in [
        "key:",
        "key：",
        "env] ",
        "token=\"",
        "-u",
        "a://",
        "Cookie: ",
        "password: &",
    ] {
        let text = unit.repeat(100_000 / unit.len());
        let is_in_text = |range: &Range<usize>| range.end <= text.len();
        assert!(secrets(&text, Style::Unparsed).iter().all(is_in_text));
    }
}
