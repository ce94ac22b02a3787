//! A repository with one conversation that ends in a failure.

use camino::Utf8PathBuf;
use trajectory_format::{Agent, Conversation};

use super::{Home, chat, command, edit, prompt, reply, success};

pub const FIRST: &str = "11111111-aaaa-4aaa-8aaa-000000000001";

/// A repository called `shop`, as far as eddy looks at one.
pub fn shop(home: &Home) -> Utf8PathBuf {
    home.put("shop/.git/HEAD", "ref: refs/heads/main\n");
    home.path.join("shop")
}

/// Ends with a failed test run, and a claim that the tests pass.
pub fn first(home: &Home) -> Conversation {
    let project = shop(home);
    let bodies = [
        prompt("Deduplicate the payment webhooks. Never add Redis."),
        edit(project.join("src/hooks.py").as_str(), "a\n", "b\n"),
        reply("Now the tests."),
        command(
            "pytest -x",
            "FAILED tests/test_hooks.py::test_twice - KeyError: 'id'\nverbose noise",
            1,
        ),
        reply(
            "All tests pass.\nI chose a unique index over a lock, because webhook retries arrive on two workers.",
        ),
    ];
    chat(Agent::CASCADE, FIRST, project.as_str(), 1, bodies)
}

/// The output of a command that is run in `folder`.
pub fn text_in(home: &Home, folder: &str, args: &[&str]) -> String {
    success(home.command(args).current_dir(home.path.join(folder)).output().unwrap())
}
