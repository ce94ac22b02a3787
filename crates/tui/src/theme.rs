//! The styles. They use the terminal's own sixteen colours, so they suit light and dark themes,
//! and nothing is told by colour alone.

use anstyle::{AnsiColor, Style};
use eddy_view::Tone;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const CODE: Style = AnsiColor::Magenta.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// The line of output that names the error.
pub const ERROR: Style = BAD.bold();

/// A word that was searched for.
pub const MATCH: Style = NOTICE.invert();

pub fn of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Quiet => DIM,
        Tone::Good => GOOD,
        Tone::Notice => NOTICE,
        Tone::Bad => BAD,
    }
}
