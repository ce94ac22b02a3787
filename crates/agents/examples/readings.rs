//! Prints a line of JSON for each source in a home folder: what was read, and what was passed over.
//! Nothing is redacted.

use std::io::Write;
use std::time::SystemTime;

use camino::Utf8PathBuf;
use eddy_agent_logs::{Host, Reader, Reading, all_agents, scan};
use serde_json::json;
use trajectory_format::Options;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = &Utf8PathBuf::from(std::env::args().nth(1).ok_or("usage: readings HOME")?);
    let agents = &all_agents();
    let host = Host { home, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents };
    let locations = host.locations(&home.join("eddy"));
    let mut found = Vec::new();
    scan(&locations, SystemTime::now(), |source| found.push(source.into_source()));

    let mut reader = Reader::new(Options::default());
    for source in found {
        for source in if source.is_store() { source.sessions()? } else { vec![source] } {
            let path = source.id.path.as_str();
            let line = match reader.read(&source) {
                Ok(Reading { conversation, skipped, .. }) => {
                    json!({ "path": path, "conversation": conversation, "skipped": skipped })
                }
                Err(failure) => json!({ "path": path, "failure": failure.reason() }),
            };
            writeln!(std::io::stdout(), "{line}")?;
        }
    }
    Ok(())
}
