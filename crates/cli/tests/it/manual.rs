//! The manual agrees with the program, and its links lead somewhere.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::Home;

const FILTERS: &str = "--project --agent --since --until";
const GLOBAL_FLAGS: [&str; 3] = ["--json", "--demo", "--help"];

fn root() -> Utf8PathBuf {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(page: &Utf8Path) -> String {
    fs::read_to_string(page).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<Utf8PathBuf> {
    let folders = [root(), root().join("docs")];
    let entries = folders.iter().flat_map(|folder| folder.read_dir_utf8().unwrap());
    let files = entries.map(|entry| entry.unwrap().into_path());
    files.filter(|file| file.extension() == Some("md")).collect()
}

/// Each piece of `text` that stands between `start` and the next `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).filter_map(move |rest| Some(rest.split_once(end)?.0))
}

/// The anchor that GitHub gives a heading.
fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

fn flags_in(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    words.filter(|word| word.starts_with("--") && !GLOBAL_FLAGS.contains(word)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages() {
        for link in between(&read(&page), "](", ")").filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page} links to {link}");
            if !anchor.is_empty() {
                let is_heading = |line: &str| line.starts_with('#') && anchor_of(line) == anchor;
                assert!(read(&target).lines().any(is_heading), "{page} links to {link}");
            }
        }
    }
}

#[test]
fn the_table_of_commands_has_every_command_and_flag() {
    let (home, page) = (Home::new(), read(&root().join("docs/commands.md")));
    let table = between(&page, "## Commands\n", "\n## ").next().unwrap();
    let mut documented = BTreeSet::from(["help"]);
    for row in table.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split(" | ").collect();
        let flags = cells[2].replace("Filters", FILTERS);
        for usage in cells[0].split('`').skip(1).step_by(2) {
            let is_name = |word: &&str| word.chars().all(|c| c.is_ascii_lowercase());
            let command: Vec<_> = usage.split(' ').take_while(is_name).collect();
            let help = home.text(&[&command[..], &["-h"]].concat());
            // A flag's description follows two spaces, and may name other flags.
            let options = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
            let real: Vec<_> = options.filter_map(|line| line.split("  ").next()).collect();
            assert_eq!(flags_in(&flags), flags_in(&real.join(" ")), "{usage}");
            documented.insert(command[0]);
        }
    }
    let help = home.text(&["-h"]);
    let list = between(&help, "Commands:\n", "\n\n").next().unwrap();
    let entries = list.lines().filter(|line| !line.starts_with("   "));
    assert_eq!(documented, entries.filter_map(|line| line.split_whitespace().next()).collect());
}

/// In an example, `…` stands for any text that is left out.
#[cfg(unix)]
#[test]
fn the_demo_prints_what_the_examples_show() {
    let (home, mut examples) = (Home::new(), 0);
    for page in pages() {
        for example in between(&read(&page), "```console\n$ eddy --demo", "```") {
            let (line, shown) = example.split_once('\n').unwrap();
            let mut args = vec!["--demo"];
            for (index, part) in line.split('\'').enumerate() {
                if index % 2 == 1 {
                    args.push(part);
                } else {
                    args.extend(part.split_whitespace());
                }
            }
            let printed = home.text(&args);
            let mut rest = printed.as_str();
            for piece in shown.split('…').map(str::trim) {
                let Some((_, after)) = rest.split_once(piece) else {
                    panic!("{page} shows {piece:?}, but eddy{line} prints:\n{printed}");
                };
                rest = after;
            }
            examples += 1;
        }
    }
    assert!(examples > 0);
}
