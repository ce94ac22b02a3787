//! `eddy status`.

use anyhow::Result;
use eddy::CaptureStatus;
use eddy_agent_logs::display_name;
use eddy_capture::Progress;
use jiff::Timestamp;

use crate::context::Context;
use crate::output::{self, BAD, BOLD, DIM, GOOD, ID, Page, WARN, count, folder_name, say};

const CONVERSATIONS_SHOWN: usize = 10;
const LOG_LINES_SHOWN: usize = 5;

pub fn run(context: &Context) -> Result<()> {
    let report = context.eddy.capture_status()?;
    if context.json {
        return output::json(&report);
    }
    let (status, now) = (&report.status, context.eddy.now());
    let mut page = Page::default();
    say_verdict(&mut page, &report, now);

    // What failed is shown however old it is.
    let shown = status.captures.iter().enumerate();
    let shown = shown.filter(|(place, one)| *place < CONVERSATIONS_SHOWN || one.failure.is_some());
    for (_, progress) in shown {
        say_progress(&mut page, progress, status.waiting, now);
    }
    if let Some(at) = status.last_excluded {
        say!(page, "\nSkipped an event of an excluded project {}.", relative(at, now));
    }
    if !status.probes.is_empty() {
        say!(page, "\n{BOLD}Events that eddy could not use{BOLD:#}, saved for a bug report:");
    }
    for probe in &status.probes {
        say!(
            page,
            "  {}: {}",
            eddy_quote::one_line(&probe.event),
            eddy_quote::one_line(&probe.reason)
        );
        say!(page, "    {DIM}{}{DIM:#}", eddy_quote::one_line(&probe.path.to_string_lossy()));
    }
    if !status.log.is_empty() {
        let path = context.eddy.capture().log_path();
        say!(
            page,
            "\n{BOLD}Latest problems{BOLD:#}, from {}:",
            eddy_quote::one_line(&path.to_string_lossy())
        );
    }
    for entry in status.log.iter().rev().take(LOG_LINES_SHOWN) {
        say!(
            page,
            "  {DIM}{}:{DIM:#} {}",
            relative(entry.at, now),
            eddy_quote::one_line(&entry.message)
        );
    }
    page.print()
}

fn say_verdict(
    page: &mut Page,
    CaptureStatus { disabled, status, .. }: &CaptureStatus,
    now: Timestamp,
) {
    let failed = status.captures.iter().filter(|one| one.failure.is_some()).count();
    let last_event = status.captures.first().map(|one| one.last_event);
    let last_problem = status.log.last().map(|entry| entry.at);
    let (style, verdict, detail) = if *disabled {
        (WARN, "Live capture is off", "EDDY_DISABLE or the `disable` setting is on".to_owned())
    } else if let Some(cause) = &status.unwritable {
        (BAD, "Live capture cannot store anything", eddy_quote::one_line(cause))
    } else if failed > 0 {
        (
            BAD,
            "Live capture is failing",
            format!("{} could not be archived", count(failed, "conversation")),
        )
    } else if last_problem > last_event {
        (WARN, "Live capture had a problem", "no event was captured since".to_owned())
    } else if let Some(last) = status.captures.first() {
        let (when, agent) = (relative(last.last_event, now), display_name(&last.agent));
        (GOOD, "Live capture works", format!("the last event came {when}, from {agent}"))
    } else if status.last_excluded.is_some() {
        (GOOD, "The hooks work", "every event so far was of an excluded project".to_owned())
    } else {
        let next = "hooks run when you talk to an agent.\n\
                    `eddy install` sets them up, and `eddy doctor` checks them";
        (WARN, "Nothing was captured live yet", next.to_owned())
    };
    say!(page, "{style}{verdict}:{style:#} {detail}.");
}

fn say_progress(page: &mut Page, progress: &Progress, waiting: bool, now: Timestamp) {
    let project =
        progress.project.as_deref().map(|project| eddy_quote::one_line(folder_name(project)));
    let facts =
        [Some(progress.agent.to_string()), project, Some(relative(progress.last_event, now))];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    say!(page, "\n{ID}{}{ID:#}  {DIM}{facts}{DIM:#}", eddy_quote::one_line(&progress.id));

    let past = match progress.last_serialized {
        Some(at) => {
            format!("Captured {}, last {}", count(progress.serialized, "time"), relative(at, now))
        }
        None => "Not captured yet".to_owned(),
    };
    let is_running = progress.unfinished && progress.failure.is_none();
    let next = match progress.due {
        _ if !progress.pending => "nothing is pending".to_owned(),
        _ if is_running && waiting => "a capture is running".to_owned(),
        _ if is_running => "a capture was interrupted, and is pending".to_owned(),
        Some(due) if due <= now => "a capture is due now".to_owned(),
        Some(due) => format!("the latest turns follow {}, if it stays quiet", relative(due, now)),
        None if progress.unfinished => "its turns are still pending".to_owned(),
        None => "the latest turns wait for a later reply, as the finalizer is off".to_owned(),
    };
    say!(page, "  {past}; {next}.");
    if let Some(failure) = &progress.failure {
        say!(page, "  {BAD}Failed:{BAD:#} {}", eddy_quote::one_line(failure));
    }
    if let Some(remark) = &progress.remark {
        say!(page, "  {WARN}Note:{WARN:#} {}", eddy_quote::one_line(remark));
    }
}

/// "5 minutes ago", "in 2 hours".
fn relative(time: Timestamp, now: Timestamp) -> String {
    let seconds = time.duration_since(now).unsigned_abs().as_secs();
    let length = match seconds {
        0 if time <= now => return "just now".to_owned(),
        0..120 => count(seconds.max(1), "second"),
        120..7200 => count(seconds / 60, "minute"),
        7200..172_800 => count(seconds / 3600, "hour"),
        _ => count(seconds / 86_400, "day"),
    };
    if time > now { format!("in {length}") } else { format!("{length} ago") }
}
