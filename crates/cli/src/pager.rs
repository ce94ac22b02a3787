//! Shows long output in the user's pager.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::Result;
use eddy::Environment;
use terminal_size::{Height, Width, terminal_size_of};
use unicode_width::UnicodeWidthStr;

use crate::output::{self, Page};

/// The exit code of a shell that did not find the program.
const NOT_FOUND: i32 = 127;

/// Prints `page`, through the pager if it is too long for the terminal.
pub fn print(page: &Page, environment: &Environment) -> Result<()> {
    let text = page.to_string();
    let Some(mut pager) = pager(environment).filter(|_| overflows_terminal(&text)) else {
        return page.print();
    };
    let Ok(mut child) = pager.stdin(Stdio::piped()).spawn() else { return page.print() };
    // Ctrl-C is a key of the pager's. If it ended eddy, the shell and the pager would share the terminal.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
    if let Some(mut input) = child.stdin.take() {
        // The user may leave the pager before it has read everything.
        let _ = input.write_all(&output::adapted(&text)?);
    }
    if child.wait()?.code() == Some(NOT_FOUND) { page.print() } else { Ok(()) }
}

/// `PAGER` is a command line, as it is for `git` and `man`. An empty one turns paging off.
fn pager(environment: &Environment) -> Option<Command> {
    let mut command = match environment.variables.get("PAGER") {
        Some(line) if line.trim().is_empty() => return None,
        Some(line) => environment.shell_command(line),
        None => environment.command("less", &[]),
    };
    // Without `-R`, `less` shows the colours' codes as text.
    command.env("LESS", format!("-R {}", environment.var("LESS").unwrap_or_default()));
    // The text is UTF-8 also where no locale is set, as in most containers.
    command.env("LESSCHARSET", environment.var("LESSCHARSET").as_deref().unwrap_or("utf-8"));
    Some(command)
}

fn overflows_terminal(styled: &str) -> bool {
    let Some((Width(width), Height(height))) = terminal_size_of(io::stdout()) else { return false };
    let rows = styled
        .lines()
        .take(height.into())
        .map(|line| eddy_quote::without_escape_codes(line).width().div_ceil(width.into()).max(1));
    rows.sum::<usize>() >= height.into()
}
