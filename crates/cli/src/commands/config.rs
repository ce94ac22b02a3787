//! `eddy config`.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use windsurf_config::{Config, Hook, Loaded, Rule, Server, Transport, Trigger};

use super::install::report::short;
use crate::context::Context;
use crate::output::{self, BOLD, DIM, GOOD, Page, WARN, say};

const LINE_WIDTH: usize = 160;

#[derive(clap::Args)]
pub struct Args {
    /// The workspace [default: the current folder]
    #[arg(long, value_name = "DIR")]
    project: Option<Utf8PathBuf>,
    /// Of the rules, show only those that apply unasked to this file
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let eddy = &context.eddy;
    let workspace = match &args.project {
        Some(folder) => eddy.workspace(folder)?,
        None => eddy.current_dir()?.to_owned(),
    };
    let agents = eddy.agent_configs(&workspace, args.file.as_deref());
    if context.json {
        let mut agents = serde_json::to_value(agents)?;
        context.config().redactor.redact_json(&mut agents);
        return output::json(&json!({"workspace": workspace, "agents": agents}));
    }
    let mut view = View { page: Page::default(), workspace: &workspace, context };
    say!(view.page, "{BOLD}Workspace{BOLD:#}  {}", view.safe(workspace.as_str()));
    for agent in &agents {
        view.agent(&agent.name, &agent.config);
    }
    view.page.print()
}

struct View<'a> {
    page: Page,
    workspace: &'a Utf8Path,
    context: &'a Context,
}

impl View<'_> {
    fn agent(&mut self, agent: &str, config: &Config) {
        say!(self.page, "\n{BOLD}{agent}{BOLD:#}");
        self.section("Hooks", &config.hooks, hook);
        self.section("MCP servers", &config.servers, server);
        self.section("Rules", &config.rules, rule);
        self.section("Skills", &config.skills, |skill| {
            format!("{}: {}", skill.name, skill.description)
        });
        self.section("Workflows", &config.workflows, |workflow| format!("/{}", workflow.name));
        self.section("Policy", config.policy.as_slice(), |policy| json!(policy).to_string());

        if config.problems.is_empty() {
            return say!(self.page, "  {GOOD}No problems{GOOD:#}");
        }
        say!(self.page, "  {BOLD}Problems{BOLD:#}");
        for problem in &config.problems {
            let line = problem.flaw.line.map(|line| format!(":{line}")).unwrap_or_default();
            let (path, message) = (self.path(&problem.path), self.safe(&problem.flaw.message));
            say!(self.page, "    {path}{line}: {WARN}{message}{WARN:#}");
        }
    }

    fn section<T>(&mut self, title: &str, all: &[Loaded<T>], describe: fn(&T) -> String) {
        if !all.is_empty() {
            say!(self.page, "  {BOLD}{title}{BOLD:#}");
        }
        for file in all.chunk_by(|a, b| a.path == b.path) {
            say!(self.page, "    {DIM}{}{DIM:#}", self.path(&file[0].path));
            for loaded in file {
                let text = eddy_quote::line(&self.safe(&describe(&loaded.item)), LINE_WIDTH);
                let winner = loaded.shadowed_by.as_deref().map(|winner| self.path(winner));
                let shadowed = winner.map(|by| format!(" {WARN}(shadowed by {by}){WARN:#}"));
                say!(self.page, "      {text}{}", shadowed.unwrap_or_default());
            }
        }
    }

    fn path(&self, path: &Utf8Path) -> String {
        let is_own = !self.context.eddy.environment().home.starts_with(self.workspace);
        let inside = path.strip_prefix(self.workspace).ok().filter(|_| is_own);
        self.safe(&inside.map_or_else(|| short(path, self.context), Utf8Path::to_string))
    }

    fn safe(&self, text: &str) -> String {
        eddy_quote::one_line(&self.context.config().redactor.redact(&eddy_quote::plain(text)))
    }
}

fn hook(hook: &Hook) -> String {
    let matcher = hook.matcher.as_ref().map(|matcher| format!(" [{matcher}]")).unwrap_or_default();
    let mut lines = [&hook.command, &hook.powershell];
    if cfg!(windows) {
        lines.reverse();
    }
    let line = lines.into_iter().chain([&hook.prompt]).flatten().next();
    format!("{}{matcher}: {}", hook.event, line.map_or("", String::as_str))
}

fn server(server: &Server) -> String {
    let (start, values) = match &server.transport {
        Transport::Stdio { command, args, env } => (format!("{command} {}", args.join(" ")), env),
        Transport::Remote { url, headers } => (url.clone(), headers),
        _ => return server.name.clone(),
    };
    let values: String = values.iter().map(|(name, value)| format!(" {name}={value}")).collect();
    let off = match &server.disabled_tools[..] {
        _ if server.disabled => " (disabled)".to_owned(),
        [] => String::new(),
        tools => format!(" (without {})", tools.join(", ")),
    };
    format!("{}{off}: {start}{values}", server.name)
}

fn rule(rule: &Rule) -> String {
    let condition = match rule.trigger {
        Trigger::Glob => rule.globs.join(", "),
        Trigger::ModelDecision => rule.description.clone().unwrap_or_default(),
        _ => String::new(),
    };
    format!("{} {condition}", rule.trigger.as_str())
}
