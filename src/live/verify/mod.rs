//! `verify`: the prediction, held against the agent's own account.

mod settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::account::{Account, Listing};
use super::agents::LEFT_OUT;
use super::request::PICTURES;
use super::session::Session;
use super::trace::trace;
use super::{LiveError, Mode, Watch};
use crate::inspect::Inspector;
use crate::model::{Capability, KeyPath, MASK, Node, Origin, Part, Report, State};
use crate::secrets::{self, Masker};

#[derive(Debug)]
pub struct Verification {
    /// The prediction, masked.
    pub report: Report,
    /// As the installed agent gives it.
    pub version: Option<String>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Topic {
    /// Whether the agent starts at all.
    Start,
    Settings,
    Skills,
    Servers,
    Instructions,
}

#[derive(Debug)]
pub struct Check {
    pub topic: Topic,
    /// How many values, names or lines were compared. `None` if there was no account of them.
    pub compared: Option<usize>,
    pub differences: Vec<Difference>,
    /// What could not be compared, and why.
    pub not_compared: Option<String>,
}

#[derive(Debug)]
pub struct Difference {
    /// A key, a name, or the label of a text.
    pub subject: String,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    /// `None` on the side that lacks it.
    pub predicted: Option<Node>,
    pub actual: Option<Node>,
    /// Where the values belong in the settings, which says whether they are secret.
    key: KeyPath,
}

impl Verification {
    pub fn agrees(&self) -> bool {
        self.checks.iter().all(|check| check.differences.is_empty())
    }
}

impl Check {
    fn new(topic: Topic, compared: usize, differences: Vec<Difference>) -> Self {
        Self {
            topic,
            compared: Some(compared),
            differences,
            not_compared: None,
        }
    }

    fn impossible(topic: Topic, why: String) -> Self {
        Self {
            compared: None,
            not_compared: Some(why),
            ..Self::new(topic, 0, Vec::new())
        }
    }

    /// Takes back the difference for a name that the sandbox may have caused.
    fn leave_out(&mut self, name: &str) {
        let mut subjects = self.differences.iter().map(|it| &it.subject);
        if let Some(index) = subjects.position(|subject| subject == name) {
            self.differences.remove(index);
            self.compared = self.compared.map(|number| number.saturating_sub(1));
            self.not_compared = Some(LEFT_OUT.to_owned());
        }
    }

    fn mask(&mut self, masker: &Masker, report: &Report) {
        // What the agent reports has no file, so it may come from any that lies outside, unless
        // that holds instructions.
        let items = report.items_by_file();
        let is_prose = |path: &Path| {
            items
                .get(path)
                .is_some_and(|&index| report.items[index].capability == Capability::ContextFiles)
        };
        let has_outside = report.outside.iter().any(|file| !is_prose(&file.path));
        if let Some(why) = &mut self.not_compared {
            masker.text(why);
        }
        for difference in &mut self.differences {
            let is_withheld = match (self.topic, &difference.file) {
                (Topic::Instructions | Topic::Skills, Some(file)) => report.is_outside(file),
                _ => has_outside,
            };
            if is_withheld && !report.schema.root.names(&difference.subject) {
                MASK.clone_into(&mut difference.subject);
            }
            masker.text(&mut difference.subject);
            let sides = [&mut difference.predicted, &mut difference.actual];
            for value in sides.into_iter().flatten() {
                if is_withheld {
                    *value = Node::new(MASK, Origin::default());
                }
                secrets::mask_value(masker, report.schema, &difference.key, value);
            }
        }
    }
}

impl Topic {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

impl Difference {
    fn new(subject: impl Into<String>, predicted: Option<Node>, actual: Option<Node>) -> Self {
        Self {
            subject: subject.into(),
            file: None,
            line: None,
            predicted,
            actual,
            key: KeyPath::dotted("text"),
        }
    }
}

fn text(text: &str) -> Option<Node> {
    Some(Node::new(text.to_owned(), Origin::default()))
}

/// Starts the agent a few times to ask it. Fails only if it cannot be asked at all.
pub fn verify(inspector: &Inspector, watch: &Watch) -> Result<Verification, LiveError> {
    let session = Session::new(inspector, watch)?;
    let mut report = session.prediction(inspector)?;
    watch.say(format!("Asking {} in a sandbox", session.recipe.id));
    let printed = session.ask(&["--version"])?;
    let version = version_in(&printed.output);
    let mut checks = compare(&session, &report)?;
    if !inspector.reveal {
        let masker = secrets::mask(&mut report);
        for check in &mut checks {
            check.mask(&masker, &report);
        }
    }
    Ok(Verification {
        report,
        version,
        checks,
    })
}

/// Picks `2.1.358` out of `2.1.358 (Claude Code)` or `omp/2.1.358`.
fn version_in(output: &str) -> Option<String> {
    let mut words = output.split(|c: char| c.is_whitespace() || c == '/');
    let is_version =
        |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    words.find(is_version).map(str::to_owned)
}

fn compare(session: &Session, report: &Report) -> Result<Vec<Check>, LiveError> {
    let agent = session.recipe.id;
    let fatal = report.diagnostics.iter().find(|problem| problem.fatal);
    let request = match (session.record(Mode::default()), fatal) {
        (Ok((request, _)), None) => request,
        (Ok(_), Some(problem)) => {
            let refusal = format!("refuses: {}", problem.message);
            let difference = Difference::new(agent, text(&refusal), text("starts"));
            return Ok(vec![Check::new(Topic::Start, 1, vec![difference])]);
        }
        (Err(LiveError::Stopped { .. }), Some(_)) => {
            let mut check = Check::new(Topic::Start, 1, Vec::new());
            check.not_compared = Some(format!(
                "all else, since {agent} refuses to start, as predicted"
            ));
            return Ok(vec![check]);
        }
        (Err(error), _) => return Err(error),
    };
    session
        .watch
        .say(format!("Asking {agent} for its settings"));
    let account = match (session.recipe.ask)(session) {
        Ok(account) => account,
        // Its request can still be compared.
        Err(LiveError::Stopped { .. }) => Account::default(),
        Err(error) => return Err(error),
    };
    let silent = |topic| Check::impossible(topic, format!("{agent} gives no account of them"));
    let items = |topic, capability, listing: Option<Listing>| match listing {
        Some(listing) => compare_items(topic, report, capability, &listing),
        None => silent(topic),
    };
    let trace = trace(session.recipe, &session.env, report, &request);
    let traced_lines = trace.parts.iter().map(|part| part.lines.len()).sum();
    let mut skills = items(Topic::Skills, Capability::Skills, account.skills);
    let mut instructions = compare_text(traced_lines, &trace.not_sent, &trace.not_predicted);
    for item in &report.items {
        if session.recipe.leaves_out(item) {
            instructions.not_compared = Some(LEFT_OUT.to_owned());
            if item.capability == Capability::Skills {
                skills.leave_out(&item.name);
            }
        }
    }
    if request.has_pictures {
        instructions.not_compared = Some(PICTURES.to_owned());
    }
    Ok(vec![
        match &account.settings {
            Some(given) => settings::compare(report, given),
            None => silent(Topic::Settings),
        },
        skills,
        items(Topic::Servers, Capability::Mcps, account.servers),
        instructions,
    ])
}

fn compare_items(
    topic: Topic,
    report: &Report,
    capability: Capability,
    listing: &Listing,
) -> Check {
    let items = || {
        report
            .items
            .iter()
            .filter(|item| item.capability == capability)
    };
    let active = items().filter(|item| item.is_active());
    let predicted: BTreeSet<&str> = active.map(|item| item.name.as_str()).collect();
    let mut actual: BTreeSet<&str> = listing.on.iter().map(String::as_str).collect();
    for item in report.items.iter().filter(|item| item.is_active()) {
        // An agent may report an item by its other name, and count some commands among its skills.
        if let Some(alias) = item.alias.as_deref()
            && item.capability == capability
            && actual.contains(alias)
        {
            actual.insert(&item.name);
            if !predicted.contains(alias) {
                actual.remove(alias);
            }
        }
        let is_command = item.capability == Capability::Commands;
        if is_command && capability == Capability::Skills && !predicted.contains(&*item.name) {
            actual.remove(&*item.name);
        }
    }
    let mut differences = Vec::new();
    for &name in predicted.symmetric_difference(&actual) {
        let is_predicted = predicted.contains(name);
        let named = items().filter(|item| item.name == name);
        let item = named.max_by_key(|item| item.is_active());
        if is_predicted && listing.also_known.iter().any(|known| known == name) {
            continue;
        }
        // An agent may list a skill that it offers only later.
        if item.is_some_and(|item| item.state == State::OnDemand) {
            continue;
        }
        let mut difference = if is_predicted {
            Difference::new(name, text("active"), None)
        } else {
            let state = item.and_then(|item| text(item.state.word()));
            Difference::new(name, state, text("active"))
        };
        difference.file = item.and_then(|item| item.file.clone());
        difference.line = item.and_then(|item| item.line);
        differences.push(difference);
    }
    Check::new(topic, predicted.union(&actual).count(), differences)
}

fn compare_text(lines: usize, not_sent: &[Part], not_predicted: &[Part]) -> Check {
    let difference = |part: &Part, predicted, actual| Difference {
        file: part.file.clone(),
        line: part.first_line(),
        ..Difference::new(&part.label, predicted, actual)
    };
    let mut differences = Vec::new();
    for part in not_sent {
        differences.push(difference(part, text(&part.text), None));
    }
    for part in not_predicted {
        differences.push(difference(part, None, text(&part.text)));
    }
    let missing: usize = not_sent.iter().map(|part| part.lines.len()).sum();
    Check::new(Topic::Instructions, lines + missing, differences)
}
