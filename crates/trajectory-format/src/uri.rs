//! The editor's URIs as plain paths.

use percent_encoding::percent_decode_str;

/// The path that a `file:` or `vscode-remote:` URI names, spelled as on the machine that holds
/// the file. Anything else, such as a plain path, is returned as it is.
///
/// ```
/// use trajectory_format::path_from_uri;
///
/// assert_eq!(path_from_uri("file:///home/me/my%20app"), "/home/me/my app");
/// assert_eq!(path_from_uri("file:///c%3A/src/app"), r"c:\src\app");
/// assert_eq!(path_from_uri("/srv/100%25"), "/srv/100%25");
/// ```
pub fn path_from_uri(uri: &str) -> String {
    let Some((scheme, rest)) = uri.split_once(':') else { return uri.to_owned() };
    let remote = scheme.eq_ignore_ascii_case("vscode-remote");
    if !(remote || scheme.eq_ignore_ascii_case("file")) || !rest.starts_with('/') {
        return uri.to_owned();
    }
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    let [host, path] = [host, path].map(|part| percent_decode_str(part).decode_utf8_lossy());
    if starts_with_drive(&host) {
        format!("{host}{path}").replace('/', "\\")
    } else if !(remote || host.is_empty() || host.eq_ignore_ascii_case("localhost")) {
        format!("//{host}{path}").replace('/', "\\")
    } else if let Some(path) = path.strip_prefix('/').filter(|path| starts_with_drive(path)) {
        path.replace('/', "\\")
    } else {
        path.into_owned()
    }
}

fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}
