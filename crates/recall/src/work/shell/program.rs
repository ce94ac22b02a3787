//! Finds the program that a command really runs, behind variables, launchers and interpreters.

use super::is_one_of;

/// Programs that run the rest of their line.
const LAUNCHERS: &str = "sudo|time|timeout|gtimeout|env|nice|nohup|exec|npx|bunx|pnpx|uvx|xvfb-run|\
    cross-env|dotenv|stdbuf|do|then|else|{|fvm";

/// The same, with a verb.
const RUNNERS: &str = "uv run|poetry run|pipenv run|pdm run|hatch run|rye run|conda run|pixi run|\
    bundle exec|npm exec|npm dlx|mise exec|coverage run";

/// Flags of launchers and runners that take a value.
const LAUNCHER_FLAGS: &str =
    "-u|-e|-n|-w|-f|-p|--with|--extra|--group|--python|--env|--env-file|--user";

const INTERPRETERS: &str =
    "python|node|ruby|php|perl|bash|sh|zsh|pwsh|powershell|tsx|ts-node|rscript";

/// The program's usual name and its arguments; `None` for inline scripts and empty commands.
pub fn unwrap(mut words: &[String]) -> Option<(String, &[String])> {
    loop {
        let (first, rest) = words.split_first()?;
        let program = usual_name(first);
        let verb = rest.first().map_or("", String::as_str);
        words = if first.contains('=') {
            rest
        } else if is_one_of(&program, LAUNCHERS) {
            past_flags(rest)
        } else if is_one_of(&format!("{program} {verb}"), RUNNERS) {
            past_flags(&rest[1..])
        } else if let Some(inside) = in_container(&program, rest) {
            inside
        } else if is_one_of(&program, INTERPRETERS) && verb != "--test" {
            let script = rest.iter().position(|word| !word.starts_with('-'))?;
            if rest[..script].iter().any(|flag| is_one_of(flag, "-|-c|-e|-p|-r|--eval")) {
                return None;
            }
            &rest[script..]
        } else {
            return Some((program, rest));
        };
    }
}

/// The command of `docker compose exec SERVICE …` and the like.
fn in_container<'a>(program: &str, args: &'a [String]) -> Option<&'a [String]> {
    let verb = args.iter().take(4).position(|word| is_one_of(word, "exec|run"))?;
    let is_compose = program == "docker-compose" || (program == "docker" && args[0] == "compose");
    let runs = is_compose || (program == "docker" && args[verb] == "exec");
    past_flags(&args[verb + 1..]).get(1..).filter(|command| runs && !command.is_empty())
}

fn past_flags(mut words: &[String]) -> &[String] {
    while let Some((first, rest)) = words.split_first() {
        if is_one_of(first, LAUNCHER_FLAGS) {
            words = rest.get(1..).unwrap_or_default();
        } else if first.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            words = rest;
        } else {
            break;
        }
    }
    words
}

fn usual_name(word: &str) -> String {
    let file = word.rsplit('/').next().unwrap_or(word).to_lowercase();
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
