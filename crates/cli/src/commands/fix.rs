//! `eddy fix`.

use std::io::{self, IsTerminal, Read};

use anyhow::Result;
use eddy::Memory;
use eddy::work::{Case, CaseStep, Detail, Mention};
use eddy_shell::StepOutcome;
use eddy_view::words;

use crate::context::Context;
use crate::output::{self, BAD, BOLD, DIM, GOOD, ID, Page, WARN, count, say, styled};
use crate::questions::{Reach, say_diff, say_footer};

/// How much of a command line is printed without `--full`, in characters.
const COMMAND_CHARS: usize = 300;

const INDENT: usize = 7;

#[derive(clap::Args)]
pub struct Args {
    /// The error: one line or a whole output. Without it, standard input is read
    error: Vec<String>,
    #[command(flatten)]
    reach: Reach,
    /// Print whole commands and diffs
    #[arg(long)]
    full: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let mut error = args.error.join(" ").into_bytes();
    if args.error == ["-"] || (args.error.is_empty() && !io::stdin().is_terminal()) {
        error.clear();
        io::stdin().read_to_end(&mut error)?;
    }
    let error = String::from_utf8_lossy(&error).into_owned();
    let mut memory = context.memory()?;
    let question = args.reach.question(error, "make 2>&1 | eddy fix", context, &memory)?;
    let fixes = memory.fix(&question)?;
    if context.json {
        return output::json(&fixes);
    }
    let mut page = Page::default();
    if question.text.trim().contains('\n') {
        say!(page, "{DIM}Looked for: {}{DIM:#}\n", eddy_quote::line(&fixes.error, COMMAND_CHARS));
    }
    if fixes.cases.is_empty() && !fixes.more {
        args.reach.say_none(&mut page, &memory, "No recorded command failed with this error.")?;
        say_mentions(&mut page, &memory, "It is mentioned here:", &fixes.mentions)?;
        say_mentions(
            &mut page,
            &memory,
            "These are different errors with similar words:",
            &fixes.similar,
        )?;
        return page.print();
    }
    for case in &fixes.cases {
        page.conversation(&memory, &case.summary)?;
        CaseWriter { page: &mut page, memory: &memory, case, full: args.full }.write()?;
        say!(page);
    }
    say_footer(&mut page, fixes.more, context);
    page.print()
}

fn say_mentions(page: &mut Page, memory: &Memory, title: &str, mentions: &[Mention]) -> Result<()> {
    if !mentions.is_empty() {
        say!(page, "\n{WARN}{title}{WARN:#}");
    }
    for Mention { summary, step, kind, line, .. } in mentions {
        page.conversation(memory, summary)?;
        say!(page, "  {DIM}{step:>4} {kind:<8}{DIM:#} {}", eddy_quote::plain(line));
    }
    Ok(())
}

struct CaseWriter<'a> {
    page: &'a mut Page,
    memory: &'a Memory,
    case: &'a Case,
    full: bool,
}

impl CaseWriter<'_> {
    fn write(&mut self) -> Result<()> {
        let case = self.case;
        self.step(&case.failure, false)?;
        let times =
            if case.times > 1 { format!("  ({} times)", case.times) } else { String::new() };
        say!(self.page, "{:INDENT$}{BAD}{}{BAD:#}{times}", "", eddy_quote::plain(&case.line));
        let tried = words::attempts(case.passed.is_some());
        for (title, steps, diffs) in
            [(tried, &case.attempts, self.full), (words::CURE, &case.cure, true)]
        {
            if !steps.is_empty() {
                say!(self.page, "  {BOLD}{title}{BOLD:#}");
            }
            steps.iter().try_for_each(|step| self.step(step, diffs))?;
        }
        if case.omitted > 0 {
            say!(self.page, "  {DIM}… and {} in between{DIM:#}", count(case.omitted, "more step"));
        }
        let Some(passed) = &case.passed else {
            say!(self.page, "  {WARN}{}{WARN:#}", words::no_pass(case.failure.outcome));
            return Ok(());
        };
        let title = words::pass(passed.conversation != case.summary, !case.cure.is_empty());
        say!(self.page, "  {GOOD}{title}{GOOD:#}");
        self.step(passed, false)
    }

    fn step(&mut self, step: &CaseStep, with_diff: bool) -> Result<()> {
        let what = match &step.detail {
            Detail::Command { command, .. } => {
                format!(
                    "$ {}",
                    eddy_quote::line(command, if self.full { usize::MAX } else { COMMAND_CHARS })
                )
            }
            Detail::Edit { path, .. } => format!("edit {}", eddy_quote::one_line(path)),
        };
        let mut line = format!("  {DIM}{:>4}{DIM:#} {what}", step.step);
        if step.outcome != StepOutcome::Succeeded {
            line += &format!("  {}", styled(&step.outcome.into()));
        }
        if step.conversation != self.case.summary {
            let id = eddy_quote::one_line(&self.memory.archive().short_id(&step.conversation)?);
            line += &format!("  in {ID}{id}{ID:#}");
        }
        say!(self.page, "{line}");
        if let (Detail::Edit { diff, .. }, true) = (&step.detail, with_diff) {
            say_diff(self.page, diff, INDENT, self.full);
        }
        Ok(())
    }
}
