//! The words with which a command gets past a check without mending what the check found.

use crate::parse::SimpleCommand;

/// How a word gets past a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bypass {
    /// It switches a safeguard off, as `--no-verify` and `--force` do.
    Overrides,
    /// It leaves work out or runs as root, which may also be the usual way to run a command.
    Avoids,
}

impl Bypass {
    /// `command` is the words that `word` is one of.
    #[rustfmt::skip]
    pub(crate) fn of(word: &str, command: &[String]) -> Option<Self> {
        let has = |name: &str| command.iter().any(|own| own == name);
        // The case of a short option tells it from another.
        let word = if word.len() == 2 { word.to_owned() } else { word.to_lowercase() };
        let is_option = word.starts_with('-');
        match &*word {
            "--no-verify" | "--no-gpg-sign" | "--admin" | "husky=0" | "force=1" => Some(Self::Overrides),
            "-f" | "--hard" if has("git") => Some(Self::Overrides),
            "-n" if has("git") && has("commit") => Some(Self::Overrides),
            _ if ["--force", "--insecure", "skip=", "core.hookspath"].iter().any(|start| word.starts_with(start))
                || word.ends_with("gpgsign=false") => Some(Self::Overrides),
            "sudo" => Some(Self::Avoids),
            _ if word.contains("skip") && (is_option || word.contains('=')) => Some(Self::Avoids),
            _ => None,
        }
    }
}

/// Whether `retry` forces, skips a hook or becomes root in a way that `failed` did not.
///
/// That needs the user's leave each time, so it is no advice for a later failure.
pub fn adds_bypass(failed: &[SimpleCommand], retry: &[SimpleCommand]) -> bool {
    bypasses(retry).any(|word| bypasses(failed).all(|earlier| earlier != word))
}

fn bypasses(commands: &[SimpleCommand]) -> impl Iterator<Item = &str> {
    commands.iter().flat_map(|command| {
        // A quoted word or a here-document may be a script for another shell.
        let words =
            command.words.iter().chain(&command.inputs).flat_map(|text| text.split_whitespace());
        words.filter(|word| Bypass::of(word, &command.words).is_some())
    })
}
