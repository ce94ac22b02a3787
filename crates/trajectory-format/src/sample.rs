//! What the two writers of sample files share.

/// An edit as the stretch of the file that its diff covers.
pub(crate) struct Stretch {
    pub(crate) lines_above: usize,
    pub(crate) before: String,
    pub(crate) after: String,
}

/// The longest gap between hunks that is filled, in lines.
const MAX_GAP: usize = 1_000_000;

impl Stretch {
    /// Reads a unified diff, with or without headers. Empty lines fill the gaps between hunks.
    pub(crate) fn of(diff: &str) -> Self {
        let mut stretch = Self { lines_above: 0, before: String::new(), after: String::new() };
        let mut old_lines = None;
        let mut lines = diff.split_inclusive('\n').peekable();
        if diff.starts_with("--- ") {
            lines.nth(1);
        }
        while let Some(mut line) = lines.next() {
            if line.starts_with("@@") {
                let above = lines_above(line).unwrap_or(0).min(MAX_GAP);
                match old_lines {
                    Some(done) => stretch.push_both(&"\n".repeat(above.saturating_sub(done))),
                    None => stretch.lines_above = above,
                }
                old_lines = Some(above);
                continue;
            }
            if lines.next_if(|next| next.starts_with('\\')).is_some() {
                line = line.strip_suffix('\n').unwrap_or(line);
            }
            if let Some(added) = line.strip_prefix('+') {
                stretch.after.push_str(added);
                continue;
            }
            match line.strip_prefix('-') {
                Some(removed) => stretch.before.push_str(removed),
                None => stretch.push_both(line.strip_prefix(' ').unwrap_or(line)),
            }
            old_lines = old_lines.map(|done| done + 1);
        }
        stretch
    }

    /// Both versions of a file that gives the same diff, if one can be made up: empty lines above
    /// the stretch must not show as context.
    pub(crate) fn whole_files(&self) -> Option<[String; 2]> {
        let context = self.before.lines().zip(self.after.lines()).take_while(|(a, b)| a == b);
        (self.lines_above == 0 || context.count() >= crate::diff::CONTEXT)
            .then(|| [&self.before, &self.after].map(|text| "\n".repeat(self.lines_above) + text))
    }

    fn push_both(&mut self, text: &str) {
        self.before.push_str(text);
        self.after.push_str(text);
    }
}

fn lines_above(header: &str) -> Option<usize> {
    let old = header.strip_prefix("@@ -")?.split(' ').next()?;
    let (start, count) = old.split_once(',').unwrap_or((old, "1"));
    Some(start.parse::<usize>().ok()?.saturating_sub(usize::from(count != "0")))
}
