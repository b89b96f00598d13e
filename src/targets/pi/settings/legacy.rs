//! What the program would import from the stores of older releases, if it has no global file.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::migrations::migrate_layer;
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, ReadError};
use crate::model::{Code, Diagnostic, Layer, LayerId, Node, Origin, Place, Role, Status, Table};
use crate::targets::pi::launch::{Launch, Xdg};

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";

fn database_file(launch: &Launch) -> PathBuf {
    launch.in_agent_folder(Xdg::Data, "agent.db")
}

/// Adds `settings.json` and then the database as layers, each with its old keys converted once.
pub fn add_layers(loader: &mut Loader, launch: &Launch) -> Vec<LayerId> {
    let brand = launch.brand;
    let name = brand.name;

    let about = format!(
        "With no config.yml, {name} imports this file as its global layer at the next start."
    );
    let json = loader.add_file(
        Layer::new("legacy:json", Role::AgentState, about),
        &launch.folders.agent.join("settings.json"),
        brand.settings.legacy_json,
        OnBroken::Skips,
    );

    let about = format!(
        "With no config.yml, {name} imports the rows of this database over the old settings.json."
    );
    let file = database_file(launch);
    let mut layer = Layer::new("legacy:db", Role::AgentState, about).at(&file);
    if loader.env.is_file(&file) {
        match read_settings(loader.env, &file, Origin::of(loader.next_layer())) {
            Ok(settings) => layer.tree = Some(settings),
            Err(error) => layer.status = Status::Broken(format!("It cannot be read: {error}.")),
        }
    } else {
        layer.status = Status::Missing;
    }
    let database = loader.add(layer);

    let layers = vec![json, database];
    for &id in &layers {
        migrate_layer(loader, launch, id, OnBroken::Skips);
    }
    layers
}

/// The error for a database file that holds something else.
pub fn damaged_database(launch: &Launch) -> Option<Diagnostic> {
    let file = database_file(launch);
    let (reader, _) = launch.env.open(&file).ok()?;
    let mut header = Vec::new();
    let mut start = reader.take(SQLITE_HEADER.len() as u64);
    start.read_to_end(&mut header).ok()?;
    if header.is_empty() || header == SQLITE_HEADER {
        return None;
    }
    let help = format!(
        "Move it away, and {} will make a new one.",
        launch.brand.name
    );
    let error = Diagnostic::fatal(Code::NotADatabase, "agent.db is not an SQLite database");
    Some(error.at(Place::file(&file)).help(help))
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

/// Works on a private copy, because even a read-only open leaves files beside a database in WAL
/// mode.
fn read_settings(env: &Environment, file: &Path, origin: Origin) -> Result<Node, DatabaseError> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("agent.db");
    copy_file(env, file, &copy)?;
    let log = file.with_extension("db-wal");
    if env.is_file(&log) {
        copy_file(env, &log, &copy.with_extension("db-wal"))?;
    }
    let database = rusqlite::Connection::open(copy)?;
    let parse = |json: &str| Some(Node::from_json(&serde_json::from_str(json).ok()?, origin));

    // The oldest layout has all settings in one row.
    if database.column_exists(None, "settings", "data")? {
        let query = "SELECT data FROM settings WHERE id = 1";
        let json: Option<String> = database.query_row(query, [], |row| row.get(0)).ok();
        let settings = json.as_deref().and_then(parse).filter(Node::is_table);
        return Ok(settings.unwrap_or_else(|| Node::empty_table(origin)));
    }
    // The later one has a row for each top-level key.
    let mut settings = Table::default();
    if database.column_exists(None, "settings", "value")? {
        let mut query = database.prepare("SELECT key, value FROM settings")?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
        for (key, json) in rows.flatten() {
            if let Some(value) = parse(&json) {
                settings.insert(key, value);
            }
        }
    }
    Ok(Node::new(settings, origin))
}
