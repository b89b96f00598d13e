//! The real terminal: taking it over, and giving it back on every way out.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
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
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::Message;
use crate::tui::Size;

/// Enough for a whole frame, so that it takes one write.
const OUTPUT_BUFFER_BYTES: usize = 1 << 16;
/// What Rust itself exits with after a panic.
const PANIC_STATUS: i32 = 101;

type Output = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

pub struct Terminal {
    /// When it is dropped, the library shows the cursor, and panics if the terminal is gone. That
    /// would skip all further cleaning up, so [`give_back`] shows the cursor instead.
    output: ManuallyDrop<Output>,
    /// Asks the reading thread for one event. It reads none unasked, so an editor gets every key.
    read_requests: Sender<()>,
    is_reading: bool,
    /// While another program has the terminal, Ctrl-C is meant for that program.
    is_lent: Arc<AtomicBool>,
}

impl Terminal {
    pub(super) fn enter(messages: Sender<Message>) -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report_panic(panic);
            std::process::exit(PANIC_STATUS);
        }));
        let is_lent = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        quit_on_signals(messages.clone(), Arc::clone(&is_lent))?;

        let (read_requests, requests) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            for () in requests {
                // Reading fails when the terminal has gone away.
                let message = event::read().map_or(Message::Quit, Message::Input);
                let _ = messages.send(message);
            }
        })?;
        Ok(Self {
            output: ManuallyDrop::new(take_over().inspect_err(|_| give_back())?),
            read_requests,
            is_reading: false,
            is_lent,
        })
    }

    pub fn size(&self) -> io::Result<Size> {
        let size = self.output.size()?;
        Ok(Size::new(size.width, size.height))
    }

    /// `view` fills the buffer, and returns where the text cursor belongs.
    pub fn draw(&mut self, view: impl FnOnce(&mut Buffer) -> Option<Position>) -> io::Result<()> {
        // A terminal that knows these two marks shows the frame whole, never half drawn.
        queue!(self.output.backend_mut(), BeginSynchronizedUpdate)?;
        self.output.draw(|frame| {
            if let Some(cursor) = view(frame.buffer_mut()) {
                frame.set_cursor_position(cursor);
            }
        })?;
        execute!(self.output.backend_mut(), EndSynchronizedUpdate)
    }

    /// Has the reading thread send the next event as a [`Message::Input`].
    pub fn request_input(&mut self) {
        if !self.is_reading {
            self.is_reading = true;
            let _ = self.read_requests.send(());
        }
    }

    /// Notes that the requested event has arrived.
    pub fn took_input(&mut self) {
        self.is_reading = false;
    }

    /// An event that can be read without waiting, unless the reading thread is about to get it.
    pub fn waiting_input(&self) -> io::Result<Option<event::Event>> {
        if !self.is_reading && event::poll(Duration::ZERO)? {
            return event::read().map(Some);
        }
        Ok(None)
    }

    pub fn copy(&self, text: &str) -> io::Result<()> {
        let copy = clipboard::CopyToClipboard::to_clipboard_from(text);
        execute!(io::stdout(), copy)
    }

    /// Gives the terminal back for the time of `work`.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        self.is_lent.store(true, Ordering::SeqCst);
        let result = work();
        self.is_lent.store(false, Ordering::SeqCst);
        // A new output knows nothing of the screen, and so draws all of the next frame.
        *self.output = take_over()?;
        Ok(result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<Output> {
    enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        Clear(ClearType::All),
        EnableMouseCapture,
        EnableBracketedPaste
    )?;
    let writer = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout());
    Output::new(CrosstermBackend::new(writer))
}

/// Errors are ignored, because this also runs when the terminal is gone.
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

/// Does what Ctrl-Z does outside raw mode. Windows has nothing like it.
pub fn stop_until_resumed() {
    #[cfg(unix)]
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}

#[cfg(unix)]
fn quit_on_signals(messages: Sender<Message>, is_lent: Arc<AtomicBool>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            let is_from_keyboard = matches!(signal, SIGINT | SIGQUIT);
            let is_for_other_program = is_from_keyboard && is_lent.load(Ordering::SeqCst);
            if !is_for_other_program {
                let _ = messages.send(Message::Quit);
            }
        }
    })?;
    Ok(())
}
