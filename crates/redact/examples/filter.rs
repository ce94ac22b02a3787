//! Copies standard input to standard output without its secrets.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let text = io::read_to_string(io::stdin())?;
    io::stdout().write_all(eddy_redact::Redactor::new().redact(&text).as_bytes())
}
