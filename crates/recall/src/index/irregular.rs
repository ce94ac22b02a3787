//! English word forms that no stemmer relates.

/// Irregular verbs and plurals with their plain forms, in order.
#[rustfmt::skip]
const FORMS: &[(&str, &str)] = &[
    ("arose", "arise"), ("ate", "eat"), ("awoke", "awake"), ("became", "become"),
    ("began", "begin"), ("begun", "begin"), ("bent", "bend"), ("bitten", "bite"), ("blew", "blow"),
    ("blown", "blow"), ("bought", "buy"), ("broke", "break"), ("broken", "break"),
    ("brought", "bring"), ("built", "build"), ("burnt", "burn"), ("came", "come"),
    ("caught", "catch"), ("children", "child"), ("chose", "choose"), ("chosen", "choose"),
    ("dealt", "deal"), ("drank", "drink"), ("drawn", "draw"), ("drew", "draw"), ("driven", "drive"),
    ("drove", "drive"), ("dug", "dig"), ("eaten", "eat"), ("fallen", "fall"), ("fed", "feed"),
    ("feet", "foot"), ("fell", "fall"), ("felt", "feel"), ("flew", "fly"), ("flown", "fly"),
    ("forbade", "forbid"), ("forbidden", "forbid"), ("forgot", "forget"), ("forgotten", "forget"),
    ("fought", "fight"), ("found", "find"), ("froze", "freeze"), ("frozen", "freeze"),
    ("gave", "give"), ("given", "give"), ("goes", "go"), ("gone", "go"), ("got", "get"),
    ("gotten", "get"), ("grew", "grow"), ("grown", "grow"), ("heard", "hear"), ("held", "hold"),
    ("hid", "hide"), ("hidden", "hide"), ("hung", "hang"), ("indices", "index"), ("kept", "keep"),
    ("knew", "know"), ("known", "know"), ("laid", "lay"), ("learnt", "learn"), ("led", "lead"),
    ("lent", "lend"), ("lost", "lose"), ("made", "make"), ("matrices", "matrix"), ("meant", "mean"),
    ("men", "man"), ("met", "meet"), ("mice", "mouse"), ("overridden", "override"),
    ("overrode", "override"), ("overwritten", "overwrite"), ("overwrote", "overwrite"),
    ("paid", "pay"), ("ran", "run"), ("rang", "ring"), ("rebuilt", "rebuild"), ("reran", "rerun"),
    ("rewritten", "rewrite"), ("rewrote", "rewrite"), ("ridden", "ride"), ("risen", "rise"),
    ("rode", "ride"), ("said", "say"), ("sang", "sing"), ("sank", "sink"), ("sat", "sit"),
    ("saw", "see"), ("seen", "see"), ("sent", "send"), ("shook", "shake"), ("shot", "shoot"),
    ("shown", "show"), ("shrank", "shrink"), ("shrunk", "shrink"), ("slept", "sleep"),
    ("slid", "slide"), ("sold", "sell"), ("sought", "seek"), ("spent", "spend"), ("spoke", "speak"),
    ("spoken", "speak"), ("spun", "spin"), ("stole", "steal"), ("stolen", "steal"),
    ("stood", "stand"), ("struck", "strike"), ("stuck", "stick"), ("sung", "sing"),
    ("swam", "swim"), ("swept", "sweep"), ("taken", "take"), ("taught", "teach"),
    ("teeth", "tooth"), ("thought", "think"), ("threw", "throw"), ("thrown", "throw"),
    ("told", "tell"), ("took", "take"), ("tore", "tear"), ("torn", "tear"),
    ("understood", "understand"), ("undid", "undo"), ("undone", "undo"), ("vertices", "vertex"),
    ("went", "go"), ("woke", "wake"), ("woken", "wake"), ("women", "woman"), ("wore", "wear"),
    ("worn", "wear"), ("written", "write"), ("wrote", "write"),
];

/// The plain form of a lower-case irregular verb or plural; any other word as it is.
pub(crate) fn base_form(word: &str) -> &str {
    FORMS.binary_search_by_key(&word, |(form, _)| form).map_or(word, |at| FORMS[at].1)
}

/// The irregular words whose plain form starts with `opening`.
pub(crate) fn irregular_forms(opening: &str) -> impl Iterator<Item = &str> {
    FORMS.iter().filter(move |(_, base)| base.starts_with(opening)).map(|&(form, _)| form)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_forms_are_in_order() {
        assert!(super::FORMS.is_sorted());
    }
}
