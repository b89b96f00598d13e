//! What the calls in a rule file mean, and which commands a rule matches.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::starlark::{Argument, Call, Reader, Stop, Value};
use crate::environment::paths::has_drive;
use crate::model::{CitedRule, Place, Source, Span, Verdict};
use crate::shell;

/// The rules of all files.
#[derive(Default)]
pub struct Policy {
    pub rules: Vec<Rule>,
    /// From `host_executable`: the only paths at which a program counts by its name alone.
    program_paths: HashMap<Rc<str>, Vec<Rc<str>>>,
}

pub struct Rule {
    /// The choices for each of a command's first words.
    pub pattern: Vec<Vec<Rc<str>>>,
    pub verdict: Verdict,
    pub justification: Option<Rc<str>>,
    pub place: Option<Place>,
}

/// Codex's word for each verdict.
fn decision_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "allow",
        Verdict::Ask => "prompt",
        Verdict::Deny => "forbidden",
    }
}

impl Rule {
    pub fn cite(&self, note: &str) -> CitedRule {
        let words: Vec<String> = self
            .pattern
            .iter()
            .map(|choices| choices.join("|"))
            .collect();
        CitedRule {
            text: format!("{} {}", decision_word(self.verdict), words.join(" ")),
            place: self.place.clone(),
            note: note.to_owned(),
        }
    }

    /// Whether it matches `program` with these arguments.
    pub fn matches(&self, program: &str, arguments: &[&str]) -> bool {
        let words = std::iter::once(&program).chain(arguments);
        let mut pairs = self.pattern.iter().zip(words);
        self.pattern.len() <= arguments.len() + 1
            && pairs.all(|(choices, word)| choices.iter().any(|choice| **choice == **word))
    }
}

impl Policy {
    /// Adds the rules of a file, as far as it can be read. `reader` is at the start of its text.
    pub fn read(&mut self, source: &Arc<Source>, reader: &mut Reader) -> Result<(), Stop> {
        if source.invalid_utf8_at.is_some() {
            return Err(Stop::broken("the file is not valid UTF-8", &(0..0)));
        }
        if source.has_bom {
            let message = "the file starts with a byte order mark";
            return Err(Stop::broken(message, &(0..0)));
        }
        while let Some(call) = reader.next_call()? {
            match call.function {
                "prefix_rule" => self.prefix_rule(&call, source)?,
                "host_executable" => self.host_executable(&call)?,
                // It has no say about commands.
                "network_rule" => {}
                name if strsim::osa_distance(name, "prefix_rule") <= 2 => {
                    let message = format!("there is no function {name}; it is prefix_rule");
                    return Err(Stop::broken(message, &call.span));
                }
                _ => return Err(Stop::Unmodelled { span: call.span }),
            }
        }
        Ok(())
    }

    /// The rules that match a command. A program's path counts by its last part only if no rule
    /// has the whole path.
    pub fn matching(&self, words: &[&str]) -> Vec<&Rule> {
        let Some((program, arguments)) = words.split_first() else {
            return Vec::new();
        };
        let for_program = |program: &str| -> Vec<&Rule> {
            let rules = self.rules.iter();
            rules
                .filter(|rule| rule.matches(program, arguments))
                .collect()
        };
        let exact = for_program(program);
        match self.bare_name(program) {
            Some(name) if exact.is_empty() => for_program(name),
            _ => exact,
        }
    }

    /// The last part of a program's path, unless `host_executable` limits it to other paths.
    fn bare_name<'p>(&self, program: &'p str) -> Option<&'p str> {
        let name = shell::program_name(program);
        if name == program {
            return None;
        }
        if let Some(paths) = self.program_paths.get(name)
            && !paths.iter().any(|path| **path == *program)
        {
            return None;
        }
        Some(name)
    }

    fn prefix_rule(&mut self, call: &Call, source: &Arc<Source>) -> Result<(), Stop> {
        let names = ["pattern", "decision", "match", "not_match", "justification"];
        let [pattern, decision, examples, counterexamples, justification] = bind(call, names)?;
        let pattern = required(pattern, "pattern", call)?;
        let mut rule = Rule {
            pattern: read_pattern(pattern)?,
            verdict: decision.map_or(Ok(Verdict::Allow), read_decision)?,
            justification: None,
            place: Some(Place::new(source, Span::from(call.span.clone()))),
        };
        if let Some(argument) = justification {
            let text = text(&argument.value, &argument.span)?;
            if text.trim().is_empty() {
                return Err(Stop::broken("the justification is empty", &argument.span));
            }
            rule.justification = Some(text);
        }
        self.check_examples(&rule, examples, true)?;
        self.check_examples(&rule, counterexamples, false)?;
        self.rules.push(rule);
        Ok(())
    }

    fn check_examples(
        &self,
        rule: &Rule,
        examples: Option<&Argument>,
        must_match: bool,
    ) -> Result<(), Stop> {
        let Some(Argument { value, span, .. }) = examples else {
            return Ok(());
        };
        for example in list(value, span)? {
            let owned: Vec<String> = match example {
                Value::Text(line) => shell_words::split(line).unwrap_or_default(),
                Value::List(words) => texts(words, span)?
                    .iter()
                    .map(|it| it.to_string())
                    .collect(),
            };
            let words: Vec<&str> = owned.iter().map(String::as_str).collect();
            let Some((program, arguments)) = words.split_first() else {
                return Err(Stop::broken(
                    "an example is empty or has an open quote",
                    span,
                ));
            };
            let mut names = std::iter::once(*program).chain(self.bare_name(program));
            if names.any(|name| rule.matches(name, arguments)) != must_match {
                let outcome = if must_match {
                    "does not match"
                } else {
                    "matches"
                };
                let message = format!("the example `{}` {outcome} its rule", words.join(" "));
                return Err(Stop::broken(message, span));
            }
        }
        Ok(())
    }

    fn host_executable(&mut self, call: &Call) -> Result<(), Stop> {
        let [name, paths] = bind(call, ["name", "paths"])?;
        let name = required(name, "name", call)?;
        let name = text(&name.value, &name.span)?;
        let Argument { value, span, .. } = required(paths, "paths", call)?;
        let paths = texts(list(value, span)?, span)?;
        let is_absolute = |path: &str| path.starts_with('/') || has_drive(path);
        if !paths.iter().all(|path| is_absolute(path)) {
            return Err(Stop::broken("each of these paths must be absolute", span));
        }
        self.program_paths.insert(name, paths);
        Ok(())
    }
}

/// The argument for each of a function's parameters, whether it is given by name or by position.
fn bind<'c, const N: usize>(
    call: &'c Call,
    names: [&str; N],
) -> Result<[Option<&'c Argument<'c>>; N], Stop> {
    let mut bound = [None; N];
    for (position, argument) in call.arguments.iter().enumerate() {
        let index = match argument.name {
            Some(name) => names.iter().position(|known| *known == name),
            None => Some(position),
        };
        let Some(slot) = index.and_then(|index| bound.get_mut(index)) else {
            let message = format!("{} takes only {}", call.function, names.join(", "));
            return Err(Stop::broken(message, &argument.span));
        };
        if slot.replace(argument).is_some() {
            return Err(Stop::broken("this argument is given twice", &argument.span));
        }
    }
    Ok(bound)
}

fn required<'c>(
    argument: Option<&'c Argument<'c>>,
    name: &str,
    call: &Call,
) -> Result<&'c Argument<'c>, Stop> {
    argument.ok_or_else(|| Stop::broken(format!("{} needs {name}", call.function), &call.span))
}

fn text(value: &Value, span: &Range<usize>) -> Result<Rc<str>, Stop> {
    match value {
        Value::Text(text) => Ok(Rc::clone(text)),
        Value::List(_) => Err(Stop::broken("a list stands where a string is needed", span)),
    }
}

fn texts(values: &[Value], span: &Range<usize>) -> Result<Vec<Rc<str>>, Stop> {
    values.iter().map(|value| text(value, span)).collect()
}

fn list<'v>(value: &'v Value, span: &Range<usize>) -> Result<&'v [Value], Stop> {
    match value {
        Value::List(items) => Ok(items),
        Value::Text(_) => Err(Stop::broken("a string stands where a list is needed", span)),
    }
}

fn read_pattern(Argument { value, span, .. }: &Argument) -> Result<Vec<Vec<Rc<str>>>, Stop> {
    let mut pattern = Vec::new();
    for element in list(value, span)? {
        pattern.push(match element {
            Value::Text(word) => vec![Rc::clone(word)],
            Value::List(choices) => texts(choices, span)?,
        });
    }
    if pattern.is_empty() || pattern.iter().any(Vec::is_empty) {
        return Err(Stop::broken("a pattern cannot have an empty list", span));
    }
    Ok(pattern)
}

fn read_decision(Argument { value, span, .. }: &Argument) -> Result<Verdict, Stop> {
    let word = text(value, span)?;
    let verdict = Verdict::ALL
        .into_iter()
        .find(|it| decision_word(*it) == &*word);
    verdict.ok_or_else(|| {
        let message = format!("the decision is \"{word}\", but must be allow, prompt or forbidden");
        Stop::broken(message, span)
    })
}
