//! Measures masking on the corpus in `tests/corpus`: how many secrets are hidden, and how much harmless text with them.
//!
//! A corpus file has one template to a line, under a heading such as `[env]` that names its [`Place`]. `‹hex:32›` is
//! filled with 32 seeded random characters of that kind, so the repository holds nothing that looks like a live key.
//! `«` and `»` enclose the secret, and `⏎` is a line break.

use serde_json::json;

use super::Masker;
use super::marker::{Marker, Scope};
use super::text::Style;
use crate::model::{MASK, Node, Origin};

const SAMPLES_PER_TEMPLATE: usize = 10;

#[derive(Clone, Copy)]
enum Place {
    /// A rule, a hook's command or an instruction file.
    Text,
    /// `NAME value` in an `env` table. Headers are judged alike.
    Env,
    /// `name value` anywhere else in the settings.
    Setting,
    /// A server's command and its list of arguments.
    Args,
    /// Lines of a file that does not parse.
    Broken,
}

impl Place {
    fn from_heading(line: &str) -> Option<Self> {
        match line {
            "[text]" => Some(Self::Text),
            "[env]" => Some(Self::Env),
            "[setting]" => Some(Self::Setting),
            "[args]" => Some(Self::Args),
            "[broken]" => Some(Self::Broken),
            _ => None,
        }
    }

    /// What a user sees of `sample` in this place.
    fn shown(self, sample: &str) -> String {
        let (name, value) = sample.split_once(' ').unwrap_or((sample, ""));
        let data = match self {
            Self::Text => json!({ "text": sample }),
            Self::Env => json!({ "env": { name: value } }),
            Self::Setting => json!({ name: value }),
            Self::Args => json!({ "command": name, "args": value.split("  ").collect::<Vec<_>>() }),
            Self::Broken => return shown_unparsed(sample),
        };
        let mut tree = Node::from_json(&data, Origin::default());
        let declared = Default::default();
        let mut marker = Marker::new(&declared);
        marker.mark(&mut tree, "", None, Scope::Open);
        let known = marker.values.into_iter().collect();
        Masker { known, declared }.node(&mut tree);
        tree.bare()
    }
}

fn shown_unparsed(sample: &str) -> String {
    let mut shown = sample.to_owned();
    for range in super::text::secrets(sample, Style::Unparsed)
        .into_iter()
        .rev()
    {
        shown.replace_range(range, MASK);
    }
    shown
}

/// `template` with each `‹kind:length›` filled in.
fn filled(template: &str, random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for (index, part) in template.split(['‹', '›']).enumerate() {
        if index % 2 == 0 {
            text.push_str(part);
        } else {
            text.push_str(&random_part(part, random));
        }
    }
    text.replace('⏎', "\n")
}

fn random_part(description: &str, random: &mut fastrand::Rng) -> String {
    const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
    const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const DIGITS: &str = "0123456789";
    const PASSWORDS: &[&str] = &[
        "‹word›‹digit:2›",
        "‹Word›‹digit:4›!",
        "‹Word›@‹digit:3›",
        "‹Word›_‹word›‹digit:1›",
        "‹alnum:12›",
        "‹alnum:5›#‹alnum:4›!‹alnum:3›",
    ];
    const WORDS: &[&str] = &[
        "otter", "maple", "falcon", "harbor", "summer", "walnut", "dragon",
    ];

    let (kind, length) = description.split_once(':').unwrap_or((description, "0"));
    let word = WORDS[random.usize(..WORDS.len())];
    let alphabet = match kind {
        "word" => return word.to_owned(),
        "Word" => return word[..1].to_uppercase() + &word[1..],
        "password" => return filled(PASSWORDS[random.usize(..PASSWORDS.len())], random),
        "uuid" => return filled("‹hex:8›-‹hex:4›-4‹hex:3›-a‹hex:3›-‹hex:12›", random),
        "digit" => DIGITS.to_owned(),
        "lower" => LOWER.to_owned(),
        "hex" => [DIGITS, "abcdef"].concat(),
        "small" => [LOWER, DIGITS].concat(),
        "capital" => [UPPER, DIGITS].concat(),
        "alnum" => [LOWER, UPPER, DIGITS].concat(),
        "url64" => [LOWER, UPPER, DIGITS, "-_"].concat(),
        "base64" => [LOWER, UPPER, DIGITS, "+/"].concat(),
        _ => panic!("the corpus has no kind {kind}"),
    };
    let length: usize = length.parse().expect("a length is a number");
    let pick = |_| char::from(alphabet.as_bytes()[random.usize(..alphabet.len())]);
    (0..length).map(pick).collect()
}

/// Whether eight characters in a row of `secret` are shown, or all of a shorter one.
fn leaks(secret: &str, shown: &str) -> bool {
    let characters: Vec<char> = secret.chars().collect();
    let mut stretches = characters.windows(characters.len().min(8));
    stretches.any(|stretch| shown.contains(&String::from_iter(stretch)))
}

/// The share of the samples of `corpus`, in percent, that leak their secret or that have a mask and no secret.
fn percent_wrong(corpus: &str) -> f64 {
    let mut random = fastrand::Rng::with_seed(12);
    let mut place = Place::Text;
    let mut templates = 0;
    let mut wrong = 0;
    for template in corpus.lines().filter(|line| !line.is_empty()) {
        if let Some(next) = Place::from_heading(template) {
            place = next;
            continue;
        }
        templates += 1;
        for _ in 0..SAMPLES_PER_TEMPLATE {
            let marked = filled(template, &mut random);
            let shown = place.shown(&marked.replace(['«', '»'], ""));
            let is_wrong = match marked.split(['«', '»']).nth(1) {
                Some(secret) => leaks(secret, &shown) || !shown.contains(MASK),
                None => shown.contains(MASK),
            };
            if is_wrong {
                wrong += 1;
                println!("wrong: {template}  became  {shown:?}");
            }
        }
    }
    let samples = templates * SAMPLES_PER_TEMPLATE;
    println!("{wrong} of {samples} samples are wrong, from {templates} templates");
    100.0 * f64::from(wrong) / samples as f64
}

#[test]
fn at_least_98_percent_of_secrets_are_masked() {
    assert!(percent_wrong(include_str!("../../tests/corpus/secrets.txt")) <= 2.0);
}

#[test]
fn under_1_percent_of_harmless_look_alikes_are_masked() {
    assert!(percent_wrong(include_str!("../../tests/corpus/harmless.txt")) < 1.0);
}
