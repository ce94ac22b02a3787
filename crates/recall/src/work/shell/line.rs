//! Splits a command line of a POSIX shell, PowerShell or cmd into its simple commands.

use super::{is_one_of, path};

/// How much of a command line is read, in bytes. What lies beyond is a script's or a file's text.
const MAX_LINE: usize = 4096;

/// How many levels of `sh -c "…"` are opened.
const MAX_NESTING: u8 = 3;

/// What follows a simple command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Then {
    /// `&&`: a failure ends the line.
    And,
    /// `|`: the exit code is the next command's.
    Pipe,
    /// `;`, `||`, `&` or a new line: the exit code is lost.
    Regardless,
    /// Nothing.
    End,
}

/// One program with its arguments.
#[derive(Debug)]
pub struct Simple {
    /// Without quotes and redirections.
    pub words: Vec<String>,
    /// Where earlier `cd`s of the line led.
    pub dir: String,
    /// What follows it.
    pub then: Then,
    /// Whether it reads or writes a file, or a here-document, by redirection.
    pub redirected: bool,
}

/// The simple commands of `line`, other than `cd`.
pub fn parse(line: &str) -> Vec<Simple> {
    let mut commands = Vec::new();
    parse_into(&line[..line.floor_char_boundary(MAX_LINE)], "", MAX_NESTING, &mut commands);
    commands
}

fn parse_into(line: &str, dir: &str, nesting: u8, commands: &mut Vec<Simple>) {
    let mut dirs = vec![dir.to_owned()];
    let mut parts = split(line);
    if let Some(last) = parts.last_mut().filter(|last| !last.in_background) {
        last.then = Then::End;
    }
    for Part { words, opens, closes, then, redirected, .. } in parts {
        let mut dir = dirs.pop().unwrap_or_default();
        dirs.extend(std::iter::repeat_n(dir.clone(), opens));
        if is_one_of(&words[0].to_lowercase(), "cd|pushd|set-location") {
            dir = path::join(&dir, words.get(1..).and_then(<[_]>::last).map_or("~", |to| to));
        } else if let Some(script) = inner_script(&words).filter(|_| nesting > 0) {
            parse_into(&script, &dir, nesting - 1, commands);
            if let Some(last) = commands.last_mut().filter(|last| last.then == Then::End) {
                last.then = then;
            }
        } else {
            commands.push(Simple { words, dir: dir.clone(), then, redirected });
        }
        dirs.push(dir);
        dirs.truncate(dirs.len().saturating_sub(closes).max(1));
    }
}

fn inner_script(words: &[String]) -> Option<String> {
    let shell = words[0].rsplit('/').next()?.to_lowercase();
    if !is_one_of(shell.trim_end_matches(".exe"), "sh|bash|zsh|pwsh|powershell|cmd") {
        return None;
    }
    let flag =
        words.iter().position(|word| is_one_of(&word.to_lowercase(), "-c|-lc|-ec|-command|/c"))?;
    Some(words[flag + 1..].join(" "))
}

struct Part {
    words: Vec<String>,
    /// Parentheses before and after.
    opens: usize,
    closes: usize,
    then: Then,
    in_background: bool,
    redirected: bool,
}

fn split(line: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut rest = line;
    let mut here_document = None;
    while !rest.is_empty() {
        let mut part = Part {
            words: Vec::new(),
            opens: 0,
            closes: 0,
            then: Then::End,
            in_background: false,
            redirected: false,
        };
        let operator = loop {
            rest = rest.trim_start_matches([' ', '\t', '\r']);
            if let Some(after) = rest.strip_prefix("\\\n") {
                rest = after;
            } else if let Some(after) = rest.strip_prefix('(') {
                (rest, part.opens) = (after, part.opens + 1);
            } else if let Some(after) = rest.strip_prefix(')') {
                (rest, part.closes) = (after, part.closes + 1);
            } else if rest.starts_with('#') {
                rest = rest.trim_start_matches(|c| c != '\n');
            } else if let Some(after) = redirection(rest) {
                let (target, after) = word(after.trim_start_matches(' '));
                if rest.starts_with("<<") && !rest.starts_with("<<<") {
                    here_document = Some(target.trim_start_matches('-').to_owned());
                }
                part.redirected |= !is_one_of(&target, "1|2|/dev/null|$null|nul|NUL");
                rest = after;
            } else if let Some(operator) =
                ["&&", "||", "|&", "|", ";", "&", "\n"].into_iter().find(|op| rest.starts_with(op))
            {
                rest = &rest[operator.len()..];
                break operator;
            } else if rest.is_empty() {
                break "";
            } else {
                let (text, after) = word(rest);
                part.words.push(text);
                rest = after;
            }
        };
        if let Some(end) = here_document.take_if(|_| operator == "\n") {
            rest = rest.split_once(&format!("\n{end}")).map_or("", |(_, after)| after);
        }
        part.in_background = operator == "&";
        part.then = match operator {
            "&&" => Then::And,
            "|" | "|&" => Then::Pipe,
            _ => Then::Regardless,
        };
        if !part.words.is_empty() {
            parts.push(part);
        }
    }
    parts
}

/// What follows the operator, if `text` begins with one such as `>`, `2>&` or `&>>`.
fn redirection(text: &str) -> Option<&str> {
    let arrows = text.strip_prefix(['1', '2', '&', '*']).unwrap_or(text);
    let after = arrows.trim_start_matches(['<', '>']);
    (after.len() < arrows.len()).then(|| after.strip_prefix('&').unwrap_or(after))
}

/// The first word of `text` without its quotes, and the rest.
fn word(text: &str) -> (String, &str) {
    let mut word = String::new();
    let mut closer = None;
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match (c, closer) {
            // Any other backslash parts the folders of a Windows path.
            ('\\', _) => {
                word.push(chars.next_if(|(_, c)| " \"';".contains(*c)).map_or('/', |(_, c)| c))
            }
            (_, Some(end)) if c == end => closer = None,
            (_, Some(_)) => word.push(c),
            ('"' | '\'', None) => closer = Some(c),
            ('(', None) => closer = Some(')'),
            (' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | ')', None) => {
                return (word, &text[at..]);
            }
            _ => word.push(c),
        }
    }
    (word, "")
}
