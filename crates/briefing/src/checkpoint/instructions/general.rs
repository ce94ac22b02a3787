//! Rules that have no "never" or "must" to give them away.
//!
//! A rule speaks of a kind of thing ("migrations", "every commit") where a request or a report
//! speaks of one ("the migration", "this commit"). And it is about how the work is done, not about
//! what the product does: "every function needs a docstring", but not "every card needs a shadow".

use super::cues::LEAD_INS;
use crate::text::Words;

/// What the work is made of, whatever the product.
const CRAFT: &str = "code|test|tests|commit|commits|branch*|pr|prs|pull request*|merg*|review*|function*|method*|\
    class|classes|component*|module*|handler*|endpoint*|api|apis|type|types|variable*|naming|comment|comments|docs|\
    doc comment*|docstring*|documentation|changelog|imports|exports|dependenc*|librar*|package*|migration*|sql|\
    queries|schema*|errors|error messages|exceptions|warnings|logging|logger|secrets|config*|style*|styling|strings|timestamps|\
    ids|files|scripts|flags|change|changes|releases|deploys|mock*|lint*|spelling|convention*|returns|orm|orms";

/// Words that widen a sentence beyond its task.
const SCOPES: &str = "everywhere|for everything|by default|for future reference|next time|in this repo*|\
    in this project|for this project|in this codebase|across the codebase|project wide|no exceptions|from here on|\
    at all times|in general|in doubt|in all";

/// Words that tie a sentence to its task, or tell of trouble.
const PARTICULARS: &str = "this|these|those|now|today|yesterday|again|still|yet|but|be able|wrong|broke*|missing|\
    slow|fail*|crash*|hang*|flaky|stuck|empty|blank|null|undefined|red|fine|ok|okay|done|good";

const QUANTIFIERS: &str = "all|every|each|any|new|nothing";

/// What a noun phrase begins with when it means one thing, and what no command begins with.
const DEFINITES: &str = "the|that|it|its|them|they|my|your|our|i|im|ive|ill|id|you|youre|we|there|theres|thats|he|\
    she|both|one|two|three|me|a|an|some|something|what|which|why|how|going|all the|all of|all three|each of";

const OCCASIONS: &str = "if you|when you|whenever you|every time you|each time you|any time you|before you|\
    after you|when|whenever|before|after";

/// What an agent does again and again.
const ROUTINES: &str = "add|adding|change|changing|touch|touching|edit|editing|modify*|write|writing|create|creating|\
    introduc*|remov*|delet*|renam*|bump*|commit|committing|push|pushing|merge|merging|deploy|deploying|install|\
    installing|saying|in doubt|each|every|any";

/// Verbs that begin a task.
const TASKS: &str = "fix|finish|remove|delete|rename|replace|revert|look|read|find|implement|refactor|move|change|\
    convert|migrate|search|show|make the|make it|add the|create|build";

const ASKING: &str =
    "ask me|ask first|ask before|check with me|confirm with me|get my|wait for my|warn me";

/// Verbs that tell a way of working.
const WAYS: &str =
    "use|follow|favor|favour|treat|pin|keep|default to|squash|indent|prefix|log through|log with";

const TASTES: &str =
    "i like|i hate|i dislike|i dont like|i do not like|i cant stand|im not a fan of|i expect";

const NORMS: &str = "must|should|shall|has to|have to|need a|needs|require|requires|get a|gets a|\
    gets|go in|goes in|go into|go under|go through|goes through|lives in|start with|\
    starts with|follow|follows|stay|stays|are stored|are written|are named|are kept|are append only|are immutable";

const NO_HABITS: &str = "need|want|have|get|got|see|are|were|can|cant|could|should|will|wont|just|had|did|didnt|\
    still|also|already|might|may|keep|know|think|ran|found|saw|made|went|lost|broke|wrote|dont have|dont need|\
    dont know|dont see|dont get|never|always";

/// Whether a statement of the user's lays down how to work.
pub(super) fn is_rule(words: &Words) -> bool {
    if words.count() < 3 || is_particular(words) {
        return false;
    }
    let clauses = words.split(",|so");
    let is_contrast = clauses[1..].iter().any(|clause| clause.starts("not|never"));
    let is_wide = words.has(SCOPES) || is_contrast;
    let is_about_work = is_wide || words.has(CRAFT);
    let is_for_each = words.around("every").is_some_and(|(_, kind)| kind.starts(CRAFT));
    is_routine(words, &clauses)
        || clauses.iter().any(|clause| {
            let clause = clause.skip(SCOPES).skip("and|also|please|pls|oh|btw|note that|remember");
            (clause.starts(ASKING) && words.has("before|first|if|when|whenever"))
                || ((is_for_each || words.has(SCOPES))
                    && is_command(&clause)
                    && !clause.starts("add"))
                || is_way(&clause, is_about_work)
                || is_habit(&clause, is_about_work)
                || is_norm(&clause, is_wide)
        })
}

/// Whether the words are about the matter at hand, as "this endpoint" is and "this repo" is not.
fn is_particular(words: &Words) -> bool {
    words.split(SCOPES).iter().any(|part| part.has(PARTICULARS))
}

/// "If you add an endpoint, document it", "run the linter before every commit".
fn is_routine(words: &Words, clauses: &[Words]) -> bool {
    let Some((before, occasion)) = words.around(OCCASIONS) else { return false };
    let before = before.skip(LEAD_INS);
    let command = if before.count() > 0 { Some(&before) } else { clauses.get(1) };
    let Some(object) = occasion.after(ROUTINES) else { return false };
    // "Update the docs before merging" may be for once, and "after adding a contact" is the product's.
    let recurs =
        words.has("you|doubt") || words.has(CRAFT) && (object.count() > 0 || !before.has("the"));
    recurs && !object.starts("it|that|them") && command.is_some_and(is_command)
}

fn is_command(clause: &Words) -> bool {
    let clause = clause.skip("please|also|then|always|make sure to|remember to");
    let verb = clause.first();
    let is_inflected = ["s", "ed", "ing"].iter().any(|ending| verb.ends_with(ending));
    is_kind(&clause)
        && !is_inflected
        && !clause.starts(TASKS)
        && !clause.starts(QUANTIFIERS)
        && !clause.starts("no|not|only|same")
        && !clause.until("that|its|if|when").has("is|are|was|were")
}

/// "Use conventional commits", "write tests first", "I hate barrel files".
fn is_way(clause: &Words, is_about_work: bool) -> bool {
    let is_placed = |rest: &Words| rest.has("first|in|alongside") && !rest.has("for");
    let written = || clause.after("write|put").filter(is_placed);
    let object = clause.after(WAYS).or_else(|| clause.after(TASTES)).or_else(written);
    let is_general = |object: Words| {
        is_kind(&object)
            && !object.has("the|a|an|here|up")
            && (is_about_work || object.iter().any(is_plural))
    };
    object.is_some_and(is_general)
        || (clause.starts("follow") && clause.has("style|convention*|guidelines"))
}

/// "We squash merge", "we don't do ORMs".
fn is_habit(clause: &Words, is_about_work: bool) -> bool {
    clause.after("we").is_some_and(|rest| {
        (is_about_work || rest.has("only|support|target"))
            && !rest.starts(NO_HABITS)
            && !rest.first().ends_with("ed")
            && !rest.has("the|a|an|it")
    })
}

/// "Every PR gets a changelog entry", "secrets belong in Vault", "prices are always cents".
fn is_norm(clause: &Words, is_wide: bool) -> bool {
    if let Some((subject, rest)) =
        clause.around("is always|are always|belong in|belongs in|live in")
    {
        return is_kind(&subject) && subject.count() <= 3 && !rest.first().ends_with("ing");
    }
    let stated = clause.around(NORMS).or_else(|| clause.around("are|get").filter(|_| is_wide));
    stated.is_some_and(|(subject, rest)| {
        let is_about_work = subject.has(CRAFT) || (subject.starts(QUANTIFIERS) && rest.has(CRAFT));
        let is_one =
            subject.count() == 1 && !is_plural(subject.first()) && !subject.starts("nothing");
        is_kind(&subject)
            && subject.count() <= 5
            && !subject.has("the|it|that|i|you|we")
            && !rest.starts("work|have|show|appear|display|load|open")
            && !clause.has("should pass")
            && (is_wide || is_about_work && !is_one)
    })
}

fn is_plural(word: &str) -> bool {
    word.len() > 3 && word.ends_with('s') && !word.ends_with("ss")
}

/// Whether a phrase begins with no word that picks out one thing.
fn is_kind(phrase: &Words) -> bool {
    phrase.first().starts_with(char::is_alphabetic) && !phrase.starts(DEFINITES)
}
