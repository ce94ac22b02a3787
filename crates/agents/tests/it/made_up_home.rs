//! Lays out the homes of `testdata/agent-logs/homes`.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::Value;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/agent-logs/homes")
}

/// The content of each file of an agent's home, by its path.
pub fn files(agent: &str) -> Value {
    fs::read_to_string(folder().join(format!("{agent}.json"))).unwrap().parse().unwrap()
}

/// Writes a list as the lines of a `.jsonl` file, and an object as the tables of a `.db` file.
pub fn lay_out(home: &Path, files: &Value) {
    for (name, content) in files.as_object().unwrap() {
        // The tests set no variables, so Windows has the editors in their usual place there.
        let name =
            if cfg!(windows) { name.replace(".config/", "AppData/Roaming/") } else { name.clone() };
        let path = home.join(&name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let text = match content {
            _ if name.ends_with(".db") => {
                write_store(&path, content);
                continue;
            }
            Value::Array(rows) if name.ends_with(".jsonl") => {
                rows.iter().map(|row| format!("{row}\n")).collect()
            }
            _ => as_text(content),
        };
        fs::write(path, text).unwrap();
    }
}

fn write_store(path: &Path, tables: &Value) {
    let db = Connection::open(path).unwrap();
    let schema = fs::read_to_string(folder().join("opencode.sql")).unwrap();
    db.execute_batch(&format!("PRAGMA synchronous = OFF; BEGIN; {schema}")).unwrap();
    for (table, rows) in tables.as_object().into_iter().flatten() {
        let rows = rows.as_array().into_iter().flatten().filter_map(Value::as_object);
        for row in rows.filter(|row| !row.is_empty()) {
            let columns = Vec::from_iter(row.keys().map(String::as_str)).join(", ");
            let marks = vec!["?"; row.len()].join(", ");
            let sql = format!("INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})");
            db.execute(&sql, rusqlite::params_from_iter(row.values().map(as_text))).unwrap();
        }
    }
    db.execute_batch("COMMIT").unwrap();
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
