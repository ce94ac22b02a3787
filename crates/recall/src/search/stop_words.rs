//! Words that carry a question's grammar and not its subject.

#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "again", "all", "also", "am", "an", "and", "any", "are", "aren", "as",
    "at", "be", "because", "been", "before", "being", "between", "both", "but", "by", "can",
    "could", "couldn", "d", "did", "didn", "do", "does", "doesn", "doing", "don", "during",
    "each", "for", "from", "had", "hadn", "has", "hasn", "have", "haven", "having", "he", "her",
    "here", "hers", "herself", "him", "himself", "his", "how", "i", "if", "in", "into", "is",
    "isn", "it", "its", "itself", "just", "ll", "m", "me", "more", "most", "my", "myself", "no",
    "nor", "not", "of", "on", "once", "only", "or", "other", "our", "ours", "re", "s", "she",
    "should", "shouldn", "so", "some", "such", "t", "than", "that", "the", "their", "theirs",
    "them", "themselves", "then", "there", "these", "they", "this", "those", "through", "to",
    "too", "us", "ve", "very", "was", "wasn", "we", "were", "weren", "what", "when", "where",
    "which", "while", "who", "whom", "whose", "why", "will", "with", "would", "wouldn", "you",
    "your", "yours",
];

/// In simplified and traditional characters. A longer word comes before any that it starts with.
#[rustfmt::skip]
const CHINESE_STOP_WORDS: &[&str] = &[
    "为什么", "為什麼", "怎么", "怎麼", "什么", "什麼", "如何", "时候", "時候", "之前", "上次", "那次",
    "一下", "一个", "一個", "这个", "這個", "那个", "那個", "哪个", "哪個", "哪里", "哪裡", "我们",
    "我們", "是不是", "有没有", "有沒有", "的", "了", "是", "把", "被", "和", "我", "你", "这", "這",
    "那", "哪", "吗", "嗎", "呢", "吧",
];

/// The Chinese stop word that `text` starts with.
pub(crate) fn chinese_stop_word(text: &str) -> Option<&'static str> {
    CHINESE_STOP_WORDS.iter().copied().find(|stop_word| text.starts_with(stop_word))
}

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.iter().any(|stop_word| stop_word.eq_ignore_ascii_case(word))
}
