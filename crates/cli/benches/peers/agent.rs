//! What the agent waits for: hooks, the briefing and MCP, each against starting `cat`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::clock::{self, Trial, medians, row};
use crate::searching::queries;
use crate::store::{Store, isolated};

const ROUNDS: usize = 101;

/// Longer than a round, so that one waiting process serves all; short, so that it is soon gone.
const QUIET_SECONDS: u64 = 2;

/// `daimon` is empty, or a Python and daimon's hook script.
pub fn hooks_and_mcp(store: &Store, daimon: &[Utf8PathBuf]) -> Result<()> {
    let history = store.sample(1_000)?;
    let (project, queries) = (history[0].project.clone().context("no project")?, queries(&history));
    let query = |round: usize, shape: usize| queries[round % queries.len()][shape].as_str();
    let hook = |event| hook(store, &project, &event);
    let prompt = |round: usize| {
        let info = json!({"user_prompt": query(round, 2)});
        json!({"agent_action_name": "pre_user_prompt", "trajectory_id": "bench", "execution_id": round.to_string(), "tool_info": info})
    };
    let cat = || -> Trial<'_> {
        Box::new(|round| {
            Ok(clock::output(
                &mut isolated("/bin/cat", &store.scratch),
                &prompt(round).to_string(),
            )?
            .0)
        })
    };

    let mut server = store.eddy(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut client = Client::start(
        server.stdin.take().context("no input")?,
        server.stdout.take().context("no output")?,
    )?;
    let times = medians(
        ROUNDS,
        &mut [
            cat(),
            Box::new(|_| {
                framed(clock::output(&mut store.eddy(&["brief", "--project", &project]), "")?)
            }),
            Box::new(move |round| framed(client.recall(query(round, 1))?)),
            Box::new(|round| start_hook(store, &project, round)),
            Box::new(|round| {
                Ok(hook(json!({"hook_event_name": "UserPromptSubmit", "session_id": format!("s{round}"), "prompt": query(round, 2)}))?.0)
            }),
        ],
    )?;
    server.wait()?;
    row("cat", times[0], "");
    for (name, time) in [
        "brief",
        "MCP recall, warm",
        "hook that pushes the briefing",
        "hook that searches for a prompt",
    ]
    .into_iter()
    .zip(&times[1..])
    {
        row(name, *time, &format!("{:.1}x cat", time.div_duration_f64(times[0])));
    }

    let mut trials = vec![cat(), Box::new(|round| Ok(hook(prompt(round))?.0))];
    if let [python, script] = daimon {
        // With no `daimon` on its path, the hook starts no model.
        let home = store.scratch.join("daimon");
        fs::create_dir_all(&home)?;
        trials.push(Box::new(move |round| {
            let mut command = isolated(python.as_str(), &home);
            command
                .arg(script)
                .env("PATH", &home)
                .env("DAIMON_WINDSURF_FINALIZER_QUIET_SECONDS", "0");
            Ok(clock::output(&mut command, &prompt(round).to_string())?.0)
        }));
    }
    let times = medians(ROUNDS, &mut trials)?;
    let peer = times.get(2).map(|daimon| {
        format!(", {:.0}x less than daimon's {daimon:.1?}", daimon.div_duration_f64(times[1]))
    });
    row(
        "hook that spools a prompt",
        times[1],
        &format!("{:.1}x cat{}", times[1].div_duration_f64(times[0]), peer.unwrap_or_default()),
    );
    wait_for_background();
    Ok(())
}

/// A new conversation's hook, which must push the briefing.
pub fn start_hook(store: &Store, project: &str, round: usize) -> Result<Duration> {
    let event = json!({"hook_event_name": "SessionStart", "session_id": format!("s{round}")});
    framed(hook(store, project, &event)?)
}

/// Lets the process that hooks start come to its end.
pub fn wait_for_background() {
    std::thread::sleep(Duration::from_secs(QUIET_SECONDS + 2));
}

fn hook(store: &Store, project: &str, event: &Value) -> Result<(Duration, String)> {
    let mut command = store.eddy(&["hook"]);
    if event.get("hook_event_name").is_some() {
        command.env("DEVIN_PROJECT_DIR", project);
    }
    command.env("EDDY_FINALIZER_QUIET_SECONDS", QUIET_SECONDS.to_string());
    clock::output(&mut command, &event.to_string())
}

fn framed((took, answer): (Duration, String)) -> Result<Duration> {
    ensure!(answer.contains("eddy-history"), "no history in: {answer}");
    Ok(took)
}

struct Client {
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    fn start(requests: ChildStdin, answers: ChildStdout) -> Result<Self> {
        let mut client = Self { requests, answers: BufReader::new(answers), last_id: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        client.ask("initialize", &hello)?;
        writeln!(
            client.requests,
            "{}",
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
        )?;
        Ok(client)
    }

    fn recall(&mut self, query: &str) -> Result<(Duration, String)> {
        self.ask("tools/call", &json!({"name": "recall", "arguments": {"query": query}}))
    }

    fn ask(&mut self, method: &str, params: &Value) -> Result<(Duration, String)> {
        self.last_id += 1;
        let request = format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
        );
        let mut answer = String::new();
        let took = clock::call(|| {
            self.requests
                .write_all(request.as_bytes())
                .and_then(|()| self.answers.read_line(&mut answer))
        })?;
        Ok((took, answer))
    }
}
