//! Finds the indexed term that a word with no match was meant to be.

use std::collections::HashMap;

use crate::index::Index;

/// How many letters the stemmer may have taken off a word.
const LONGEST_ENDING: usize = 5;

/// The closest term, and of those the commonest.
///
/// A term with digits is an id or a number, of which a near one is simply another: it matches
/// only as the start of a longer one, like a shortened hash. Unless `thorough`, the first letter
/// is taken to be right, which leaves a small part of the terms to look at.
pub(super) fn nearest(
    index: &Index,
    typed: &str,
    term: &str,
    thorough: bool,
) -> tantivy::Result<Option<String>> {
    if typed.len() < 4 || !term.is_ascii() {
        return Ok(None);
    }
    let is_id = term.bytes().any(|byte| byte.is_ascii_digit());
    let allowed = if term.len() < 8 { 1 } else { 2 };
    let may_be_cut_short = term.len() >= if is_id { 7 } else { 5 };
    let letters = letter_set(term.as_bytes());
    // A slip can keep the stemmer from taking off an ending, so the word as typed counts too.
    let typed = typed.to_ascii_lowercase();
    let stem_of_typed = |known: &str| {
        let start = typed
            .get(..known.len())
            .filter(|_| known.len() >= 6 && typed.len() - known.len() <= LONGEST_ENDING)?;
        (start != known && strsim::osa_distance(start, known) == 1).then_some(2)
    };

    let mut near: HashMap<(usize, String), u32> = HashMap::new();
    let prefix = if is_id { term } else { &term[..usize::from(!thorough)] };
    index.each_term(prefix, |known, documents| {
        let extends = may_be_cut_short && known.starts_with(term.as_bytes());
        if !extends && (is_id || (letter_set(known) & !letters).count_ones() as usize > allowed) {
            return;
        }
        let Ok(known) = str::from_utf8(known) else { return };
        let slips = (!is_id && known.len().abs_diff(term.len()) <= allowed)
            .then(|| strsim::osa_distance(term, known));
        let distance = slips
            .filter(|slips| (1..=allowed).contains(slips))
            .or_else(|| stem_of_typed(known).filter(|_| !is_id));
        if let Some(distance) = distance.or(extends.then_some(3)).filter(|_| known != term) {
            *near.entry((distance, known.to_owned())).or_default() += documents;
        }
    })?;
    let best = near
        .into_iter()
        .min_by(|(a, a_count), (b, b_count)| (a.0, b_count, &a.1).cmp(&(b.0, a_count, &b.1)));
    Ok(best.map(|((_, known), _)| known))
}

/// The commonest term that an unfinished word is the start of. Terms are stems, so the word may
/// also have run past the end of one, as `migrati` has past `migrat`.
pub(super) fn completion(index: &Index, typed: &str) -> tantivy::Result<Option<String>> {
    let typed = typed.to_ascii_lowercase();
    if typed.len() < 2 || !typed.is_ascii() {
        return Ok(None);
    }
    let shortest_stem = typed.len().saturating_sub(LONGEST_ENDING).max(4).min(typed.len());
    let mut fitting: HashMap<Vec<u8>, u32> = HashMap::new();
    index.each_term(&typed[..shortest_stem], |known, documents| {
        if known.starts_with(typed.as_bytes()) || typed.as_bytes().starts_with(known) {
            *fitting.entry(known.to_vec()).or_default() += documents;
        }
    })?;
    let shared = |known: &[u8]| known.len().min(typed.len());
    let best = fitting.iter().max_by_key(|(known, count)| (shared(known), **count, *known));
    Ok(best.map(|(known, _)| String::from_utf8_lossy(known).into_owned()))
}

/// A cheap first test: each slip brings in one new letter at most.
fn letter_set(term: &[u8]) -> u64 {
    term.iter().fold(0, |set, byte| set | 1 << (byte % 64))
}
