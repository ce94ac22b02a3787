//! Whether an event must be kept out of eddy.

use camino::Utf8Path;
use eddy_agent_logs::HookEvent;
use eddy_archive::paths_in_command;
use trajectory_format::ForeignPath;

use crate::handle::Eddy;

impl Eddy {
    /// The excluded path that this event touches, or that its conversation touched before.
    /// `folder` is where the event happened.
    pub(super) fn excluded_path(
        &self,
        event: &HookEvent,
        folder: Option<&Utf8Path>,
    ) -> Option<String> {
        let exclusions = &self.config().exclusions;
        if exclusions.is_empty() {
            return None;
        }
        if let Some(marked) = event.conversation.and_then(|id| exclusions.marked_path(id)) {
            return Some(marked);
        }
        let environment = self.environment();
        let folder = ForeignPath::new(folder.map_or("", Utf8Path::as_str));
        let named = event.paths.iter().map(|path| folder.join(&environment.expand_home(path)));
        let mut paths: Vec<String> =
            [folder.clone()].into_iter().chain(named).map(Into::into).collect();
        for line in &event.commands {
            // A `cd` shows only in the folder of the command after it.
            let line = format!("{line}\npwd");
            paths.extend(paths_in_command(&line, folder.as_str(), &environment.home));
        }
        paths
            .into_iter()
            .find(|path| ForeignPath::new(path).is_absolute() && exclusions.covers(path))
    }
}
