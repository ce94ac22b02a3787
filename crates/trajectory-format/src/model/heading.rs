//! A heading for a conversation that records no title.

use super::step::{Body, Origin, Step};

/// The longest heading, in characters.
const MAX_CHARS: usize = 80;
/// A later prompt that is shorter than this, in bytes, is likely a mere "yes, go on".
const MIN_LATER_BYTES: usize = 24;
/// A first prompt of one word that is no longer than this is likely a greeting.
const MAX_GREETING_BYTES: usize = 5;

/// The first line of a prompt that says what the conversation is about. Empty without a prompt.
pub(super) fn of(steps: &[Step]) -> String {
    let prompts = steps.iter().filter_map(|step| match &step.body {
        Body::Prompt { text } => Some((step, text.as_str())),
        _ => None,
    });
    let Some((_, first)) = prompts.clone().next() else { return String::new() };
    let mut topics = prompts
        .filter(|(step, _)| !step.side_branch)
        .filter_map(|(step, text)| topic(text, step.origin));
    let reply = || {
        steps.iter().find_map(|step| match &step.body {
            Body::Reply { text } => topic(text, Origin::Program),
            _ => None,
        })
    };
    let opening = topics.next();
    let mut later = || topics.find(|line| line.len() >= MIN_LATER_BYTES);
    let line = match opening {
        Some(command) if is_bare_command(command) => match later().or_else(reply) {
            Some(topic) => format!("{command}: {topic}"),
            None => command.to_owned(),
        },
        Some(word) if word.len() <= MAX_GREETING_BYTES => later().unwrap_or(word).to_owned(),
        Some(line) => line.to_owned(),
        None => reply().or(first.trim().lines().next()).unwrap_or_default().to_owned(),
    };
    let line = with_bare_link(line);
    match line.char_indices().nth(MAX_CHARS) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line,
    }
}

fn topic(text: &str, origin: Origin) -> Option<&str> {
    let text = text.trim_start();
    let is_json = text.starts_with('{') || text.starts_with("[{") || text.starts_with("[\n");
    let mut lines = text.lines().map(str::trim).filter(|line| {
        let is_data = is_json && line.starts_with(['{', '}', '[', ']', '"']);
        line.contains(char::is_alphanumeric) && !is_data && !is_markup(line)
    });
    match origin {
        Origin::Typed => lines.next(),
        // The first line only hands the plan over.
        Origin::Plan => {
            let title = lines.nth(1)?.trim_start_matches('#').trim_start();
            Some(title.strip_prefix("Plan: ").unwrap_or(title))
        }
        // Programs open with ids and labels.
        Origin::Program => lines.map(without_markup).find(|line| line.split(' ').nth(2).is_some()),
    }
}

/// Whether a line is only a tag, the edge of a block of code, or a rule.
fn is_markup(line: &str) -> bool {
    let is_tag = line.starts_with('<') && line.find('>') == Some(line.len() - 1);
    is_tag || line.starts_with("```") || (line.starts_with("---") && line.ends_with("---"))
}

/// A line without the signs of a heading, or the element around it.
fn without_markup(line: &str) -> &str {
    let inside = line.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    let line =
        inside.map_or(line, |(_, text)| text.rsplit_once("</").map_or(text, |(text, _)| text));
    line.trim_start_matches('#').trim()
}

fn is_bare_command(line: &str) -> bool {
    line.strip_prefix('/').is_some_and(|name| !name.contains(['/', ' ']))
}

/// Some apps turn a pasted address into `[address](address)`, which would fill the heading.
fn with_bare_link(line: String) -> String {
    let link = line.split_once("[http").and_then(|(_, rest)| rest.split_once(']'));
    match link {
        Some((rest, _)) => {
            line.replace(&format!("[http{rest}](http{rest})"), &format!("http{rest}"))
        }
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn says_what_the_conversation_is_about() {
        use Origin::{Plan, Program, Typed};
        let later = "Why are the totals a cent off?";
        for (origin, first, second, heading) in [
            (Typed, "\n Fix the cart \nIt is slow.", later, "Fix the cart"),
            (Typed, "<b>Why</b> is this bold?", later, "<b>Why</b> is this bold?"),
            (Plan, "Carry out this plan:\n\n# Plan: Round totals\nSteps", later, "Round totals"),
            (Typed, "/status", later, "/status: Why are the totals a cent off?"),
            (Typed, "/status", "yes", "/status: Two tasks are open."),
            (Typed, "/review total.rs", later, "/review total.rs"),
            (Typed, "/srv/shop", later, "/srv/shop"),
            (Typed, "hi", later, later),
            (Typed, "hi", "ok", "hi"),
            (Typed, "<task>\nRound totals\n</task>", later, "Round totals"),
            (Typed, "{\n  \"total\": 1\n}\nWhy is it 1?", later, "Why is it 1?"),
            (Typed, "{\"total\": 1}", "?", "Two tasks are open."),
            (
                Program,
                "<job>\n<id>7</id>\n<input>Check the build</input>",
                later,
                "Check the build",
            ),
            (Typed, "See [http://a.test/1](http://a.test/1).", later, "See http://a.test/1."),
        ] {
            let prompt = |text: &str| Step::new(Body::Prompt { text: text.into() });
            let reply = Step::new(Body::Reply { text: "# Status\nTwo tasks are open.".into() });
            assert_eq!(of(&[Step { origin, ..prompt(first) }, reply, prompt(second)]), heading);
        }
    }
}
