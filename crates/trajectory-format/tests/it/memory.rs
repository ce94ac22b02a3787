use trajectory_format::{Conversation, Error, Form, Options, memory, seal};

use crate::support::outline;
use crate::wire::{Message, m, step, trajectory};

fn read(plaintext: Message, name: &str) -> Result<Conversation, Error> {
    memory::read(&mut seal(&plaintext.0, &Options::default()), name, &Options::default())
}

#[test]
fn a_memory_is_an_entry_with_one_step() {
    let file = m! {
        1: "inner",
        2: m! {1: m! {1: 1_780_000_000}, 2: m! {1: 1_780_000_500}},
        4: m! {2: m! {3: "file:///srv/tides"}},
        5: m! {1: "Times are in UTC."},
        6: "Clocks",
    };
    let entry = read(file.clone(), "outer").unwrap();
    assert_eq!(
        (&*entry.id, entry.form.clone(), &*entry.heading()),
        ("memory-outer", Form::Memory, "Clocks")
    );
    assert_eq!(entry.project.as_deref(), Some("/srv/tides"));
    assert_eq!(entry.started.unwrap().as_second(), 1_780_000_000);
    assert_eq!(entry.updated.unwrap().as_second(), 1_780_000_500);
    assert_eq!(outline(&entry), r#"memory text="Times are in UTC.""#);
    assert_eq!(read(file, "").unwrap().id, "memory-inner");
}

#[test]
fn another_message_is_not_guessed_at() {
    let conversation = trajectory([step(14, 19, m! {2: "Hello"})]);
    let implicit = m! {1: conversation.clone(), 5: m! {1: "file:///srv/tides"}};
    for plaintext in [m! {}, conversation, implicit, m! {5: m! {1: m! {1: 7}}}] {
        assert!(matches!(read(plaintext, "x"), Err(Error::Decode(_))));
    }
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved() {
    let plan = memory::plan("## Tide plan\n- [ ] Keep seconds\n", "c1");
    assert_eq!(
        (&*plan.id, plan.form.clone(), &*plan.heading()),
        ("plan-c1", Form::Plan, "Tide plan")
    );
    assert_eq!(outline(&plan), r###"plan text="## Tide plan\n- [ ] Keep seconds\n""###);
    assert_eq!(memory::plan("\u{feff}## Tide plan\r\n- [ ] Keep seconds\r\n", "c1"), plan);
    assert_eq!(memory::plan("No heading", "c1").heading(), "Plan");
}
