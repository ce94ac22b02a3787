//! Redaction of a conversation, while it is read and after.

use eddy_redact::{Redactor, Scrub, Scrubber};
use trajectory_format::{Body, Conversation, ModelCall, Options, Step, Text};

/// Runs any reader, and returns its conversation without secrets.
///
/// `read` must use the options that it is given. They redact text before it is cut or diffed, after
/// which a secret would no longer match. A secret that is found once is removed everywhere.
///
/// ```
/// use eddy_agent_logs::{Redactor, read_redacted, trajectory_format::transcript};
///
/// let log = br#"{"type":"user_input","user_input":{"user_response":"DB_PASSWORD=hunter22"}}"#;
/// let read = read_redacted(&Redactor::new(), |options| transcript::read(&log[..], "id", options));
/// assert_eq!(read?.heading(), "DB_PASSWORD=[redacted:password]");
/// # Ok::<(), trajectory_format::Error>(())
/// ```
///
/// # Errors
///
/// Those of `read`.
pub fn read_redacted<E>(
    redactor: &Redactor,
    read: impl FnOnce(&Options<'_>) -> Result<Conversation, E>,
) -> Result<Conversation, E> {
    let session = redactor.session();
    let mut conversation = read(&Options::default().filter(&|text| session.redact(text)))?;
    session.scrub(Texts(&mut conversation));
    Ok(conversation)
}

/// Lends the texts of a conversation or a step to the redactor.
#[derive(Debug)]
pub struct Texts<'a, T>(pub &'a mut T);

impl Scrub for Texts<'_, Conversation> {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        self.0.steps.iter_mut().for_each(|step| scrub_output(step, scrubber));
        self.0.visit_texts(&mut |text| scrub_text(text, scrubber));
    }
}

impl Scrub for Texts<'_, Step> {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        scrub_output(self.0, scrubber);
        self.0.folder.iter_mut().for_each(|folder| scrubber.text(folder));
        self.0.body.visit_texts(&mut |text| scrub_text(text, scrubber));
    }
}

impl Scrub for Texts<'_, ModelCall> {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        self.0.model.iter_mut().for_each(|model| scrubber.text(model));
    }
}

/// Output that is only the value of a secret can be told by its command alone.
fn scrub_output(step: &mut Step, scrubber: &mut Scrubber<'_>) {
    match &mut step.body {
        Body::Command(run) => scrubber.command_output(&run.command, &mut run.output),
        Body::Tool(call) if !call.output.is_empty() => {
            scrubber.command_output(&format!("{} {}", call.name, call.arguments), &mut call.output);
        }
        _ => {}
    }
}

fn scrub_text(text: Text<'_>, scrubber: &mut Scrubber<'_>) {
    match text {
        Text::Plain(text) => scrubber.text(text),
        Text::Json(value) => scrubber.json(value),
    }
}
