//! YAML 1.2 as Bun reads it: one document, aliases, merge keys, and the last duplicate wins.

mod indentation;
mod old_bun;
mod reader;
mod scalar;

use self::reader::{Mode, read};
pub use self::scalar::{is_plain_text, key_name};
use super::{Builder, SyntaxError, YamlParser};
use crate::model::{Code, Node};

pub(super) fn parse(
    text: &str,
    parser: YamlParser,
    builder: &mut Builder,
) -> Result<Node, SyntaxError> {
    let error = match read(text, parser, Mode::Strict, builder) {
        Ok(root) => return Ok(root),
        Err(error) => error,
    };
    // The library rejects a tab as indentation. Bun 1.3 reads on as if it were not there.
    if parser != YamlParser::Bun1_3 || !error.message.contains("tab") {
        return Err(error);
    }
    let Some(tab) = old_bun::first_tab_indentation(text) else {
        return Err(error);
    };
    builder.warnings.clear();
    builder.warn(Code::Misread, old_bun::TAB, tab..tab + 1);
    let text = old_bun::without_tab_indentation(text);
    read(&text, parser, Mode::Strict, builder)
}

pub(super) fn parse_draft(
    text: &str,
    parser: YamlParser,
    builder: &mut Builder,
) -> Result<Node, SyntaxError> {
    read(text, parser, Mode::Draft, builder)
}

#[cfg(test)]
mod tests {
    use crate::formats::{Dialect, parse_text};

    #[test]
    fn plain_scalars_follow_the_core_schema() {
        let text = "[+5, 5., .5, 1e3, 0x1F, -0x10, 0o17, 017, TRUE, ~, no, 1_000, 0b11, 0X1F, 1.2.3, inf, !!str 7, 0x]";
        let expected = r#"[5,5,0.5,1000,31,-16,15,17,true,null,"no","1_000","0b11","0X1F","1.2.3","inf","7","0x"]"#;
        assert_eq!(
            parse_text(text, Dialect::YAML).unwrap().to_string(),
            expected
        );
    }

    #[test]
    fn written_keys_beat_merged_ones_and_the_first_merge_wins() {
        let root = parse_text(
            "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}",
            Dialect::YAML,
        )
        .unwrap();
        assert_eq!(root.get("c").unwrap().to_string(), r#"{"x":3,"y":1,"z":2}"#);
    }
}
