//! Files as agents show them to a model, with a number before each line.

/// The text of a numbered listing, with its first and last number. One of `separators` stands
/// between a number and its line.
pub fn without_line_numbers(listing: &str, separators: &[&str]) -> Option<(String, (u32, u32))> {
    let mut content = String::with_capacity(listing.len());
    let mut range = None;
    for line in listing.split_inclusive('\n') {
        let numbered = line.trim_start_matches(' ');
        let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
        let text = separators.iter().find_map(|separator| rest.strip_prefix(separator));
        match (numbered[..numbered.len() - rest.len()].parse(), text) {
            (Ok(number), Some(text)) => {
                range.get_or_insert((number, number)).1 = number;
                content.push_str(text);
            }
            _ => content.push_str(line),
        }
    }
    Some((content, range?))
}
