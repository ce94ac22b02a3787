//! Finds the folder behind a slug, the name that Cursor makes of a project's path.
//!
//! A slug has lost the separators, dots and spaces, so a folder can only be recognised by it.

use camino::Utf8PathBuf;
use trajectory_format::builder::Builder;
use trajectory_format::{Body, ForeignPath};

const MAX_PATH_BYTES: usize = 4096;
const MAX_LISTINGS: usize = 64;

/// The folder with this slug around a path that a tool was given.
pub fn among_paths(slug: &str, builder: &mut Builder) -> Option<String> {
    let slug = words(slug);
    (0..builder.next_slot()).find_map(|slot| {
        let path = match &builder.steps(slot).first()?.body {
            Body::Command(command) => command.cwd.as_ref()?,
            Body::Edit(edit) => &edit.path,
            Body::Read(read) => &read.path,
            Body::Search(search) => &search.target,
            _ => return None,
        };
        let path = Some(path).filter(|path| path.len() <= MAX_PATH_BYTES)?;
        let mut around = std::iter::successors(Some(ForeignPath::new(path)), ForeignPath::parent);
        around.find(|it| it.is_absolute() && words(it.as_str()) == slug).map(String::from)
    })
}

/// The folder on this machine that has this slug, unless several have.
pub fn on_disk(slug: &str) -> Option<String> {
    let slug = words(slug);
    let root = match cfg!(windows) {
        true => format!("{}:\\", slug.split_once('-')?.0),
        false => "/".to_owned(),
    };
    let (mut open, mut found) = (vec![Utf8PathBuf::from(root)], Vec::new());
    for _ in 0..MAX_LISTINGS {
        let Some(folder) = open.pop() else { break };
        let above = words(folder.as_str());
        for entry in eddy_files::entries(&folder) {
            let own = words(entry.path().as_str());
            if own != above && slug.starts_with(&own) && entry.path().is_dir() {
                let list = if own == slug { &mut found } else { &mut open };
                list.push(entry.into_path());
            }
        }
    }
    found.pop().filter(|_| found.is_empty()).map(String::from)
}

/// The runs of letters and digits in lower case, each followed by a hyphen.
fn words(text: &str) -> String {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    runs.map(|run| run.to_lowercase() + "-").collect()
}
