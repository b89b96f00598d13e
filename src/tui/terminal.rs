//! The real terminal: taking it over, and giving it back on every way out.

use std::io::{self, BufWriter, Stdout};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{clipboard, cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use super::{Event, Message};
use crate::environment::Environment;
use crate::environment::paths::name_of;

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    /// Lets the reading thread wait for one event. It reads nothing otherwise, so an editor gets every key.
    read_one: Sender<()>,
    is_reading: bool,
    /// Ctrl-C then belongs to the editor.
    lent: Arc<AtomicBool>,
}

fn take_over() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        Clear(ClearType::All),
        EnableMouseCapture,
        EnableBracketedPaste
    )?;
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
        1 << 16,
        io::stdout(),
    )))
}

fn give_back() {
    let _ = execute!(
        io::stdout(),
        EndSynchronizedUpdate,
        DisableBracketedPaste,
        DisableMouseCapture,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = disable_raw_mode();
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Spares the library its own attempt, which complains on standard error if the terminal is gone.
        let _ = self.terminal.show_cursor();
        give_back();
    }
}

impl Screen {
    pub fn enter(messages: Sender<Message>) -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report_panic(panic);
            std::process::exit(101);
        }));
        let lent = Arc::new(AtomicBool::new(false));
        quit_on_signals(messages.clone(), Arc::clone(&lent))?;
        let (read_one, requests) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            for () in requests {
                let _ = messages.send(event::read().map_or(Message::Quit, Message::Input));
            }
        })?;
        Ok(Self {
            terminal: take_over().inspect_err(|_| give_back())?,
            read_one,
            is_reading: false,
            lent,
        })
    }

    pub fn size(&self) -> io::Result<(u16, u16)> {
        self.terminal.size().map(|size| (size.width, size.height))
    }

    pub fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // A terminal that knows these marks shows the frame whole, never half drawn.
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(view)?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    pub fn await_input(&mut self) {
        if !std::mem::replace(&mut self.is_reading, true) {
            let _ = self.read_one.send(());
        }
    }

    pub fn took_input(&mut self) {
        self.is_reading = false;
    }

    /// Whether an event can be read here and now.
    pub fn has_input(&self) -> io::Result<bool> {
        Ok(!self.is_reading && event::poll(Duration::ZERO)?)
    }

    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(
            io::stdout(),
            clipboard::CopyToClipboard::to_clipboard_from(text)
        )
    }

    /// Gives the terminal back for the time of `work`, which may resize it.
    fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<(T, Event)> {
        give_back();
        self.lent.store(true, Ordering::SeqCst);
        let result = work();
        self.lent.store(false, Ordering::SeqCst);
        // The old one shows the cursor as it is dropped, and the next frame hides it again.
        self.terminal = take_over()?;
        let (width, height) = self.size()?;
        Ok((result, Event::Terminal(event::Event::Resize(width, height))))
    }

    pub fn suspend(&mut self) -> io::Result<Event> {
        let stop = || {
            #[cfg(unix)]
            let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
        };
        self.lend(stop).map(|((), resized)| resized)
    }

    pub fn open(
        &mut self,
        env: &Environment,
        file: &Path,
        line: Option<usize>,
    ) -> io::Result<[Event; 2]> {
        let editor = env
            .var("VISUAL")
            .or(env.var("EDITOR"))
            .unwrap_or(if cfg!(windows) { "notepad" } else { "vi" });
        let (status, resized) = self.lend(|| editor_command(env, editor, file, line)?.status())?;
        let failure = status.err().map(|error| {
            format!("The editor {editor} cannot be started: {error}. Set $VISUAL or $EDITOR.")
        });
        Ok([resized, failure.map_or(Event::FilesChanged, Event::Failed)])
    }
}

/// No shell is involved and `file` is absolute, so whatever its name, it is one argument and no option.
fn editor_command(
    env: &Environment,
    editor: &str,
    file: &Path,
    line: Option<usize>,
) -> io::Result<Command> {
    let words = if env.is_file(Path::new(editor)) {
        vec![editor.to_owned()]
    } else {
        shell_words::split(editor).map_err(io::Error::other)?
    };
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| io::Error::other("the command is empty"))?;
    let mut command = Command::new(program);
    command.args(arguments);
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{}", line.unwrap_or(1)));
    match (
        name_of(&Path::new(program).with_extension("")).as_str(),
        line,
    ) {
        (_, None) | ("notepad", _) => command.arg(file),
        ("code" | "codium" | "cursor" | "windsurf", _) => command.arg("--goto").arg(with_line),
        ("subl" | "zed" | "hx", _) => command.arg(with_line),
        (_, Some(line)) => command.arg(format!("+{line}")).arg(file),
    };
    Ok(command)
}

#[cfg(unix)]
fn quit_on_signals(messages: Sender<Message>, lent: Arc<AtomicBool>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let forward = move || {
        for _ in signals
            .forever()
            .filter(|signal| !(matches!(*signal, SIGINT | SIGQUIT) && lent.load(Ordering::SeqCst)))
        {
            let _ = messages.send(Message::Quit);
        }
    };
    std::thread::Builder::new().spawn(forward).map(drop)
}

#[cfg(not(unix))]
fn quit_on_signals(_: Sender<Message>, _: Arc<AtomicBool>) -> io::Result<()> {
    Ok(())
}
