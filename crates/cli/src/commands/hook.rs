//! `eddy hook`. It runs while the user waits, and nothing that goes wrong may reach the agent.

use std::{env, io, panic};

use crate::context::environment;
use crate::output;

/// Handles one event from standard input, and never fails.
pub fn run() {
    shield(handle, log);
}

fn handle() {
    let args: Vec<_> =
        env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let (agent, has_others) = parse(&args);
    if has_others {
        log("`eddy hook` takes no arguments but `--agent NAME`, and ignored the others");
    }
    let Ok(environment) = environment() else { return };
    if let Some(answer) = eddy::hook(&environment, agent, io::stdin())
        && let Err(error) = output::raw(format!("{answer}\n").as_bytes())
    {
        log(&format!("cannot print the hook's answer: {error}"));
    }
}

/// The agent's name, and whether there are other arguments. clap would exit with 2 for those,
/// which blocks the user's prompt.
fn parse(args: &[String]) -> (Option<&str>, bool) {
    let (mut agent, mut has_others) = (None, false);
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg.split_once('=') {
            Some(("--agent", name)) => agent = Some(name),
            _ if arg == "--agent" => agent = args.next(),
            _ => has_others |= arg != "hook",
        }
    }
    (agent, has_others)
}

/// Runs `work`, and gives the place of any panic to `report`.
fn shield(work: fn(), report: fn(&str)) {
    panic::set_hook(Box::new(move |panic| {
        // Its message may quote the conversation.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        report(&format!("eddy hit a bug at {place}"));
    }));
    let _ = panic::catch_unwind(work);
}

fn log(message: &str) {
    if let Ok(environment) = environment() {
        eddy::log_hook_problem(&environment, message);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    #[test]
    fn a_panic_is_reported_without_its_message() {
        static REPORT: Mutex<String> = Mutex::new(String::new());
        let usual = std::panic::take_hook();
        super::shield(|| panic!("pelican"), |message| REPORT.lock().unwrap().push_str(message));
        std::panic::set_hook(usual);
        let report = REPORT.lock().unwrap();
        assert!(report.contains("hook.rs:") && !report.contains("pelican"), "{report}");
    }
}
