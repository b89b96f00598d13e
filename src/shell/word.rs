//! One word of a command, and how each piece of it is quoted.

#[derive(Clone, Debug, Default)]
pub struct Word<'a> {
    pub written: &'a str,
    /// Without quotes and escapes. Expansions stay as they are written.
    pub value: String,
    pub pieces: Vec<Piece<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text outside quotes, where wildcards, braces and `~` have their meaning.
    Bare(&'a str),
    /// The character after a backslash outside quotes.
    Escaped(&'a str),
    SingleQuoted(&'a str),
    /// Text in double quotes. It is empty only for `""`.
    DoubleQuoted(&'a str),
    /// The character after a backslash that escapes it in double quotes.
    EscapedInQuotes(&'a str),
    Expansion {
        kind: Expansion<'a>,
        in_quotes: bool,
    },
}

/// Something whose text is known only when the line runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion<'a> {
    /// `$NAME` or `$?`, with the name.
    Variable(&'a str),
    /// `${…}`
    Braced,
    /// `$(…)` or backticks.
    Command,
    /// `$(cat <<'END' … END)`, the usual way to pass a long text, with that text.
    QuotedHeredoc(&'a str),
    /// `<(…)` or `>(…)`
    Process,
    /// `$((…))`
    Arithmetic,
    /// `$'…'`
    EscapeCodes,
}

impl<'a> Word<'a> {
    /// The runs of text outside quotes.
    pub fn bare(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Bare(text) => Some(*text),
            _ => None,
        })
    }

    pub fn expansions(&self) -> impl Iterator<Item = Expansion<'a>> + '_ {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Expansion { kind, .. } => Some(*kind),
            _ => None,
        })
    }

    pub fn has_expansion(&self) -> bool {
        self.expansions().next().is_some()
    }

    /// Whether any of `characters` stands outside quotes.
    pub fn has_bare(&self, characters: &[char]) -> bool {
        self.bare().any(|text| text.contains(characters))
    }

    /// Whether the shell would match it against file names.
    pub fn has_wildcard(&self) -> bool {
        self.has_bare(&['*', '?']) || self.has_bare(&['[']) && self.has_bare(&[']'])
    }

    /// Whether it holds `{a,b}` or `{1..3}` outside quotes.
    pub fn has_brace_list(&self) -> bool {
        has_brace_list(&self.bare().collect::<String>())
    }

    /// Like [`Self::has_brace_list`], but blind to quotes, as some agents are.
    pub fn looks_like_brace_list(&self) -> bool {
        has_brace_list(&self.value)
    }

    /// Whether it has no quotes, escapes or expansions at all.
    pub fn is_bare(&self) -> bool {
        matches!(self.pieces.as_slice(), [Piece::Bare(_)])
    }

    /// `NAME`, if the word has the form `NAME=value` or `NAME+=value`.
    pub fn assigned_name(&self) -> Option<&'a str> {
        let (name, _) = self.written.split_once('=')?;
        let name = name.strip_suffix('+').unwrap_or(name);
        let is_name =
            name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_character);
        is_name.then_some(name)
    }
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn has_brace_list(text: &str) -> bool {
    text.split('{').skip(1).any(|after_brace| {
        let Some((inside, _)) = after_brace.split_once('}') else {
            return false;
        };
        inside.contains(',') || inside.contains("..")
    })
}
