//! A progress bar that appears only on a terminal, and only when the work is long.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use eddy::{Memory, Progress, Stage};
use indicatif::{ProgressBar, ProgressStyle};

/// Work that takes less than this gets no bar.
const BAR_DELAY: Duration = Duration::from_millis(200);

pub fn show(memory: &mut Memory) {
    if !io::stderr().is_terminal() {
        return;
    }
    let (started, shown) = (Instant::now(), Mutex::new(None::<ProgressBar>));
    memory.on_progress(move |Progress { stage, done, total }| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        if done == total {
            if let Some(bar) = shown.take() {
                bar.finish_and_clear();
            }
        } else if started.elapsed() > BAR_DELAY {
            shown.get_or_insert_with(|| bar(stage, total)).set_position(done as u64);
        }
    });
}

fn bar(stage: Stage, total: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}").expect("the template is valid");
    let verb = match stage {
        Stage::Reading => "Reading",
        Stage::Indexing => "Indexing",
        Stage::Embedding => "Embedding",
    };
    ProgressBar::new(total as u64).with_style(style).with_message(verb)
}

/// It goes from the screen when it is dropped.
pub fn download(name: &str, bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(
        "Downloading {msg} {bar:30} {decimal_bytes}/{decimal_total_bytes}",
    );
    ProgressBar::new(bytes)
        .with_style(style.expect("the template is valid"))
        .with_message(name.to_owned())
}
