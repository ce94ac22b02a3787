//! Excerpts of earlier conversations for a prompt that clearly touches on them.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::private;
use eddy_recall::{Filter, Hit, Kind, Match, Memory, Project, Query};

use crate::text::{Words, clip, is_one_of};
use crate::{Error, Result};

/// Holds an empty file for each conversation that was pushed into another.
const PUSHED: &str = "pushed";

/// How long a push is remembered.
const REMEMBERED: Duration = Duration::from_secs(90 * 24 * 3600);

const MAX_EXCERPTS: usize = 3;

/// How much of a prompt is read, in bytes.
const MAX_PROMPT: usize = 2000;

/// The words of everyday work, which any two conversations share.
const EVERYDAY: &str = "run|rerun|test|tests|fix|fixed|commit|push|pull|build|check|error|errors|bug|fail*|pass*|\
    work|works|working|try|continue|proceed|ahead|thanks|thank|yes|good|great|look|looks|show|explain|help|\
    why|how|when|where|who|done|sure|right|wrong|issue|problem|function|line|lines|changes|branch|review|\
    lint|format|clean|remove|delete|revert|undo|everything|them|see|think|know|tell|give|keep|going|start|\
    app|message|comment|comments|readme|hi|hello|hey|whats|thats|doesnt|didnt|isnt|cant|wont|deal|happened|\
    method*|class|classes|return*|list|module*|name|names|value*|type|types|string*|object*|variable*|argument*|\
    call|calls|called|data|user|users|read|set|same|first|each|every|way|much|many|very|really|maybe|\
    seems|looking|doing|getting|trying|before|because|both|back|over|without|does|sounds|plan|step|steps|md|ts|js|py|rs|npm|dev|install|started|begin|implementing|implementation|happens|able";

/// Words that ask for the past, so that a single topic is enough.
const LOOKING_BACK: &str = "last time|previous*|earlier|you remember|remember when|remember how|recall|yesterday|last week|did we|we decide*|\
    we discussed|we talked|the other day";

const LOOKING_BACK_WORDS: &str =
    "last|time|previous*|remember|recall|yesterday|week|decide*|discussed|talked|day";

/// A search for what an earlier conversation knew about a prompt.
#[derive(Clone, Debug)]
pub struct Excerpts {
    words: Vec<String>,
    looks_back: bool,
}

impl Excerpts {
    /// `None` for a prompt that names too little to search for, such as "run the tests".
    pub fn for_prompt(prompt: &str) -> Option<Self> {
        // A file's folders are shared by much of the project's history.
        let pieces = prompt[..prompt.floor_char_boundary(MAX_PROMPT)].split_whitespace();
        let names: Vec<_> = pieces.filter_map(|piece| piece.rsplit(['/', '\\']).next()).collect();
        let words = Words::of(&names.join(" ").replace(['"', '“', '”'], " "));
        let looks_back = words.has(LOOKING_BACK);
        let is_asking = |word: &str| looks_back && is_one_of(word, LOOKING_BACK_WORDS);
        let mut telling: Vec<_> =
            words.telling().filter(|word| !is_one_of(word, EVERYDAY) && !is_asking(word)).collect();
        let mut seen = HashSet::new();
        telling.retain(|word| seen.insert(*word));
        let is_name = |word: &&str| looks_back || word.len() >= 8 || word.contains('_');
        (telling.len() >= 2 || telling.iter().any(is_name))
            .then(|| Self { words: telling.into_iter().map(str::to_owned).collect(), looks_back })
    }

    /// Up to three strong matches from `project`, framed for a model. No conversation is pushed
    /// into `session` twice, nor into itself.
    pub fn push(
        &self,
        memory: &mut Memory,
        project: &Project,
        session: &str,
    ) -> Result<Option<String>> {
        let query = Query::new(self.words.join(" "))
            .filter(Filter::project(project.clone()))
            .kinds([Kind::Prompt, Kind::Reply, Kind::Memory, Kind::Plan, Kind::Command])
            .as_spelled()
            .limit(MAX_EXCERPTS + 1);
        let hits = memory.search(&query)?.hits;
        let mut lines = Vec::new();
        let others = hits.iter().filter(|hit| hit.summary.id != session);
        for (hit, found) in
            others.filter_map(|hit| Some((hit, self.strong_match(hit)?))).take(MAX_EXCERPTS)
        {
            let summary = &hit.summary;
            if is_first_push(&memory.archive().settings().data_dir, session, &summary.id)? {
                let date =
                    summary.updated.map(|at| at.strftime(", %F").to_string()).unwrap_or_default();
                let (title, snippet) = (clip(&summary.title, 100), clip(&found.snippet, 400));
                let source =
                    format!("{}#{}", clip(&memory.archive().short_id(summary)?, 80), found.step);
                lines.push(format!(
                    "- “{title}” ({}{date}), {}: {snippet} [{source}]",
                    summary.agent,
                    found.label()
                ));
            }
        }
        let lead = "This came up before. [ID#N] is step N of `eddy show ID`.";
        Ok((!lines.is_empty()).then(|| eddy_quote::frame(&format!("{lead}\n{}", lines.join("\n")))))
    }

    /// The step to quote, if most of the prompt is there by more than chance: its words stand in
    /// one line, or are rare in the history. The first is all that a small history can tell.
    fn strong_match<'a>(&self, hit: &'a Hit) -> Option<&'a Match> {
        let words = self.words.len() as f32;
        let is_strong = |found: &&Match| {
            let marked = found.highlights.iter().filter_map(|span| found.snippet.get(span.clone()));
            let marked: HashSet<_> =
                marked.flat_map(str::split_whitespace).map(str::to_lowercase).collect();
            let in_line = marked.len() as f32;
            let is_close = in_line >= 0.7 * words;
            let is_rare = hit.evidence >= f32::max(0.8, 0.65 * words * hit.coverage)
                && in_line >= words.min(2.0);
            if self.looks_back {
                hit.coverage >= 0.3 && (is_close || hit.evidence >= 0.9)
            } else {
                (hit.coverage >= 0.75 && is_close && in_line >= 3.0)
                    || (hit.coverage >= 0.6 && is_rare)
            }
        };
        let mut standing = hit.matches.iter().filter(|found| !found.abandoned);
        let strong = standing.clone().find(is_strong)?;
        // The answer tells more than the question.
        let answer =
            standing.find(|found| found.kind == Some(Kind::Reply) && found.step > strong.step);
        answer.filter(|_| strong.kind == Some(Kind::Prompt)).or(Some(strong))
    }
}

/// Creating the file decides, so that a hook that runs twice at once pushes once.
fn is_first_push(data_dir: &Utf8Path, session: &str, id: &str) -> Result<bool> {
    let mut hasher = DefaultHasher::new();
    (session, id).hash(&mut hasher);
    let folder = data_dir.join(PUSHED);
    let mark: Utf8PathBuf = folder.join(format!("{:016x}", hasher.finish()));
    let created = private::create_dir(&folder).and_then(|()| {
        tempfile::NamedTempFile::new_in(&folder)?
            .persist_noclobber(&mark)
            .map_err(|error| error.error)
    });
    match created {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        other => other.map(|_| true).map_err(Error::at(&mark)),
    }
}

/// Removes the marks of pushes that are more than 90 days old at `now`.
pub fn forget_old_pushes(data_dir: &Utf8Path, now: SystemTime) {
    for entry in data_dir.join(PUSHED).read_dir().into_iter().flatten().flatten() {
        if entry
            .metadata()
            .and_then(|mark| mark.modified())
            .is_ok_and(|made| made + REMEMBERED < now)
        {
            // One that stays is removed the next time.
            let _ = fs::remove_file(entry.path());
        }
    }
}
