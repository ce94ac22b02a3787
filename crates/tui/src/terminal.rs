//! Takes over the terminal, paints screens on it, and gives it back.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap,
    EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{execute, queue};

use crate::line::Line;
use crate::screen::Screen;

/// Whether the terminal is in the browser's modes. The panic hook has no other way to know.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The terminal is given back when this is dropped, and before a panic's message is printed.
pub struct Terminal {
    has_colour: bool,
    /// The rows that the terminal shows. It is empty when that is not known.
    painted: Vec<Line>,
    caret: Option<(usize, usize)>,
}

impl Terminal {
    pub fn take(has_colour: bool) -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let (previous, drawing) = (panic::take_hook(), thread::current().id());
            panic::set_hook(Box::new(move |info| {
                if thread::current().id() == drawing {
                    give_back();
                }
                // Another thread's panic is caught, and is shown on the screen instead.
                if !IS_TAKEN.load(Ordering::SeqCst) {
                    previous(info);
                }
            }));
        });
        let terminal = Self { has_colour, painted: Vec::new(), caret: None };
        take_over()?;
        Ok(terminal)
    }

    /// Has the next screen painted whole.
    pub fn invalidate(&mut self) {
        self.painted.clear();
    }

    /// Stops the process, as Ctrl-Z does, until the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        {
            give_back();
            signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
            take_over()?;
        }
        self.invalidate();
        Ok(())
    }

    /// Paints the rows that have changed, in one write.
    pub fn paint(&mut self, screen: &Screen) -> io::Result<()> {
        if screen.rows == self.painted && screen.caret == self.caret {
            return Ok(());
        }
        let mut frame = Vec::new();
        queue!(frame, BeginSynchronizedUpdate, Hide)?;
        for (y, row) in screen.rows.iter().enumerate() {
            if self.painted.get(y) == Some(row) {
                continue;
            }
            queue!(frame, MoveTo(0, y as u16), Clear(ClearType::CurrentLine))?;
            for (text, style) in row.spans() {
                let style = if self.has_colour { style } else { style.fg_color(None) };
                write!(frame, "{style}{text}{style:#}")?;
            }
        }
        if let Some((x, y)) = screen.caret {
            queue!(frame, MoveTo(x as u16, y as u16), Show)?;
        }
        queue!(frame, EndSynchronizedUpdate)?;
        (self.painted, self.caret) = (screen.rows.clone(), screen.caret);
        self.write(&frame)
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(bytes)?;
        out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    // Without wrapping, a character that is wider than expected spoils only its own row.
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        DisableLineWrap,
        EnableMouseCapture,
        EnableBracketedPaste
    )
}

/// Errors are passed over: the terminal may be gone, and each step is worth trying.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), DisableBracketedPaste, DisableMouseCapture);
        let _ = execute!(io::stdout(), EnableLineWrap, LeaveAlternateScreen, Show);
        let _ = terminal::disable_raw_mode();
    }
}
