//! The user's standing instructions, and what withdraws them.

mod cues;
mod general;

use self::cues::{
    ASIDES, BANS, DECLARATIONS, DEMANDS, FOR_GOOD, FORBIDDEN, GRANTS, GRANTS_AFTER, LASTING,
    LEAD_INS, NO_ORDERS, PASSING, RETRACTIONS, RETRACTIONS_AFTER,
};
use super::Quote;
use super::turns::Turn;
use crate::text::{Sentence, Topics, Words};

/// The instructions that still stand, and the sentences that may withdraw older ones.
pub(super) fn of(turns: &[Turn<'_>]) -> (Vec<Quote>, Vec<Quote>) {
    let mut standing: Vec<(Quote, Stance, usize)> = Vec::new();
    let mut permissions = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        for (prompt, sentence) in turn.said() {
            let Some(stance) = Stance::of_sentence(sentence) else { continue };
            if stance.points_back {
                standing.pop_if(|(.., given)| *given + 1 >= index);
            }
            standing.retain(|(_, earlier, _)| !stance.replaces(earlier));
            if stance.is_order {
                standing.push((prompt.quote(sentence), stance, index));
                standing.drain(..standing.len().saturating_sub(super::MAX_ITEMS));
            } else if !stance.wants.is_empty() || !stance.retracts.is_empty() {
                permissions.push(prompt.quote(sentence));
            }
        }
    }
    (standing.into_iter().map(|(quote, ..)| quote).collect(), permissions)
}

/// What a sentence of the user's demands, forbids, allows or takes back.
#[derive(Debug, Default)]
pub(crate) struct Stance {
    /// It tells the agent how to work, as opposed to allowing something.
    is_order: bool,
    /// It is meant for more than the task at hand.
    pub(crate) is_lasting: bool,
    /// It holds until the user says so each time, so that one go-ahead does not end it.
    needs_leave: bool,
    /// It allows something from now on.
    is_for_good: bool,
    /// It owns up to a change of mind.
    is_turnabout: bool,
    /// It takes back whatever was said last.
    points_back: bool,
    wants: Vec<Matter>,
    bans: Vec<Matter>,
    retracts: Topics,
    topics: Topics,
}

impl Stance {
    /// The stance of a sentence that is known to be an instruction.
    pub(crate) fn of_order(text: &str) -> Self {
        let words = Words::of(text);
        Self::read(&words).into_order(&words)
    }

    /// The stance of a sentence that is known to be a permission.
    pub(crate) fn of_permission(text: &str) -> Self {
        Self::read(&Words::of(text))
    }

    /// Whether `earlier` no longer holds, or is said again, after this.
    pub(crate) fn replaces(&self, earlier: &Self) -> bool {
        let meet = |these: &[Matter], those: &[Matter]| {
            these.iter().any(|this| those.iter().any(|that| this.is(that)))
        };
        let is_repeat = self.is_order
            && earlier.topics.mostly_in(&self.topics)
            && self.topics.mostly_in(&earlier.topics);
        // "Go ahead and push" lifts "never push" once; "go ahead and add Redis" cannot be undone.
        let is_deed = earlier.is_lasting && earlier.bans.iter().all(|ban| ban.core > 1);
        is_repeat
            || (!self.retracts.is_empty()
                && self.retracts.shared(&earlier.topics) * 2
                    >= self.retracts.len().min(earlier.topics.len()).max(1))
            || meet(&self.bans, &earlier.wants)
            || (meet(&self.wants, &earlier.bans)
                && (self.is_order || self.is_for_good || !earlier.needs_leave && !is_deed))
    }

    fn of_sentence(sentence: &Sentence) -> Option<Self> {
        let words = &sentence.words;
        let is_polite = words.skip("and|also|please").starts("can you|could you")
            && words.has("always|never|stop");
        if (sentence.is_question() && !is_polite) || sentence.is_lead_in() {
            return None;
        }
        let stance = Self::read(words);
        let is_listed = sentence.is_under("rules|conventions|from now on") && words.count() > 2;
        let is_silent = stance.wants.is_empty() && stance.retracts.is_empty();
        let is_order = stance.is_order || is_listed || (is_silent && general::is_rule(words));
        Some(if is_order { stance.into_order(words) } else { stance })
    }

    fn into_order(mut self, words: &Words) -> Self {
        if self.wants.is_empty() && is_choice(words) {
            self.wants.extend(Matter::of(&words.skip(LEAD_INS)));
        }
        Self { is_order: true, ..self }
    }

    fn read(words: &Words) -> Self {
        let mut stance = Self {
            is_lasting: words.has(LASTING),
            needs_leave: words.has("without|unless|before|first"),
            is_for_good: words.has(FOR_GOOD) && !words.has("go ahead|lets"),
            is_turnabout: words.has("actually|after all|changed my mind|on second thought*"),
            topics: words.topics(),
            ..Self::default()
        };
        if (words.has(PASSING) && !stance.is_lasting)
            || (words.starts("if") && !words.has("you|never|always"))
        {
            return stance;
        }
        let clauses = words.split(",|but");
        for (index, clause) in clauses.iter().enumerate() {
            stance.read_retraction(clause, words);
            // "It is optional but must be valid" and "…, never JSON" go on about their subject.
            if index > 0
                && (clause.starts("must|should")
                    || clause.count() <= 2 && clause.starts("never|always"))
            {
                continue;
            }
            stance.read_clause(clause, index.checked_sub(1).map(|before| &clauses[before]));
            // "… and never …" begins a clause even without a comma.
            let joined = clause.split("and|so");
            for part in
                joined[1..].iter().filter(|part| part.starts(BANS) || part.starts("always|keep"))
            {
                stance.read_clause(part, None);
            }
        }
        let is_declared = words.has(DECLARATIONS)
            || clauses.last().is_some_and(|last| last.count() == 1 && last.starts("always|ever"));
        stance.is_order |=
            is_declared && stance.topics.len() > 1 && !words.starts("can you|could you");
        stance
    }

    fn read_retraction(&mut self, clause: &Words, sentence: &Words) {
        if let Some((about, _)) = clause.around(RETRACTIONS_AFTER) {
            self.retracts = about.topics();
        } else if let Some((before, about)) = clause.around(RETRACTIONS) {
            // "No need to run the tests" is for this once.
            if clause.has("need to|have to") && !sentence.has(FOR_GOOD)
                || before.has("dont|not|never")
            {
                return;
            }
            self.retracts = about.until("and|just").topics();
            self.points_back =
                self.retracts.is_empty() && clause.has("rule|what i said|scratch that");
        }
    }

    fn read_clause(&mut self, clause: &Words, previous: Option<&Words>) {
        if let Some(granted) =
            clause.skip("ok|okay|so|actually|yes|yeah|and|now|then").after(GRANTS)
            && !granted.starts("not|never|always|only")
        {
            self.wants.extend(Matter::of(&granted.skip("now|just|also")));
            return;
        }
        if let Some((granted, _)) =
            clause.around(GRANTS_AFTER).filter(|(_, rest)| !rest.starts("not"))
        {
            // "The tests are fine" is a report, unless it marks a change.
            let allows = clause.has("allowed|approved|fair game");
            if allows || ((self.is_for_good || self.is_turnabout) && clause.has("fine|ok|okay")) {
                self.wants.extend(Matter::of(&granted.skip(LEAD_INS)));
            }
            return;
        }
        let order = clause.skip(LEAD_INS);
        let is_about_us = clause.skip("and|but|also|so").starts("we")
            && !clause.has("use|allow|commit|push|must|should")
            && !(clause.has("want") && previous.is_none());
        let banned = order
            .after(BANS)
            .or_else(|| order.after("stop|quit").filter(|rest| rest.first().ends_with("ing")));
        if let Some(banned) = banned {
            match banned.after("forget to|forget") {
                Some(wanted) if self.is_lasting => self.demand(&wanted),
                None if is_order(&banned) && (!is_about_us || order.starts("never")) => {
                    self.forbid(&banned)
                }
                _ => {}
            }
        } else if let Some(wanted) = order.after(DEMANDS).filter(is_order) {
            self.demand(&wanted);
        } else if let Some(banned) = clause
            .skip("and|also|please|but")
            .after("no")
            .filter(|rest| is_bare_ban(rest, self.is_lasting))
        {
            self.forbid(&banned);
        } else if let Some(rival) = clause.after("not").filter(|_| previous.is_some_and(is_choice))
        {
            self.wants.extend(previous.and_then(|chosen| Matter::of(&chosen.skip(LEAD_INS))));
            self.forbid(&rival);
            self.is_lasting = true;
        } else if is_choice(clause)
            && (self.is_lasting || order.has("instead of|rather than|not"))
            && !order.starts("use this|use that|use it|use a")
        {
            self.demand(&order);
            self.is_lasting |= order.has("not");
        } else if order.starts("use|add|switch to") {
            // Asking for the very thing ends a ban on it.
            self.wants.extend(Matter::of(&order.skip("switch to")).filter(|_| self.is_turnabout));
        } else if let Some((subject, _)) = order.around(FORBIDDEN) {
            if !subject.starts("it|this|that") {
                self.forbid(&subject);
            }
        } else if let Some((subject, rest)) =
            order.around("must|should always|should never|has to always|has to keep|has to stay")
        {
            let is_general = subject.starts("all|every|any|each") || order.has("always|never");
            self.is_order |= order.has("compatible|keep working")
                || is_general && !subject.starts("it|this|that|i|there") && !rest.starts("have");
        } else if order.starts("keep|leave")
            && (self.is_lasting
                || order.has("alone|untouched|compatible|under|below|short|in sync"))
        {
            self.is_order |= !order.topics().is_empty();
        } else {
            let is_habit = clause.has("before every|after every|before each|before you commit|before committing|whenever you");
            let is_manner = order.starts("answer in|reply in|respond in|answer me in|talk to me in|explain things|be concise|be brief|ask me before|ask before");
            self.is_order |=
                is_manner || is_habit && order.starts("run|use|update|check|format|add");
        }
    }

    fn forbid(&mut self, what: &Words) {
        let matter = Matter::of(what);
        // In "the folder is read-only, so never write there" an earlier clause names the matter.
        self.is_order |= matter.is_some() || (self.is_lasting && self.topics.len() > 2);
        self.bans.extend(matter);
    }

    fn demand(&mut self, what: &Words) {
        let (wanted, rival) = what.around("instead of|rather than|over|not|never").unzip();
        let matter = Matter::of(wanted.as_ref().unwrap_or(what));
        self.is_order |= matter.is_some();
        self.wants.extend(matter);
        self.bans.extend(rival.as_ref().and_then(Matter::of));
    }
}

/// Whether what follows "never" or "always" is a command that makes sense by itself.
fn is_order(rest: &Words) -> bool {
    let verb = rest.first();
    let is_report = verb.ends_with("ed") && !verb.ends_with("eed") && verb != "embed";
    let describes = rest.starts("fails|returns|works|crashes|happens|shows|gets|throws|times|hangs|ends|takes|loads|finishes|fires");
    let is_vague = rest.until(ASIDES).count() <= 3
        && rest
            .iter()
            .nth(1)
            .is_some_and(|object| matches!(object, "it" | "that" | "this" | "them"));
    let is_local = rest.starts("the first|the second|the latter|the former") || rest.has("on line");
    !rest.starts(NO_ORDERS) && !is_local && !is_report && !describes && !is_vague
}

/// "No new dependencies", but not "no luck" or "no rows come back".
fn is_bare_ban(rest: &Words, is_lasting: bool) -> bool {
    let is_named = rest.has("dependenc*|deps|libraries|packages|crates|gems|emoji*|comments|mocks|mocking|\
        frameworks|unsafe|unwrap*|semicolons|globals|breaking|inline|hardcod*|default exports|force*|orm|orms");
    rest.count() <= 6
        && (is_named || is_lasting || rest.has("please|pls|allowed"))
        && !rest.has("were|was|is|found|got|show*|idea|luck|one|matter|problem|worries|thanks")
}

fn is_choice(clause: &Words) -> bool {
    clause.skip(LEAD_INS).starts("use")
}

/// The thing or deed that a clause is about.
#[derive(Debug)]
struct Matter {
    topics: Topics,
    /// How many of the first topics name it: a verb needs its object.
    core: usize,
}

impl Matter {
    fn of(clause: &Words) -> Option<Self> {
        let topics = clause.until(ASIDES).topics();
        let core = if clause.opens_with_topic() { 2 } else { 1 };
        (!topics.is_empty()).then_some(Self { topics, core })
    }

    fn is(&self, other: &Self) -> bool {
        let within = |this: &Self, that: &Self| this.topics.lead_is_in(this.core, &that.topics);
        (within(self, other) && other.topics.lead_is_in(1, &self.topics) && other.core == 1)
            || (within(other, self) && self.topics.lead_is_in(1, &other.topics))
    }
}
