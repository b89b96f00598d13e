//! What xcsh would import from `settings.json` and `agent.db` if there is no `config.yml`.

use std::io::Read;
use std::path::Path;

use super::{Launch, migrations};
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, ReadError};
use crate::formats::Dialect;
use crate::model::{Code, Diagnostic, Layer, LayerId, Node, Origin, Place, Role, Status, Table};

const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";

/// Adds the two sources as layers, each migrated once.
pub fn add_layers(loader: &mut Loader, launch: &Launch) -> [LayerId; 2] {
    let about = "With no config.yml, xcsh imports this file as its global layer at the next start.";
    let path = launch.folders.agent.join("settings.json");
    let json = loader.add_file(
        Layer::new("legacy:json", Role::AgentState, about),
        &path,
        Dialect::JSON,
        OnBroken::Skips,
    );

    let about =
        "With no config.yml, xcsh imports the rows of this database over the old settings.json.";
    let path = &launch.folders.database;
    let mut layer = Layer::new("legacy:db", Role::AgentState, about).at(path);
    if loader.env.is_file(path) {
        match read_rows(loader.env, path, Origin::of(loader.next_layer())) {
            Ok(rows) => layer.tree = Some(rows),
            Err(error) => layer.status = Status::Broken(format!("It cannot be read: {error}.")),
        }
    } else {
        layer.status = Status::Missing;
    }
    let layers = [json, loader.add(layer)];
    for id in layers {
        super::settings::migrate_layer(loader, launch, id);
    }
    layers
}

/// xcsh opens the database at every start, whether or not it imports from it.
pub fn check_database(loader: &mut Loader, launch: &Launch) {
    let path = &launch.folders.database;
    let mut header = Vec::new();
    if let Ok((file, _)) = loader.env.open(path)
        && file.take(16).read_to_end(&mut header).is_ok()
        && !header.is_empty()
        && header != SQLITE_HEADER
    {
        let diagnostic =
            Diagnostic::fatal(Code::NotADatabase, "agent.db is not an SQLite database")
                .at(Place::file(path));
        loader.emit(diagnostic.help("Move it away, and xcsh will make a new one."));
    }
}

/// xcsh loads the file that it has just written, so imported keys are migrated a second time.
pub fn migrate_again(loader: &mut Loader, launch: &Launch, layers: [LayerId; 2]) {
    for id in layers {
        loader.rewrite(id, |loader, tree| {
            migrations::migrate(tree, loader.env, &launch.folders)
        });
    }
}

#[derive(Debug, thiserror::Error)]
enum DatabaseError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Copy(#[from] std::io::Error),
    #[error(transparent)]
    Query(#[from] rusqlite::Error),
}

fn copy_file(env: &Environment, from: &Path, to: &Path) -> Result<(), DatabaseError> {
    let (mut original, _) = env.open(from)?;
    std::io::copy(&mut original, &mut std::fs::File::create(to)?)?;
    Ok(())
}

/// Works on a private copy: even a read-only open leaves files beside a database in WAL mode.
fn read_rows(env: &Environment, path: &Path, origin: Origin) -> Result<Node, DatabaseError> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("agent.db");
    copy_file(env, path, &copy)?;
    let log = path.with_extension("db-wal");
    if env.is_file(&log) {
        copy_file(env, &log, &copy.with_extension("db-wal"))?;
    }
    let database = rusqlite::Connection::open(copy)?;
    let parse = |json: String| Some(Node::from_json(&serde_json::from_str(&json).ok()?, origin));
    if database.column_exists(None, "settings", "data")? {
        let data = database.query_row("SELECT data FROM settings WHERE id = 1", [], |row| {
            row.get(0)
        });
        return Ok(data
            .ok()
            .and_then(parse)
            .filter(Node::is_table)
            .unwrap_or_else(|| Node::empty_table(origin)));
    }
    let mut table = Table::default();
    if database.column_exists(None, "settings", "value")? {
        let mut query = database.prepare("SELECT key, value FROM settings")?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        table.extend(
            rows.flatten()
                .filter_map(|(key, json)| Some((key, parse(json)?))),
        );
    }
    Ok(Node::new(table, origin))
}
