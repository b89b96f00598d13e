//! The TUI without a terminal: real jobs on real files, drawn into a buffer.

use std::collections::VecDeque;
use std::path::PathBuf;

use crossterm::event::{
    Event as Input, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use whyconf::inspect::Inspector;
use whyconf::inspect::Need;
use whyconf::present::Theme;
use whyconf::tui::{self, App, Effect, Event, Job, Setup};

use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has, snapshot};

pub struct Session {
    app: App,
    inspector: Inspector,
    theme: Theme,
    size: (u16, u16),
    jobs: VecDeque<(Setup, Job)>,
    copied: Vec<String>,
    opened: Vec<(PathBuf, Option<usize>)>,
}

/// A key's name, or else text to type.
fn keys(word: &str) -> Vec<KeyEvent> {
    let code = match word {
        "Enter" => KeyCode::Enter,
        "Esc" => KeyCode::Esc,
        "Tab" => KeyCode::Tab,
        "Down" => KeyCode::Down,
        "Up" => KeyCode::Up,
        "Left" => KeyCode::Left,
        "PgDn" => KeyCode::PageDown,
        "Backspace" => KeyCode::Backspace,
        "Ctrl-U" => return vec![KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)],
        text => {
            return text
                .chars()
                .map(|c| KeyCode::Char(if c == '␣' { ' ' } else { c }).into())
                .collect();
        }
    };
    vec![code.into()]
}

impl Session {
    pub fn start(inspector: Inspector, size: (u16, u16)) -> Self {
        let (app, effects) = App::new(
            inspector.target,
            inspector.report(Need::Values).unwrap(),
            size,
        );
        let theme = Theme::load(&inspector.env, None).unwrap();
        let mut session = Self {
            app,
            inspector,
            theme,
            size,
            jobs: VecDeque::new(),
            copied: Vec::new(),
            opened: Vec::new(),
        };
        session.note(effects);
        session.finish_jobs();
        session
    }

    fn note(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Run(setup, job) => self.jobs.push_back((setup, job)),
                Effect::Copy(text) => self.copied.push(text),
                Effect::Open(file, line) => self.opened.push((file, line)),
                Effect::Free(_) | Effect::Suspend | Effect::Quit => {}
            }
        }
    }

    fn send(&mut self, event: Event) {
        let effects = self.app.update(event);
        self.note(effects);
    }

    fn finish_jobs(&mut self) {
        while let Some((setup, job)) = self.jobs.pop_front() {
            self.send(Event::Done(tui::perform(&self.inspector, &setup, job)));
        }
    }

    /// Presses the keys, waiting for each one's jobs, and gives the screen.
    pub fn press(&mut self, words: &str) -> String {
        for key in words.split_whitespace().flat_map(keys) {
            self.send(Event::Terminal(Input::Key(key)));
            self.finish_jobs();
        }
        self.text()
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) {
        self.send(Event::Terminal(Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        })));
    }

    pub fn text(&self) -> String {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        terminal
            .draw(|frame| tui::view(&self.app, &self.theme, frame))
            .unwrap();
        let rows = terminal
            .backend()
            .buffer()
            .content
            .chunks(usize::from(self.size.0).max(1));
        rows.map(|row| {
            format!(
                "{}\n",
                row.iter()
                    .map(|cell| cell.symbol())
                    .collect::<String>()
                    .trim_end()
            )
        })
        .collect()
    }

    fn selected(&self) -> String {
        self.text()
            .lines()
            .find(|line| line.starts_with("│›"))
            .unwrap_or_default()
            .to_owned()
    }
}

fn demo(target: &str, size: (u16, u16)) -> (Tree, Session) {
    let tree = Tree::new(&[]);
    let outer = tree.inspector(target);
    let env = whyconf::demo::unpack(&tree.root, &outer.env, Default::default()).unwrap();
    (tree, Session::start(outer.with_env(env), size))
}

#[test]
fn each_screen_looks_as_it_did() {
    for (name, target, words) in [
        ("settings", "xcsh", ""),
        ("search", "xcsh", "/ theme"),
        ("layers", "xcsh", "2 / cursor Enter"),
        ("providers", "xcsh", "3 j"),
        ("diff", "xcsh", "4 > native Enter"),
        ("diff_text", "claude", "4 m"),
        ("problems", "xcsh", "6 j"),
        ("compare", "xcsh", "7 / AGENTS Enter"),
        ("editor", "xcsh", "e"),
        ("preview", "xcsh", "e false Enter"),
        ("what_if", "xcsh", "Enter w Esc"),
        ("question", "insomnia", "a run␣Bash␣git␣push␣origin Enter"),
        ("no_prompt", "takosumi", "5"),
        ("help", "xcsh", "?"),
    ] {
        let screens = [(80, 24), (130, 30)].map(|size| demo(target, size).1.press(words));
        insta::assert_snapshot!(name, screens.concat());
    }
    // Codex's prompt holds no path, and so does not depend on the temporary folder.
    insta::assert_snapshot!(
        "prompt",
        [(80, 24), (130, 30)]
            .map(|size| demo("codex", size).1.press("5 ] ]"))
            .concat()
    );
}

#[test]
fn rows_link_to_each_other_and_esc_leads_back() {
    let (tree, mut session) = demo("xcsh", (130, 30));
    session.press("Enter");
    assert_has(&session.selected(), "project:gemini");
    assert_has(&session.press("Enter"), "won by project:gemini 1 of");
    assert_has(&session.press("Esc Esc"), "changed 10 of");
    session.press("6 j Enter");
    assert_has(&session.selected(), "maxRetires");
    session.press("5 / migration Enter o Enter");
    assert_has(&session.selected(), "migrations");
    assert_eq!(
        session.opened,
        [(
            tree.root.join("home/code/shop/.xcsh/rules/migrations.md"),
            Some(4)
        )]
    );
    session.press("1 / theme.light Enter y value Enter");
    assert_eq!(session.copied, ["xcsh-light"]);
    assert_has(&session.press("t claude Enter"), "claude (2.1.358)");
}

#[test]
fn a_what_if_changes_every_screen_and_no_file() {
    let (tree, mut session) = demo("xcsh", (130, 40));
    let before = snapshot(&tree.root);
    assert_has(
        &session.press(
            "/ enableClaudeProject Down Up Ctrl-U skills.enableClaudeProject Enter w true Enter",
        ),
        "WHAT IF",
    );
    assert_has(&session.press("5"), "- review:");
    assert_has(&session.press("4 m m f"), "- review:");
    assert!(!session.press("W 5").contains("review"));
    assert_eq!(snapshot(&tree.root), before);
}

#[test]
fn editors_fit_the_type_and_check_the_input() {
    let tree = Tree::new(&[
        (CONFIG, "topK: 1 # why\n"),
        ("home/proj/.claude/skills/s/SKILL.md", "x"),
    ]);
    let mut session = Session::start(tree.inspector("xcsh"), (100, 30));
    assert_has(&session.press("e many"), "topK must be a number");
    session.press("Ctrl-U 7 Enter Enter / compaction.strategy Enter e hand Enter Enter / cycleOrder Enter e Ctrl-U");
    session.send(Event::Terminal(Input::Paste("[\"a\",\n\"b\"]\n".into())));
    session.press("Enter Enter 3 e Enter Enter");
    assert_eq!(
        tree.read(CONFIG),
        "topK: 7 # why\ncompaction:\n  strategy: handoff\ncycleOrder:\n  - a\n  - b\nskills:\n  enableClaudeProject: true\n"
    );
    session.press("u Enter u Enter 1 / topK Enter x Enter");
    assert_eq!(tree.read(CONFIG), "compaction:\n  strategy: handoff\n");
}

#[test]
fn a_reload_keeps_the_selection_and_marks_what_changed() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\ntopP: 2\n")]);
    let mut session = Session::start(tree.inspector("xcsh"), (100, 30));
    session.press("j");
    tree.write(PROJECT_SETTINGS, r#"{"autoResume": true, "topP": 3}"#);
    session.send(Event::FilesChanged);
    session.finish_jobs();
    assert_has(&session.selected(), "›*  topP");
    assert_eq!(
        session
            .text()
            .lines()
            .filter(|line| line.starts_with("│ *"))
            .count(),
        1
    );
}

#[test]
fn the_mouse_switches_screens_selects_and_scrolls() {
    let (_tree, mut session) = demo("xcsh", (130, 30));
    session.mouse(MouseEventKind::Down(MouseButton::Left), 15, 1);
    session.mouse(MouseEventKind::Down(MouseButton::Left), 10, 5);
    assert_has(&session.selected(), "project:native");
    session.mouse(MouseEventKind::ScrollUp, 10, 5);
    assert_has(&session.selected(), "defaults");
}

#[test]
fn random_input_never_panics_and_never_writes_unconfirmed() {
    let words = "Enter Enter Enter Esc Esc Tab Down Up Left PgDn Backspace Ctrl-U / e e x u w W f d m z a t y r o n N [ ] < > J K j j k g G h l ␣ ? R 1 1 2 3 4 5 6 7 夜 0";
    let words: Vec<_> = words.split(' ').collect();
    let (tree, mut session) = demo("xcsh", (80, 24));
    let (mut random, mut files, mut saves) =
        (fastrand::Rng::with_seed(21), snapshot(&tree.root), 0);
    for _ in 0..std::env::var("WHYCONF_TEST_ROUNDS").map_or(5000, |rounds| rounds.parse().unwrap())
    {
        let (was_previewing, pending) = (session.app.is_previewing(), session.jobs.len());
        let mut confirmed = false;
        match random.usize(..20) {
            0 => {
                session.size = if random.bool() {
                    (random.u16(..12), random.u16(..8))
                } else {
                    (random.u16(1..200), random.u16(1..60))
                };
                session.send(Event::Terminal(Input::Resize(
                    session.size.0,
                    session.size.1,
                )));
            }
            1 => session.mouse(
                random
                    .choice([
                        MouseEventKind::ScrollDown,
                        MouseEventKind::Down(MouseButton::Left),
                    ])
                    .unwrap(),
                random.u16(..90),
                random.u16(..30),
            ),
            2 => session.send(Event::Terminal(Input::Paste("👩‍💻\x1b\n".into()))),
            _ => {
                let word = random.choice(&words).unwrap();
                confirmed = was_previewing && *word == "Enter";
                session.send(Event::Terminal(Input::Key(keys(word)[0])));
            }
        }
        let wants_to_save = session
            .jobs
            .iter()
            .skip(pending)
            .any(|(_, job)| matches!(job, Job::Save(_)));
        assert_eq!(wants_to_save, confirmed);
        if confirmed {
            assert_eq!(snapshot(&tree.root), files);
            session.finish_jobs();
            (files, saves) = (snapshot(&tree.root), saves + 1);
        } else if random.bool() {
            // Otherwise the next key arrives before the outcome does.
            session.finish_jobs();
        }
        assert!(!session.text().contains('\x1b'));
    }
    assert_eq!(snapshot(&tree.root), files);
    assert!(saves > 0);
}

#[test]
fn the_manuals_keys_are_the_key_tables() {
    assert_has(
        &include_str!("../../docs/tui.md").replace("\r\n", "\n"),
        &tui::markdown_table(),
    );
}
