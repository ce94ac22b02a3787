//! The list, its search and its filters.

use eddy::Selection;
use insta::assert_snapshot;

use super::history::{SESSION, chat, claude_session, home, prompt};
use super::rig::{Home, Rig};

#[test]
fn it_opens_on_the_latest_of_this_project() {
    assert_snapshot!(home().browse(80, 24).press("↓").screen());
}

#[test]
fn typing_searches_and_previews_the_matches() {
    assert_snapshot!(home().browse(130, 28).press("r a t e Space l i m").screen());
}

#[test]
fn the_search_can_be_edited_and_cleared() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.press("t i l s ← e").shows("› tiles").shows("1 conversation").hides("Uploads");
    rig.press("^E ?").shows("› tiles?").press("^W").shows("3 conversations");
    rig.paste("zebra\ncrossing").shows("› zebra crossing").shows("No conversation matches.");
    assert_eq!(rig.press("Esc").shows("3 conversations").exit, None);
    assert_eq!(rig.press("Esc").exit, Some(None));
}

#[test]
fn enter_waits_for_the_hits_of_what_was_typed() {
    let home = home();
    home.browse(80, 24).press_in_haste("t i l e s Enter").settle().shows("The cache drops them.");
}

#[test]
fn keys_narrow_to_a_project_an_agent_or_a_time() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.press("^P m a p Enter").shows("^P maps").shows("1 conversation").selects("map tiles");
    rig.paste("uploads").shows("Try without the filters.").press("Esc ^P ↑ Enter");
    rig.press("^G c a s c Enter").shows("^G cascade").shows("2 conversations").hides("map tiles");
    assert_snapshot!(rig.press("^T").screen());
    rig.press("7 Enter").shows("since 2026-03-14").shows("1 conversation").selects("修复");
    rig.press("^T m a r c h Enter").shows("2026-03-01 to 2026-03-31").shows("2 conversations");
}

#[test]
fn the_last_hit_fetches_more() {
    let home = Home::new();
    (-20..=15).for_each(|day| home.save(&chat(day, [prompt(&format!("Deploy number {day}"))])));
    home.browse(80, 24)
        .paste("deploy")
        .shows("30+ conversations")
        .press("End")
        .shows("36 conversations");
}

#[test]
fn the_mouse_selects_opens_and_narrows() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.click("Uploads").selects("Uploads").click("Uploads").shows("━━ Prompt");
    rig.click("cat logs").hides("request 1 served").click("cat logs").shows("request 1 served");
    rig.click("back").click("all agents").click("Claude Code").shows("1 conversation");
}

#[test]
fn the_help_lists_the_keys_and_runs_them() {
    let home = home();
    let mut rig = home.browse(80, 24);
    assert_snapshot!(rig.press("?").screen());
    rig.paste("narrow agent").press("Enter").shows("All agents");
}

#[test]
fn resuming_gives_the_agents_command_and_folder() {
    let home = Home::new();
    let folder = home.path.join("maps");
    home.put("maps/README", "");
    claude_session(&home, folder.as_str());
    let resume = home.browse(80, 24).press("^R").exit.take().flatten().unwrap();
    assert_eq!(resume.command, ["claude", "--resume", SESSION]);
    assert_eq!(resume.folder, Some(folder));
}

#[test]
fn what_cannot_be_resumed_says_why_and_can_be_handed_off() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.press("^R").shows("Cascade has no command that resumes it.");
    rig.press("End ^R").shows("Its folder is not on this machine: /home/dev/maps");
    assert_eq!(rig.exit, None);
    assert!(rig.press("^Y").copied.as_ref().unwrap().contains("Why are map tiles blank?"));
}

#[test]
fn the_first_catch_up_fills_the_list_and_a_later_one_keeps_the_selection() {
    let home = home();
    let mut rig = Rig::new(home.eddy(), 80, 24);
    rig.browser.start_catch_up();
    rig.shows("still catching up").settle().shows("3 conversations").press("↓").selects("Uploads");
    home.save(&chat(19, [prompt("Something new")]));
    rig.press("^L").shows("Something new").selects("Uploads");
}

#[test]
fn it_answers_while_another_process_holds_the_lock() {
    let home = home();
    let memory = home.eddy().memory().unwrap();
    let _lock = memory.archive().lock().unwrap();
    Rig::new(home.eddy(), 80, 24).paste("retry").press("Enter").shows("«retry»");
}

#[test]
fn an_open_browser_blocks_no_writer() {
    let home = home();
    let mut rig = home.browse(80, 24);
    rig.paste("uploads").press_in_haste("Enter").advance();
    assert!(!rig.worker.is_idle(), "the conversation is half read");

    // Forgetting takes the lock, commits, and rewrites the archive's file and the index.
    let (eddy, ids) = (home.eddy(), vec![chat(2, []).id]);
    let mut memory = eddy.memory().unwrap();
    let plan = eddy.plan_forgetting(&memory, Selection { ids, ..Selection::default() }).unwrap();
    eddy.forget(&mut memory, &plan).unwrap();

    rig.settle().press("Esc Backspace").shows("No conversation matches.");
    rig.press("Esc").shows("2 conversations");
}
