//! The TUI in a pseudo-terminal, timed from a key to the end of the frame that answers it.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::subjects::Subject;
use crate::trees::Tree;
use crate::{BINARY, Result};

/// Ends a synchronised update, and so each frame.
const FRAME_END: &[u8] = b"\x1b[?2026l";
pub const ESCAPE: &str = "\x1b";
const CONTROL_C: &[u8] = b"\x03";
const SIZE: PtySize = PtySize {
    rows: 45,
    cols: 160,
    pixel_width: 0,
    pixel_height: 0,
};

/// A running TUI. It is told to quit when this is dropped.
pub struct Terminal {
    started: Instant,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    display: Box<dyn Read + Send>,
    parser: vt100::Parser,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn start(tree: &Tree, subject: &Subject) -> Result<Self> {
        let mut command = CommandBuilder::new(&*BINARY);
        command.args(subject.arguments());
        command.cwd(tree.project());
        command.env_clear();
        for (name, value) in tree.variables() {
            command.env(name, value);
        }

        let pair = portable_pty::native_pty_system().openpty(SIZE)?;
        let keyboard = pair.master.take_writer()?;
        let display = pair.master.try_clone_reader()?;
        let parser = vt100::Parser::new(SIZE.rows.try_into()?, SIZE.cols.try_into()?, 0);
        let started = Instant::now();
        let child = pair.slave.spawn_command(command)?;
        Ok(Self {
            started,
            child,
            keyboard,
            display,
            parser,
            _master: pair.master,
        })
    }

    /// Waits for the first frame on which everything is loaded, and gives its time since the start.
    pub fn first_full_frame(&mut self) -> Result<Duration> {
        loop {
            let drawn = self.next_frame()?;
            if !self.shows("loading…") {
                return Ok(drawn - self.started);
            }
        }
    }

    /// Reads past the first load and the reload that follows it.
    pub fn settle(&mut self) -> Result<()> {
        self.first_full_frame()?;
        std::thread::sleep(Duration::from_secs(2));
        self.catch_up()
    }

    /// As [`Self::press`], for a key that may start a load. That is then waited for, untimed.
    pub fn open(&mut self, key: &str) -> Result<Duration> {
        let time = self.press(key)?;
        self.catch_up()?;
        Ok(time)
    }

    /// Reads until nothing is loading, so that each later frame answers a key. The help is opened
    /// as a marker: once it shows, no earlier frame is left to read.
    fn catch_up(&mut self) -> Result<()> {
        self.press("?")?;
        while !self.shows("Keys on the") {
            self.next_frame()?;
        }
        self.press(ESCAPE)?;
        while self.shows("oading…") {
            self.next_frame()?;
        }
        Ok(())
    }

    /// Gives the time from the key to the end of the next frame.
    pub fn press(&mut self, key: &str) -> Result<Duration> {
        let pressed = Instant::now();
        self.keyboard.write_all(key.as_bytes())?;
        Ok(self.next_frame()? - pressed)
    }

    fn shows(&self, text: &str) -> bool {
        self.parser.screen().contents().contains(text)
    }

    /// Reads a frame, and gives the moment at which its last byte came.
    fn next_frame(&mut self) -> Result<Instant> {
        let mut frame = Vec::new();
        let mut buffer = [0; 16 * 1024];
        while !frame.ends_with(FRAME_END) {
            let length = self.display.read(&mut buffer)?;
            if length == 0 {
                return Err("the TUI has ended".into());
            }
            frame.extend(&buffer[..length]);
        }
        let drawn = Instant::now();
        self.parser.process(&frame);
        Ok(drawn)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.keyboard.write_all(CONTROL_C);
        // The TUI cannot end while its output is unread.
        let _ = std::io::copy(&mut self.display, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
