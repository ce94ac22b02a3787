//! Lays out the homes of `testdata/agent-logs/homes`.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::Value as Sql;
use serde_json::Value;
use trajectory_format::protobuf::Writer;
use trajectory_format::{Options, seal};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/agent-logs/homes")
}

/// The content of each file of an agent's home, by its path.
pub fn files(agent: &str) -> Value {
    fs::read_to_string(folder().join(format!("{agent}.json"))).unwrap().parse().unwrap()
}

/// The README of `testdata/agent-logs` has the notation.
pub fn lay_out(home: &Path, files: &Value) {
    for (name, content) in files.as_object().unwrap() {
        // The tests set no variables, so Windows has the editors in their usual place there.
        let name = if cfg!(windows) {
            name.replace(".config/", "AppData/Roaming/")
                .replace(".local/share/kiro", "AppData/Roaming/kiro")
        } else {
            name.clone()
        };
        let path = home.join(&name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let content = &expanded(content);
        let text = match content {
            Value::Array(statements)
                if [".db", ".vscdb", ".sqlite3"].iter().any(|it| name.ends_with(it)) =>
            {
                run(&path, statements);
                continue;
            }
            _ if name.ends_with(".pb") => {
                fs::write(path, seal(protobuf(content).as_ref(), &Options::default())).unwrap();
                continue;
            }
            Value::Array(lines) if name.ends_with(".txt") => {
                lines.iter().map(|line| as_text(line) + "\n").collect()
            }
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

fn run(path: &Path, statements: &[Value]) {
    let column = |value: &Value| match value.get("$protobuf") {
        Some(message) => Sql::Blob(protobuf(message).into()),
        None => Sql::Text(as_text(value)),
    };
    let db = Connection::open(path).unwrap();
    db.execute_batch("PRAGMA synchronous = OFF; BEGIN").unwrap();
    for (sql, values) in statements.iter().filter_map(|it| it.as_array()?.split_first()) {
        // A home that was changed at random has statements that fail.
        let _ = db.execute(&as_text(sql), rusqlite::params_from_iter(values.iter().map(column)));
    }
    db.execute_batch("COMMIT").unwrap();
}

fn expanded(value: &Value) -> Value {
    if let Some(inner) = value.get("$json") {
        return expanded(inner).to_string().into();
    }
    if let Some(inner) = value.get("$hex") {
        return String::from_iter(inner.to_string().bytes().map(|it| format!("{it:02x}"))).into();
    }
    match value {
        Value::Array(items) => items.iter().map(expanded).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (key.clone(), expanded(it))).collect()
        }
        _ => value.clone(),
    }
}

fn protobuf(message: &Value) -> Writer {
    let mut writer = Writer::default();
    for (number, values) in message.as_object().into_iter().flatten() {
        let number = number.parse().unwrap();
        for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
            match value {
                Value::Number(value) => writer.add_number(number, value.as_u64().unwrap_or(0)),
                Value::String(text) => writer.add_bytes(number, text),
                _ => writer.add_bytes(number, protobuf(value)),
            }
        }
    }
    writer
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
