//! Lays sections of lines out in a given number of bytes.

/// A heading and its lines, the most important first.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Section {
    /// What the lines are.
    pub heading: &'static str,
    /// One item each.
    pub lines: Vec<String>,
    /// How many lines it gets before any section gets more than its own share.
    #[serde(skip)]
    share: usize,
}

impl Section {
    pub(crate) fn new(
        heading: &'static str,
        share: usize,
        lines: impl IntoIterator<Item = String>,
    ) -> Self {
        Self { heading, lines: lines.into_iter().collect(), share }
    }
}

/// Room for a line that says how many were left out.
const MORE_BYTES: usize = "- (99999 more)\n".len();

/// `title` and the sections, in at most `room` bytes. A line is shown whole or not at all.
///
/// Every section gets one line first, then its share, then what room is left; each time in order.
pub(crate) fn lay_out(title: &str, sections: &[Section], room: usize) -> String {
    let mut left = room.saturating_sub(title.len() + 1);
    let mut shown = vec![0; sections.len()];
    let rounds: [fn(&Section) -> usize; 3] = [|_| 1, |section| section.share, |_| usize::MAX];
    for limit in rounds {
        for (section, count) in sections.iter().zip(&mut shown) {
            for line in section.lines.iter().take(limit(section)).skip(*count) {
                let opening = if *count == 0 {
                    section.heading.len() + "\n## \n".len() + MORE_BYTES
                } else {
                    0
                };
                let Some(rest) = left.checked_sub(opening + line.len() + "- \n".len()) else {
                    break;
                };
                (left, *count) = (rest, *count + 1);
            }
        }
    }
    let mut page = format!("{title}\n");
    for (section, count) in sections.iter().zip(shown).filter(|&(_, count)| count > 0) {
        page.extend(["\n## ", section.heading, "\n"]);
        for line in &section.lines[..count] {
            page.extend(["- ", line, "\n"]);
        }
        if count < section.lines.len() {
            page += &format!("- ({} more)\n", section.lines.len() - count);
        }
    }
    page
}
