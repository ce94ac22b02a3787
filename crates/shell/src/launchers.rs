//! Finds the program that a command really runs, behind variables, launchers and interpreters.

use crate::parse::file_name;

/// The usual name of the program and its arguments.
///
/// An inline script is the program `eval`, and a command that only sets variables is `set`.
pub(crate) fn unwrap(all: &[String]) -> (String, &[String]) {
    let mut words = all;
    while let Some((first, rest)) = words.split_first() {
        let program = usual_name(first);
        let verb = rest.first().map_or("", String::as_str);
        words = match (program.as_str(), verb) {
            // PowerShell's `$name = COMMAND`, and the definition of a function.
            _ if verb == "=" || first.ends_with("()") => break,
            _ if first.contains('=') => rest,
            ("command", "-v" | "-V") => return ("which".to_owned(), rest),
            ("mise" | "fnm" | "asdf" | "direnv", "x" | "exec") => {
                let dashes = rest.iter().position(|word| word == "--");
                past_flags(&rest[dashes.unwrap_or(0) + 1..])
            }
            ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "conda" | "pixi", "run")
            | ("coverage" | "rustup", "run")
            | ("bundle" | "npm", "exec" | "dlx")
            | ("rtk", "proxy") => past_flags(&rest[1..]),
            _ if is_launcher(&program) && !rest.is_empty() => past_flags(rest),
            _ if let Some(inside) = in_container(&program, rest) => inside,
            ("node", "--run") => return ("npm".to_owned(), &rest[1..]),
            ("npm", "-e" | "--eval") => return ("eval".to_owned(), words),
            (_, "--test" | "--version") => return (program, rest),
            _ if is_interpreter(&program) => {
                let is_inline = |flag: &String| {
                    matches!(flag.as_str(), "-" | "-c" | "-e" | "-p" | "-r" | "-pe" | "--eval")
                };
                match rest.iter().position(|word| !word.starts_with('-')) {
                    Some(script) if !rest[..script].iter().any(is_inline) => &rest[script..],
                    _ => return ("eval".to_owned(), words),
                }
            }
            _ => return (program, rest),
        };
    }
    ("set".to_owned(), all)
}

/// Whether a program runs the rest of its line.
#[rustfmt::skip]
fn is_launcher(program: &str) -> bool {
    matches!(program,
        "sudo" | "time" | "timeout" | "gtimeout" | "env" | "nice" | "nohup" | "exec" | "command"
        | "npx" | "bunx" | "pnpx" | "uvx" | "corepack" | "xvfb-run" | "cross-env" | "dotenv"
        | "stdbuf" | "fvm" | "rtk" | "wsl" | "do" | "then" | "else" | "{")
}

#[rustfmt::skip]
fn is_interpreter(program: &str) -> bool {
    matches!(program,
        "python" | "node" | "ruby" | "php" | "perl" | "bash" | "sh" | "zsh" | "pwsh" | "powershell"
        | "tsx" | "ts-node" | "rscript")
}

/// The command of `docker compose exec SERVICE …` and the like.
fn in_container<'a>(program: &str, args: &'a [String]) -> Option<&'a [String]> {
    let verb = args.iter().take(4).position(|word| word == "exec" || word == "run")?;
    let is_compose = program == "docker-compose" || (program == "docker" && args[0] == "compose");
    let runs = is_compose || (program == "docker" && args[verb] == "exec");
    past_flags(&args[verb + 1..]).get(1..).filter(|command| runs && !command.is_empty())
}

/// What follows a launcher's flags, their values, and a number such as `timeout`'s.
fn past_flags(mut words: &[String]) -> &[String] {
    #[rustfmt::skip]
    const WITH_VALUE: &[&str] = &[
        "-u", "-e", "-n", "-w", "-f", "-p", "--with", "--extra", "--group", "--python", "--env",
        "--env-file", "--user", "--distribution",
    ];
    while let Some((first, rest)) = words.split_first() {
        if WITH_VALUE.contains(&first.as_str()) {
            words = rest.get(1..).unwrap_or_default();
        } else if first.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            words = rest;
        } else {
            break;
        }
    }
    words
}

/// One name for the programs that do the same.
fn usual_name(word: &str) -> String {
    let file = file_name(word).to_lowercase();
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(&file);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" => "python",
        "pip" => "pip",
        "yarn" | "pnpm" | "bun" => "npm",
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        "py.test" => "pytest",
        "podman" => "docker",
        "tofu" => "terraform",
        _ => name,
    }
    .to_owned()
}
