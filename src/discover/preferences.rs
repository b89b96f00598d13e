//! The managed preferences of macOS, where device management puts an organisation's policy.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::environment::{Environment, ReadError, paths};
use crate::model::{
    Code, Diagnostic, Layer, LayerId, MAX_DEPTH, Node, Origin, Place, Status, Table, Value,
};

const FOLDER: &str = "/Library/Managed Preferences";

/// The files of a preference domain, weakest first: the device's, then this user's.
pub fn files(env: &Environment, domain: &str) -> [PathBuf; 2] {
    let folder = env.system_path(FOLDER);
    let name = format!("{domain}.plist");
    let user = match env.var("USER") {
        Some(user) => user.to_owned(),
        None => paths::name_of(&env.home),
    };
    [folder.join(&name), folder.join(user).join(&name)]
}

/// Adds the layer of a property list, binary or XML, which may be missing or broken. Its values have
/// no lines, and it cannot be edited.
pub fn add_layer(loader: &mut Loader, layer: Layer, path: &Path) -> LayerId {
    let mut layer = layer.at(path);
    match read(loader.env, path, Origin::of(loader.next_layer())) {
        Ok(tree) => layer.tree = Some(tree),
        Err(PreferencesError::Read(ReadError::Missing)) => layer.status = Status::Missing,
        Err(error) => {
            layer.status = Status::Broken(format!("It cannot be read: {error}."));
            let message = format!("the managed preferences cannot be read: {error}");
            loader.emit(Diagnostic::error(Code::Unreadable, message).at(Place::file(path)));
        }
    }
    loader.add(layer)
}

#[derive(Debug, thiserror::Error)]
pub enum PreferencesError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("it is no property list ({0})")]
    Syntax(#[from] plist::Error),
    #[error("its top level is no dictionary")]
    NoDictionary,
    #[error("it is nested more than {MAX_DEPTH} levels deep, which is whyconf's limit")]
    TooDeep,
}

/// The preferences in a property list.
pub fn read(env: &Environment, path: &Path, origin: Origin) -> Result<Node, PreferencesError> {
    let value = plist::Value::from_reader(Cursor::new(env.read_bytes(path)?))?;
    let tree = convert(value, origin, 0)?;
    if !tree.is_table() {
        return Err(PreferencesError::NoDictionary);
    }
    Ok(tree)
}

fn convert(value: plist::Value, origin: Origin, depth: usize) -> Result<Node, PreferencesError> {
    if depth > MAX_DEPTH {
        return Err(PreferencesError::TooDeep);
    }
    let value = match value {
        plist::Value::Boolean(flag) => Value::Bool(flag),
        plist::Value::Integer(number) => match number.as_signed() {
            Some(signed) => Value::Int(signed.into()),
            None => Value::Int(number.as_unsigned().unwrap_or_default().into()),
        },
        plist::Value::Real(number) => Value::double(number),
        plist::Value::String(text) => Value::Text(text),
        plist::Value::Date(date) => Value::Date(date.to_xml_format()),
        plist::Value::Array(elements) => {
            let mut list = Vec::new();
            for element in elements {
                list.push(convert(element, origin, depth + 1)?);
            }
            Value::List(list)
        }
        plist::Value::Dictionary(members) => {
            let mut table = Table::default();
            for (name, member) in members {
                table.insert(name, convert(member, origin, depth + 1)?);
            }
            table.into()
        }
        // No agent has a setting that takes raw bytes.
        _ => Value::Null,
    };
    Ok(Node::new(value, origin))
}
