//! No content breaks out of its place in a Markdown export.

use eddy_view::markdown;
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use trajectory_format::{Body, Command, Conversation, Edit, Step};

fn render(title: &str, bodies: impl IntoIterator<Item = Body>) -> String {
    let steps = bodies.into_iter().map(Step::new).collect();
    let conversation = Conversation {
        title: Some(title.into()),
        steps,
        agent: trajectory_format::Agent::CASCADE,
        ..Conversation::default()
    };
    markdown(&conversation, &eddy_view::Options::new(TimeZone::UTC, trajectory_format::Agent::name))
}

/// Texts made of the pieces that mean something in Markdown.
fn awkward() -> impl Strategy<Value = String> {
    let pieces = "```|````|~~~|`|\n|\n|\n\n|\r| |    |\t|> |- |1. |# |===|\\|<|<div>|<!--|<script>|<?|\
                  </details>|![a](http://a/b)|![x]|[x]: javascript:a|[x]|[a](javascript:a)|<vb:a>|!|word|é";
    let piece = proptest::sample::select(pieces.split('|').collect::<Vec<_>>());
    proptest::collection::vec(piece, 1..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_step_stays_in_its_place(one in awkward(), other in awkward()) {
        let output = format!("output\n{one}\nend\n");
        let document = render(&one, [
            Body::Prompt { text: one.clone() },
            Body::Reply { text: other.clone() },
            Body::Reply { text: one.clone() },
            Body::Thinking { text: other.clone() },
            Body::Edit(Edit { path: one.clone(), diff: other.clone(), ..Edit::default() }),
            Body::Command(Command { command: other, output: output.clone(), ..Command::default() }),
            Body::Prompt { text: "The end".into() },
        ]);

        let (mut blocks, mut in_code) = (Vec::new(), false);
        let events: Vec<_> = Parser::new_ext(&document, Options::ENABLE_TABLES).collect();
        for event in &events {
            match event {
                Event::Start(Tag::CodeBlock(_)) => {
                    in_code = true;
                    blocks.push(String::new());
                }
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Text(text) if in_code => blocks.last_mut().unwrap().push_str(text),
                Event::Html(html) | Event::InlineHtml(html) => {
                    let own = ["<!-- eddy", "<details><summary>"].iter().any(|tag| html.starts_with(tag));
                    prop_assert!(own || &**html == "</details>\n", "{document}");
                }
                Event::Start(Tag::Image { .. }) => prop_assert!(false, "{document}"),
                Event::Start(Tag::Link { dest_url, .. }) => {
                    prop_assert!(!dest_url.starts_with("javascript:") && !dest_url.starts_with("vb:"), "{document}");
                }
                _ => {}
            }
        }
        prop_assert_eq!(blocks.last(), Some(&eddy_quote::plain(&output).into_owned()));
        prop_assert_eq!(&events[events.len() - 2], &Event::Text("The end".into()));
    }
}

#[test]
fn ordinary_markdown_is_left_as_it_is_and_an_open_fence_is_closed() {
    let ordinary = "## Steps\n\n1. Use `Vec<u8>`, see [docs](https://example.com) and [a.rs](cci:7://file:///a.rs).\n\n```html\n<b>\n```";
    let reply = |text: &str| render("", [Body::Reply { text: text.into() }]);
    assert!(reply(ordinary).ends_with(&format!("\n\n{ordinary}\n")));
    assert!(reply("~~~~rust\nlet cut =").ends_with("\n\n~~~~rust\nlet cut =\n~~~~\n"));
    assert!(reply("[ERROR]: timeout").ends_with("\n\n\\[ERROR]: timeout\n"));
}
