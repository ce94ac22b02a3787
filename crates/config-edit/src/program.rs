//! Naming a program in a command line, so that it still starts later and from an editor.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

/// How a program is to be started.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Launch {
    /// Its absolute path: an editor's `PATH` often lacks what the user's shell has.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables to set for it. Their names are letters, digits and underscores.
    pub env: BTreeMap<String, String>,
}

impl Launch {
    /// A launch that sets no variables.
    pub fn new(program: &str, args: &[&str]) -> Self {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        Self { program: program.to_owned(), args, env: BTreeMap::new() }
    }

    /// Adds variables to set for the program.
    #[must_use]
    pub fn with_env(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.env.extend(variables);
        self
    }
}

/// A shell that agents hand hook lines to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "whoever starts a line must know its shell")]
pub enum Shell {
    /// `bash` or `sh` on Linux and macOS.
    Posix,
    /// Git's `bash` on Windows, which needs forward slashes in a program's path.
    GitBash,
    /// PowerShell 5 or later.
    PowerShell,
}

impl Shell {
    /// Quotes `word` so that the shell passes it on unchanged.
    pub fn quote(self, word: &str) -> String {
        // PowerShell splits a bare `-a.b` or `-a:b` in two.
        self.quote_unless_made_of(if self == Self::PowerShell { "_/" } else { "_/-.:" }, word)
    }

    fn quote_unless_made_of(self, signs: &str, word: &str) -> String {
        let plain = |c: char| c.is_ascii_alphanumeric() || signs.contains(c);
        let is_plain = !word.is_empty() && word.chars().all(plain);
        if is_plain { word.to_owned() } else { self.always_quote(word) }
    }

    fn always_quote(self, word: &str) -> String {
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
    pub fn guard_line(self, launch: &Launch) -> String {
        let call = self.call(launch);
        if self == Self::PowerShell { format!("{call}; exit $LASTEXITCODE") } else { call }
    }

    /// A line that runs an observer: it passes on standard output only, and exits 0 whatever
    /// happens, even when the program is gone.
    pub fn quiet_line(self, launch: &Launch) -> String {
        let call = self.call(launch);
        match self {
            Self::PowerShell => format!("try {{ {call} 2>$null }} catch {{}}; exit 0"),
            Self::Posix | Self::GitBash => format!("{call} 2>/dev/null || true"),
        }
    }

    fn call(self, launch: &Launch) -> String {
        // Installed lines are compared as text, so another way of quoting would make them stale.
        let path = |path: &str| self.quote_unless_made_of("_/", path);
        let variables = launch.env.iter().map(|(name, value)| match self {
            Self::PowerShell => format!("$env:{name} = {};", self.always_quote(value)),
            Self::Posix | Self::GitBash => format!("{name}={}", path(value)),
        });
        let program = match self {
            Self::Posix => path(&launch.program),
            Self::GitBash => path(&launch.program.replace('\\', "/")),
            Self::PowerShell => format!("& {}", path(&launch.program)),
        };
        let args = launch.args.iter().map(|arg| self.quote(arg));
        variables.chain([program]).chain(args).collect::<Vec<_>>().join(" ")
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

/// Whether two POSIX lines differ at most in their variables and in the folder of their program.
pub fn same_call(a: &str, b: &str) -> bool {
    let call = |line| {
        let is_variable = |word: &String| {
            word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '\\']))
        };
        let mut words = shlex::split(line)?.into_iter().skip_while(is_variable);
        Some((name_of(&words.next()?).to_owned(), words.collect::<Vec<_>>()))
    };
    a == b || call(a).is_some_and(|a| Some(a) == call(b))
}
