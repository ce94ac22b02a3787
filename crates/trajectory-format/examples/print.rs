//! Prints a sealed conversation: `cargo run --example print -- ~/.codeium/windsurf/cascade/ID.pb`

#![expect(clippy::print_stdout, reason = "printing is its job")]

use trajectory_format::{Body, cascade};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let conversation = cascade::open(std::env::args_os().nth(1).ok_or("usage: print FILE.pb")?)?;
    // Debug formatting keeps escape codes in the history from reaching the terminal.
    println!("{:?}", conversation.heading());
    for step in &conversation.steps {
        match &step.body {
            Body::Prompt { text } | Body::Reply { text } => println!("{:>8} {text:?}", step.kind()),
            Body::Command(run) => println!("{:>8} {:?}", step.kind(), run.command),
            Body::Edit(edit) => println!("{:>8} {:?}", step.kind(), edit.path),
            _ => println!("{:>8}", step.kind()),
        }
    }
    Ok(())
}
