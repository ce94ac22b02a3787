//! What agents write into their own memory.

use eddy_briefing::FactKind::Note;
use trajectory_format::{Body, Edit, Step};

use crate::talk;

fn notes(prompt: &str, path: &str, kind: &str) -> Vec<String> {
    let mut conversations = talk::series(&[format!("user: {prompt}")]);
    let diff = format!(
        "+++ {path}\n+---\n+description: Seed the rates before the tax tests\n+type: {kind}\n+---\n+More."
    );
    let edit = Edit { path: path.to_owned(), diff, ..Edit::default() };
    conversations[0].steps.push(Step::new(Body::Edit(edit)));
    talk::lines_of(&talk::brief("/work/app", &conversations), Note)
}

#[test]
fn a_lesson_is_an_agents_note_unless_it_is_the_users_rule() {
    let memory = "/home/dev/.agent/memory/rates.md";
    assert_eq!(notes("Go.", memory, "feedback"), ["“Seed the rates before the tax tests” [c1#1]"]);
    assert_eq!(notes("Go.", memory, "project"), [""; 0]);
    assert_eq!(notes("Go.", "/work/app/docs/rates.md", "feedback"), [""; 0]);
    assert_eq!(notes("Always seed the rates before tax tests.", memory, "feedback"), [""; 0]);
}
