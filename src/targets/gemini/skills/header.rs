//! The name and description of a skill.
//!
//! If the front matter is not valid YAML, or either value is not text, Gemini picks the two out
//! line by line. So `description: Use when: asked` is fine, and so is `Name: ship`.

use crate::model::Node;
use crate::targets::gemini::front_matter::{Fault, FrontMatter};

/// Each becomes a dash in a name.
const ODD_IN_NAME: [char; 9] = [':', '\\', '/', '<', '>', '*', '?', '"', '|'];

#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    pub name: String,
    pub description: String,
}

impl Header {
    pub fn read(front: &FrontMatter) -> Result<Self, Fault> {
        let from_yaml = front.parse().ok().and_then(|fields| Self::of(&fields));
        let mut header = match from_yaml {
            Some(header) => header,
            None => Self::of_lines(front.text()).map_err(|cause| front.fault(cause, None))?,
        };
        header.name = header.name.replace(ODD_IN_NAME, "-");
        Ok(header)
    }

    fn of(fields: &Node) -> Option<Self> {
        Some(Self {
            name: fields.str_at("name")?.to_owned(),
            description: fields.str_at("description")?.to_owned(),
        })
    }

    fn of_lines(text: &str) -> Result<Self, &'static str> {
        let mut name = None;
        let mut description = None;
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            if let Some(value) = value_of(line, "name") {
                name = Some(unquoted(value).to_owned());
            } else if let Some(value) = value_of(line, "description") {
                let opens_a_block = matches!(value, "" | "|" | "|-" | "|+" | ">" | ">-" | ">+");
                let mut pieces = if opens_a_block { vec![] } else { vec![value] };
                while let Some(next) = lines.next_if(|next| continues(next, indent_of(line))) {
                    pieces.push(next.trim());
                }
                description = Some(unquoted(&pieces.join(" ")).to_owned());
            }
        }
        Ok(Self {
            name: name.ok_or("its front matter has no name")?,
            description: description.ok_or("its front matter has no description")?,
        })
    }
}

/// What follows the colon, if the line is about `key`.
fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (written, value) = line.split_once(':')?;
    let is_about_key = written.trim().eq_ignore_ascii_case(key);
    is_about_key.then_some(value.trim())
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a line goes on with a description whose key is indented by `key_indent`.
fn continues(line: &str, key_indent: usize) -> bool {
    let text = line.trim();
    if text.is_empty() || text.starts_with('#') {
        return false;
    }
    if value_of(line, "name").is_some() || value_of(line, "description").is_some() {
        return false;
    }
    let key = text.split_once(':').map_or("", |(key, _)| key.trim_end());
    let fits_a_key = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let has_key = !key.is_empty() && key.chars().all(fits_a_key);
    !has_key || indent_of(line) > key_indent
}

fn unquoted(text: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(inner) = text
            .strip_prefix(quote)
            .and_then(|it| it.strip_suffix(quote))
        {
            return inner;
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_goes_on_until_the_next_key() {
        let text = "Name: 'ship'\ndescription: Use when: asked\nor told\n  note: twice\nother: x\n";
        let header = Header::of_lines(text).unwrap();
        assert_eq!(header.name, "ship");
        assert_eq!(header.description, "Use when: asked or told note: twice");
    }
}
