//! The ways a transcript carries a text, and the check that its secret is gone in each.

use eddy_redact::Redactor;

/// A word after the text, which a finding must not reach.
const WITNESS: &str = "afterwards";

/// `text` in every carrier. The brackets around its secret stay as they are.
pub fn carried(text: &str) -> Vec<String> {
    let text = format!("it printed\n{text}\n{WITNESS} it stopped");
    let lines = |decorate: fn(usize, &str) -> String| {
        text.lines()
            .zip(8..)
            .map(|(line, number)| decorate(number, line) + "\n")
            .collect::<String>()
    };
    let json = |text: &str| serde_json::Value::from(text).to_string();
    let percent = |space: &str| {
        let encode = |c: char| match c {
            ' ' => space.to_owned(),
            _ if c.is_ascii_alphanumeric() || "-_.~⟦⟧".contains(c) => c.to_string(),
            _ => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
        };
        text.chars().map(encode).collect::<String>()
    };
    let coloured = lines(|_, line| format!("\x1b[1;33m{line}\x1b[0m"));
    vec![
        lines(|_, line| format!("+{line}")),
        lines(|_, line| format!("-{line}")),
        lines(|number, line| format!("{number:6}\t{line}")),
        lines(|number, line| format!("2026-05-04T09:30:{number:02}Z WARN [api] {line}")),
        text.replace('\n', "\r\n"),
        text.replacen('\n', "，输出是", 1)
            .replace(&format!("\n{WITNESS}"), &format!("。然后{WITNESS}")),
        text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;"),
        json(&text),
        json(&json(&text)),
        json(&coloured),
        percent("%20"),
        percent("+"),
        coloured,
        text,
    ]
}

/// The carried forms of `marked` in which a part of the secret is left, or the witness is lost.
pub fn failures(marked: &str) -> Vec<String> {
    let check = |marked: String| {
        let [before, secret, after] = marked.split(['⟦', '⟧']).collect::<Vec<_>>()[..] else {
            panic!("{marked:?} must mark one secret");
        };
        let text = [before, secret, after].concat();
        let found = Redactor::new().find(&text);
        let is_removed = |at| found.iter().any(|finding| finding.span.contains(&at));
        // Punctuation at the very end cannot be told from that of the sentence.
        let body = secret.trim_end_matches(['.', '=']).trim_end_matches("%3D");
        let is_gone = (before.len()..before.len() + body.len()).all(is_removed);
        let output = Redactor::new().redact(&text);
        (!is_gone || !output.contains(WITNESS)).then(|| output.into_owned())
    };
    carried(marked).into_iter().filter_map(check).collect()
}
