//! Diffs that an agent has already made.

use trajectory_format::Options;
use trajectory_format::diff::{self, Replacement};

/// A unified diff from lines that start with `@@`, `+`, `-` or a space.
///
/// The signs can hide a secret of several lines from the filter, so it is shown the two sides
/// of each hunk. Numbered hunks in which it finds nothing stay as they are.
pub fn unified(path: &str, hunks: &str, options: &Options) -> String {
    let mut sides = vec![(String::new(), String::new())];
    for line in hunks.split_inclusive('\n') {
        if line.starts_with("@@") {
            sides.push(Default::default());
        } else if let Some((old, new)) = sides.last_mut() {
            match line.as_bytes()[0] {
                b'-' => old.push_str(&line[1..]),
                b'+' => new.push_str(&line[1..]),
                b' ' | b'\r' | b'\n' => {
                    let shared = line.strip_prefix(' ').unwrap_or(line);
                    old.push_str(shared);
                    new.push_str(shared);
                }
                _ => {}
            }
        }
    }
    let is_clean = |text: &str| options.apply(text) == text;
    if hunks.starts_with("@@ -") && sides.iter().all(|(old, new)| is_clean(old) && is_clean(new)) {
        return diff::with_header(path, hunks);
    }
    let pieces: Vec<_> =
        sides.iter().map(|(old, new)| Replacement { old, new, all: false }).collect();
    diff::replaced(path, None, &pieces, options)
}
