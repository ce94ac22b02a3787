//! English words that carry a question's grammar and not its subject.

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

pub(super) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.iter().any(|stop_word| stop_word.eq_ignore_ascii_case(word))
}
