//! Answers the screen's requests, a short task at a time, so that a new search never waits long.

mod history;
mod messages;
mod scan;

use std::collections::VecDeque;

use eddy::{Eddy, Summary};

use self::history::History;
pub use self::messages::{Batch, Facets, Listing, Loaded, Request, Response, Resume, Row, Search};
use self::scan::Scan;

enum Task {
    Search { search: Search, by_meaning: bool },
    Facets,
    Scan(Box<Scan>),
    Resume(Summary),
    Handoff(Summary),
}

/// It holds no lock and no transaction between two tasks.
pub struct Worker {
    eddy: Eddy,
    history: Option<History>,
    is_behind: bool,
    tasks: VecDeque<Task>,
    /// The last search, while it is still to be done again with the model.
    unrefined: Option<Search>,
}

impl Worker {
    pub fn new(eddy: Eddy) -> Self {
        Self { eddy, history: None, is_behind: false, tasks: VecDeque::new(), unrefined: None }
    }

    pub fn submit(&mut self, request: Request) {
        self.tasks.retain(|task| !replaces(&request, task));
        if !matches!(request, Request::Preview(_) | Request::Facets) {
            // The hits must not move under a user who has chosen one.
            self.unrefined = None;
        }
        match request {
            Request::Search(search) => {
                self.tasks.push_front(Task::Search { search, by_meaning: false });
            }
            Request::Facets => self.tasks.push_back(Task::Facets),
            Request::Preview(summary) => {
                self.tasks.push_back(Task::Scan(Box::new(Scan::preview(summary))));
            }
            Request::Open { summary, words, step } => {
                self.tasks.push_front(Task::Scan(Box::new(Scan::open(summary, words, step))));
            }
            Request::Close(_) => {}
            Request::Resume(summary) => self.tasks.push_front(Task::Resume(summary)),
            Request::Handoff(summary) => self.tasks.push_front(Task::Handoff(summary)),
            Request::Reopen { is_behind } => (self.history, self.is_behind) = (None, is_behind),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Repeats the last search by meaning too, which is too slow to do at each key.
    pub fn refine(&mut self) {
        if let Some(search) = self.unrefined.take() {
            self.tasks.push_front(Task::Search { search, by_meaning: true });
        }
    }

    /// Closes the archive and the index until the next task.
    pub fn release(&mut self) {
        self.history = None;
    }

    /// Does the next task, or the next part of a long one.
    pub fn advance(&mut self) -> Option<Response> {
        let task = self.tasks.pop_front()?;
        self.run(task).unwrap_or_else(|error| Some(Response::Failed(describe(&error))))
    }

    fn run(&mut self, task: Task) -> eddy::Result<Option<Response>> {
        if self.history.is_none() {
            self.history = History::open(&self.eddy, self.is_behind)?;
        }
        let Some(history) = &mut self.history else {
            // The first catch-up is still to make the archive, and the screen asks again after it.
            let Task::Search { search, .. } = task else { return Ok(None) };
            return Ok(Some(Response::Listing(search, Listing::default())));
        };
        Ok(Some(match task {
            Task::Search { search, by_meaning } => {
                let listing = history.list(&search, by_meaning)?;
                if !by_meaning && history.has_model() && !search.words.trim().is_empty() {
                    self.unrefined = Some(search.clone());
                }
                Response::Listing(search, listing)
            }
            Task::Facets => Response::Facets(history.facets()?),
            Task::Scan(mut scan) => {
                let response = scan.advance(history.archive())?;
                if !scan.is_done() {
                    self.tasks.push_back(Task::Scan(scan));
                }
                return Ok(response);
            }
            Task::Resume(summary) => {
                history.resume(&summary)?.map_or_else(Response::Failed, Response::Resume)
            }
            Task::Handoff(summary) => Response::Handoff(history.handoff(&summary)?),
        }))
    }
}

/// Whether a request makes a waiting task needless.
fn replaces(request: &Request, task: &Task) -> bool {
    match (request, task) {
        (Request::Search(_), Task::Search { .. }) => true,
        (Request::Preview(_), Task::Scan(scan)) => scan.opened().is_none(),
        (Request::Open { summary, .. }, Task::Scan(scan)) => scan.opened() == Some(summary.key),
        (Request::Close(key), Task::Scan(scan)) => scan.opened() == Some(*key),
        _ => false,
    }
}

/// An error and its causes, on one line.
pub fn describe(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
