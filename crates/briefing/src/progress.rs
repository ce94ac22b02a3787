//! The lines that say where work stands.

use jiff::{SignedDuration, Timestamp};

use crate::checkout::{Checkout, CommitState};
use crate::checkpoint::{Ending, PullRequest, Stop};
use crate::digest::Work;
use crate::fact::{Citation, Fact, FactKind, MAX_NAME, some_of};
use crate::text::clip;

/// The longest title or request that is shown, in bytes.
const MAX_REQUEST: usize = 140;

/// How many earlier pull requests are named, and how long before the last work they may lie.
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
    /// The last conversation, the last one that changed something, and earlier work that is not
    /// merged. `work` is newest first.
    pub(crate) fn progress(&self, work: &[&Work]) -> Vec<Fact> {
        let Some(last) = work.first() else { return Vec::new() };
        let mut facts = vec![self.topic("Last: ", last)];
        let changed = work.iter().position(|one| one.changed_something).unwrap_or(0);
        if changed > 0 {
            facts.push(self.topic("Last change: ", work[changed]));
        }
        facts.extend(self.results(work[changed]));

        let mut told = vec![work[changed].pull_request.as_ref().map(|one| one.number)];
        for earlier in &work[changed + 1..] {
            let Some(request) = &earlier.pull_request else { continue };
            let age =
                last.updated.zip(earlier.updated).map(|(last, then)| last.duration_since(then));
            let is_open = self.checkout.is_current
                && request.repository.is_none()
                && !request.closed
                && self.is_left_behind(earlier)
                && !self.is_merged(earlier, request);
            if is_open
                && age < Some(EARLIER)
                && !told.contains(&Some(request.number))
                && told.len() <= MAX_EARLIER
            {
                told.push(Some(request.number));
                let subject = earlier
                    .commit
                    .as_ref()
                    .map(|commit| &commit.subject)
                    .filter(|one| !one.is_empty());
                let title = clip(subject.unwrap_or(&earlier.title), MAX_REQUEST);
                let text = format!(
                    "Earlier, with no merge on record: PR #{} “{title}” {}",
                    request.number,
                    self.setting(earlier)
                );
                facts.push(fact(earlier, text, &format!("PR #{}", request.number), request.step));
            }
        }
        facts
    }

    /// What a conversation was about, and how it ended.
    pub(crate) fn topic(&self, lead: &str, work: &Work) -> Fact {
        let mut text =
            format!("{lead}“{}” {}.", clip(&work.title, MAX_REQUEST), self.setting(work));
        let is_request_shown =
            |text: &str| work.stop.as_ref().is_some_and(|stop| stop.quote.text == text);
        if let Some(request) =
            work.request.as_ref().filter(|request| !is_request_shown(&request.text))
        {
            text += &format!(" Later asked: “{}”", clip(&request.text, MAX_REQUEST));
        }
        if let Some(stop) = &work.stop {
            text += &format!(" {}", ending(stop));
        }
        fact(work, text, &work.title, work.stop.as_ref().map_or(0, |stop| stop.quote.step))
    }

    /// The pull request and commits that came of it, with what git says of them now.
    pub(crate) fn results(&self, work: &Work) -> Option<Fact> {
        let mut parts = Vec::new();
        let mut is_merged = false;
        if let Some(request) = &work.pull_request {
            is_merged = self.is_merged(work, request);
            let state = match (is_merged, request.closed) {
                (true, _) => "was merged",
                (_, true) => "was closed",
                _ => "has no merge on record",
            };
            let repository = clip(request.repository.as_deref().unwrap_or_default(), MAX_NAME);
            parts.push(format!("PR {repository}#{} {state}.", request.number));
        }
        if let Some(commit) = work.commit.as_ref() {
            let main = clip(self.checkout.main_branch.as_deref().unwrap_or_default(), MAX_NAME);
            let state = match self.checkout.state_of(commit) {
                Some(CommitState::Reverted) => ", since reverted".to_owned(),
                _ if is_merged => String::new(),
                Some(CommitState::Unpushed) => ", not pushed".to_owned(),
                Some(CommitState::Merged) => format!(", in {main}"),
                Some(CommitState::Unmerged) => format!(", not in {main}"),
                None => String::new(),
            };
            let lead = match work.commit_count {
                ..2 => "Commit".to_owned(),
                count => format!("Last of {count} commits"),
            };
            let subject = if commit.subject.is_empty() {
                String::new()
            } else {
                format!("“{}”", commit.subject)
            };
            parts.push(format!("{lead}: {}{state}.", format!("{} {subject}", commit.hash).trim()));
        }
        let saved = work
            .commit
            .as_ref()
            .map(|one| one.step)
            .max(work.pull_request.as_ref().map(|one| one.step));
        let later = work.files.iter().filter(|file| Some(file.step) > saved);
        let edited: Vec<_> = later.map(|file| file.path.clone()).collect();
        let uncommitted = &self.checkout.uncommitted;
        if !uncommitted.is_empty() {
            parts.push(format!("Uncommitted now: {}.", some_of(uncommitted, MAX_FILES)));
        } else if !edited.is_empty() {
            let lead = if saved.is_some() { "Edited afterwards" } else { "Edited" };
            parts.push(format!("{lead}: {}.", some_of(&edited, MAX_FILES)));
        }
        if let Some((then, now)) =
            work.branch.as_ref().zip(self.branch.as_ref()).filter(|(then, now)| then != now)
        {
            parts.push(format!(
                "The checkout is on {} now, not on {}.",
                clip(now, MAX_NAME),
                clip(then, MAX_NAME)
            ));
        }
        let step = saved.or(work.files.first().map(|file| file.step)).unwrap_or(0);
        (!parts.is_empty())
            .then(|| fact(work, parts.join(" "), &format!("Results of {}", work.title), step))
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

    /// Whether its commit is known and is not where work goes on. A merge by rebase leaves no other
    /// trace, and a conversation that went back to the main branch has seen its merge.
    fn is_left_behind(&self, work: &Work) -> bool {
        let is_here =
            |commit| self.checkout.state_of(commit).is_some() && work.branch != self.branch;
        work.branch != self.checkout.main_branch
            && work.commit.as_ref().is_some_and(|commit| !is_here(commit))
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

fn fact(work: &Work, text: String, subject: &str, step: usize) -> Fact {
    let citation = Citation { step, ..work.citation.clone() };
    Fact { at: work.updated, ..Fact::new(FactKind::Work, text, subject, citation) }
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
