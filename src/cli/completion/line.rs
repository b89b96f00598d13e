//! A command line that is still being typed.

/// The word at the cursor.
pub struct Cursor {
    /// `--layer=` in `--layer=lo`, and else empty.
    pub option: String,
    /// The rest of the word, without its quotes.
    pub typed: String,
    open_quote: Option<char>,
}

/// Gives the finished words, and the one at the end.
pub fn split(line: &str) -> Option<(Vec<String>, Cursor)> {
    for open_quote in [None, Some('\''), Some('"')] {
        // The dot keeps a last word that is still empty.
        let mut closed = format!("{line}.");
        closed.extend(open_quote);
        let Ok(mut words) = shell_words::split(&closed) else {
            continue;
        };
        let mut typed = words.pop()?;
        typed.pop();
        let mut option = String::new();
        if typed.starts_with('-') {
            // The names of options are left to clap's script.
            option = typed.drain(..=typed.find('=')?).collect();
        }
        let cursor = Cursor {
            option,
            typed,
            open_quote,
        };
        return (!words.is_empty()).then_some((words, cursor));
    }
    None
}

impl Cursor {
    /// The text that completes the word at the cursor to `word`, in the place of `replaced`.
    ///
    /// Bash puts it on the line as it is, and it may come from a stranger's file. So it is escaped
    /// here, and left out if it could end the open quote or be expanded inside it.
    pub fn for_bash(&self, word: &str, replaced: &str) -> Option<String> {
        let replaced = match self.open_quote {
            Some(_) => replaced.to_owned(),
            None => shell_words::split(replaced).ok()?.concat(),
        };
        let so_far = format!("{}{}", self.option, self.typed);
        let end = word.strip_prefix(so_far.strip_suffix(&replaced)?)?;
        let forbidden: &[char] = match self.open_quote {
            None => return Some(escaped(end)),
            Some('\'') => &['\''],
            Some(_) => &['"', '$', '`', '\\', '!'],
        };
        (!end.contains(forbidden)).then(|| end.to_owned())
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_ascii() && !c.is_alphanumeric() && !"-_./:=@+,".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
