//! Names of programs and options.

/// Whether `word` is in `list`, whose entries are separated by spaces. The agents go by many long
/// lists of names, which are easiest to read in that form.
pub fn is_in(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|entry| entry == word)
}

/// The name of a program without its folder: `rm` for `/bin/rm`.
pub fn program_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Whether `word` makes `find` run a command or change a file.
pub fn is_find_action(word: &str) -> bool {
    let actions = "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf";
    is_in(actions, word)
}

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_digit())
}
