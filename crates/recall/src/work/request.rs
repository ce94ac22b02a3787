//! Tells a prompt that states a task from one that only lets the agent go on.

use crate::index::words::{stands_alone, words};
use crate::search::stop_words::is_stop_word;

/// How much of a prompt is read.
const READ_BYTES: usize = 600;

/// The words of "OK, fix it." and its like.
#[rustfmt::skip]
const GO_AHEAD: &[&str] = &[
    "yes", "yeah", "yep", "y", "ok", "okay", "sure", "please", "pls", "thanks", "thank", "good",
    "great", "perfect", "nice", "cool", "fine", "right", "sounds", "looks", "makes", "sense", "lgtm",
    "agreed", "approved", "go", "ahead", "let", "lets", "now", "next", "continue", "proceed",
    "keep", "going", "try", "retry", "fix", "implement", "apply", "make", "address", "change",
    "changes", "plan", "option", "recommended", "first", "second", "one", "two", "everything",
    "issue", "issues", "well", "done", "commit", "push", "pr", "create", "open", "branch",
];

#[rustfmt::skip]
const GO_AHEAD_UNSPACED: &[&str] = &[
    "はい", "お願いします", "おねがいします", "お願い", "ください", "修正して", "対応して", "実装して", "進めて", "続けて",
    "それで", "ありがとう", "好的", "可以", "继续", "繼續", "修复", "修改", "开始", "执行", "谢谢", "一下", "帮我", "请", "吧",
    "네", "계속", "진행", "해줘", "해주세요",
];

/// What people say when a cure did not work.
#[rustfmt::skip]
const STILL_BROKEN: &[&str] = &[
    "still ", "same error", "same issue", "same problem", "didn't work", "did not work", "not fixed",
    "まだ", "変わら", "直って", "同じエラー", "还是", "還是", "仍然", "依然", "여전히",
];

/// Whether a prompt has at least this many words of its own about what is wanted.
pub(super) fn states_task(prompt: &str, least_words: usize) -> bool {
    let start = prompt[..prompt.floor_char_boundary(READ_BYTES)].to_lowercase();
    let text = GO_AHEAD_UNSPACED.iter().fold(start, |text, phrase| text.replace(phrase, " "));
    let half_words = words(&text).map(|range| match &text[range] {
        word if word.starts_with(stands_alone) => 1,
        word if is_stop_word(word) || GO_AHEAD.contains(&word) || word.parse::<u8>().is_ok() => 0,
        _ => 2,
    });
    half_words.sum::<usize>() >= 2 * least_words
}

/// Whether a prompt opens by saying that the trouble goes on.
pub(super) fn says_still_broken(prompt: &str) -> bool {
    let start = prompt.chars().take(60).collect::<String>().to_lowercase();
    STILL_BROKEN.iter().any(|phrase| start.contains(phrase))
}
