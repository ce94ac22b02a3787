//! Copies text through the terminal and through the system's program, as neither works everywhere.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use eddy::Environment;

/// Asks the terminal to copy (OSC 52). That reaches the user's machine over SSH, but some
/// terminals ignore it, and none says whether it did.
pub fn escape_code(text: &str) -> String {
    format!("\x1b]52;c;{}\x07", STANDARD.encode(text))
}

/// The programs that may be able to copy text. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Clipboard {
    programs: Vec<&'static [&'static str]>,
}

impl Clipboard {
    /// The programs that suit the desktop or the multiplexer that the variables tell of.
    pub fn of(environment: &Environment) -> Self {
        let has = |variable| environment.var(variable).is_some();
        let programs: [(bool, &[&str]); 5] = [
            (cfg!(target_os = "macos") && !has("SSH_CONNECTION"), &["pbcopy"]),
            (has("WAYLAND_DISPLAY"), &["wl-copy"]),
            (has("DISPLAY"), &["xclip", "-selection", "clipboard"]),
            (has("DISPLAY"), &["xsel", "--clipboard", "--input"]),
            // By default tmux drops a program's escape code, but sends its own for a buffer.
            (has("TMUX"), &["tmux", "load-buffer", "-w", "-"]),
        ];
        let suitable = programs.into_iter().filter(|(applies, _)| *applies);
        Self { programs: suitable.map(|(_, words)| words).collect() }
    }

    /// Gives the text to the first program that takes it. Returns whether one did.
    pub(crate) fn copy(&self, text: &str) -> bool {
        self.programs.iter().any(|words| feed(words, text).unwrap_or(false))
    }
}

fn feed(words: &[&str], text: &str) -> io::Result<bool> {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let written = child.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
    Ok(child.wait()?.success() && written.transpose().is_ok())
}
