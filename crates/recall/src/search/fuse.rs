//! Joins the ranking by words with the nearness in meaning.

use eddy_archive::{Key, StepSet};
use foldhash::HashMap;
use trajectory_format::Kind;

use super::score::{MATCHES, Ranked};
use crate::error::Result;
use crate::index::Facts;
use crate::memory::Memory;
use crate::vectors::Vectors;

/// What a cosine of 1 counts for, beside the best score by words.
const MEANING_SHARE: f32 = 1.5;

/// A passage with a lower cosine is no hit by itself. Texts on other subjects stay below it.
const RELATED: f32 = 0.35;

/// How near each conversation is to a query.
pub(super) struct Nearness {
    /// Each conversation's nearest passage, with its cosine.
    nearest: HashMap<Key, (f32, Facts)>,
    vectors: Vectors,
    /// Whether the model knows all of the query, and so may find what no word does.
    is_sure: bool,
}

impl Nearness {
    /// `None` without a model, or if the model cannot read the query. Empty `kinds` means all.
    pub fn of(
        query: &str,
        memory: &Memory,
        kinds: &[Kind],
        steps_in_scope: &mut dyn FnMut(Key) -> Result<Option<StepSet>>,
    ) -> Result<Option<Self>> {
        let Some(model) = memory.model()?.filter(|model| model.can_read(query)) else {
            return Ok(None);
        };
        let wanted = model.embed(&[query], 1)?.remove(0);
        let vectors = Vectors::open(&memory.archive, model)?;
        let mut passages = Vec::new();
        vectors.each(|place, vector| {
            if kinds.is_empty() || place.kind.is_some_and(|kind| kinds.contains(&kind)) {
                passages.push((wanted.similarity(vector), place));
            }
        })?;

        let mut nearest = HashMap::<Key, (f32, Facts)>::default();
        for run in passages.chunk_by(|a, b| a.1.conversation == b.1.conversation) {
            let conversation = run[0].1.conversation;
            let steps = steps_in_scope(conversation)?;
            let best = run
                .iter()
                .filter(|(_, place)| steps.as_ref().is_none_or(|steps| steps.contains(place.step)))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some(&(cosine, place)) = best
                && nearest.get(&conversation).is_none_or(|(known, _)| cosine > *known)
            {
                let facts = Facts { conversation, step: place.step, kind: place.kind, bytes: 0.0 };
                nearest.insert(conversation, (cosine, facts));
            }
        }
        Ok(Some(Self { nearest, vectors, is_sure: model.knows_all_of(query) }))
    }

    /// How many conversations lack vectors.
    pub fn unembedded(&self) -> usize {
        self.vectors.backlog().len()
    }

    /// Scores `ranking` anew. `best` is the place of its first entry that the filter lets through.
    /// If `may_add`, conversations that share no word with the query join it.
    pub fn fuse(mut self, ranking: &mut Vec<Ranked>, best: Option<usize>, may_add: bool) {
        // Words count for less where even the best hit holds few of them.
        let (top_score, trust) =
            best.map_or((1.0, 0.0), |best| (ranking[best].score, ranking[best].coverage.sqrt()));
        let top_cosine = self.nearest.values().fold(0.0, |top, (cosine, _)| cosine.max(top));
        for ranked in ranking.iter_mut() {
            let by_words = ranked.score / top_score;
            let nearest = self.nearest.remove(&ranked.key);
            let mut cosine = nearest.map_or(0.0, |(cosine, _)| cosine);
            if ranked.is_exact {
                // So nothing that it beats by words can pass it.
                cosine = top_cosine;
            } else if self.vectors.first_changed(ranked.key).is_some() {
                // The latest work must not sink while it waits for its vectors.
                cosine = cosine.max(by_words * top_cosine);
            }
            ranked.score = trust * by_words + MEANING_SHARE * cosine;
            if let Some((cosine, passage)) = nearest.filter(|(cosine, _)| *cosine >= RELATED) {
                let leads = !ranked.is_exact && MEANING_SHARE * cosine > trust * by_words;
                name_passage(ranked, passage, leads);
            }
        }
        if may_add && self.is_sure {
            let related = self.nearest.into_iter().filter(|(_, (cosine, _))| *cosine >= RELATED);
            ranking.extend(related.map(|(key, (cosine, passage))| Ranked {
                key,
                score: MEANING_SHARE * cosine,
                coverage: 0.0,
                evidence: 0.0,
                is_exact: false,
                by_meaning: Some(passage.place()),
                steps: [Some(passage), None, None],
            }));
        }
        ranking.sort_unstable_by(Ranked::best_first);
    }
}

/// Puts a passage among a hit's steps: first if it `leads`, else where there is room.
fn name_passage(ranked: &mut Ranked, passage: Facts, leads: bool) {
    let steps = &mut ranked.steps;
    let known = steps.iter().flatten().position(|step| step.place() == passage.place());
    let room = known.or(steps.iter().position(Option::is_none));
    let Some(place) = room.or(leads.then_some(MATCHES - 1)) else { return };
    if known.is_none() {
        steps[place] = Some(passage);
        ranked.by_meaning = Some(passage.place());
    }
    if leads {
        steps[..=place].rotate_right(1);
    }
}
