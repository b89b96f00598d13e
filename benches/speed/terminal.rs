//! The TUI in a pseudo-terminal, timed from a key to the end of the frame that answers it.

use std::error::Error;
use std::io::{Read, Write};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::trees::Tree;

/// Ends a synchronised update, and so each frame.
const FRAME_END: &[u8] = b"\x1b[?2026l";
const SIZE: PtySize = PtySize {
    rows: 45,
    cols: 160,
    pixel_width: 0,
    pixel_height: 0,
};

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    display: Box<dyn Read + Send>,
    parser: vt100::Parser,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    /// Also gives the time to the first frame on which everything is loaded.
    pub fn start(tree: &Tree, words: &[&str]) -> Result<(Self, Duration), Box<dyn Error>> {
        let pair = portable_pty::native_pty_system().openpty(SIZE)?;
        let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        command.env_clear();
        command.cwd(tree.project());
        tree.variables()
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        let (keyboard, display) = (pair.master.take_writer()?, pair.master.try_clone_reader()?);
        let parser = vt100::Parser::new(SIZE.rows.try_into()?, SIZE.cols.try_into()?, 0);
        let started = Instant::now();
        let mut terminal = Self {
            child: pair.slave.spawn_command(command)?,
            keyboard,
            display,
            parser,
            _master: pair.master,
        };
        drop(pair.slave);
        loop {
            let drawn = terminal.frame()?;
            if !terminal.parser.screen().contents().contains("loading…") {
                return Ok((terminal, drawn - started));
            }
        }
    }

    fn frame(&mut self) -> Result<Instant, Box<dyn Error>> {
        let (mut bytes, mut buffer) = (Vec::new(), [0; 1 << 14]);
        while !bytes.ends_with(FRAME_END) {
            match self.display.read(&mut buffer)? {
                0 => return Err("the TUI has ended".into()),
                length => bytes.extend(&buffer[..length]),
            }
        }
        let drawn = Instant::now();
        self.parser.process(&bytes);
        Ok(drawn)
    }

    /// Reads past the frames of the reload that follows the first load, so that each later frame answers a key.
    pub fn settled(mut self) -> Result<Self, Box<dyn Error>> {
        std::thread::sleep(Duration::from_secs(2));
        self.press("?")?;
        while !self.parser.screen().contents().contains("Keys on the") {
            self.frame()?;
        }
        self.press("\x1b")?;
        Ok(self)
    }

    pub fn press(&mut self, key: &str) -> Result<Duration, Box<dyn Error>> {
        let pressed = Instant::now();
        self.keyboard.write_all(key.as_bytes())?;
        Ok(self.frame()? - pressed)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.keyboard.write_all(b"\x03");
        let _ = std::io::copy(&mut self.display, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
