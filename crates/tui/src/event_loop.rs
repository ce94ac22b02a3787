//! Connects the browser to the terminal and to the threads that work for it.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use crossterm::event::{self, Event};
use eddy::{Eddy, Progress};

use crate::browser::{Browser, Effect};
use crate::clipboard::{self, Clipboard};
use crate::filters::Filters;
use crate::terminal::Terminal;
use crate::worker::{Request, Response, Resume, Worker, describe};

/// After this long without a request, the user has stopped typing.
const TYPING_PAUSE: Duration = Duration::from_millis(250);

/// After this long without a request, the archive and the index are closed. On Windows, nobody
/// can remove a file of the index while it is open.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);

/// How often the thread that reads keys looks whether the browser has ended.
const INPUT_TIMEOUT: Duration = Duration::from_millis(200);

/// A screen is painted after at most this many messages, however fast they come.
const MESSAGES_PER_FRAME: usize = 64;

/// How the browser starts.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The words to search for. Without any, the latest conversations are listed.
    pub words: String,
    /// What the list is narrowed to.
    pub filters: Filters,
    /// Shows no colours; bold, dim and reversed text remain.
    pub no_colour: bool,
    /// Starts no catch-up, because the caller has just done one.
    pub is_caught_up: bool,
    /// What copies text, besides the terminal itself.
    pub clipboard: Clipboard,
}

enum Message {
    Input(io::Result<Event>),
    Response(Box<Response>),
    Progress(Progress),
    /// With the reason, if the catch-up could not be finished.
    CaughtUp(Option<String>),
    Notice(String),
    /// A thread has panicked with this message.
    Crashed(String),
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has signals"))]
    Terminate,
}

/// Runs the browser on standard input and output, which must be a terminal. Returns the command
/// that the user has asked to resume a conversation with, if any.
///
/// It is meant to be a program's last act. On Unix it takes over the signals that end a process,
/// so that it can give the terminal back, and a catch-up that is still running is left to run.
///
/// # Errors
///
/// If the terminal cannot be used. Problems with the archive are shown on the screen.
pub fn browse(eddy: &Eddy, options: Options) -> io::Result<Option<Resume>> {
    let (sender, messages) = mpsc::channel();
    #[cfg(unix)]
    watch_signals(&sender)?;
    let mut terminal = Terminal::take(!options.no_colour)?;
    // The thread that reads keys ends when this is dropped, and leaves later keys to the agent.
    let is_open = Arc::new(());
    read_input(&sender, &is_open);
    let requests = start_worker(eddy, &sender);

    let zone = eddy.zone();
    let now = || eddy.now().to_zoned_datetime(zone.clone());
    let mut browser = Browser::new(&options.words, options.filters, now());
    if !options.is_caught_up {
        browser.start_catch_up();
    }
    loop {
        for effect in browser.take_effects() {
            match effect {
                // A worker that is gone has sent the reason.
                Effect::Ask(request) => _ = requests.send(*request),
                Effect::Copy(text, what) => {
                    terminal.write(clipboard::escape_code(&text).as_bytes())?;
                    copy(options.clipboard.clone(), &sender, text, what);
                }
                Effect::CatchUp => catch_up(eddy, &sender),
                Effect::Repaint => terminal.invalidate(),
                Effect::Suspend => terminal.suspend()?,
                Effect::Exit(resume) => return Ok(resume),
            }
        }
        let (width, height) = crossterm::terminal::size()?;
        terminal.paint(browser.draw(width.into(), height.into(), now()))?;

        for message in messages.iter().take(1).chain(messages.try_iter()).take(MESSAGES_PER_FRAME) {
            match message {
                Message::Input(event) => match event? {
                    Event::Resize(..) => terminal.invalidate(),
                    event => browser.handle(event),
                },
                Message::Response(response) => browser.receive(*response),
                Message::Progress(progress) => browser.show_progress(progress),
                Message::CaughtUp(problem) => browser.end_catch_up(problem),
                Message::Notice(notice) => browser.say(&notice),
                Message::Crashed(cause) => return Err(io::Error::other(cause)),
                Message::Terminate => return Ok(None),
            }
        }
    }
}

/// Runs `work` in a thread. It sends messages, which are dropped once the browser has ended.
fn spawn(sender: &Sender<Message>, work: impl FnOnce(Sender<Message>) + Send + 'static) {
    let sender = sender.clone();
    thread::spawn(move || {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| work(sender.clone()))) {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            let _ = sender.send(Message::Crashed(format!("the browser crashed: {cause}")));
        }
    });
}

#[cfg(unix)]
fn watch_signals(sender: &Sender<Message>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    spawn(sender, move |sender| {
        if signals.forever().next().is_some() {
            let _ = sender.send(Message::Terminate);
        }
    });
    Ok(())
}

fn read_input(sender: &Sender<Message>, is_open: &Arc<()>) {
    let is_open = Arc::downgrade(is_open);
    spawn(sender, move |sender| {
        while is_open.strong_count() > 0 {
            let event = match event::poll(INPUT_TIMEOUT) {
                Ok(false) => continue,
                Ok(true) => event::read(),
                Err(error) => Err(error),
            };
            let _ = sender.send(Message::Input(event));
        }
    });
}

fn start_worker(eddy: &Eddy, sender: &Sender<Message>) -> Sender<Request> {
    let (eddy, (requests, inbox)) = (eddy.clone(), mpsc::channel());
    spawn(sender, move |sender| serve(Worker::new(eddy), &inbox, &sender));
    requests
}

fn serve(mut worker: Worker, inbox: &Receiver<Request>, sender: &Sender<Message>) {
    loop {
        if worker.is_idle() {
            match inbox.recv_timeout(TYPING_PAUSE) {
                Ok(request) => worker.submit(request),
                Err(_) => worker.refine(),
            }
        }
        if worker.is_idle() {
            let request = inbox.recv_timeout(IDLE_TIMEOUT).or_else(|_| {
                worker.release();
                inbox.recv()
            });
            let Ok(request) = request else { return };
            worker.submit(request);
        }
        inbox.try_iter().for_each(|request| worker.submit(request));
        if let Some(response) = worker.advance() {
            let _ = sender.send(Message::Response(Box::new(response)));
        }
    }
}

fn catch_up(eddy: &Eddy, sender: &Sender<Message>) {
    let eddy = eddy.clone();
    spawn(sender, move |sender| {
        let progress = sender.clone();
        let run = || -> eddy::Result<_> {
            let mut memory = eddy.reload()?.open_memory()?;
            memory.on_progress(move |done| _ = progress.send(Message::Progress(done)));
            memory.refresh()?;
            Ok(memory.behind().map(|cause| describe(cause)))
        };
        let _ =
            sender.send(Message::CaughtUp(run().unwrap_or_else(|error| Some(describe(&error)))));
    });
}

fn copy(clipboard: Clipboard, sender: &Sender<Message>, text: String, what: &'static str) {
    spawn(sender, move |sender| {
        let notice = if clipboard.copy(&text) {
            format!("Copied {what}.")
        } else {
            format!("Asked the terminal to copy {what}.")
        };
        let _ = sender.send(Message::Notice(notice));
    });
}
