//! The TUI without a terminal: real jobs on real files, drawn into a buffer.

use std::collections::VecDeque;

use crossterm::event::{
    Event as Input, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind,
};
use ratatui::buffer::Buffer;
use serde_json::{Value, json};
use whyconf::inspect::{Inspector, Need};
use whyconf::present::Theme;
use whyconf::tui::{self, App, Effect, Event, Job, Location, Setup, Size};

use crate::tree::{Tree, assert_has};

pub struct Session {
    pub app: App,
    /// The jobs that were asked for and have not yet run.
    pub jobs: VecDeque<(Setup, Job)>,
    pub copied: Vec<String>,
    pub opened: Vec<Location>,
    /// The texts that were handed to the user's editor.
    pub drafts: Vec<String>,
    inspector: Inspector,
    theme: Theme,
    size: Size,
}

/// The key with this name, or else the keys that type this text. `␣` stands for a space.
fn keys(word: &str) -> Vec<KeyEvent> {
    if let Some(letter) = word.strip_prefix("Ctrl-") {
        let code = KeyCode::Char(letter.to_lowercase().parse().unwrap());
        return vec![KeyEvent::new(code, KeyModifiers::CONTROL)];
    }
    let code = match word {
        "Enter" => KeyCode::Enter,
        "Esc" => KeyCode::Esc,
        "Tab" => KeyCode::Tab,
        "Shift-Tab" => KeyCode::BackTab,
        "Down" => KeyCode::Down,
        "Up" => KeyCode::Up,
        "Left" => KeyCode::Left,
        "Right" => KeyCode::Right,
        "Backspace" => KeyCode::Backspace,
        text => {
            let text = text.replace('␣', " ");
            return text.chars().map(|c| KeyCode::Char(c).into()).collect();
        }
    };
    vec![code.into()]
}

/// A session on the built-in demo, and the tree that holds its files.
pub fn demo(target: &str, size: (u16, u16)) -> (Tree, Session) {
    let tree = Tree::new(&[]);
    let outer = tree.inspector(target);
    let env = whyconf::demo::unpack(&tree.root, &outer.env, Default::default()).unwrap();
    (tree, Session::start(outer.with_env(env), size))
}

pub const USER: &str = "home/.claude/settings.json";
pub const SHARED: &str = "home/proj/.claude/settings.json";
pub const LOCAL: &str = "home/proj/.claude/settings.local.json";

fn heavy_rules() -> Vec<String> {
    let mut rules = vec!["WebSearch".to_owned()];
    rules.extend((0..80).map(|number| format!("Bash(tool{number} *)")));
    rules.extend((0..12).map(|number| format!("Read(~/docs/{number}/**)")));
    rules.extend((0..10).map(|number| format!("WebFetch(domain:site{number}.example)")));
    rules.extend((0..5).map(|number| format!("mcp__github__tool{number}")));
    rules
}

/// A session at 80x24 on a long-time user's Claude Code: 108 allow rules in three files, hooks,
/// servers and 30 skills.
pub fn heavy() -> (Tree, Session) {
    let tree = Tree::new(&[("home/proj/.git/HEAD", "ref: refs/heads/main\n")]);
    let write = |name: &str, data: Value| tree.write(name, format!("{data:#}\n"));
    let rules = heavy_rules();
    let hook = json!({"type": "command", "command": "prettier --write ."});
    let user = json!({
        "model": "opus",
        "env": {"API_TOKEN": "Zq9-hidden-token", "NODE_ENV": "development"},
        "attribution": {"commit": "First line\n\nSecond line"},
        "permissions": {"allow": rules[..54], "deny": ["Read(.env)", "Read(~/.ssh/**)"]},
        "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [hook]}]},
    });
    let shared = json!({
        "model": "sonnet",
        "permissions": {"allow": rules[54..98], "deny": ["Edit(./dist/**)"]},
    });
    write(USER, user);
    write(SHARED, shared);
    write(LOCAL, json!({"permissions": {"allow": rules[98..]}}));

    let server = json!({"command": "/bin/sh"});
    let trust = json!({tree.cwd.to_str().unwrap(): {"hasTrustDialogAccepted": true}});
    write(
        "home/.claude.json",
        json!({"projects": trust, "mcpServers": {"fetch": server}}),
    );
    write(
        "home/proj/.mcp.json",
        json!({"mcpServers": {"postgres": server, "sentry": server}}),
    );
    let skill = "---\ndescription: Does a job\n---\nBody\n";
    for number in 0..30 {
        tree.write(
            format!("home/proj/.claude/skills/skill-{number}/SKILL.md"),
            skill,
        );
    }
    tree.write("home/.claude/skills/skill-0/SKILL.md", skill);

    let session = Session::start(tree.inspector("claude"), (80, 24));
    (tree, session)
}

impl Session {
    pub fn start(inspector: Inspector, (width, height): (u16, u16)) -> Self {
        let size = Size::new(width, height);
        let first = inspector.report(Need::Values).unwrap();
        let (app, effects) = App::new(&inspector, first, size);
        let mut session = Self {
            app,
            jobs: VecDeque::new(),
            copied: Vec::new(),
            opened: Vec::new(),
            drafts: Vec::new(),
            theme: Theme::load(&inspector.env, None).unwrap(),
            inspector,
            size,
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
                Effect::OpenFile(location) => self.opened.push(location),
                Effect::EditText(draft) => self.drafts.push(draft.text),
                Effect::Free(_) | Effect::Suspend | Effect::Quit => {}
            }
        }
    }

    pub fn send(&mut self, event: Event) {
        let effects = self.app.update(event);
        self.note(effects);
    }

    pub fn finish_jobs(&mut self) {
        while let Some((setup, job)) = self.jobs.pop_front() {
            self.send(Event::Done(tui::perform(&self.inspector, &setup, job)));
        }
    }

    /// Presses the keys without waiting for any job.
    pub fn type_ahead(&mut self, words: &str) {
        for key in words.split_whitespace().flat_map(keys) {
            self.send(Event::Terminal(Input::Key(key)));
        }
    }

    /// Presses the keys, waiting for each one's jobs, and returns the screen.
    pub fn press(&mut self, words: &str) -> String {
        for key in words.split_whitespace().flat_map(keys) {
            self.send(Event::Terminal(Input::Key(key)));
            self.finish_jobs();
        }
        self.text()
    }

    /// Lets the user's editor end with the last draft, in which `old` is replaced by `new`.
    pub fn edit_draft(&mut self, old: &str, new: &str) -> String {
        let draft = self.drafts.pop().expect("the editor was started");
        assert_has(&draft, old);
        self.send(Event::TextEdited(Ok(draft.replace(old, new))));
        self.finish_jobs();
        self.text()
    }

    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) {
        self.send(Event::Terminal(Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        })));
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.size = Size::new(width, height);
        self.send(Event::Terminal(Input::Resize(width, height)));
    }

    /// The whole screen, without its colours.
    pub fn text(&self) -> String {
        let mut buffer = Buffer::empty(self.size.area());
        tui::view(&self.app, &self.theme, &mut buffer);
        let mut text = String::new();
        for row in buffer.content.chunks(self.size.width.max(1)) {
            for cell in row {
                text.push_str(cell.symbol());
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }

    /// The line of the screen that holds the selected row.
    pub fn selected(&self) -> String {
        let text = self.text();
        let line = text.lines().find(|line| line.starts_with("│›"));
        line.unwrap_or_default().to_owned()
    }
}
