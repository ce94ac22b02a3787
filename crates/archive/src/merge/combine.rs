//! Makes one conversation of the copies that different kinds of source hold.

use std::collections::HashMap;
use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use trajectory_format::{Body, Conversation, Kind, Status, Step};

use super::payload::{join, same_content};
use super::update::add_aliases;

/// The leading copy's steps under their own numbers, then what only the lesser copy has.
pub(super) fn combine(mut lead: Conversation, lesser: Conversation) -> Conversation {
    let (lead_turns, lesser_turns) = (turns(&lead.steps), turns(&lesser.steps));
    let partners = align(&lead_turns, &lesser_turns);
    let last_pair =
        partners.iter().enumerate().rev().find_map(|(own, partner)| Some((own, (*partner)?)));
    let (lesser_tail, lead_tail) =
        last_pair.map_or((0, 0), |(own, partner)| (own + 1, partner + 1));
    let lead_ahead: Vec<_> = lead_turns[lead_tail..].iter().filter(|turn| turn.stands).collect();

    let mut added = Vec::new();
    for (number, (turn, partner)) in lesser_turns.iter().zip(partners).enumerate() {
        let steps = &lesser.steps[turn.steps.clone()];
        if let Some(partner) = partner {
            let own = &mut lead.steps[lead_turns[partner].steps.clone()];
            fill_gaps(own, steps);
            let is_open = partner + 1 == lead_turns.len() && own.iter().all(Step::stands);
            let end = if is_open { unsaved_end(own, steps) } else { &[] };
            // An answer that was taken back for another to the same prompt.
            let taken_back = steps[..steps.len() - end.len()].iter().filter(|step| {
                turn.stands && step.reverted && lead.steps.iter().all(|own| own.body != step.body)
            });
            added.extend(taken_back.chain(end).cloned());
            continue;
        }
        // A turn that the leading copy has gone past without it was taken back.
        let is_later = number >= lesser_tail
            && match (turn.at, lead_ahead.last().and_then(|last| last.at)) {
                (Some(own), Some(lead)) => own > lead,
                _ => turn.at.is_some() || number - lesser_tail >= lead_ahead.len(),
            };
        added.extend(
            steps.iter().map(|step| step.clone().with_reverted(step.reverted || !is_later)),
        );
    }

    if added.iter().any(Step::stands) {
        lead.updated = lead.updated.max(lesser.updated);
    }
    lead.steps.extend(added);
    lead.started = lead.started.into_iter().chain(lesser.started).min();
    lead.title = lead.title.or(lesser.title);
    lead.project = lead.project.or(lesser.project);
    lead.branch = lead.branch.or(lesser.branch);
    add_aliases(&mut lead, lesser.aliases.into_iter().chain([lesser.id]));
    lead
}

/// A prompt and the steps up to the next.
struct Turn {
    steps: Range<usize>,
    /// The prompt's letters and digits, which all sources agree on. `None` if there is no prompt.
    words: Option<String>,
    /// Those of its last reply.
    answer: Option<String>,
    at: Option<Timestamp>,
    stands: bool,
}

fn turns(steps: &[Step]) -> Vec<Turn> {
    let opens_turn = |step: &Step| step.former_kind().unwrap_or(step.kind()) == Kind::Prompt;
    let mut start = 0;
    let turns = steps.chunk_by(|_, next| !opens_turn(next)).map(|turn| {
        let first = &turn[0];
        let words = match &first.body {
            Body::Prompt { text } => Some(letters(text)),
            _ => None,
        };
        let answer = turn.iter().rev().find_map(|step| match &step.body {
            Body::Reply { text } => Some(letters(text)),
            _ => None,
        });
        start += turn.len();
        Turn {
            steps: start - turn.len()..start,
            words,
            answer,
            at: first.at,
            stands: first.stands(),
        }
    });
    turns.collect()
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// For each lesser turn, the leading turn that is the same one.
///
/// Turns are paired by the words of their prompts, and always in order. With the leading turns
/// `fix it, yes, yes` and the lesser turns `fix it, undo, yes`, the result is `0, none, 1`; if the
/// lesser `yes` is nearer in time to the second leading one, it is `0, none, 2`.
fn align(lead: &[Turn], lesser: &[Turn]) -> Vec<Option<usize>> {
    let mut by_words: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, turn) in lead.iter().enumerate() {
        by_words.entry(turn.words.as_deref().unwrap_or_default()).or_default().push(place);
    }
    let mut next = 0;
    let mut partners = Vec::new();
    for turn in lesser {
        let same_words = turn.words.as_deref().and_then(|words| by_words.get(words));
        let mut ahead = same_words
            .map_or(&[][..], |places| &places[places.partition_point(|&place| place < next)..]);
        // A prompt that was taken back and sent again goes by its answer.
        while let [first, _, ..] = *ahead
            && turn.stands
            && !lead[first].stands
            && lead[first].answer != turn.answer
        {
            ahead = &ahead[1..];
        }
        // The hook may have missed turns, so a repeated prompt such as "yes" goes by its time.
        let distance = |&place: &usize| Some(turn.at?.duration_since(lead[place].at?).abs());
        let nearest = ahead.windows(2).find(|pair| distance(&pair[0]) <= distance(&pair[1]));
        let same = nearest.map_or(ahead.last(), |pair| pair.first()).copied();
        let similar = || lead.get(next).filter(|own| resemble(own, turn)).map(|_| next);
        let emptied_next =
            lead.get(next).is_some_and(|own| own.words.is_none()) && turn.at.is_none();
        let partner = if emptied_next && next > 0 { similar() } else { same.or_else(similar) };
        let partner = partner.filter(|&place| !is_repetition(&lead[place], turn));
        next = partner.map_or(next, |place| place + 1);
        partners.push(partner);
    }
    partners
}

/// The same prompt, but at another time and with another answer.
fn is_repetition(lead: &Turn, lesser: &Turn) -> bool {
    /// Some transcripts give times only to the minute.
    const CLOCKS_AGREE_WITHIN: SignedDuration = SignedDuration::from_secs(60);
    let apart = lead
        .at
        .zip(lesser.at)
        .is_some_and(|(a, b)| a.duration_since(b).abs() > CLOCKS_AGREE_WITHIN);
    let answers = lead.answer.as_deref().zip(lesser.answer.as_deref());
    // The hook's answer is all that was said in the turn, and may spell links differently.
    apart
        && answers.is_some_and(|(own, whole)| !whole.contains(&own[..own.floor_char_boundary(24)]))
}

/// Sources spell mentions and slash commands differently, and a prompt may have been emptied.
fn resemble(lead: &Turn, lesser: &Turn) -> bool {
    /// Shorter prompts are contained in others by chance.
    const TELLING: usize = 12;
    match (&lead.words, &lesser.words) {
        (Some(a), Some(b)) => {
            a.len().min(b.len()) >= TELLING && (a.contains(b.as_str()) || b.contains(a.as_str()))
        }
        _ => true,
    }
}

/// Gives a leading turn the times, results and emptied steps that the lesser copy has.
fn fill_gaps(own: &mut [Step], lesser: &[Step]) {
    let end = |kind, steps: &[Step]| steps.iter().rposition(|step| step.kind() == kind);
    for kind in [Kind::Prompt, Kind::Reply] {
        if let (Some(own_place), Some(place)) = (end(kind, own), end(kind, lesser)) {
            own[own_place].at = own[own_place].at.or(lesser[place].at);
        }
    }
    let finished = lesser.iter().filter(|step| step.kind() == Kind::Command && step.stands());
    if let Some(last) =
        own.last_mut().filter(|step| step.status == Status::Running && step.stands())
        && let Some(result) = finished.rev().find(|step| same_content(last, step))
    {
        join(last, result.clone().with_actor(last.actor).with_depth(last.depth));
    }
    if !own.iter().any(Step::is_emptied) {
        return;
    }
    let mut spare: Vec<_> =
        lesser.iter().filter(|step| !own.iter().any(|own| own.body == step.body)).collect();
    for step in own {
        let Some(kind) = step.former_kind() else { continue };
        if let Some(place) = spare.iter().position(|other| other.kind() == kind) {
            step.body = spare.remove(place).body.clone();
        }
    }
}

/// The end of the last turn, where the leading copy was saved before the agent had finished.
fn unsaved_end<'a>(own: &[Step], lesser: &'a [Step]) -> &'a [Step] {
    let in_every_copy = |step: &&Step| {
        matches!(
            step.kind(),
            Kind::Prompt | Kind::Reply | Kind::Command | Kind::Edit | Kind::Read | Kind::Search
        )
    };
    if own.iter().any(Step::is_emptied) {
        return &[];
    }
    if let Some(last) = own.iter().rfind(in_every_copy)
        && last.kind() == Kind::Reply
        && last.status != Status::Running
    {
        // The agent also replies on its way, and then the lesser copy goes on after that reply.
        let same = lesser.iter().rposition(|step| step.body == last.body);
        let rest = same.map_or(&[][..], |place| &lesser[place + 1..]);
        return rest.iter().position(|step| in_every_copy(&step)).map_or(&[], |at| &rest[at..]);
    }
    let saved = own.iter().filter(in_every_copy).count();
    let unsaved = lesser.iter().enumerate().filter(|(_, step)| in_every_copy(step)).nth(saved);
    let closing_reply = lesser
        .last()
        .filter(|step| step.kind() == Kind::Reply && own.iter().all(|own| own.body != step.body));
    match unsaved {
        Some((place, _)) => &lesser[place..],
        None => closing_reply.map_or(&[], std::slice::from_ref),
    }
}
