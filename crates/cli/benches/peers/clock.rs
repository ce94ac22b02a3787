//! Takes times, and prints them.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};

/// Something to time. It gets the number of the round and returns how long it took.
pub type Trial<'a> = Box<dyn FnMut(usize) -> Result<Duration> + 'a>;

/// The median of each trial. They take turns, so that noise falls on all alike.
pub fn medians(rounds: usize, trials: &mut [Trial<'_>]) -> Result<Vec<Duration>> {
    let mut times = vec![Vec::new(); trials.len()];
    for round in 0..rounds {
        for (trial, times) in trials.iter_mut().zip(&mut times) {
            times.push(trial(round)?);
        }
    }
    Ok(times.iter_mut().map(|times| *times.select_nth_unstable(rounds / 2).1).collect())
}

pub fn call<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<Duration> {
    let start = Instant::now();
    std::hint::black_box(work().map_err(Into::into)?);
    Ok(start.elapsed())
}

/// A whole process, which must succeed, and what it printed.
pub fn output(command: &mut Command, input: &str) -> Result<(Duration, String)> {
    let start = Instant::now();
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes())).transpose()?;
    let output = child.wait_with_output()?;
    let took = start.elapsed();
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok((took, String::from_utf8(output.stdout)?))
}

pub fn process(command: &mut Command) -> Result<Duration> {
    Ok(output(command, "")?.0)
}

/// The most memory that a process held, as Linux last reported it.
pub fn peak_memory(command: &mut Command) -> Result<String> {
    let mut child = command.stdout(Stdio::null()).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = peak.max(line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()));
        thread::sleep(Duration::from_micros(200));
    }
    Ok(peak
        .map_or("unknown".to_owned(), |kilobytes| format!("{} MB", kilobytes * 1024 / 1_000_000)))
}

pub fn row(what: &str, time: Duration, remark: &str) {
    println!("{what:<52}{:>10.2} ms   {remark}", time.as_secs_f64() * 1e3);
}
