//! Scripts of the `exec` tool, which call the other tools from JavaScript and print what they like.

use serde_json::Value;
use trajectory_format::builder::todo_state;
use trajectory_format::{Status, Todo};

use crate::logs::json::{Json, record};
use crate::logs::steps::CallResult;

/// A printed line about a command, such as `SESSION_ID=7`, is no longer than this.
const MAX_MARKER_BYTES: usize = 40;

record! { struct Envelope { chunk_id, wall_time_seconds, output, exit_code, session_id } }

/// A call that a script spells out.
pub enum Scripted {
    /// A command line, and its folder if it names one.
    Command(String, String),
    /// A look at the running process with this id.
    Poll(String),
    Plan(String, Vec<Todo>),
    /// A call that an event reports, if anything does.
    Other,
}

/// One thing that a script printed.
pub struct Printed {
    pub result: CallResult,
    /// The id of the process, if that is still running.
    pub process: Option<String>,
    /// Whether it is a command's result as the tool gave it, and not just some text.
    pub is_envelope: bool,
}

pub fn calls(script: &str) -> Vec<Scripted> {
    let named = script.split("tools.").skip(1).filter_map(|call| {
        let (name, arguments) = call.split_once('(')?;
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then_some((name, arguments))
    });
    let call = |(name, arguments): (&str, &str)| match name {
        "exec_command" | "shell_command" => {
            let (line, rest) = text(arguments, "cmd").or_else(|| text(arguments, "command"))?;
            Some(Scripted::Command(line, text(rest, "workdir").unwrap_or_default().0))
        }
        "write_stdin" => {
            let (id, _) = literal(arguments, "session_id")?;
            Some(Scripted::Poll(id.to_string().trim_matches('"').to_owned()))
        }
        "update_plan" => plan(arguments),
        _ => None,
    };
    named.map(|named| call(named).unwrap_or(Scripted::Other)).collect()
}

fn plan(arguments: &str) -> Option<Scripted> {
    let (mut todos, mut rest) = (Vec::new(), arguments);
    while let Some((step, after)) = text(rest, "step") {
        let status = text(rest, "status").unwrap_or_default().0;
        todos.push(Todo { text: step, state: todo_state(&status) });
        rest = after.split_once('}').map_or("", |(_, rest)| rest);
    }
    let explanation = text(arguments, "explanation").unwrap_or_default().0;
    (!todos.is_empty()).then_some(Scripted::Plan(explanation, todos))
}

/// The value in `key: value`, if it is spelled as in JSON, and the code after it.
fn literal<'a>(code: &'a str, key: &str) -> Option<(Value, &'a str)> {
    code.match_indices(key).find_map(|(at, _)| {
        let value = code[at + key.len()..].trim_start_matches('"').strip_prefix(':')?;
        let mut values = serde_json::Deserializer::from_str(value).into_iter::<Value>();
        let parsed = values.next()?.ok()?;
        let rest = value[values.byte_offset()..].trim_start();
        rest.starts_with([',', '}']).then_some((parsed, rest))
    })
}

fn text<'a>(code: &'a str, key: &str) -> Option<(String, &'a str)> {
    let (value, rest) = literal(code, key)?;
    Some((value.as_str()?.to_owned(), rest))
}

/// Takes apart the pieces that a script printed. A [`Marker`] joins the text before it.
pub fn printed<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<Printed> {
    let mut found = Vec::<Printed>::new();
    // Tools that have no result print `{}`.
    for piece in pieces.map(without_warning).filter(|piece| *piece != "{}") {
        let envelopes = envelopes(piece);
        if !envelopes.is_empty() {
            found.extend(envelopes);
            continue;
        }
        let (above, last_line) = piece.trim_end().rsplit_once('\n').unwrap_or(("", piece));
        let marker = marker(last_line);
        if marker.is_none() || !above.is_empty() || found.is_empty() {
            let result =
                CallResult::new(Status::Done, if marker.is_some() { above } else { piece });
            found.push(Printed { result, process: None, is_envelope: false });
        }
        match marker.zip(found.last_mut()) {
            Some((Marker::Process(id), last)) => {
                (last.result.status, last.process) = (Status::Running, Some(id.to_string()));
            }
            Some((Marker::Exit(code), last)) => {
                last.result.exit_code = code.or(last.result.exit_code)
            }
            None => {}
        }
    }
    found
}

fn without_warning(mut piece: &str) -> &str {
    while piece.starts_with("Warning: truncated output")
        && let Some((_, rest)) = piece.split_once("\n\n")
    {
        piece = rest;
    }
    piece
}

/// The results in a piece that is one, a list of them, or one on each line with labels between.
fn envelopes(piece: &str) -> Vec<Printed> {
    let whole = Json::new(piece);
    let is_label = |line: &&str| line.len() <= MAX_MARKER_BYTES && !line.starts_with('{');
    let with_output =
        |line| Some(Json::new(line)).filter(|it| it.parse::<Envelope>().output.is_text());
    let all: Option<_> = match whole.is_set() {
        true => whole.items().into_iter().map(envelope).collect(),
        false => piece
            .lines()
            .filter(|line| !is_label(line))
            .map(|line| envelope(with_output(line)?))
            .collect(),
    };
    all.unwrap_or_default()
}

fn envelope(value: Json) -> Option<Printed> {
    let Envelope { chunk_id, wall_time_seconds, output, exit_code, session_id } = value.parse();
    let (exit_code, process) = (exit_code.number(), session_id.number::<u64>());
    let says_more = chunk_id.is_set() || wall_time_seconds.is_set();
    let is_bare = || value.parse::<serde_json::Map<_, _>>().len() == 1;
    let has_state = exit_code.is_some() || process.is_some();
    if !(says_more || (has_state && (output.is_text() || is_bare()))) {
        return None;
    }
    let mut result = CallResult::exited(exit_code, output.text());
    let process = process.filter(|_| exit_code.is_none()).map(|id| id.to_string());
    if process.is_some() {
        result.status = Status::Running;
    }
    Some(Printed { result, process, is_envelope: true })
}

/// A line about a command, such as `SESSION_ID=7` or `exit code: 1`.
enum Marker {
    Process(u64),
    /// Without a code if the script printed `undefined` for a command that still runs.
    Exit(Option<i32>),
}

fn marker(line: &str) -> Option<Marker> {
    if line.len() > MAX_MARKER_BYTES {
        return None;
    }
    let (name, value) = line.trim().rsplit_once(['=', ':', ' '])?;
    let name: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    match &*name.to_ascii_lowercase() {
        "session" | "sessionid" => value.parse().ok().map(Marker::Process),
        "exit" | "exitcode" if value == "undefined" => Some(Marker::Exit(None)),
        "exit" | "exitcode" => Some(Marker::Exit(Some(value.parse().ok()?))),
        _ => None,
    }
}
