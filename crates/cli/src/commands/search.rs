//! `eddy search`.

use anyhow::Result;
use eddy::{Match, Query, Results};
use trajectory_format::Kind;

use super::model::still_to_embed;
use crate::context::Context;
use crate::filters::{self, Filters};
use crate::output::{self, DIM, Page, WARN, say};
use crate::sources::say_no_match;

/// Conversations that are going on always lack their latest vectors, which is not worth a line.
const USUAL_BACKLOG: usize = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Any text. Double quotes keep a phrase together: eddy search '"rate limit" retry'
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// Look only at steps of these kinds
    #[arg(long, short, value_delimiter = ',', ignore_case = true, value_parser = filters::kind())]
    kind: Vec<Kind>,
    /// How many conversations to show
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let memory = &mut context.memory()?;
    let query = Query::new(args.words.join(" "))
        .filter(args.filters.to_filter(context, memory)?)
        .kinds(args.kind.clone());
    let results = context.eddy.search(memory, &query.limit(args.limit))?;
    warn_of_model(&results)?;
    if context.json {
        return output::json(&results);
    }
    let mut page = Page::default();
    if results.hits.is_empty() {
        say_no_match(&mut page, memory, !args.filters.is_empty() || !args.kind.is_empty())?;
        if memory.archive().count()? > 0 {
            say_model_hint(&mut page, &results, context);
        }
        return page.print();
    }
    say_fallbacks(&mut page, &results);
    let snapshot = memory.archive().snapshot()?;
    for hit in &results.hits {
        page.conversation(memory, &hit.summary)?;
        if let Some(sub_agent) = &hit.sub_agent {
            let id = eddy_quote::one_line(&memory.archive().short_id(sub_agent)?);
            say!(page, "  {DIM}in its sub-agent{DIM:#} {}{id}{:#}", output::ID, output::ID);
        }
        for found in &hit.matches {
            let step = found.kind.map(|_| found.step.to_string()).unwrap_or_default();
            let mark = found.marks();
            say!(page, "  {DIM}{step:>4} {:<8}{mark}{DIM:#} {}", found.label(), highlighted(found));
        }
        say!(page);
    }
    drop(snapshot);
    let more = if results.more { " There are more hits: raise --limit." } else { "" };
    say!(
        page,
        "{DIM}Read one with `{} show ID`, or a part with `--step N`.{more}{DIM:#}",
        context.program()
    );
    say_model_hint(&mut page, &results, context);
    page.print()
}

fn warn_of_model(results: &Results) -> Result<()> {
    let mut page = Page::default();
    if let Some(problem) = &results.model_problem {
        let problem = eddy_quote::plain(problem);
        say!(page, "{WARN}Searched by words alone: {problem}{WARN:#}");
    }
    output::to_stderr(&page)
}

fn say_model_hint(page: &mut Page, results: &Results, context: &Context) {
    if results.lacks_model && !context.is_demo() {
        say!(page, "{DIM}To search by meaning as well as by words, run `eddy model get`.{DIM:#}");
    }
    if results.unembedded > USUAL_BACKLOG {
        say!(page, "{DIM}{}{DIM:#}", still_to_embed(results.unembedded));
    }
}

fn say_fallbacks(page: &mut Page, results: &Results) {
    for correction in &results.corrections {
        let [typed, used] =
            [&correction.typed, &correction.used].map(|word| eddy_quote::plain(word));
        say!(page, "{WARN}No match for \"{typed}\"; showing the near spelling \"{used}\".{WARN:#}");
    }
    if results.loosened {
        say!(page, "{WARN}A quoted phrase occurs nowhere; showing matches for its words.{WARN:#}");
    }
}

fn highlighted(found: &Match) -> String {
    const MARK: anstyle::Style = WARN.bold();
    let mut text = String::new();
    let mut done = 0;
    for range in &found.highlights {
        text += &format!(
            "{}{MARK}{}{MARK:#}",
            &found.snippet[done..range.start],
            &found.snippet[range.clone()]
        );
        done = range.end;
    }
    text + &found.snippet[done..]
}
