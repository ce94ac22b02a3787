//! Copies standard input to standard output without its secrets.

use std::io;

fn main() -> io::Result<()> {
    eddy_redact::Redactor::new().redact_stream(io::stdin().lock(), io::stdout().lock())
}
