//! Tools, sub-agents and to-do lists as every format shows them.

use eddy_view::{Entry, Part, StepReader};
use serde_json::{Value, json};
use trajectory_format::{Body, Step, Todo, TodoState, Tool};

fn tool(name: &str, arguments: Value, output: &str) -> Step {
    Step::new(Body::Tool(Tool {
        server: None,
        name: name.into(),
        arguments,
        output: output.into(),
    }))
}

#[test]
fn arguments_and_results_keep_their_line_breaks() {
    let arguments = json!({"edits": [{"new": "a\nb"}], "paths": ["x", "y"], "to": "me"});
    let step = tool("send", arguments, r#"{"note": "c\nd"}"#);
    assert_eq!(
        Entry::of(0, &step).text(),
        "edits.0.new:\n  a\n  b\npaths: [\"x\",\"y\"]\nto: me\nnote:\n  c\n  d"
    );
    assert_eq!(Entry::of(0, &tool("list", json!({}), r#"{"a": 1}"#)).text(), r#"{"a": 1}"#);
}

#[test]
fn a_sub_agents_task_and_report_are_prose() {
    let arguments = json!({"description": "Count", "model": "small", "prompt": "# Do\nit"});
    let step = tool("Task", arguments, "**Two**");
    let entry = Entry::of(0, &step);
    assert_eq!(entry.subject, "Task · Count");
    assert!(matches!(&entry.parts[..], [Part::Fields(_), Part::Prose(_), Part::Prose(_)]));
    assert_eq!(entry.text(), "model: small\n# Do\nit\n**Two**");
}

#[test]
fn a_to_do_list_shows_what_changed() {
    use TodoState::{Completed, Pending};
    let mut reader = StepReader::default();
    for (depth, todos, subject, text) in [
        (0, &[("a", Pending)][..], "0 of 1 done", "[ ] a"),
        (0, &[("a", Pending), ("b", Pending)], "0 of 2 done", "[ ] b"),
        (1, &[("z", Pending)], "0 of 1 done", "[ ] z"),
        (0, &[("a", Completed), ("b", Pending)], "1 of 2 done", "[x] a"),
        (0, &[("a", Completed), ("b", Pending)], "1 of 2 done", ""),
        (0, &[("b", Pending), ("c", Pending)], "0 of 2 done", "[ ] b\n[ ] c"),
        (0, &[], "no text was recorded", ""),
    ] {
        let todos = todos.iter().map(|&(text, state)| Todo { text: text.into(), state }).collect();
        let step = Step::new(Body::Plan { text: String::new(), todos }).with_depth(depth);
        let entry = reader.entry(0, &step);
        assert_eq!((&*entry.subject, &*entry.text()), (subject, text));
    }
}
