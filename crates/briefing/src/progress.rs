//! The lines that say where work stands.

use jiff::{SignedDuration, Timestamp};

use crate::checkout::{Checkout, CommitState};
use crate::checkpoint::{Ending, PullRequest, Stop};
use crate::digest::Work;
use crate::fact::{Citation, Fact, FactKind, MAX_NAME, some_of};
use crate::text::clip;

/// The longest title that is shown, in bytes.
const MAX_TITLE: usize = 140;

/// How many earlier conversations are named, and how long before the last work they may lie.
const MAX_EARLIER: usize = 2;
const EARLIER: SignedDuration = SignedDuration::from_hours(14 * 24);

/// How many files are named.
const MAX_FILES: usize = 5;

/// The project as it is now.
#[derive(Clone, Debug)]
pub struct Present {
    /// The project's name.
    pub name: String,
    /// The branch that is checked out.
    pub branch: Option<String>,
    /// The time.
    pub now: Timestamp,
    /// What git and the instruction files say.
    pub checkout: Checkout,
}

impl Present {
    /// The last conversation, and earlier work that has not landed. `work` is newest first.
    pub(crate) fn progress(&self, work: &[Work]) -> Vec<Fact> {
        let Some((last, earlier)) = work.split_first() else { return Vec::new() };
        let lead = if last.is_title_later {
            "Last conversation, in part on "
        } else {
            "Last conversation, begun as "
        };
        let mut facts = vec![self.summary(lead, last, &self.standing(last))];
        let mut branches = vec![&last.branch];
        let mut is_last_change = !last.changed_something;
        for work in earlier.iter().filter(|work| work.changed_something) {
            let age = last.updated.zip(work.updated).map(|(last, then)| last.duration_since(then));
            let state = work.commit.as_ref().and_then(|commit| self.checkout.state_of(commit));
            let is_unmerged = matches!(state, Some(CommitState::Unmerged | CommitState::Unpushed))
                && work.branch != self.branch
                && !branches.contains(&&work.branch);
            // A question does not hide the work before it, unless git shows that to be finished.
            let is_under_way = is_last_change && state.is_none() && work.pull_request.is_some();
            let is_settled = work
                .pull_request
                .as_ref()
                .is_some_and(|one| one.closed || self.is_merged(work, one));
            if (is_unmerged || is_under_way)
                && !is_settled
                && age < Some(EARLIER)
                && facts.len() <= MAX_EARLIER
            {
                facts.push(self.summary("Earlier: ", work, &self.results(work)));
                branches.push(&work.branch);
            }
            is_last_change = false;
        }
        facts
    }

    /// What a conversation was about and how it ended, followed by `results`.
    pub(crate) fn summary(&self, lead: &str, work: &Work, results: &[String]) -> Fact {
        let mut text = format!("{lead}“{}” {}.", clip(&work.title, MAX_TITLE), self.setting(work));
        let is_shown = |step| work.stop.as_ref().is_some_and(|stop| stop.quote.step == step);
        if let Some(request) = work.request.as_ref().filter(|request| !is_shown(request.step)) {
            text += &format!(" Last asked: “{}”", request.text);
        }
        for part in work.stop.iter().map(ending).chain(results.iter().cloned()) {
            text += &format!(" {part}");
        }
        let step = work.stop.as_ref().map_or(0, |stop| stop.quote.step);
        let citation = Citation { step, ..work.citation.clone() };
        Fact { at: work.updated, ..Fact::new(FactKind::Work, text, &work.title, citation) }
    }

    /// The [`results`](Self::results) of the last work, and how it left the checkout.
    pub(crate) fn standing(&self, work: &Work) -> Vec<String> {
        let mut parts = self.results(work);
        let commit = work.commit.as_ref().map(|one| one.step);
        let saved = commit.max(work.pull_request.as_ref().map(|one| one.step));
        let later = work.files.iter().filter(|file| Some(file.step) > saved);
        let edited: Vec<_> = later.map(|file| file.path.clone()).collect();
        // Git finds nothing left, so they went into a commit that the log does not show.
        let has_replied = work.stop.as_ref().is_some_and(|stop| stop.ending == Ending::Replied);
        let has_been_saved = self.checkout.is_current && saved.is_some() && has_replied;
        let uncommitted = &self.checkout.uncommitted;
        if !uncommitted.is_empty() {
            parts.push(format!("Uncommitted now: {}.", some_of(uncommitted, MAX_FILES)));
        } else if !edited.is_empty() && !has_been_saved {
            let lead = if saved.is_some() { "Edited afterwards" } else { "Edited" };
            parts.push(format!("{lead}: {}.", some_of(&edited, MAX_FILES)));
        }
        if !work.checks.is_empty() {
            parts.push(format!("Passed: {}.", work.checks.join(", ")));
        }
        if let Some(now) =
            self.branch.as_ref().filter(|now| work.branch.as_ref().is_some_and(|then| then != *now))
        {
            parts.push(format!("The checkout is on {} now.", clip(now, MAX_NAME)));
        }
        match self.checkout.newer_commits {
            0 => {}
            1 => parts.push("Git shows 1 newer commit.".to_owned()),
            count => parts.push(format!("Git shows {count} newer commits.")),
        }
        parts
    }

    /// The pull request and the last commit, with what git says of them now.
    fn results(&self, work: &Work) -> Vec<String> {
        let mut parts = Vec::new();
        let mut is_merged = false;
        if let Some(request) = &work.pull_request {
            is_merged = self.is_merged(work, request);
            let state = match (is_merged, request.closed) {
                (true, _) => " was merged",
                (_, true) => " was closed",
                _ => "",
            };
            let repository = clip(request.repository.as_deref().unwrap_or_default(), MAX_NAME);
            parts.push(format!("PR {repository}#{}{state}.", request.number));
        }
        if let Some(commit) = &work.commit {
            let main = clip(self.checkout.main_branch.as_deref().unwrap_or_default(), MAX_NAME);
            let state = match self.checkout.state_of(commit) {
                Some(CommitState::Reverted) => ", since reverted".to_owned(),
                _ if is_merged => String::new(),
                Some(CommitState::Unpushed) => ", not pushed".to_owned(),
                Some(CommitState::Merged) => format!(", in {main}"),
                Some(CommitState::Unmerged) => format!(", not in {main}"),
                Some(CommitState::Present) | None => String::new(),
            };
            let subject = if commit.subject.is_empty() {
                String::new()
            } else {
                format!("“{}”", commit.subject)
            };
            parts.push(format!("Commit: {}{state}.", format!("{} {subject}", commit.hash).trim()));
        }
        parts
    }

    /// How long ago `then` was, in round words.
    pub(crate) fn age(&self, then: Option<Timestamp>) -> String {
        let Some(then) = then else { return "undated".to_owned() };
        match self.now.duration_since(then).as_mins() {
            ..2 => "just now".to_owned(),
            minutes @ ..120 => format!("{minutes} minutes ago"),
            minutes @ ..2880 => format!("{} hours ago", minutes / 60),
            minutes @ ..129_600 => format!("{} days ago", minutes / 1440),
            minutes => format!("{} months ago", minutes / 43_200),
        }
    }

    fn setting(&self, work: &Work) -> String {
        let branch = work.branch.as_ref().map(|name| format!(", on {}", clip(name, MAX_NAME)));
        format!(
            "({}, {}{})",
            clip(&work.agent, MAX_NAME),
            self.age(work.updated),
            branch.unwrap_or_default()
        )
    }

    fn is_merged(&self, work: &Work, request: &PullRequest) -> bool {
        let has_landed = work.commit.as_ref().is_some_and(|commit| {
            work.branch != self.checkout.main_branch
                && self.checkout.state_of(commit) == Some(CommitState::Merged)
        });
        request.merged
            || (request.repository.is_none()
                && (has_landed || self.checkout.merged_pull_requests.contains(&request.number)))
    }
}

pub(crate) fn ending(stop: &Stop) -> String {
    let lead = match stop.ending {
        Ending::Replied => "Closing words:",
        Ending::NotApplied => "No edit was kept for:",
        Ending::Interrupted => "Stopped in mid-work, after:",
        Ending::Unanswered => "No answer came to:",
        Ending::Error => "Stopped by an error:",
    };
    format!("{lead} “{}”", stop.quote.text)
}
