//! An open conversation.

use crossterm::event::MouseEventKind;
use insta::assert_snapshot;

use super::history::{chat, command, home, prompt, reply};
use super::rig::Home;

#[test]
fn it_opens_at_the_match_with_output_folded_around_it() {
    assert_snapshot!(home().browse(80, 24).paste("hit rate").press("Enter").screen());
}

#[test]
fn a_wide_terminal_has_the_outline_beside_the_work() {
    assert_snapshot!(home().browse(120, 44).press("↓ Enter f").screen());
}

#[test]
fn keys_lead_to_turns_failures_and_edits() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.press("↓ Enter t").selects("Add a retry").press("f").selects("NameError");
    rig.press("f").shows("Back at the first one.").press("e").selects("from backoff");
    rig.press("E").selects("retry(put, file)").press("T T").selects("Uploads fail");
    rig.press("G").selects("try again").press("g").selects("Uploads fail");
    rig.press("o")
        .shows("1 file edited · 2 commands")
        .press("r e t r y Enter")
        .selects("Add a retry");
}

#[test]
fn a_match_has_most_of_the_words() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.press("↓ Enter n").shows("No step matches.");
    rig.press("/").paste("rates limited").press("Enter").shows("match 1/2").selects("request 17");
    rig.press("n").selects("The bucket has a «rate» «limit»").press("n").selects("request 17");
}

#[test]
fn a_long_step_is_scrolled_through_and_its_matches_are_visited() {
    let home = Home::new();
    let line = |number| format!("line {number} {}\n", if number % 40 == 0 { "needle" } else { "" });
    let output: String = (1..=100).map(line).collect();
    home.save(&chat(1, [prompt("Look"), command("make", &output, 0), reply("Done")]));
    let mut rig = home.browse(80, 24);
    rig.paste("needle").press("Enter Enter").shows("line 1\n").hides("line 40");
    rig.press("n").shows("line 40 «needle»").press("n").shows("line 80 «needle»");
    rig.press("N").shows("line 40 «needle»").shows("line 37").press("↓").hides("line 39");
    rig.mouse(MouseEventKind::ScrollUp, (0, 0)).shows("line 37");
    rig.press("Space Space Space Space Space").selects("Done").press("z z").hides("line 100");
}

#[test]
fn a_failure_shows_its_error_and_its_end() {
    let home = Home::new();
    let noise = format!("{}\n", "compiling ".repeat(10)).repeat(8);
    let output = format!(
        "{noise}error[E0425]: cannot find value `limit` {}\n{noise}",
        "in this scope ".repeat(4)
    );
    home.save(&chat(1, [prompt("Build it"), command("cd app &&\n  cargo build", &output, 101)]));
    let mut rig = home.browse(80, 24);
    assert_snapshot!(rig.press("Enter f").selection());
    rig.press("Enter").shows("$ cd app &&\n").shows("↪ compiling");
}

#[test]
fn a_step_and_a_command_are_copied() {
    let home = home();
    let mut rig = home.browse(80, 24);
    assert_eq!(rig.press("↓ Enter c").shows("no command").copied, None);
    assert_eq!(rig.press("f c").copied.as_deref(), Some("pytest -q"));
    let step = rig.press("e y").copied.take().unwrap();
    assert!(step.starts_with("edit /home/dev/shop/upload.py\n@@"), "{step}");
    assert!(step.ends_with("\n+from backoff import retry"), "{step}");
}

#[test]
fn a_sub_agent_stands_where_it_was_started() {
    let home = home();
    let mut rig = home.browse(80, 16);
    assert_snapshot!(rig.press("End Enter ↓ ↓").screen());
    rig.press("Enter").shows("› Sub-agent: Inspect the cache").shows("Eviction is too eager.");
    rig.press("Esc Esc").paste("eviction").press("Enter").selects("«Eviction»");
    rig.press("Esc").selects("↳ Sub-agent: Inspect the cache");
}

#[test]
fn a_match_far_down_is_shown_before_the_rest_is_read() {
    let home = Home::new();
    let text =
        |number| if number == 700 { "The needle".to_owned() } else { format!("Step {number}") };
    home.save(&chat(1, (0..1000).map(|number| prompt(&text(number)))));
    let mut rig = home.browse(80, 24);
    rig.paste("needle").press_in_haste("Enter").advance();
    rig.selects("The «needle»").shows("Step 701").shows("reading…");
    rig.settle().selects("The «needle»").shows("match 1/1").press("o").shows("701 of 1000");
}
