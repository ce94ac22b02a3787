//! Naming a program in a command line, so that it still starts later and from an editor.

use camino::{Utf8Path, Utf8PathBuf};

/// A shell that agents hand hook lines to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    /// `bash` or `sh` on Linux and macOS.
    Posix,
    /// What Devin Local uses on Windows.
    GitBash,
    /// What Cascade uses on Windows.
    PowerShell,
}

impl Shell {
    /// Quotes `word` so that the shell passes it on unchanged.
    pub fn quote(self, word: &str) -> String {
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '/';
        if !word.is_empty() && word.chars().all(plain) {
            return word.to_owned();
        }
        let mut quoted = String::from("'");
        for c in word.chars() {
            match (self, c) {
                // PowerShell takes typographic quotes for plain ones.
                (Self::PowerShell, '\'' | '\u{2018}'..='\u{201b}') => quoted.extend([c, c]),
                (_, '\'') => quoted.push_str(r"'\''"),
                _ => quoted.push(c),
            }
        }
        quoted + "'"
    }

    /// A line that runs a guard: the agent sees the program's exit code, so 2 blocks the action.
    pub fn guard_line(self, program: &str, args: &[&str]) -> String {
        let call = self.call(program, args);
        if self == Self::PowerShell { format!("{call}; exit $LASTEXITCODE") } else { call }
    }

    /// A line that runs an observer: it passes on standard output only, and exits 0 whatever
    /// happens, even when the program is gone.
    pub fn quiet_line(self, program: &str, args: &[&str]) -> String {
        let call = self.call(program, args);
        match self {
            Self::PowerShell => format!("try {{ {call} 2>$null }} catch {{}}; exit 0"),
            Self::Posix | Self::GitBash => format!("{call} 2>/dev/null || true"),
        }
    }

    fn call(self, program: &str, args: &[&str]) -> String {
        let program = match self {
            Self::Posix => self.quote(program),
            Self::GitBash => self.quote(&program.replace('\\', "/")),
            Self::PowerShell => format!("& {}", self.quote(program)),
        };
        args.iter().fold(program, |line, arg| format!("{line} {}", self.quote(arg)))
    }
}

/// A path to the running `program` that is likely to outlive an upgrade.
///
/// Package managers keep each version in a folder of its own, and point a link at the newest.
/// This finds that link in `search_path` (the folders of `PATH`) or in Homebrew's `opt` folder.
pub fn lasting_path(program: &Utf8Path, search_path: &[Utf8PathBuf]) -> Utf8PathBuf {
    let (Ok(real), Some(name)) = (program.canonicalize_utf8(), program.file_name()) else {
        return program.to_owned();
    };
    let homebrew = real.as_str().split_once("/Cellar/").and_then(|(prefix, rest)| {
        let (formula, versioned) = rest.split_once('/')?;
        Some(format!("{prefix}/opt/{formula}/{}", versioned.split_once('/')?.1).into())
    });
    let on_path = search_path.iter().filter(|dir| dir.is_absolute()).map(|dir| dir.join(name));
    homebrew
        .into_iter()
        .chain(on_path)
        .find(|link| *link != real && link.canonicalize_utf8().is_ok_and(|to| to == real))
        .unwrap_or_else(|| program.to_owned())
}

/// A program's name without folder or `.exe`, whichever system wrote the path.
pub(crate) fn name_of(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Whether two POSIX lines differ at most in the folder of the program that they start.
pub(crate) fn same_but_for_folder(a: &str, b: &str) -> bool {
    let (Some(a), Some(b)) = (shlex::split(a), shlex::split(b)) else { return a == b };
    match (a.split_first(), b.split_first()) {
        (Some((a, a_args)), Some((b, b_args))) => name_of(a) == name_of(b) && a_args == b_args,
        _ => false,
    }
}
