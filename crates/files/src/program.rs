//! Finds and starts the programs that users name, which takes more care on Windows.

use std::path::{Path, PathBuf};
use std::process::Command;

/// With `/S`, `cmd` takes off the outer quotes of the line and leaves the inner ones. `/D` keeps
/// the user's start-up commands from printing.
const SHELL: &[&str] = if cfg!(windows) { &["cmd", "/D", "/S", "/C"] } else { &["sh", "-c"] };

/// What Windows can start, in the order in which `cmd` tries them.
const EXTENSIONS: [&str; 4] = ["com", "exe", "bat", "cmd"];

/// The words that have the system's shell run `line`, when they are given to [`command`].
pub fn shell_words(line: &str) -> Vec<String> {
    SHELL.iter().chain([&line]).map(|&word| word.to_owned()).collect()
}

/// A command for a program and its arguments, each of which arrives as it is.
///
/// The standard library escapes the arguments of a `.cmd` or `.bat` file for `cmd`, and refuses
/// to start it with one that holds a line break.
pub fn command(program: &str, args: &[String]) -> Command {
    let mut command = Command::new(program);
    #[cfg(windows)]
    if let Some((line, flags)) = args.split_last()
        && flags == &SHELL[1..]
        && Path::new(program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case(SHELL[0]))
    {
        // `cmd` does not read the `\"` with which quotes are escaped for other programs.
        std::os::windows::process::CommandExt::raw_arg(command.args(flags), format!("\"{line}\""));
        return command;
    }
    command.args(args);
    command
}

/// The file that Windows' shells start for a name without its extension, such as the `claude.cmd`
/// that npm installs. [`Command`] finds only `.exe` files.
///
/// The current folder may be anybody's project, so no relative folder is searched.
pub fn find_with_extension(
    name: &str,
    search_path: impl IntoIterator<Item = PathBuf>,
) -> Option<PathBuf> {
    let in_folder = |path: PathBuf| {
        EXTENSIONS.iter().map(|it| path.with_added_extension(it)).find(|file| file.is_file())
    };
    if Path::new(name).is_absolute() {
        return in_folder(name.into());
    }
    if name.contains(['/', '\\', ':']) {
        return None;
    }
    let mut folders = search_path.into_iter().filter(|folder| folder.is_absolute());
    folders.find_map(|folder| in_folder(folder.join(name)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_name_is_found_in_the_first_folder_that_has_it_with_an_extension() {
        let top = tempfile::tempdir().unwrap();
        for file in ["npm/tool", "npm/tool.cmd", "npm/v1.2.cmd", "bin/tool.exe", "bin/tool.cmd"] {
            fs::create_dir_all(top.path().join(&file[..3])).unwrap();
            fs::write(top.path().join(file), "").unwrap();
        }
        let [npm, bin] = ["npm", "bin"].map(|name| top.path().join(name));
        let find = |name: &str| find_with_extension(name, [npm.clone(), bin.clone()]);
        assert_eq!(find("tool"), Some(npm.join("tool.cmd")));
        assert_eq!(find("v1.2"), Some(npm.join("v1.2.cmd")));
        assert_eq!(find(bin.join("tool").to_str().unwrap()), Some(bin.join("tool.exe")));
        assert_eq!((find("other"), find("../bin/tool")), (None, None));
    }

    #[test]
    fn a_line_for_the_shell_keeps_its_quotes() {
        let words = shell_words(r#"echo "a & b"&& echo "c""#);
        let output = command(&words[0], &words[1..]).output().unwrap().stdout;
        // The `echo` of `cmd` prints the quotes too.
        let expected = if cfg!(windows) { "\"a & b\"\r\n\"c\"\r\n" } else { "a & b\nc\n" };
        assert_eq!(String::from_utf8_lossy(&output), expected);
    }
}
