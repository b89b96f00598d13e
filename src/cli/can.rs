//! `can`: may the agent do this?

use std::io;

use serde_json::{Value, json};

use super::json as form;
use super::{Context, Failure, Outcome, usage};
use crate::model::{Answer, CitedRule, Place, Question, Report, Suggestion, Verdict};
use crate::present::answer::{command_to_add, reasons, suggestions};
use crate::targets::choose_among;

#[derive(Clone, Debug, clap::Args)]
pub struct Arguments {
    /// Exit with status 1 unless the verdict is this one, for certain
    #[arg(long, value_name = "VERDICT", value_parser = Verdict::ALL.map(Verdict::word))]
    expect: Option<String>,
    #[arg(value_parser = ["read", "write", "run"])]
    verb: String,
    /// The file, or the agent's name for the tool
    #[arg(value_name = "PATH|TOOL")]
    subject: String,
    /// The tool's argument, such as a command line
    #[arg(allow_hyphen_values = true)]
    argument: Vec<String>,
}

pub fn can(context: &mut Context, mut arguments: Arguments) -> Outcome {
    arguments.take_trailing_options(context)?;
    let words = [vec![arguments.verb, arguments.subject], arguments.argument].concat();
    let question = Question::parse(&words.join(" "))
        .ok_or_else(|| usage(format!("a question is {}", Question::FORMS)))?;
    choose_able_target(context);
    let (report, answer) = context.inspector.answer(&question)?;
    let printed = print(context, &report, &answer);
    // The status holds even if nobody is left to read the answer.
    if let Some(expected) = arguments.expect {
        let found = answer.verdict.word();
        if found != expected {
            let message = format!("the verdict is {found}, where {expected} is expected");
            return Err(Failure::Unexpected(message));
        }
        if !answer.certain {
            let message = format!("the verdict {found} is not certain");
            return Err(Failure::Unexpected(message));
        }
    }
    Ok(printed?)
}

impl Arguments {
    /// Everything after the tool is its argument, so that `can run Bash ls -l` needs no quotes.
    /// But `can run Bash 'git push' --expect deny` must not pass in silence as a longer command.
    fn take_trailing_options(&mut self, context: &mut Context) -> Outcome {
        loop {
            let words: Vec<&str> = self.argument.iter().map(String::as_str).collect();
            let (expected, length) = match words.as_slice() {
                [.., "--expect", verdict] => (*verdict, 2),
                [.., last] if last.starts_with("--expect=") => (&last["--expect=".len()..], 1),
                // After an unquoted command, `--json` may well be that command's own option.
                [first, .., "--json"] if first.contains(' ') || words.contains(&"--expect") => {
                    context.json = true;
                    self.argument.pop();
                    continue;
                }
                _ => return Ok(()),
            };
            if Verdict::from_word(expected).is_none() {
                return Err(usage("--expect takes allow, ask or deny"));
            }
            self.expect = Some(expected.to_owned());
            self.argument.truncate(self.argument.len() - length);
        }
    }
}

/// Without `--target`, the question goes to a target here that can answer it: one with files in
/// the project, if there is one.
fn choose_able_target(context: &mut Context) {
    let was_named = context.detection.is_none();
    if was_named || context.inspector.target.info().has_permissions {
        return;
    }
    let able = choose_among(&context.inspector.env, |target| {
        target.info().has_permissions
    });
    if let Some(found) = able
        && found.is_present()
    {
        context.inspector.target = found.target;
        context.detection = Some(found);
    }
}

fn print(context: &mut Context, report: &Report, answer: &Answer) -> io::Result<()> {
    if !context.json {
        context.heading(report)?;
        context.out.lines(&reasons(report, answer))?;
        for line in suggestions(report, answer) {
            context.out.row(&line)?;
        }
        return Ok(());
    }
    let mut parts = Vec::new();
    for (index, part) in answer.parts.iter().enumerate() {
        let mut object = verdict_json(report, &part.answer);
        object["command"] = json!(part.text);
        object["decides"] = json!(answer.deciding_part == Some(index));
        parts.push(object);
    }
    let mut body = verdict_json(report, answer);
    body["parts"] = json!(parts);
    body["run"] = json!(answer.run.map(<&str>::from));
    body["notes"] = json!(answer.notes);
    context.out.json(&form::envelope(report, body))
}

/// The members that a whole answer and each of its parts have in common.
fn verdict_json(report: &Report, answer: &Answer) -> Value {
    let suggestion = answer.suggestion.as_ref();
    json!({
        "verdict": answer.verdict.word(),
        "certain": answer.certain,
        "reason": answer.reason,
        "decided_by": answer.decided_by.as_ref().map(rule_json),
        "lost": answer.lost.iter().map(rule_json).collect::<Vec<_>>(),
        "suggestion": suggestion.map(|suggestion| suggestion_json(report, suggestion)),
    })
}

fn rule_json(rule: &CitedRule) -> Value {
    let place = rule.place.as_ref();
    json!({
        "rule": rule.text,
        "file": form::file(place.and_then(Place::path)),
        "line": place.and_then(Place::line),
        "note": rule.note,
    })
}

fn suggestion_json(report: &Report, suggestion: &Suggestion) -> Value {
    json!({
        "key": suggestion.key.to_string(),
        "element": suggestion.element,
        "command": command_to_add(report, suggestion),
    })
}
