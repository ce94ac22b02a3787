//! Titles that agents record.

use trajectory_format::{Body, Conversation, Reading};

/// Drops a title that is only the start of the first prompt. The cut may have left the stump of a
/// secret that can no longer be recognised, and a heading is made of the prompts anyway.
pub fn without_cut_prompt(mut reading: Reading) -> Reading {
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    if let Some(Conversation { title, steps, .. }) = &mut reading.conversation
        && let Some(prompt) = steps.iter().find_map(|step| match &step.body {
            Body::Prompt { text } => Some(text),
            _ => None,
        })
    {
        title.take_if(|title| {
            let own = title.rsplit_once(" (fork").map_or(&**title, |(own, _)| own);
            letters(prompt).starts_with(&letters(own))
        });
    }
    reading
}
