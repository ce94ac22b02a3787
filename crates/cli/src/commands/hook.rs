//! `eddy hook`. It runs while the user waits, and nothing that goes wrong may reach the editor.

pub(super) mod push;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, panic};

use anyhow::{Context as _, Result};
use eddy::{Config, Eddy};
use eddy_capture::{Capture, Heard, HookContext, MAX_PAYLOAD_BYTES, Timing};
use eddy_redact::Redactor;

use crate::context::environment;

/// Handles one event from standard input, and never fails.
pub fn run() {
    shield(
        || match environment().and_then(|environment| Ok(Eddy::load(environment)?)) {
            Ok(eddy) if !eddy.config().disabled => handle(&eddy),
            other => {
                // The editor would see a broken pipe otherwise.
                let _ = io::copy(&mut io::stdin().take(MAX_PAYLOAD_BYTES), &mut io::sink());
                other.map(drop).context("nothing is captured until the settings are mended")
            }
        },
        log,
    );
}

/// Runs `work`, and gives its error or the place of its panic to `report`.
fn shield(work: fn() -> Result<()>, report: fn(&str)) {
    panic::set_hook(Box::new(move |panic| {
        // Its message may quote the conversation.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        report(&format!("eddy hit a bug at {place}"));
    }));
    let _ = panic::catch_unwind(|| work().unwrap_or_else(|error| report(&format!("{error:#}"))));
}

/// Logs with as much of the settings as can be read.
fn log(message: &str) {
    let Ok(environment) = environment() else { return };
    if let (data_dir, false) = Config::salvage(&environment) {
        Capture::new(&data_dir, environment.clock, || Ok(())).log(&Redactor::new(), message);
    }
}

fn handle(eddy: &Eddy) -> Result<()> {
    let (config, capture) = (eddy.config(), eddy.capture());
    if env::args_os().len() > 2 {
        capture.log(&config.redactor, "`eddy hook` takes no arguments, and ignored them");
    }
    let is_excluded = |folder: &Path| config.exclusions.covers(&folder.to_string_lossy());
    // An editor with no folder open runs its hooks in one of these two.
    let is_project = |folder: &Path| folder != eddy.environment().home && folder.parent().is_some();
    let folder = env::current_dir().ok().filter(|folder| is_project(folder) || is_excluded(folder));
    let devin_project = env::var_os("DEVIN_PROJECT_DIR").filter(|folder| !folder.is_empty());
    let devin_project = devin_project.map(PathBuf::from);
    let context = HookContext {
        folder: folder.as_deref(),
        devin_project: devin_project.as_deref(),
        agents: &config.agents,
        timing: Timing { interval: config.min_serialize_interval, quiet: config.finalizer_quiet },
        redactor: &config.redactor,
        is_excluded: &is_excluded,
    };
    match (capture.hook(io::stdin(), &context), context.project()) {
        (Heard::Excluded(id), Some(folder)) => config
            .exclusions
            .mark(&id, &folder.to_string_lossy())
            .context("cannot note that a conversation is excluded"),
        (Heard::Event(event), folder) => push::push(eddy, &event, folder),
        _ => Ok(()),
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
