//! Each format shows the same marks.

use eddy_view::{Entry, Export, Format, Options, markdown};
use jiff::tz::TimeZone;
use serde_json::json;
use trajectory_format::{Agent, Conversation, Step};

#[test]
fn text_markdown_and_html_show_the_same_marks() {
    let todos = json!([{"text": "Ship", "state": "in_progress"}]);
    for (mut step, marks) in [
        (json!({"kind": "prompt", "text": "Go", "origin": "program"}), &["sent by a program"][..]),
        (json!({"kind": "prompt", "text": "Go", "origin": "plan"}), &["plan written by the agent"]),
        (
            json!({"kind": "command", "command": "make", "exit_code": 2, "reverted": true}),
            &["failed", "exit 2", "reverted"],
        ),
        (
            json!({"kind": "edit", "path": "a", "change": "created", "verdict": "rejected"}),
            &["rejected", "new file"],
        ),
        (json!({"kind": "plan", "todos": todos}), &["in progress"]),
        (json!({"kind": "<img src=x>", "size": "large"}), &["unknown kind of step", "large"]),
    ] {
        (step["actor"], step["status"]) = (json!("agent"), json!("done"));
        let step: Step = serde_json::from_value(step).unwrap();
        let entry = Entry::of(0, &step);
        let text = entry.marks_text() + &entry.text();

        let (agent, steps) = (Agent::from("--><img src=x>"), vec![step.clone()]);
        let conversation = Conversation { agent, steps, ..Conversation::default() };
        let options = Options::new(TimeZone::UTC, Agent::name);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().try_into().unwrap();
        let mut export = Export::start(path, Format::Html, &options).unwrap();
        export.add(&conversation, &mut std::iter::empty(), None).unwrap();
        let page = std::fs::read_to_string(&export.finish(&[]).unwrap().files[0]).unwrap();
        let document = markdown(&conversation, &options);

        for shown in [&text, &document, &page] {
            assert!(marks.iter().all(|mark| shown.contains(mark)), "{marks:?}: {shown}");
        }
        assert!(
            !page.contains("<img") && !document.replace("\\<", "").contains("<img"),
            "{document}"
        );
    }
}
