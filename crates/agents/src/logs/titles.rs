//! Titles that agents record.

use trajectory_format::{Body, Reading};

/// Drops a title that is only the start of the first prompt. The cut may have left the stump of a
/// secret that can no longer be recognised, and a heading is made of the prompts anyway.
pub fn without_cut_prompt(mut reading: Reading) -> Reading {
    if let Some(prompt) = first_prompt(&reading) {
        drop_if_cut_from(&prompt, &mut reading);
    }
    reading
}

pub(super) fn first_prompt(reading: &Reading) -> Option<String> {
    reading.conversation.as_ref()?.steps.iter().find_map(|step| match &step.body {
        Body::Prompt { text } => Some(text.clone()),
        _ => None,
    })
}

pub(super) fn drop_if_cut_from(prompt: &str, reading: &mut Reading) {
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    let Some(conversation) = &mut reading.conversation else { return };
    conversation.title.take_if(|title| {
        let own = title.rsplit_once(" (fork").map_or(&**title, |(own, _)| own);
        letters(prompt).starts_with(&letters(own))
    });
}
