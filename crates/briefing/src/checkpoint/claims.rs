//! Claims of success that a failed command contradicts.

use std::cell::LazyCell;

use eddy_shell::Check;

use super::{Failure, Since};
use crate::text::{Sentence, Topics, Words};

/// Words that make a sentence a hope, a plan or a condition.
pub(super) const HEDGES: &str = "should|would|could|might|may|will|ill|well|shall|if|until|unless|whether|\
    hopefully|probably|likely|maybe|perhaps|possibly|expect*|think|believe|suspect|guess|seem*|appear*|assum*|\
    let me|lets|going to|try|trying|need to|needs to|want to|to see|to make|to get|to confirm|to verify|to check|\
    to ensure|make sure|so that";

/// Words with which a writer owns up to something not working.
const ADMISSIONS: &str = "not|no longer pass*|never|cannot|cant|dont|doesnt|didnt|isnt|arent|wont|havent|\
    hasnt|couldnt|wasnt|werent|unable|except|apart from|aside from|other than|besides|but|only|most|almost|\
    nearly|other|others|remaining|rest|some|none|neither|of the|out of|before|previously|earlier|used to";

const TROUBLE: &str = "fail|fails|failed|failing|failure*|broken|red|error|errors|rejected";
const NO_TROUBLE: &str = "no|without|zero|0|no more|any|previously|fixed|resolved|fixes";

const WENT_WELL: &str = "pass|passes|passed|passing|green|succeed*|success*|clean|cleanly|no errors|\
    without errors|no failures|compiles|builds";

const WORKS: &str = "success*|works|is working|are working|now working|is fixed|are fixed|is resolved|is live|\
    is complete|is done|is deployed|deployed|pushed|published|applied|is up|all set|all good|good to go|\
    ready to merge|fixed it";

/// The sentence of a reply that says that what `failure` ran went well.
///
/// `is_latest` tells that the agent has just run it, and nothing else since.
pub(crate) fn contradicted<'a>(
    reply: &'a [Sentence],
    failure: &Failure,
    is_latest: bool,
) -> Option<&'a Sentence> {
    if failure.since == Some(Since::Unrecorded) {
        return None;
    }
    let owns_up = LazyCell::new(|| reply.iter().any(|sentence| tells_of_trouble(&sentence.words)));
    let is_hopeful = |sentence: &&Sentence| {
        !sentence.is_question() && (sentence.words.has(WENT_WELL) || sentence.words.has(WORKS))
    };
    reply.iter().filter(is_hopeful).find(|sentence| {
        let stated = sentence.words.split(",|and|so").into_iter();
        let mut stated = stated.take_while(|clause| !clause.has("if|once|when|after|unless"));
        stated.any(|clause| {
            let hands_over =
                clause.around("pass|passes|passed|passing").is_some_and(|(_, object)| {
                    object.starts("a|an|the|it|its|null") && object.has("to|as|into")
                });
            if hands_over || (!clause.has(WENT_WELL) && !clause.has(WORKS)) {
                return false;
            }
            let is_firm = !clause.has(HEDGES)
                && !clause.has(ADMISSIONS)
                && !clause.starts("run|check|verify|confirm");
            let is_share = clause
                .around("of")
                .is_some_and(|(part, _)| part.iter().any(|word| word.parse::<u32>().is_ok()));
            let is_qualified = is_share
                || sentence.words.has(
                    "but|except|apart from|aside from|though|although|already failing|unrelated",
                )
                || tells_of_trouble(&sentence.words);
            is_firm
                && !is_qualified
                && match scope(&clause, failure) {
                    Scope::Whole => true,
                    Scope::Part => is_latest && !*owns_up,
                    Scope::Work => is_latest && failure.since.is_none() && !*owns_up,
                    Scope::Elsewhere => false,
                }
        })
    })
}

/// What a claim of success is about, next to a failure.
enum Scope {
    /// All checks of its kind: "all tests pass".
    Whole,
    /// Some of them: "the login test passes".
    Part,
    /// The work at large: "it works now".
    Work,
    Elsewhere,
}

fn scope(clause: &Words, failure: &Failure) -> Scope {
    let checks: Vec<_> = failure.jobs.iter().filter_map(|job| job.check()).collect();
    if checks.is_empty() {
        let names_it = clause.topics().shared(&Topics::of(&failure.command)) > 0;
        return if names_it { Scope::Work } else { Scope::Elsewhere };
    }
    let subject = checks.iter().find_map(|&check| clause.around(names_of(check)));
    match subject.filter(|_| clause.has(WENT_WELL)) {
        Some((before, after)) => {
            let general = "all|the|every|full|whole|entire|now|both|of|them|unit|existing|i|ran|verified|confirmed|that";
            let is_narrowed = before.skip(general).iter().any(|word| word.parse::<u32>().is_err())
                || after.starts("for|in|under|that|i");
            // After a part has passed, "the tests pass" may well mean that part.
            let is_vague = failure.since == Some(Since::PartPassed)
                && !before.has("all|every|full|whole|entire");
            if is_narrowed || is_vague { Scope::Part } else { Scope::Whole }
        }
        None if clause.has("everything|all checks|all green|all pass*")
            && clause.has("pass*|green") =>
        {
            Scope::Whole
        }
        None if clause.has(WORKS) && !clause.has("install*|creat*|updat*|add*|push*|appli*") => {
            Scope::Work
        }
        None => Scope::Elsewhere,
    }
}

fn names_of(check: Check) -> &'static str {
    match check {
        Check::Tests => "test|tests|spec|specs|suite|examples|pytest|jest|vitest|rspec",
        Check::Build => "build|builds|compiles|compiled|compilation",
        Check::Lint => "lint*|clippy|eslint|ruff|rubocop",
        Check::Types => "type check*|typecheck*|types|tsc|mypy|pyright",
        Check::Mixed => "check|checks|tests|build",
    }
}

/// Whether the words say that something fails now, rather than that a failure is gone.
pub(super) fn tells_of_trouble(words: &Words) -> bool {
    words.split(",").iter().any(|clause| {
        clause.around(TROUBLE).is_some_and(|(before, after)| {
            !before.has(NO_TROUBLE)
                && !before.has("was|were|no longer")
                && !after.has("gone|fixed|resolved|now pass*")
        })
    })
}
