//! The data that targets produce and views consume. Nothing here touches a file.

mod address;
mod answer;
mod code;
mod diagnostic;
mod dialect;
mod field;
mod file_use;
mod fix;
mod home;
mod item;
mod key;
mod layer;
mod loss;
mod origin;
mod outside;
mod part;
mod prompt;
mod report;
mod schema;
mod setting;
mod source;
mod spelling;
mod value;

pub use address::Address;
pub use answer::{Answer, CitedRule, CommandPart, Question, RunKind, Suggestion, Verdict};
pub use code::Code;
pub use diagnostic::{Diagnostic, Severity};
pub use dialect::{Blank, Dialect, Format, YamlParser};
pub use field::{Field, Loser};
pub use file_use::{FileUse, Reading};
pub use fix::{Change, Destination, Fix};
pub use home::Home;
pub use item::{Capability, Item, Level, State};
pub use key::{KeyError, KeyPath};
pub use layer::{Layer, LayerId, LayerKind, Lock, Role, SaveRules, Status};
pub use loss::{Discard, Discards, Loss};
pub use origin::{FileId, Origin};
pub use outside::Outside;
pub use part::{Part, PartKind};
pub use prompt::{Message, MessageRole, Prompt, Recording, Start, TracedLine, traced_lines};
pub use report::{Report, SecretHints};
pub use schema::{Rename, Schema, SchemaNode};
pub use setting::{Exception, Kind, OnInvalid, Risk, Rule, Setting};
pub use source::{MASK, Place, Source, Span};
pub use spelling::is_spelt_like;
pub use value::{Node, Secrecy, Table, Value};

/// The deepest nesting of tables and lists that is read, in any format.
pub const MAX_DEPTH: usize = 256;
