//! A command's output is judged with the command.

use eddy_redact::{Redactor, Scrub, Scrubber};

use crate::carriers::{carried, failures};
use crate::fake::{Fake, rows};

struct Run {
    command: String,
    output: String,
}

impl Scrub for Run {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        scrubber.command_output(&self.command, &mut self.output);
        scrubber.text(&mut self.command);
        scrubber.text(&mut self.output);
    }
}

fn runs() -> impl Iterator<Item = Run> {
    let mut fake = Fake::new(1);
    rows(include_str!("answers.txt")).map(move |row| {
        let (command, output) = row.split_once('⇒').expect("an arrow");
        Run { command: fake.fill(command), output: fake.fill(output) }
    })
}

#[test]
fn an_output_loses_what_its_command_asked_for_and_nothing_else() {
    let is_wrong = |run: &Run| {
        let output = run.output.replace(['⟦', '⟧'], "") + "\n";
        let scrubbed =
            Redactor::new().scrub(Run { command: run.command.clone(), output: output.clone() });
        match run.output.split(['⟦', '⟧']).nth(1) {
            Some(secret) => scrubbed.output.contains(&secret[..8]),
            None => scrubbed.output != output,
        }
    };
    let wrong: Vec<_> = runs().filter(is_wrong).map(|run| run.command).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn so_does_the_line_below_a_prompt() {
    let is_wrong = |run: &Run| {
        let text = format!("$ {}\n{}", run.command, run.output);
        if text.contains('⟦') {
            !failures(&text).is_empty()
        } else {
            carried(&text).iter().any(|text| !Redactor::new().find(text).is_empty())
        }
    };
    let wrong: Vec<_> = runs().filter(is_wrong).map(|run| run.command).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
