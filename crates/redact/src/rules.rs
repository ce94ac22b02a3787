//! The built-in rules.

use crate::Finding;

const OPENERS: [(&str, usize, &str); 6] = [
    ("ghp_", 30, "github-token"),
    ("sk-ant-", 30, "anthropic-key"),
    ("sk-proj-", 30, "openai-key"),
    ("AKIA", 16, "aws-access-key"),
    ("PASSWORD=", 4, "password"),
    ("password=", 4, "password"),
];

pub(crate) fn find(text: &str) -> Vec<Finding> {
    let mut found = Vec::new();
    for (opener, least, kind) in OPENERS {
        for (at, _) in text.match_indices(opener) {
            let body = at + opener.len();
            let size = text[body..]
                .bytes()
                .take_while(|b| b.is_ascii_alphanumeric() || b"-_!".contains(b))
                .count();
            if size >= least {
                let start = if opener.ends_with('=') { body } else { at };
                found.push(Finding { span: start..body + size, kind });
            }
        }
    }
    found
}
