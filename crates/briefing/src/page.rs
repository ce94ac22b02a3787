//! Lays sections of lines out in a given number of bytes.

/// A heading and its lines, the most important first.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Section {
    /// What the lines are.
    pub heading: &'static str,
    /// One item each.
    pub lines: Vec<String>,
}

impl Section {
    pub(crate) fn new(
        heading: &'static str,
        lines: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        Self { heading, lines: lines.into_iter().map(|line| line.to_string()).collect() }
    }
}

/// `title` and the sections, in at most `room` bytes. A line is shown whole or not at all.
///
/// Every section gets one line first, then its second, and so on; each time in order.
pub(crate) fn lay_out(title: &str, sections: &[Section], room: usize) -> String {
    let mut left = room.saturating_sub(title.len() + 1);
    let mut shown = vec![Vec::new(); sections.len()];
    let longest = sections.iter().map(|section| section.lines.len()).max();
    for index in 0..longest.unwrap_or(0) {
        for (section, lines) in sections.iter().zip(&mut shown) {
            let Some(line) = section.lines.get(index) else { continue };
            let opening =
                if lines.is_empty() { section.heading.len() + "\n## \n".len() } else { 0 };
            if let Some(rest) = left.checked_sub(opening + line.len() + "- \n".len()) {
                left = rest;
                lines.push(line);
            }
        }
    }
    let mut page = format!("{title}\n");
    for (section, lines) in sections.iter().zip(shown).filter(|(_, lines)| !lines.is_empty()) {
        page.extend(["\n## ", section.heading, "\n"]);
        for line in lines {
            page.extend(["- ", line, "\n"]);
        }
    }
    page
}
