//! `eddy fix`.

use std::io::{self, IsTerminal, Read};

use anyhow::Result;
use eddy::Memory;
use eddy::work::{Case, CaseStep, Detail, Highlight, Mention, Quote};
use eddy_shell::StepOutcome;

use crate::context::Context;
use crate::output::{self, BAD, BOLD, DIM, GOOD, ID, Page, WARN, count, say, styled};
use crate::questions::{Reach, say_footer};

/// What is printed without `--full`: the length of a line, the steps of a cure and of the attempts,
/// and the diffs and their lines.
const LINE_CHARS: usize = 200;
const CURE_STEPS: usize = 8;
const ATTEMPTS: usize = 3;
const DIFFS: usize = 3;
const DIFF_LINES: usize = 10;

const INDENT: usize = 7;

#[derive(clap::Args)]
pub struct Args {
    /// The error: one line or a whole output. Without it, standard input is read
    error: Vec<String>,
    #[command(flatten)]
    reach: Reach,
    /// Print all steps, with whole commands and diffs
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
        say!(page, "{DIM}Looked for: {}{DIM:#}\n", eddy_quote::line(&fixes.error, LINE_CHARS));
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
        self.step(&case.failure, 1)?;
        let times =
            if case.times > 1 { format!("  ({} times)", case.times) } else { String::new() };
        say!(self.page, "{:INDENT$}{BAD}{}{BAD:#}{times}", "", eddy_quote::plain(&case.line));
        if let Some(Quote { step, text, .. }) = &case.explanation {
            say!(self.page, "  {DIM}{step:>4} agent:{DIM:#} {}", eddy_quote::one_line(text));
        }
        let mut left_out =
            case.omitted + self.steps(case.cure_title(), &case.cure, CURE_STEPS, DIFFS)?;
        let (ending, run) = case.ending();
        let style = if case.passed.is_some() { GOOD } else { WARN };
        say!(self.page, "  {style}{ending}{style:#}");
        run.map(|run| self.step(run, 1)).transpose()?;
        let (shown, diffs) =
            if run.is_none() && case.cure.is_empty() { (CURE_STEPS, 1) } else { (ATTEMPTS, 0) };
        left_out += self.steps(case.attempts_title(), &case.attempts, shown, diffs)?;
        if left_out > 0 {
            say!(self.page, "  {DIM}… and {}{DIM:#}", count(left_out, "more step"));
        }
        Ok(())
    }

    /// Prints `limit` steps, the first edits with their diffs, and returns how many it leaves out.
    fn steps(
        &mut self,
        title: &str,
        steps: &[CaseStep],
        limit: usize,
        diffs: usize,
    ) -> Result<usize> {
        if !steps.is_empty() {
            say!(self.page, "  {BOLD}{title}{BOLD:#}");
        }
        if self.full {
            for step in steps {
                self.step(step, 1)?;
                if let Detail::Edit { diff, .. } = &step.detail {
                    self.page.diff(diff, INDENT);
                }
            }
            return Ok(0);
        }
        let mut left_out = steps.len();
        for Highlight { step, count, with_diff, .. } in Case::digest(steps, limit, diffs) {
            left_out -= count;
            self.step(step, count)?;
            if let (Detail::Edit { diff, .. }, true) = (&step.detail, with_diff) {
                self.changes(diff);
            }
        }
        Ok(left_out)
    }

    fn changes(&mut self, diff: &str) {
        let changed: Vec<_> = eddy_view::diff_lines(diff)
            .filter(|(_, line)| line.starts_with(['+', '-']) && line.trim().len() > 1)
            .collect();
        for (tone, line) in changed.iter().take(DIFF_LINES) {
            let line = eddy_quote::plain(line);
            let end = line.floor_char_boundary(LINE_CHARS);
            let cut = if end < line.len() { "…" } else { "" };
            self.page.indented(&format!("{}{cut}", &line[..end]), INDENT, output::style(*tone));
        }
        if let rest @ 1.. = changed.len().saturating_sub(DIFF_LINES) {
            say!(
                self.page,
                "{:INDENT$}{DIM}… {}; --full shows all{DIM:#}",
                "",
                count(rest, "more line")
            );
        }
    }

    /// A step that stands for so many `times`.
    fn step(&mut self, step: &CaseStep, times: usize) -> Result<()> {
        let what = match &step.detail {
            Detail::Command { command, .. } if self.full => {
                format!("$ {}", eddy_quote::one_line(command))
            }
            detail => {
                eddy_quote::line(&detail.headline(self.case.summary.project.as_deref()), LINE_CHARS)
            }
        };
        let mut line = format!("  {DIM}{:>4}{DIM:#} {what}", step.step);
        if step.outcome != StepOutcome::Succeeded {
            line += &format!("  {}", styled(&step.outcome.into()));
        }
        if times > 1 {
            line += &format!("  {DIM}({times} times){DIM:#}");
        }
        if step.conversation != self.case.summary {
            let id = eddy_quote::one_line(&self.memory.archive().short_id(&step.conversation)?);
            line += &format!("  in {ID}{id}{ID:#}");
        }
        say!(self.page, "{line}");
        Ok(())
    }
}
