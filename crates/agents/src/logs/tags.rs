//! The XML-like tags in which agents wrap what they add to a message.

/// What stands between the first `<tag>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// The name of the tag that `text` starts with.
pub fn opening(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix('<')?;
    rest.find(['>', ' ', '\n']).map(|end| &rest[..end])
}

/// `text` without the elements of these names at its start and end, where agents put them. One
/// in the middle is being talked about, and stays.
pub fn strip<'a>(mut text: &'a str, tags: &[&str]) -> &'a str {
    while let Some(tag) = opening(text).filter(|tag| tags.contains(tag))
        && let Some((_, rest)) = text.split_once(&format!("</{tag}>"))
    {
        text = rest.trim_start_matches(['\r', '\n']);
    }
    while let Some((rest, tag)) =
        text.trim_end().strip_suffix('>').and_then(|t| t.rsplit_once("</"))
        && tags.contains(&tag)
        && let Some((before, _)) = rest.rsplit_once(&format!("<{tag}>"))
    {
        text = before.trim_end_matches(['\r', '\n']);
    }
    text
}

/// Whether all of `text` stands between one tag and its end.
pub fn is_one_element(text: &str) -> bool {
    opening(text).is_some_and(|tag| text.trim_end().ends_with(&format!("</{tag}>")))
}
