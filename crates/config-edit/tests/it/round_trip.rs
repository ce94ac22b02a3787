//! Whatever the files look like: installing twice equals installing once, an update leaves no
//! trace, and uninstalling restores every byte.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::scratch::{PROGRAM, Scratch, outcomes};

fn gap() -> impl Strategy<Value = &'static str> + Clone {
    let gaps =
        &["", "", " ", "\n", "\n  ", "\r\n\t", "\r", " \n\n", " // ,}\n", "/* ] */", "/*\n*/ "];
    select(&gaps[..])
}

fn container(
    brackets: [char; 2],
    members: impl Strategy<Value = Vec<String>> + 'static,
) -> BoxedStrategy<String> {
    let gaps = prop::collection::vec(gap(), 12);
    let render = move |(members, gaps, trailing): (Vec<String>, Vec<&str>, bool)| {
        let padded =
            members.iter().zip(gaps.chunks(2)).map(|(m, gap)| [gap[0], m, gap[1]].concat());
        let comma = if trailing && !members.is_empty() { "," } else { "" };
        let inside = padded.collect::<Vec<_>>().join(",");
        format!("{}{inside}{comma}{}{}", brackets[0], gaps[11], brackets[1])
    };
    (members, gaps, any::<bool>()).prop_map(render).boxed()
}

fn object(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let member = |(name, value)| {
        (gap(), value).prop_map(move |(gap, value)| format!("\"{name}\":{gap}{value}"))
    };
    let all: Vec<_> = members.into_iter().map(member).collect();
    let some = all.prop_flat_map(|all| subsequence(all.clone(), 0..=all.len()).prop_shuffle());
    container(['{', '}'], some)
}

fn json_file() -> impl Strategy<Value = String> {
    let scalar =
        || select(&["1.0", "null", r#""a\u0026 \"é\" //""#][..]).prop_map(String::from).boxed();
    let entry = || object(vec![("command", scalar()), ("env", object(Vec::new()))]);
    let list = || container(['[', ']'], prop::collection::vec(entry(), 0..3));
    let events = ["pre_user_prompt", "post_cascade_response", "Stop"].map(|event| (event, list()));
    let root = object(vec![
        ("version", scalar()),
        ("hooks", object(events.into())),
        ("mcpServers", object(vec![("a", entry()), ("io.b/c", entry())])),
    ]);
    let root = prop_oneof![9 => root, 1 => Just(String::new())];
    (select(&["", "\u{feff}"][..]), gap(), root, gap())
        .prop_map(|(a, b, c, d)| [a, b, &c, d].concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn uninstalling_restores_every_byte(
        files in prop::array::uniform3(prop::option::weighted(0.9, json_file())),
        rules in prop::option::weighted(0.9, "\u{feff}?(a|語| |\n|\r\n|\r|<!-- x -->){0,8}"),
        kept in subsequence(Vec::from_iter(0..6_usize), 0..=6),
    ) {
        let mut scratch = Scratch::new();
        let names = ["mcp.json", "hooks.json", "nested/config.json", "memories/rules.md"];
        for (name, text) in names.iter().zip(files.iter().chain([&rules])) {
            text.iter().for_each(|text| scratch.write(name, text));
        }
        let (before, pieces) = (scratch.tree(), scratch.everything(PROGRAM));

        prop_assert_eq!(outcomes(&scratch.install(&pieces)), ["Add"; 6]);
        let once = scratch.tree();
        prop_assert_eq!(outcomes(&scratch.install(&pieces)), ["Keep"; 6]);
        prop_assert_eq!(scratch.tree(), once);

        let moved = scratch.everything("/it's new/tool");
        scratch.install(&Vec::from_iter(kept.iter().map(|&index| moved[index].clone())));
        scratch.uninstall();
        for (name, text) in names.iter().zip(files.iter().chain([&rules])) {
            prop_assert_eq!(&std::fs::read_to_string(scratch.path(name)).ok(), text);
        }
        prop_assert_eq!(scratch.tree(), before);
    }
}
