//! The keys. The hints at the bottom and the help are made from the same tables.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::action::Action::{self, *};
use crate::action::Direction::{Down, Up};
use crate::action::{Facet, Landmark};

pub struct Binding {
    /// As [`name`] gives them. The first is the one that hints show.
    pub keys: &'static [&'static str],
    pub action: Action,
    /// A word for the bottom row, or nothing.
    pub hint: &'static str,
    pub help: &'static str,
}

const fn bind(
    keys: &'static [&'static str],
    action: Action,
    hint: &'static str,
    help: &'static str,
) -> Binding {
    Binding { keys, action, hint, help }
}

/// Letters are typed into the search, so they are not bound.
pub const LIST: &[Binding] = &[
    bind(&["Enter"], Enter, "open", "Open the conversation, at its best match"),
    bind(&["^R"], Resume, "resume", "Resume it in its agent and folder"),
    bind(&["^Y"], CopyHandoff, "copy handoff", "Copy a handoff, to paste into any agent"),
    bind(&["^P"], Narrow(Facet::Project), "", "Narrow to a project"),
    bind(&["^G"], Narrow(Facet::Agent), "", "Narrow to an agent"),
    bind(&["^T"], Narrow(Facet::Time), "", "Narrow to a time"),
    bind(&["↓"], Line(Down), "", "Next conversation"),
    bind(&["↑"], Line(Up), "", "Previous conversation"),
    bind(&["PgDn"], Page(Down), "", "Next page"),
    bind(&["PgUp"], Page(Up), "", "Previous page"),
    bind(&["End"], End(Down), "", "Last conversation"),
    bind(&["Home"], End(Up), "", "First conversation"),
    bind(&["Esc"], Back, "back", "Clear the search, or quit"),
    bind(&["F1", "?"], Help, "keys", "Show the keys"),
];

pub const READER: &[Binding] = &[
    bind(&["Enter"], Enter, "fold", "Unfold or fold the step; go into a sub-agent"),
    bind(&["n"], Jump(Down, Landmark::Match), "match", "Next match"),
    bind(&["t", "]"], Jump(Down, Landmark::Turn), "turn", "Next turn"),
    bind(&["f"], Jump(Down, Landmark::Failure), "failure", "Next failure"),
    bind(&["o", "Tab"], Outline, "outline", "Pick a turn from the outline"),
    bind(&["r", "^R"], Resume, "resume", "Resume it in its agent and folder"),
    bind(&["y"], CopyStep, "copy", "Copy the step"),
    bind(&["c"], CopyCommand, "command", "Copy the step's command"),
    bind(&["H", "^Y"], CopyHandoff, "handoff", "Copy a handoff, to paste into any agent"),
    bind(&["/"], Find, "find", "Find other words in this conversation"),
    bind(&["e"], Jump(Down, Landmark::Edit), "edit", "Next edit"),
    bind(&["z"], UnfoldAll, "", "Unfold or fold all steps"),
    bind(&["N"], Jump(Up, Landmark::Match), "", "Previous match"),
    bind(&["T", "["], Jump(Up, Landmark::Turn), "", "Previous turn"),
    bind(&["F"], Jump(Up, Landmark::Failure), "", "Previous failure"),
    bind(&["E"], Jump(Up, Landmark::Edit), "", "Previous edit"),
    bind(&["↓", "j"], Line(Down), "", "Down"),
    bind(&["↑", "k"], Line(Up), "", "Up"),
    bind(&["Space", "PgDn", "^D", "^F"], Page(Down), "", "Next page"),
    bind(&["b", "PgUp", "^U", "^B"], Page(Up), "", "Previous page"),
    bind(&["G", "End"], End(Down), "", "The end"),
    bind(&["g", "Home"], End(Up), "", "The beginning"),
    bind(&["Esc", "q"], Back, "back", "Go back"),
    bind(&["?", "F1"], Help, "keys", "Show the keys"),
];

pub const PICKER: &[Binding] = &[
    bind(&["Enter"], Enter, "choose", ""),
    bind(&["↓"], Line(Down), "", ""),
    bind(&["↑"], Line(Up), "", ""),
    bind(&["PgDn"], Page(Down), "", ""),
    bind(&["PgUp"], Page(Up), "", ""),
    bind(&["End"], End(Down), "", ""),
    bind(&["Home"], End(Up), "", ""),
    bind(&["Esc"], Back, "back", ""),
];

/// While words to find in a conversation are typed.
pub const FIND: &[Binding] =
    &[bind(&["Enter"], Enter, "find", ""), bind(&["Esc"], Back, "back", "")];

pub const EVERYWHERE: &[Binding] = &[
    bind(&["^L"], CatchUp, "", "Catch up with the agents, and redraw"),
    bind(&["^Z"], Suspend, "", "Suspend"),
    bind(&["^C"], Quit, "", "Quit"),
];

pub fn action(bindings: &[Binding], key: &str) -> Option<Action> {
    let mut all = bindings.iter().chain(EVERYWHERE);
    all.find(|binding| binding.keys.contains(&key)).map(|binding| binding.action)
}

/// The key that hints show for an action.
pub fn first_for(bindings: &[Binding], action: Action) -> &'static str {
    bindings.iter().find(|binding| binding.action == action).map_or("", |binding| binding.keys[0])
}

/// The character that a key types. Windows reports AltGr as Ctrl with Alt.
pub fn character(key: KeyEvent) -> Option<char> {
    let KeyCode::Char(character) = key.code else { return None };
    let [control, alt] =
        [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
    (control == alt).then_some(character)
}

/// What the tables call a key. It is empty for one that none of them uses.
pub fn name(key: KeyEvent) -> String {
    match (character(key), key.code) {
        (Some(' '), _) => "Space",
        (Some(character), _) => return character.into(),
        (_, KeyCode::Char(letter)) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return format!("^{}", letter.to_ascii_uppercase());
        }
        (_, KeyCode::Enter) => "Enter",
        (_, KeyCode::Esc) => "Esc",
        (_, KeyCode::Tab) => "Tab",
        (_, KeyCode::Backspace) => "Backspace",
        (_, KeyCode::Delete) => "Delete",
        (_, KeyCode::Up) => "↑",
        (_, KeyCode::Down) => "↓",
        (_, KeyCode::Left) => "←",
        (_, KeyCode::Right) => "→",
        (_, KeyCode::PageUp) => "PgUp",
        (_, KeyCode::PageDown) => "PgDn",
        (_, KeyCode::Home) => "Home",
        (_, KeyCode::End) => "End",
        (_, KeyCode::F(1)) => "F1",
        _ => "",
    }
    .to_owned()
}
