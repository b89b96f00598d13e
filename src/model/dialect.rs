//! File formats, as each program reads them.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Yaml,
    Toml,
    /// Strict JSON.
    Json,
    /// JSON with comments, but without trailing commas.
    Jsonc,
    /// JSON with comments and trailing commas.
    LooseJsonc,
}

/// Which JSON files without content count as an empty table. YAML and TOML always allow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blank {
    Refused,
    ZeroBytes,
    WhiteSpace,
}

/// Which parser reads a YAML file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YamlParser {
    /// Rejects or misreads some valid YAML. `formats/yaml/old_bun.rs` says which.
    Bun1_3,
    /// Follows YAML 1.2 closely.
    Bun1_5,
}

/// A format, with one program's habits in reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub format: Format,
    pub blank: Blank,
    pub allows_bom: bool,
    pub allows_invalid_utf8: bool,
    pub yaml_parser: YamlParser,
}

impl Dialect {
    pub const JSON: Self = Self {
        format: Format::Json,
        blank: Blank::Refused,
        allows_bom: true,
        allows_invalid_utf8: true,
        yaml_parser: YamlParser::Bun1_5,
    };
    pub const JSONC: Self = Self {
        format: Format::Jsonc,
        ..Self::JSON
    };
    pub const LOOSE_JSONC: Self = Self {
        format: Format::LooseJsonc,
        ..Self::JSON
    };
    pub const YAML: Self = Self {
        format: Format::Yaml,
        ..Self::JSON
    };
    /// YAML as xcsh reads it.
    pub const BUN_1_3: Self = Self {
        yaml_parser: YamlParser::Bun1_3,
        ..Self::YAML
    };
    pub const TOML: Self = Self {
        format: Format::Toml,
        allows_invalid_utf8: false,
        ..Self::JSON
    };

    /// For a file that no target reads, where only its name can tell.
    pub fn by_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "yml" | "yaml" => Some(Self::YAML),
            "toml" => Some(Self::TOML),
            "json" | "jsonc" => Some(Self::JSONC),
            _ => None,
        }
    }
}
