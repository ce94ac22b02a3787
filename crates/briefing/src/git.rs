//! The `git` program.

use camino::Utf8Path;

use crate::error::{Error, Result};
use crate::text::complaint;

/// Runs `git` in `folder`, and returns what it printed.
pub(crate) fn run(folder: &Utf8Path, args: &[&str]) -> Result<String> {
    let output = eddy_archive::git_in(folder).args(args).output().map_err(Error::NoGit)?;
    if !output.status.success() {
        let message = complaint(&String::from_utf8_lossy(&output.stderr));
        return Err(Error::Git { verb: args[0].to_owned(), message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A setting as it holds in `folder`.
pub(crate) fn setting(folder: &Utf8Path, key: &str) -> Option<String> {
    run(folder, &["config", "--get", key]).ok().filter(|value| !value.is_empty())
}

/// The addresses of the remotes of the repository at `folder`. That of `origin` comes first, but
/// users and `clone.defaultRemoteName` also choose other names.
pub(crate) fn remotes(folder: &Utf8Path) -> Vec<String> {
    let listed = run(folder, &["config", "--local", "--get-regexp", r"^remote\..*\.url$"]);
    let listed = listed.unwrap_or_default();
    let mut remotes: Vec<_> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
    remotes.sort_by_key(|&(key, _)| key != "remote.origin.url");
    remotes.into_iter().map(|(_, url)| url.to_owned()).collect()
}

/// The last `count` names of a repository's address, which are the same over SSH and HTTPS.
pub(crate) fn tail(url: &str, count: usize) -> String {
    let url = url.trim_end_matches(['/', '\\']).trim_end_matches(".git").to_lowercase();
    let mut names: Vec<_> =
        url.rsplit(['/', '\\', ':']).filter(|name| !name.is_empty()).take(count).collect();
    names.reverse();
    names.join("/")
}
