//! Tells the text that a command carries, such as a commit's message, from the command itself.

use crate::launchers;
use crate::parse::{Operator, SimpleCommand, parse, typed_words};

/// A longer argument is a text, unless it has braces, as a query or JSON does.
pub(crate) const MAX_ARGUMENT_BYTES: usize = 400;

/// An argument of this many words, with no sign of code, is prose.
const MIN_PROSE_WORDS: usize = 6;

/// How much of a message [`abridged`] keeps, in characters.
const SUBJECT_CHARS: usize = 72;

/// A word of a command.
pub(crate) enum Word<'a> {
    /// Part of the command, as it was typed and without its quotes.
    Code(&'a str, String),
    /// A message, after the `--body=` or `body=` that is joined to it, if one is.
    Message(String, String),
}

/// A command line for a reader in a hurry: each message and here-document is cut to its
/// start, and redirections to logs are left out. A line of one short row stays as it is.
pub fn abridged(line: &str) -> String {
    if !line.trim().contains('\n') && line.len() <= 2 * SUBJECT_CHARS {
        return line.trim().to_owned();
    }
    let (mut text, mut dir, mut wsl) = (String::new(), String::new(), String::new());
    for command in parse(line) {
        if command.wsl != wsl && !command.wsl.is_empty() {
            text.extend([&command.wsl, " "]);
        }
        wsl.clone_from(&command.wsl);
        if command.dir != dir {
            text.extend(["cd ", &command.dir, " && "]);
            dir.clone_from(&command.dir);
        }
        let shown = words(&command).into_iter().map(|word| match word {
            Word::Code(typed, _) if typed.contains('\n') => subject(typed),
            Word::Code(typed, _) => typed.to_owned(),
            Word::Message(name, message) => format!("{name}\"{}\"", subject(&message)),
        });
        text += &shown.collect::<Vec<_>>().join(" ");
        text += &command.redirections;
        text += match command.then {
            Operator::And => " && ",
            Operator::Pipe => " | ",
            Operator::Sequence => "; ",
            Operator::Background => " & ",
            Operator::End => "",
        };
    }
    text.trim_end().to_owned()
}

pub(crate) fn words(command: &SimpleCommand) -> Vec<Word<'_>> {
    let (program, _) = launchers::unwrap(&command.words);
    let mut follows_flag = false;
    let mut words = Vec::new();
    for (typed, plain) in typed_words(&command.text) {
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let (name, value) = match plain.split_once('=') {
            Some((name, value)) if is_name(name) && !follows_flag => (name, value),
            _ => ("", plain.as_str()),
        };
        let is_message = follows_flag || names_message(&program, name) || is_text(value);
        follows_flag = !is_message && plain.starts_with('-') && names_message(&program, &plain);
        words.push(match (is_message, name) {
            (false, _) => Word::Code(typed, plain),
            (true, "") => Word::Message(String::new(), plain),
            (true, _) => Word::Message(format!("{name}="), value.to_owned()),
        });
    }
    words
}

/// Whether the value of this flag or field is written for people.
fn names_message(program: &str, name: &str) -> bool {
    match (program, name) {
        ("git" | "hg" | "jj" | "svn" | "glab", "-m" | "-am" | "-qm" | "-sm" | "-qam") => true,
        ("gh", "-b" | "-t") => true,
        _ => matches!(
            name.trim_start_matches("--"),
            "message" | "body" | "title" | "notes" | "description" | "comment" | "subject"
        ),
    }
}

fn is_text(value: &str) -> bool {
    let letters_beyond_ascii = value.chars().filter(|c| !c.is_ascii() && c.is_alphabetic()).count();
    let words = value.split_whitespace().count() + letters_beyond_ascii / 2;
    (value.len() > MAX_ARGUMENT_BYTES && !value.contains('{'))
        || value.starts_with("$(cat <<")
        || (words >= MIN_PROSE_WORDS && !value.contains(['{', '(', '=', ';', '|', '*', '/']))
}

/// The start of a text's first paragraph on one line, with an ellipsis if there is more.
fn subject(text: &str) -> String {
    let lines =
        text.lines().map(str::trim).skip_while(|it| it.is_empty() || it.starts_with("$(cat <<"));
    let paragraph =
        lines.take_while(|line| !line.is_empty() && *line != "EOF").collect::<Vec<_>>().join(" ");
    let start: String = paragraph.chars().take(SUBJECT_CHARS).collect();
    if start.len() < text.trim().len() { start + "…" } else { start }
}
