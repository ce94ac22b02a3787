//! A removal or an interruption costs the index only the segments that it concerns.

use std::collections::BTreeMap;
use std::fs;

use eddy_archive::Selection;
use eddy_recall::{Memory, Query, Settings};
use eddy_redact::Redactor;

use crate::support::{Scratch, scripted};

/// Two segments, of which the second holds `c2` and `c3`. Also gives the first one's terms.
fn two_segments() -> (Scratch, Vec<String>) {
    let scratch = Scratch::with(&["> heron", "> egret"]);
    scratch.memory();
    let first = term_files(&scratch).into_keys().collect();
    scratch.seal(&scripted("c2", "> zqwombat | first reply"));
    scratch.seal(&scripted("c3", "> ibis | one | two | three | four | five"));
    scratch.memory();
    (scratch, first)
}

fn term_files(scratch: &Scratch) -> BTreeMap<String, Vec<u8>> {
    let entries = scratch.home.join("eddy/index").read_dir_utf8().unwrap().map(Result::unwrap);
    let terms = entries.filter(|entry| entry.file_name().ends_with(".term"));
    terms.map(|entry| (entry.file_name().to_owned(), fs::read(entry.path()).unwrap())).collect()
}

/// A dictionary is compressed, so it is read through tantivy. Files outside the commit fail.
fn has_term(scratch: &Scratch, term: &str) -> bool {
    let index = tantivy::Index::open_in_dir(scratch.home.join("eddy/index")).unwrap();
    let segments = index.searchable_segments().unwrap();
    assert_eq!(segments.len(), term_files(scratch).len());
    let term = tantivy::Term::from_field_text(index.schema().get_field("text").unwrap(), term);
    segments.iter().any(|segment| {
        let terms = tantivy::SegmentReader::open(segment).unwrap().inverted_index(term.field());
        terms.unwrap().doc_freq(&term).unwrap() > 0
    })
}

fn keeps(scratch: &Scratch, names: &[String]) -> bool {
    names.iter().all(|name| term_files(scratch).contains_key(name))
}

/// Forgets `c2` in the archive alone, which is all that a kill may leave done.
fn forget_in_archive(scratch: &Scratch, memory: &Memory) {
    let (archive, ids) = (memory.archive(), vec!["c2".to_owned()]);
    let plan = archive.plan_forgetting(&Selection { ids, ..Selection::default() }, &scratch.home);
    archive.forget(&archive.lock().unwrap(), &plan.unwrap()).unwrap();
}

#[test]
fn forgetting_rewrites_only_the_segments_that_have_held_the_conversation() {
    let (scratch, first) = two_segments();
    // Its earlier documents are now deleted ones in the second segment.
    scratch.seal(&scripted("c2", "> zqwombat | first reply | > zqnumbat"));
    let memory = scratch.memory();
    assert!(has_term(&scratch, "zqwombat") && has_term(&scratch, "zqnumbat"));
    forget_in_archive(&scratch, &memory);

    assert_eq!(scratch.found("ibis"), ["c3"]);
    assert!(!has_term(&scratch, "zqwombat") && !has_term(&scratch, "zqnumbat"));
    assert!(keeps(&scratch, &first));
}

#[test]
fn a_rescrub_takes_out_the_word_and_leaves_the_rest_searchable() {
    let (scratch, first) = two_segments();
    let redactor = Redactor::with_patterns(["zqwombat"]).unwrap();
    let mut memory = Memory::open(Settings { redactor, ..scratch.settings() }).unwrap();
    memory.archive().rescrub(&memory.archive().lock().unwrap()).unwrap();
    let mut hook = Memory::open_as_is(scratch.settings()).unwrap().unwrap();
    assert!(hook.search(&Query::new("zqwombat")).unwrap().hits.is_empty());

    memory.catch_up().unwrap();
    assert!(!has_term(&scratch, "zqwombat") && keeps(&scratch, &first));
    assert_eq!(scratch.found("reply"), ["c2"]);
}

#[test]
fn the_index_goes_when_a_removal_cannot_be_followed() {
    let (scratch, _) = two_segments();
    let (mut memory, folder) = (scratch.memory(), scratch.home.join("eddy/index"));
    let fail = |memory: &mut Memory| memory.change(|archive, _| archive.resolve("c9")).is_err();
    assert!(fail(&mut memory) && folder.exists());
    forget_in_archive(&scratch, &memory);
    assert!(fail(&mut memory) && !folder.exists());
}

#[test]
fn an_interrupted_update_is_done_again_alone() {
    let (scratch, _) = two_segments();
    let before = Vec::from_iter(term_files(&scratch).into_keys());
    scratch.put(&format!("eddy/index/{}.term", "0".repeat(32)), "half a segment");
    fs::remove_file(scratch.home.join("eddy/index/checksum")).unwrap();
    scratch.seal(&scripted("c4", "> stork"));

    assert_eq!(scratch.found("stork"), ["c4"]);
    assert!(has_term(&scratch, "stork") && keeps(&scratch, &before));
}

#[cfg(unix)]
#[test]
fn new_permissions_cost_no_rebuild() {
    use std::os::unix::fs::PermissionsExt;

    let (scratch, _) = two_segments();
    let before = term_files(&scratch);
    for entry in fs::read_dir(scratch.home.join("eddy/index")).unwrap() {
        fs::set_permissions(entry.unwrap().path(), fs::Permissions::from_mode(0o700)).unwrap();
    }
    assert_eq!(scratch.found("heron"), ["c0"]);
    assert_eq!(term_files(&scratch), before);
}
