//! `brief`, `fix`, `how`, `show`, MCP and export say the same of a command, and of a date.

use std::fs;

use serde_json::json;
use trajectory_format::Agent;

use crate::support::mcp_client::Client;
use crate::support::{APP, Home, chat, column, command, edit, prompt, reply, success};

const ERROR: &str = "AssertionError: the cart total is off";
const FAILING: &str = "pytest tests/test_cart.py";

/// A run that follows a failure of [`FAILING`].
struct Rerun {
    line: &'static str,
    output: &'static str,
    exit_code: i32,
    marks: &'static [&'static str],
    mends: bool,
}

const RERUNS: [Rerun; 4] = [
    Rerun {
        line: "pytest 2>&1 | tail -3",
        output: "AssertionError: the cart total is off\n1 failed, 39 passed",
        exit_code: 0,
        marks: &["failed", "exit 0"],
        mends: false,
    },
    Rerun {
        line: "pytest -q",
        output: "no tests ran in 0.01s",
        exit_code: 0,
        marks: &["result unknown", "exit 0"],
        mends: false,
    },
    Rerun {
        line: "pytest -x",
        output: "KeyboardInterrupt",
        exit_code: 130,
        marks: &["canceled", "exit 130"],
        mends: false,
    },
    Rerun {
        line: "uv run pytest",
        output: "40 passed",
        exit_code: 0,
        marks: &["passed"],
        mends: true,
    },
];

fn connect(home: &Home, zone: &str) -> Client {
    let mut command = home.command(&["mcp"]);
    command.env("CLAUDE_PROJECT_DIR", APP).env("TZ", zone);
    Client::connect(command)
}

#[test]
fn every_answer_gives_a_command_the_same_verdict() {
    for Rerun { line, output, exit_code, marks, mends } in RERUNS {
        let home = Home::new();
        let steps = [
            prompt("Make the cart add up"),
            command(FAILING, &format!("{ERROR}\n1 failed"), 1),
            edit("/home/dev/app/cart.py", "total = 0\n", "total = sum(prices)\n"),
            command(line, output, exit_code),
            reply("I changed how the total is worked out."),
        ];
        home.save(&chat(Agent::CASCADE, "cart-total", APP, 1, steps));
        let mut mcp = connect(&home, "UTC");

        for brief in [home.text(&["brief", "--project", APP]), mcp.call("brief", json!({}))] {
            assert_eq!(brief.contains(ERROR), !mends, "{line}: {brief}");
        }
        for fix in [home.text(&["fix", ERROR]), mcp.call("fix", json!({"error": ERROR}))] {
            assert_eq!(fix.contains("Passed:"), mends, "{line}: {fix}");
            assert_eq!(fix.contains("never passed"), !mends, "{line}: {fix}");
        }
        let offered = column(&home.json(&["how", "pytest"])["commands"], "command");
        assert_eq!(offered, if mends { vec![line] } else { vec![] });
        assert_eq!(mcp.call("how", json!({"query": "pytest"})).contains(line), mends, "{line}");

        let listed = marks.join(", ");
        let shown = home.text(&["show", "cart-total", "--step", "3", "-C", "0"]);
        assert!(shown.contains(&format!("({listed})\n     $ {line}")), "{shown}");
        let read = mcp.call("read", json!({"id": "cart-total", "step": 3}));
        assert!(read.contains(&format!("step=3 command ({listed})")), "{read}");
        let markdown = home.text(&["export", "cart-total"]);
        assert!(markdown.contains(&format!("*({listed})*\n\n```sh\n{line}")), "{markdown}");

        let exported = home.json(&["export", "cart-total", "--format", "html", "--out", "pages"]);
        let page = fs::read_to_string(home.path.join(exported["files"][0].as_str().unwrap()));
        let page = page.unwrap();
        let heading = page.split("id=\"step-3\"").nth(1).unwrap().split("</summary>").next();
        let spans = heading.unwrap().split("<span class=\"mark ").skip(1);
        let on_page: Vec<_> = spans.map(|span| span.split(['>', '<']).nth(1).unwrap()).collect();
        assert_eq!(on_page, marks);
    }
}

#[test]
fn every_answer_gives_a_date_in_the_users_zone() {
    // The conversation begins at 09:00 UTC on 1 March, which is the day before in Hawaii.
    let (zone, day) = ("HST10", "2026-02-28");
    let home = Home::new();
    let steps = [prompt("Make the cart add up"), command("make cart", "", 0)];
    home.save(&chat(Agent::CASCADE, "cart-total", APP, 1, steps));
    let mut mcp = connect(&home, zone);
    let printed = [&["show", "cart-total"], &["export", "cart-total"], &["how", "cart"]]
        .map(|args| success(home.command(args).env("TZ", zone).output().unwrap()));
    let answered = [
        mcp.call("read", json!({"id": "cart-total"})),
        mcp.call("recall", json!({"query": "cart"})),
        mcp.call("how", json!({"query": "cart"})),
    ];
    for text in printed.iter().chain(&answered) {
        assert!(text.contains(day) && !text.contains("2026-03-01"), "{text}");
    }
}
