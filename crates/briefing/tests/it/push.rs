//! Which prompts get an earlier answer.

use eddy_briefing::{Digest, Subject, Topics};

use crate::talk::{self, assert_all};

const HISTORY: [&str; 5] = [
    "user: Why are the gallery thumbnails blurry?\nagent: The thumbnails are upscaled from previews.\n\
     user: Speed up the invoice export.\nedit export.py\nagent: The invoice export streams its rows now.",
    "user: Webhook retries create duplicate payments.\nedit hooks.py\nagent: A unique index drops webhook retries.",
    "user: 請求書のPDFで日本語フォントが文字化けします\nagent: 日本語フォントをPDFに埋め込むと文字化けが直ります。",
    "user: 购物车的优惠券金额算错了\nagent: 优惠券金额应该在运费之前扣除，购物车已经改好。",
    "user: ok, I merged the PR\n$ git pull => 0\nagent: The branch is cleaned up.",
];

fn pushed(prompt: &str, own: &str) -> Vec<String> {
    let sources = talk::sources("/work/app", &talk::series(&HISTORY));
    let topics = Topics::of(&sources, &Digest::default());
    let Some(subject) = Subject::of(prompt) else { return Vec::new() };
    let source = |id: &str| sources.iter().find(|one| one.checkpoint.id == id);
    let excerpts =
        topics.matches(&subject, own).into_iter().filter_map(|id| source(id)?.excerpt(&subject));
    excerpts.map(|excerpt| excerpt.citation.to_string()).collect()
}

#[test]
fn a_prompt_on_an_earlier_subject_gets_the_answer() {
    let long = format!(
        "Duplicate payments from webhook retries are back.\n\n```\n{}```",
        "at frame 12\n".repeat(900)
    );
    let cases = [
        ("The gallery thumbnails look blurry on phones", "c1#1"),
        (&long, "c2#2"),
        ("What did we decide about the invoice export?", "c1#4"),
        ("見積書のPDFでも日本語フォントが文字化けしています", "c3#1"),
        ("购物车优惠券金额又不对了", "c4#1"),
    ];
    assert_all(&cases, |(prompt, cited)| pushed(prompt, "new") == [*cited]);
}

#[test]
fn chatter_other_subjects_and_the_conversations_own_get_nothing() {
    let cases = [
        "",
        "ok, I merged the PR",
        "yes, go ahead and fix all the failing tests",
        "はい、修正してコミットしてください",
        "好的，继续修改，然后提交代码",
        "Add a dark theme to the payment settings page",
        "ok, and the thumbnails too",
    ];
    assert_all(&cases, |prompt| pushed(prompt, "new").is_empty());
    assert_eq!(pushed("The gallery thumbnails look blurry on phones", "c1"), [""; 0]);
}
