//! The markup of a conversation's page. `.ci/browser` tests what it does in a browser.

use camino::Utf8Path;
use eddy_view::{Export, Format, Options};
use jiff::tz::TimeZone;
use trajectory_format::{Agent, Body, Conversation, ModelCall, Step, Usage};

fn page(conversation: &Conversation) -> String {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::new(TimeZone::UTC, Agent::name);
    let path = Utf8Path::from_path(folder.path()).unwrap();
    let mut export = Export::start(path, Format::Html, &options).unwrap();
    export.add(conversation, &mut std::iter::empty(), None).unwrap();
    std::fs::read_to_string(&export.finish(&[]).unwrap().files[0]).unwrap()
}

#[test]
fn a_step_lies_in_one_fold_for_each_level_of_sub_agents() {
    let depths = [0, 1, 1, 2, 1, 0, 2];
    let step = |depth| Step::new(Body::Reply { text: "Done".into() }).with_depth(depth);
    let page = page(&Conversation { steps: depths.map(step).into(), ..Conversation::default() });
    let open_before = |text: &str| {
        let (before, _) = page.split_once(text).unwrap();
        before.matches("<details class=\"run\">").count() - before.matches("</details>").count()
    };
    for (number, depth) in depths.into_iter().enumerate() {
        assert_eq!(open_before(&format!("id=\"step-{number}\"")), usize::from(depth));
    }
    assert_eq!(open_before("</section>"), 0);
}

#[test]
fn the_token_figure_names_the_cached_ones() {
    let usage = Usage {
        input_tokens: 70,
        output_tokens: 1_500,
        cache_read_tokens: 3_700_000,
        cache_write_tokens: 900,
        ..Usage::default()
    };
    let calls = vec![ModelCall { usage, ..ModelCall::default() }];
    let page = page(&Conversation { calls, ..Conversation::default() });
    assert!(page.contains("70 in, 1.5k out, 3.7M read from the cache, 900 written to the cache"));
}
