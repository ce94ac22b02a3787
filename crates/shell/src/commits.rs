//! The commits that git reports having made.

/// What git prints of a new commit: `[main 1a2b3c4] Subject`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NewCommit<'a> {
    /// The branch, or words such as `detached HEAD`.
    pub branch: &'a str,
    /// The start of its hash.
    pub hash: &'a str,
    /// The first line of its message.
    pub subject: &'a str,
}

/// The commits that a command's output reports.
pub fn commits(output: &str) -> impl Iterator<Item = NewCommit<'_>> {
    output.lines().filter_map(|line| {
        let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (branch, hash) = place.rsplit_once(' ')?;
        let branch = branch.trim_end_matches(" (root-commit)");
        is_hash(hash).then_some(NewCommit { branch, hash, subject })
    })
}

/// Whether a word can be a commit's hash, whole or shortened.
pub fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
