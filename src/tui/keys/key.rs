//! One key with its modifiers, and its name for people.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

/// The key that types this character.
pub const fn letter(letter: char) -> Key {
    special(KeyCode::Char(letter))
}

/// Ctrl with a lower-case letter.
pub const fn ctrl(letter: char) -> Key {
    Key {
        code: KeyCode::Char(letter),
        modifiers: KeyModifiers::CONTROL,
    }
}

/// A key that types nothing, such as Enter.
pub const fn special(code: KeyCode) -> Key {
    Key {
        code,
        modifiers: KeyModifiers::NONE,
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let mut modifiers = event.modifiers;
        // The code of a capital or of Shift-Tab already says that Shift is held, and only some
        // terminals report the modifier as well.
        if matches!(event.code, KeyCode::Char(_) | KeyCode::BackTab) {
            modifiers.remove(KeyModifiers::SHIFT);
        }
        // Windows reports AltGr as Ctrl with Alt. Many keyboards need it to type a bracket.
        if cfg!(windows) && modifiers == KeyModifiers::CONTROL | KeyModifiers::ALT {
            modifiers = KeyModifiers::NONE;
        }
        Self {
            code: event.code,
            modifiers,
        }
    }
}

impl From<Key> for KeyEvent {
    fn from(key: Key) -> Self {
        Self::new(key.code, key.modifiers)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_ctrl = self.modifiers.contains(KeyModifiers::CONTROL);
        // These names are ours because the library's differ between platforms.
        let name = match self.code {
            KeyCode::Char(letter) if has_ctrl => &format!("Ctrl-{}", letter.to_ascii_uppercase()),
            KeyCode::Char(' ') => "Space",
            KeyCode::Up => "↑",
            KeyCode::Down => "↓",
            KeyCode::Left => "←",
            KeyCode::Right => "→",
            KeyCode::PageUp => "PgUp",
            KeyCode::PageDown => "PgDn",
            KeyCode::BackTab => "Shift-Tab",
            KeyCode::Enter => "Enter",
            KeyCode::Backspace => "Backspace",
            KeyCode::Delete => "Delete",
            other => &other.to_string(),
        };
        out.write_str(name)
    }
}
