//! The data that targets produce and views consume. Nothing here touches a file.

mod answer;
mod code;
mod diagnostic;
mod field;
mod home;
mod item;
mod key;
mod layer;
mod prompt;
mod report;
mod schema;
mod source;
mod value;

pub use answer::{Answer, CitedRule, Question, Verdict};
pub use code::Code;
pub use diagnostic::{Diagnostic, Severity};
pub use field::{Field, Loser, Loss};
pub use home::Home;
pub use item::{Capability, Fix, Item, Level, State};
pub use key::{KeyError, KeyPath};
pub use layer::{Layer, LayerId, LayerKind, Status};
pub use prompt::{Part, PartKind, Prompt, TracedLine, traced_lines};
pub use report::{Report, SecretHints};
pub use schema::{Kind, Rule, Schema, SchemaNode, Setting};
pub use source::{MASK, Place, Source, Span};
pub use value::{Node, Origin, Secrecy, Table, Value};

/// The deepest nesting of tables and lists that is read, in any format.
pub const MAX_DEPTH: usize = 256;
