//! Splits a command line of a POSIX shell, PowerShell or cmd into its simple commands.
//!
//! The record does not say which shell ran a line, and a parser for one refuses the others'
//! lines. This one takes what they have in common, and never fails.

use trajectory_format::ForeignPath;

/// How much of a command line is read, in bytes.
const MAX_LINE: usize = 64 * 1024;

/// How many simple commands of one script are read.
const MAX_COMMANDS: usize = 200;

/// How many levels of `sh -c "…"` are opened.
const MAX_NESTING: u8 = 3;

/// One program with its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SimpleCommand {
    /// The words without quotes and redirections. There is at least one.
    pub words: Vec<String>,
    /// The same words as they were typed, a space apart, without a leading `do` or `then`.
    pub text: String,
    /// Where earlier `cd`s of the line led; empty if there was none.
    pub dir: String,
    /// The files and here-documents that it reads by redirection.
    pub inputs: Vec<String>,
    /// The files that it writes by redirection.
    pub outputs: Vec<String>,
    /// Whether some of what it prints goes to `/dev/null`.
    pub(crate) is_muted: bool,
    pub(crate) then: Operator,
    /// Its redirections from and to files that are no logs, as typed. Text that it is given
    /// stands as `<<…`.
    pub(crate) redirections: String,
    /// The `wsl … bash -c` whose script it is part of; empty if it ran on the machine itself.
    pub(crate) wsl: String,
}

/// What follows a simple command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Operator {
    /// `&&`: a failure ends the line.
    And,
    /// `|`: the exit code is the next command's.
    Pipe,
    /// `;`, `||` or a new line: the exit code is lost.
    Sequence,
    /// `&`: the shell does not wait for it.
    Background,
    /// Nothing.
    #[default]
    End,
}

/// The simple commands of `line`, other than `cd`.
pub(crate) fn parse(line: &str) -> Vec<SimpleCommand> {
    let mut commands = Vec::new();
    parse_into(&line[..line.floor_char_boundary(MAX_LINE)], "", MAX_NESTING, &mut commands);
    commands
}

fn parse_into(line: &str, dir: &str, nesting: u8, commands: &mut Vec<SimpleCommand>) {
    // A `cd` holds until its subshell closes, so there is one folder for each open parenthesis.
    let mut dirs = vec![dir.to_owned()];
    for Part { command, opens, closes } in split(line) {
        let mut dir = dirs.pop().unwrap_or_default();
        dirs.extend(std::iter::repeat_n(dir.clone(), opens));
        let words = &command.words;
        if matches!(&*words[0].to_lowercase(), "cd" | "pushd" | "set-location" | "push-location") {
            dir = ForeignPath::new(&dir).join(words[1..].last().map_or("~", |to| to)).into();
        } else if let Some((shell, script)) = inner_script(words).filter(|_| nesting > 0) {
            let start = commands.len();
            parse_into(&script, &dir, nesting - 1, commands);
            if program_name(&words[0]) == "wsl" {
                commands[start..].iter_mut().for_each(|inner| inner.wsl = shell.join(" "));
            }
            if let Some(last) = commands[start..].last_mut().filter(|it| it.then == Operator::End) {
                last.then = command.then;
                last.outputs.extend(command.outputs);
            }
        } else if commands.len() < MAX_COMMANDS {
            commands.push(SimpleCommand { dir: dir.clone(), ..command });
        }
        dirs.push(dir);
        dirs.truncate(dirs.len().saturating_sub(closes).max(1));
    }
}

/// The words before the script of `bash -c SCRIPT` and the like, also behind `wsl`, and that script.
fn inner_script(words: &[String]) -> Option<(&[String], String)> {
    let is_shell = |word: &String| {
        matches!(&*program_name(word), "sh" | "bash" | "zsh" | "pwsh" | "powershell" | "cmd")
    };
    let is_behind_wsl = program_name(&words[0]) == "wsl" && words.iter().any(is_shell);
    if !is_shell(&words[0]) && !is_behind_wsl {
        return None;
    }
    let flag = words.iter().position(|word| {
        matches!(&*word.to_lowercase(), "-c" | "-lc" | "-ec" | "-ic" | "-command" | "/c")
    })?;
    Some((&words[..=flag], words[flag + 1..].join(" ")))
}

fn program_name(word: &str) -> String {
    file_name(word).to_lowercase().replace(".exe", "")
}

/// The last name of a path in a parsed word, whose slashes all lean forward.
pub(crate) fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// A simple command, with the number of parentheses before and after it.
#[derive(Default)]
struct Part {
    command: SimpleCommand,
    opens: usize,
    closes: usize,
}

fn split(line: &str) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let mut rest = line;
    // A here-document starts on the next line. This is its delimiter and its command's index.
    let mut here_document = None;
    while !rest.is_empty() && parts.len() < MAX_COMMANDS {
        let mut part = Part::default();
        let operator = loop {
            rest = rest.trim_start_matches([' ', '\t', '\r']);
            let continuations = ["\\\n", "\\\r\n", "`\n", "`\r\n"];
            if let Some(after) = continuations.iter().find_map(|it| rest.strip_prefix(it)) {
                rest = after;
            } else if let Some(after) = rest.strip_prefix('(') {
                (rest, part.opens) = (after, part.opens + 1);
            } else if let Some(after) = rest.strip_prefix(')') {
                (rest, part.closes) = (after, part.closes + 1);
            } else if rest.starts_with('#') {
                rest = rest.trim_start_matches(|c| c != '\n');
            } else if let Some((arrows, after)) = redirection(rest) {
                let (target, after) = word(after.trim_start_matches(' '));
                let typed = &rest[..rest.len() - after.len()];
                if arrows.starts_with("<<") {
                    part.command.redirections.push_str(" <<…");
                } else if !typed.starts_with('2') && (arrows == "<" || !is_log(&target)) {
                    part.command.redirections.extend([" ", typed]);
                }
                match (arrows, target.as_str()) {
                    ("<<", _) => here_document = Some((target, parts.len())),
                    (_, "1" | "2") => {}
                    (_, "/dev/null" | "$null" | "nul" | "NUL") => part.command.is_muted = true,
                    ("<" | "<<<", _) => part.command.inputs.push(target),
                    _ => part.command.outputs.push(target),
                }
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
                let typed = &mut part.command.text;
                if matches!(typed.as_str(), "do" | "then" | "else" | "{") {
                    typed.clear();
                } else if !typed.is_empty() {
                    typed.push(' ');
                }
                typed.push_str(&rest[..rest.len() - after.len()]);
                part.command.words.push(text);
                rest = after;
            }
        };
        part.command.then = match operator {
            "&&" => Operator::And,
            "|" | "|&" => Operator::Pipe,
            "&" => Operator::Background,
            _ => Operator::Sequence,
        };
        if !part.command.words.is_empty() {
            parts.push(part);
        }
        if let Some((delimiter, index)) = here_document.take_if(|_| operator == "\n") {
            let (text, after) = split_here_document(rest, &delimiter);
            if let Some(reader) = parts.get_mut(index) {
                reader.command.inputs.push(text.to_owned());
            }
            rest = after;
        }
    }
    if let Some(last) = parts.last_mut().filter(|last| last.command.then != Operator::Background) {
        last.command.then = Operator::End;
    }
    parts
}

/// Whether output that goes to `target` is only put aside.
fn is_log(target: &str) -> bool {
    matches!(target, "1" | "2" | "/dev/null" | "$null" | "nul" | "NUL")
        || target.ends_with(".log")
        || target.contains("/tmp/")
        || target.contains("TMPDIR")
}

/// The lines before the one that is `delimiter`, and what follows that word.
fn split_here_document<'a>(text: &'a str, delimiter: &str) -> (&'a str, &'a str) {
    let delimiter = delimiter.trim_start_matches('-');
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if line.trim() == delimiter {
            return (&text[..at], &text[at + line.trim_end().len()..]);
        }
        at += line.len();
    }
    (text, "")
}

/// The arrows and what follows, if `text` begins with an operator such as `>`, `2>&` or `&>>`.
fn redirection(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix(['1', '2', '&', '*']).unwrap_or(text);
    let after = text.trim_start_matches(['<', '>']);
    let arrows = &text[..text.len() - after.len()];
    (!arrows.is_empty()).then(|| (arrows, after.strip_prefix('&').unwrap_or(after)))
}

/// The words of a [`SimpleCommand::text`], each as it was typed and without its quotes.
pub(crate) fn typed_words(mut text: &str) -> impl Iterator<Item = (&str, String)> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(' ');
        let (plain, after) = word(text);
        let typed = &text[..text.len() - after.len()];
        text = after;
        (!typed.is_empty()).then_some((typed, plain))
    })
}

/// The first word of `text` without its quotes, and the rest.
fn word(text: &str) -> (String, &str) {
    // PowerShell's here-strings hold any quotes.
    for (open, close) in [("@'", "\n'@"), ("@\"", "\n\"@")] {
        if let Some((inside, rest)) = text.strip_prefix(open).and_then(|it| it.split_once(close)) {
            return (inside.to_owned(), rest);
        }
    }
    let mut word = String::new();
    let mut quote = None;
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match (c, quote) {
            ('\\', _) => match rest.as_bytes().get(1).filter(|_| quote != Some('\'')) {
                Some(&next @ (b' ' | b'"' | b'\'' | b';' | b'(' | b')')) => {
                    word.push(next.into());
                    length = 2;
                }
                Some(b'\\') => {
                    word.push_str("//");
                    length = 2;
                }
                // Any other backslash separates the folders of a Windows path.
                _ => word.push('/'),
            },
            _ if Some(c) == quote => quote = None,
            ('(', _) if quote.is_none() || (quote == Some('"') && word.ends_with('$')) => {
                length = substitution_length(rest);
                word.push_str(&rest[..length]);
            }
            (_, Some(_)) => word.push(c),
            ('"' | '\'', None) => quote = Some(c),
            (' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | ')', None) => break,
            _ => word.push(c),
        }
        rest = &rest[length..];
    }
    (word, rest)
}

/// The length of the `(…)` that `text` begins with. Agents pass messages as
/// `"$(cat <<'EOF' … EOF)"`, whose text has quotes and parentheses that need not pair up.
fn substitution_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let mut rest = text;
    while let Some(at) = rest.find(['(', ')', '<', '\'', '"']) {
        let (sign, after) = rest[at..].split_at(1);
        rest = after;
        match sign {
            "(" => depth += 1,
            ")" if depth <= 1 => return text.len() - rest.len(),
            ")" => depth -= 1,
            "<" if let Some((line, body)) = after.split_once('\n')
                && let Some(delimiter) = line.strip_prefix('<') =>
            {
                let delimiter = delimiter.split_whitespace().next().unwrap_or_default();
                rest = split_here_document(body, &delimiter.replace(['\'', '"'], "")).1;
            }
            "<" => {}
            quote => rest = after.split_once(quote).map_or(after, |(_, after)| after),
        }
    }
    text.len()
}
