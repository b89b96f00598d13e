//! Reads the templates and the version out of an executable that Bun has compiled.
//!
//! Such a file is Bun itself, followed by the program's bundled JavaScript. Unless that is
//! minified, each template stands there as a string under a comment with its path:
//!
//! ```text
//! // packages/coding-agent/src/prompts/system/system-prompt.md
//! var system_prompt_default = `Use \`read\` \u2014 not cat.
//! `;
//! ```
//!
//! The file is over 100 MB, so it is searched piece by piece as it is read.

use std::collections::HashMap;
use std::io::Read;

use memchr::memmem::Finder;

const TEMPLATE_MARK: &str = "// packages/coding-agent/src/prompts/";
const VERSION_MARK: &str = "BUILD_INFO = {";

/// Small enough to stay in the processor's cache between the read and the search.
const PIECE_BYTES: usize = 256 << 10;
/// What follows a mark is given up on beyond this length. Real templates are under 100 kB.
const MAX_TEMPLATE_BYTES: usize = 1 << 20;
const MAX_BINARY_BYTES: u64 = 2 << 30;
/// A real binary has a few hundred marks, and only those of the wanted templates count here.
const MAX_MARKS_READ: usize = 64;

#[derive(Debug, Default)]
pub struct Embedded {
    pub version: Option<String>,
    /// By their paths below the folder of templates.
    pub templates: HashMap<&'static str, String>,
}

impl Embedded {
    /// Whatever is not found, or is stored in another way, is left out.
    pub fn search(binary: impl Read, wanted: &[&'static str]) -> Self {
        let mut search = Search {
            window: Window::new(binary.take(MAX_BINARY_BYTES)),
            found: Self::default(),
            marks_read: 0,
        };
        let template_mark = Finder::new(TEMPLATE_MARK);
        let version_mark = Finder::new(VERSION_MARK);
        while search.window.advance() && search.marks_read < MAX_MARKS_READ {
            for start in search.window.ends_of(&template_mark) {
                search.read_template(start, wanted);
            }
            for start in search.window.ends_of(&version_mark) {
                search.read_version(start);
            }
            if search.found.version.is_some() && search.found.templates.len() == wanted.len() {
                break;
            }
        }
        search.found
    }
}

struct Search<R> {
    window: Window<R>,
    found: Embedded,
    marks_read: usize,
}

impl<R: Read> Search<R> {
    fn read_template(&mut self, start: usize, wanted: &[&'static str]) {
        for &name in wanted {
            let line = self.window.peek(start, name.len() + 1);
            let is_named = line.strip_suffix(b"\n") == Some(name.as_bytes());
            if !is_named || self.found.templates.contains_key(name) {
                continue;
            }
            self.marks_read += 1;
            let code = self.window.peek(start + name.len() + 1, MAX_TEMPLATE_BYTES);
            if let Some(text) = declared_string(&String::from_utf8_lossy(code)) {
                self.found.templates.insert(name, text);
            }
        }
    }

    /// The version is the first member of the object.
    fn read_version(&mut self, start: usize) {
        if self.found.version.is_some() {
            return;
        }
        self.marks_read += 1;
        let code = String::from_utf8_lossy(self.window.peek(start, 200));
        if let Some((name, value)) = code.split_once(':')
            && name.trim().trim_matches('"') == "version"
        {
            self.found.version = string_literal(value.trim_start());
        }
    }
}

/// The part of a stream that is being searched.
struct Window<R> {
    reader: R,
    bytes: Vec<u8>,
    /// How much of `bytes` belongs to this piece. The rest was only peeked at.
    piece_end: usize,
    /// How much of `bytes` is left over from the piece before.
    carried: usize,
}

impl<R: Read> Window<R> {
    fn new(reader: R) -> Self {
        Self {
            reader,
            bytes: Vec::with_capacity(2 * PIECE_BYTES),
            piece_end: 0,
            carried: 0,
        }
    }

    /// Moves to the next piece, if there is one. The end of the last piece is kept, so that a mark
    /// that lies across the border is seen.
    fn advance(&mut self) -> bool {
        self.carried = self.piece_end.min(TEMPLATE_MARK.len());
        self.bytes.drain(..self.piece_end - self.carried);
        self.peek(self.carried, PIECE_BYTES);
        self.piece_end = self.bytes.len();
        self.piece_end > self.carried
    }

    /// Where each occurrence of a mark ends, but for those seen in the piece before.
    fn ends_of(&self, mark: &Finder) -> Vec<usize> {
        mark.find_iter(&self.bytes[..self.piece_end])
            .map(|start| start + mark.needle().len())
            .filter(|&end| end > self.carried)
            .collect()
    }

    /// Up to `length` bytes from `start` on, reading ahead as needed.
    fn peek(&mut self, start: usize, length: usize) -> &[u8] {
        let missing = (start + length).saturating_sub(self.bytes.len());
        // After a read error the stream counts as ended, and what was read before is used.
        let _ = (&mut self.reader)
            .take(missing as u64)
            .read_to_end(&mut self.bytes);
        let end = self.bytes.len().min(start + length);
        self.bytes.get(start..end).unwrap_or_default()
    }
}

/// The text that `var NAME = STRING` declares at the start of `code`.
fn declared_string(code: &str) -> Option<String> {
    let (name, value) = code.strip_prefix("var ")?.split_once(" = ")?;
    if name.contains(char::is_whitespace) {
        return None;
    }
    // Later releases of Bun put the path of an embedded file here instead of the text.
    string_literal(value).filter(|text| !text.contains("/$bunfs/") && !text.contains("/~BUN/"))
}

/// The value of the JavaScript string at the start of `code`.
fn string_literal(code: &str) -> Option<String> {
    let mut letters = code.chars();
    let quote = letters.next().filter(|first| "`\"'".contains(*first))?;
    // Escapes give UTF-16 units, and two of them may make one character.
    let mut units: Vec<u16> = Vec::new();
    loop {
        let letter = match letters.next()? {
            letter if letter == quote => return Some(String::from_utf16_lossy(&units)),
            '\\' => letters.next()?,
            letter => {
                units.extend(&*letter.encode_utf16(&mut [0; 2]));
                continue;
            }
        };
        let code_point = match letter {
            'n' => 0x0A,
            'r' => 0x0D,
            't' => 0x09,
            'b' => 0x08,
            'v' => 0x0B,
            'f' => 0x0C,
            '0' => 0,
            'x' => take_hex(&mut letters, 2)?,
            'u' => take_hex(&mut letters, 4)?,
            itself => u32::from(itself),
        };
        match u16::try_from(code_point) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend(&*char::from_u32(code_point)?.encode_utf16(&mut [0; 2])),
        }
    }
}

/// Takes `digits` hex digits, or any number of them in braces.
fn take_hex(letters: &mut std::str::Chars, digits: usize) -> Option<u32> {
    let code = letters.as_str();
    let (hex, rest) = match code.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => code.split_at_checked(digits)?,
    };
    *letters = rest.chars();
    u32::from_str_radix(hex, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUNDLE: &str = r#"
// packages/coding-agent/src/prompts/other.md
var other_default = `not wanted`;
// packages/coding-agent/src/prompts/a.md
var a_default = `\`x\` \\n \${y} \u2014 \xE9 \uD83D\uDE00 \u{1F600}
`;
var init_a = () => {};
// packages/coding-agent/src/prompts/b.md
var b_default = "/$bunfs/root/b-123.md";
  BUILD_INFO = {
    version: "19.55.1",
"#;

    #[test]
    fn marks_are_found_wherever_the_pieces_are_cut() {
        for padding in PIECE_BYTES - BUNDLE.len()..=PIECE_BYTES {
            let binary = std::io::repeat(0xFF).take(padding as u64);
            let found = Embedded::search(binary.chain(BUNDLE.as_bytes()), &["a.md", "b.md"]);
            assert_eq!(found.version.as_deref(), Some("19.55.1"));
            assert_eq!(found.templates["a.md"], "`x` \\n ${y} — é 😀 😀\n");
            assert_eq!(found.templates.len(), 1);
        }
    }

    #[test]
    fn a_file_that_is_cut_short_gives_no_half_template() {
        let end_of_text = BUNDLE.find("\n`;").unwrap_or_default();
        for length in 0..=end_of_text {
            let found = Embedded::search(&BUNDLE.as_bytes()[..length], &["a.md"]);
            assert!(found.templates.is_empty() && found.version.is_none());
        }
    }
}
