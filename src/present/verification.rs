//! What `verify` found, for a person and for a bug report.

use super::{Line, Tone, count, location, printable};
use crate::live::{Check, Difference, Topic, Verification};
use crate::model::{Node, Report};

/// The width of a mark and the longest topic, with room after it.
const TOPIC_WIDTH: usize = 16;

/// How much of a value or a text is quoted. `--json` has all of it.
const MAX_QUOTED_BYTES: usize = 200;

pub fn lines(verification: &Verification) -> Vec<Line> {
    let report = &verification.report;
    let installed = format!("{} {}", report.target, version(verification));
    let mut lines = vec![
        Line::new().dim("Installed: ").plain(&installed),
        Line::new(),
    ];
    for check in &verification.checks {
        lines.extend(check_lines(report, check));
    }
    lines.push(Line::new());
    let checks = verification.checks.iter();
    lines.push(match checks.map(|check| check.differences.len()).sum() {
        0 => Line::of(
            Tone::Good,
            "The prediction agrees, as far as it could be compared.",
        ),
        differences => Line::of(Tone::Strong, count(differences, "difference"))
            .dim(" · `verify --bug-report` words them for an issue"),
    });
    lines
}

fn version(verification: &Verification) -> &str {
    verification
        .version
        .as_deref()
        .unwrap_or("of unknown version")
}

fn check_lines(report: &Report, check: &Check) -> Vec<Line> {
    let topic = |tone, mark| {
        let line = Line::of(tone, mark).add(Tone::Strong, check.topic.word());
        line.padded(TOPIC_WIDTH).hang()
    };
    let why_not = check.not_compared.as_deref();
    let Some(compared) = check.compared else {
        let why = why_not.unwrap_or_default();
        return vec![topic(Tone::Dim, "? ").dim(format!("not compared: {why}"))];
    };
    let amount = count(compared, unit(check.topic));
    let mut lines = vec![match check.differences.len() {
        0 => topic(Tone::Good, "✓ ").plain(format!("{amount} compared")),
        wrong => topic(Tone::Error, "✗ ")
            .plain(format!("{amount} compared, {}", count(wrong, "difference"))),
    }];
    for difference in &check.differences {
        let mut subject = Line::of(Tone::Strong, &difference.subject);
        if let Some(file) = &difference.file {
            subject = subject.dim(format!("  {}", location(report, file, difference.line)));
        }
        lines.push(subject.indented(4));
        for (who, side) in [
            ("whyconf", &difference.predicted),
            (report.target, &difference.actual),
        ] {
            let label = Line::new().dim(who).padded(10).hang();
            lines.push(label.plain(quoted(check.topic, side.as_ref())).indented(6));
        }
    }
    if let Some(why) = why_not {
        lines.push(
            Line::new()
                .dim(format!("not compared: {why}"))
                .indented(TOPIC_WIDTH),
        );
    }
    lines
}

fn unit(topic: Topic) -> &'static str {
    match topic {
        Topic::Start => "start",
        Topic::Settings => "value",
        Topic::Skills => "skill",
        Topic::Servers => "server",
        Topic::Instructions => "line",
    }
}

/// One side of a difference, on one line.
fn quoted(topic: Topic, side: Option<&Node>) -> String {
    let mut text = match (topic, side) {
        (Topic::Settings, None) => "not set".to_owned(),
        (Topic::Settings, Some(node)) => serde_json::json!(node).to_string(),
        (Topic::Instructions, None) => "not sent".to_owned(),
        (Topic::Instructions, Some(node)) => {
            let text = node.bare();
            let first = text.lines().next().unwrap_or_default();
            format!("{}, starting with: {first}", amount_of(node))
        }
        (_, None) => "not there".to_owned(),
        (_, Some(node)) => node.bare(),
    };
    if text.len() > MAX_QUOTED_BYTES {
        text.truncate(text.floor_char_boundary(MAX_QUOTED_BYTES));
        text.push('…');
    }
    text
}

fn amount_of(text: &Node) -> String {
    count(text.bare().lines().count(), "line")
}

/// Markdown to paste into an issue. It gives the size of instruction text, but not the text.
pub fn bug_report(verification: &Verification) -> String {
    let report = &verification.report;
    let mut lines = vec![
        format!(
            "### `verify` with {} {}",
            report.target,
            version(verification)
        ),
        String::new(),
        format!(
            "whyconf {} on {}, modelling {}.",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::OS,
            report.version
        ),
        String::new(),
        "```text".to_owned(),
    ];
    for check in &verification.checks {
        let topic = check.topic.word();
        if check.differences.is_empty() && check.compared.is_some() {
            lines.push(format!("{topic}: no difference"));
        }
        for difference in &check.differences {
            lines.extend(reported(report, check.topic, difference));
        }
        if let Some(why) = &check.not_compared {
            lines.push(format!("{topic}: not compared: {why}"));
        }
    }
    lines.push("```".to_owned());
    let text: String = lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect();
    // Values hold paths too, and the home folder's has the user's name in it.
    let mut homes = [&report.home.spelled, &report.home.real].map(|home| home.to_string_lossy());
    homes.sort_by_key(|home| std::cmp::Reverse(home.len()));
    homes
        .iter()
        .fold(text, |text, home| text.replace(&format!("{home}/"), "~/"))
}

fn reported(report: &Report, topic: Topic, difference: &Difference) -> [String; 3] {
    let side = |node: &Option<Node>| match node {
        Some(text) if topic == Topic::Instructions => amount_of(text),
        _ => quoted(topic, node.as_ref()),
    };
    let place = match &difference.file {
        Some(file) => format!(" ({})", location(report, file, difference.line)),
        None => String::new(),
    };
    [
        format!("{}: {}{place}", topic.word(), difference.subject),
        format!("  predicted: {}", side(&difference.predicted)),
        format!("  actual:    {}", side(&difference.actual)),
    ]
}
