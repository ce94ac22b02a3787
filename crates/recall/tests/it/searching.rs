//! What a query finds.

use eddy_recall::{Highlighter, Kind, Query};
use proptest::prelude::*;
use trajectory_format::{Body, Conversation, Read, Step};

use crate::support::{Scratch, scripted};

#[test]
fn words_are_found_in_any_form() {
    let scratch = Scratch::with(&[
        "> We retried the café migration",
        "> See getUserProfileById in src/auth/login_form.rs",
        "> 请修复数据库连接错误",
        "> Deploy with GitHub Actions at 049a887f3c1e",
        "> Ошибка подключения",
    ]);
    for (query, id) in [
        ("retrying", "c0"),
        ("CAFE", "c0"),
        ("profile", "c1"),
        ("user_profile", "c1"),
        ("getuserprofilebyid", "c1"),
        ("LoginForm", "c1"),
        ("auth/login_form.rs", "c1"),
        ("数据库", "c2"),
        ("数据库的连接", "c2"),
        ("\"with github actions\"", "c3"),
        ("049a887", "c3"),
        ("ошибка", "c4"),
    ] {
        assert_eq!(scratch.found(query), [id], "{query}");
    }
}

#[test]
fn a_name_or_path_is_not_found_by_a_stray_part() {
    let scratch =
        Scratch::with(&["> get the name of each user from src", "> getUserName in src/user.rs"]);
    assert_eq!(scratch.found("getUserName"), ["c1"]);
    assert_eq!(scratch.found("src/user.rs"), ["c1"]);
    assert!(scratch.found("dropUserTable").is_empty());
}

#[test]
fn a_quoted_phrase_must_occur() {
    let scratch =
        Scratch::with(&["> limit the rate of retries", "> the rate limit", "> to be or not to be"]);
    assert_eq!(scratch.found("\"rate limit\" retries"), ["c1"]);
    assert_eq!(scratch.found("“not to be”"), ["c2"]);
    assert!(scratch.found("\"limit rate\"").is_empty());
    let pasted = scratch.memory().search(&Query::new("retries failed: \"no such host\"")).unwrap();
    assert!(pasted.loosened && pasted.hits[0].summary.id == "c0");
}

#[test]
fn near_spellings_are_a_fallback_that_is_told() {
    let scratch = Scratch::with(&[
        "> The database migration needs authentication",
        "> kubernetes on port 8080",
    ]);
    let mut memory = scratch.memory();
    for (typed, used) in [
        ("databse", "database"),
        ("migartion", "migration"),
        ("authentcation", "authentication"),
        ("cubernetes", "kubernetes"),
    ] {
        let results = memory.search(&Query::new(typed)).unwrap();
        assert_eq!(
            results.corrections.iter().map(|near| &*near.used).collect::<Vec<_>>(),
            [used],
            "{typed}"
        );
    }
    assert!(memory.search(&Query::new("database")).unwrap().corrections.is_empty());
    assert!(memory.search(&Query::new("8081")).unwrap().hits.is_empty());
    assert!(memory.search(&Query::new("databse").as_spelled()).unwrap().hits.is_empty());
}

#[test]
fn titles_are_searched_and_the_content_of_reads_is_only_kept() {
    let scratch = Scratch::new();
    let mut conversation =
        Conversation { title: Some("Heron census".to_owned()), ..scripted("c0", "> look") };
    let read = Read { path: "/work/ibis.txt".to_owned(), content: "egret".to_owned(), lines: None };
    conversation.steps.push(Step::new(Body::Read(read)));
    scratch.seal(&conversation);
    assert_eq!(
        scratch.memory().search(&Query::new("census")).unwrap().hits[0].matches[0].label(),
        "title"
    );
    assert_eq!((scratch.found("ibis").len(), scratch.found("egret").len()), (1, 0));
    assert!(
        matches!(&scratch.load("c0").steps[1].body, Body::Read(read) if read.content == "egret")
    );
}

#[test]
fn talk_outranks_tool_output() {
    let noise = format!("> run it | $ make => {}", "heron ".repeat(50));
    let scratch = Scratch::with(&[
        "> Tell me what you know about the heron and its habits | Little.",
        &noise,
    ]);
    assert_eq!(scratch.found("heron"), ["c0", "c1"]);
    let commands = scratch.memory().search(&Query::new("heron").kinds([Kind::Command])).unwrap();
    assert_eq!(commands.hits.len(), 1);
}

#[test]
fn the_subject_outranks_a_mention_in_passing_or_in_thinking() {
    let scratch = Scratch::with(&[
        "> Tidy the imports | Done. | > Now the webhook retries | They back off now. | > Thanks",
        &format!(
            "> Tidy the styles | {} The webhook retries were not touched.",
            "The styles are tidy. ".repeat(40)
        ),
    ]);
    let mut musing = scripted("c2", "> Rename the module");
    let text = "Maybe the webhook retries matter here. ".repeat(4);
    musing.steps.push(Step::new(Body::Thinking { text }));
    scratch.seal(&musing);
    assert_eq!(scratch.found("webhook retries")[0], "c0");
}

#[test]
fn a_question_without_spaces_is_ranked_by_its_words_and_not_its_grammar() {
    let scratch = Scratch::with(&[
        "> ログの形式を変えたときの手順を教えてください | 設定を変えたときの手順です。",
        "> サーバの証明書が切れています | 更新しました。",
        "> 为什么我们的页面是空白的 | 我们的样式没有加载。",
        "> 缓存过期太快 | 已经延长。",
    ]);
    for (query, id) in [
        ("サーバーの証明書を変えたときの話", "c1"),
        ("ｻｰﾊﾞ", "c1"),
        ("为什么我们的缓存会过期", "c3"),
        ("\"たときの手順\"", "c0"),
        ("ください", "c0"),
    ] {
        assert_eq!(scratch.found(query)[0], id, "{query}");
    }
    assert_eq!(scratch.found("为什么我们的缓存会过期"), ["c3"]);
}

#[test]
fn signs_tell_languages_apart() {
    let scratch = Scratch::with(&["> Port it to C++", "> Port it to C#", "> Port it to C"]);
    assert_eq!(["c++", "C#?", "c"].map(|query| scratch.found(query)), [["c0"], ["c1"], ["c2"]]);
}

#[test]
fn a_word_that_is_being_typed_is_completed() {
    let scratch = Scratch::with(&["> Run the migrations | The migration ran.", "> It might rain"]);
    let mut memory = scratch.memory();
    for typed in ["mi", "migr", "migrati", "migratio"] {
        let results = memory.search(&Query::new(typed).being_typed()).unwrap();
        assert_eq!(results.corrections[0].used, "migration", "{typed}");
    }
    assert!(memory.search(&Query::new("mi ").being_typed()).unwrap().hits.is_empty());
}

#[test]
fn a_highlighter_needs_no_index() {
    let (mut highlighter, text) =
        (Highlighter::of("the retry of 接続"), "The 接続 retried, retries");
    let marked = highlighter.ranges(text).into_iter().map(|range| &text[range]);
    assert_eq!(Vec::from_iter(marked), ["接続", "retried", "retries"]);
    assert_eq!(highlighter.count("retry, retry the retry"), 1);
}

#[test]
fn a_named_month_favours_its_conversations() {
    let scratch = Scratch::with(&[
        "> auth auth tokens",
        "@86400 > auth cookies",
        "@172800 > auth auth sessions",
    ]);
    assert_ne!(scratch.found("what did we do about auth")[0], "c1");
    assert_eq!(scratch.found("what did we do about auth in March")[0], "c1");
}

#[test]
fn a_snippet_is_one_line_around_the_match() {
    let filler = "lorem ipsum dolor\n".repeat(200);
    let scratch =
        Scratch::with(&[&format!("> run | $ make => {filler}panic: héron\nnot found\n{filler}")]);
    let results = scratch.memory().search(&Query::new("heron")).unwrap();
    let found = &results.hits[0].matches[0];
    assert!(
        found.snippet.starts_with("…panic: héron not found lorem") && found.snippet.len() < 220,
        "{}",
        found.snippet
    );
    assert_eq!(&found.snippet[found.highlights[0].clone()], "héron");
}

#[test]
fn any_text_is_a_query() {
    let scratch = Scratch::with(&["> AND OR (a) b:c \"d\" 数据 é_É xY | $ e => -f* ^2"]);
    let memory = std::cell::RefCell::new(scratch.memory());
    let config = ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(text in r#"([a-fxY_ "“():*^'é数据\-]|AND|\PC|\u{301}){0,24}"#)| {
        for hit in memory.borrow_mut().search(&Query::new(text)).unwrap().hits {
            prop_assert!(hit.score.is_finite() && !hit.matches.is_empty());
        }
    });
}
