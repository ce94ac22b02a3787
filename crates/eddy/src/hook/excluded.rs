//! Whether an event must be kept out of eddy.

use camino::Utf8Path;
use eddy_agent_logs::HookEvent;
use eddy_shell::CommandLine;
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
        let join =
            |base: &ForeignPath, path: &str| base.join(&self.environment().expand_home(path));
        let folder = ForeignPath::new(folder.map_or("", Utf8Path::as_str));
        let mut paths: Vec<_> = event.paths.iter().map(|path| join(&folder, path)).collect();
        for line in &event.commands {
            // A `cd` shows only in the folder of the command after it.
            for command in CommandLine::parse(&format!("{line}\npwd")).commands() {
                let folder = join(&folder, &command.dir);
                let named = command.words.iter().filter(|word| word.contains(['/', '\\']));
                paths.extend(named.map(|word| join(&folder, word)).filter(is_on_disk));
                paths.push(folder);
            }
        }
        let mut paths = [folder].into_iter().chain(paths).filter(ForeignPath::is_absolute);
        paths.find(|path| exclusions.covers(path.as_str())).map(|path| path.as_str().to_owned())
    }
}

/// Whether a word names a file that is there or could be written, unlike `origin/main` or a URL.
fn is_on_disk(path: &ForeignPath) -> bool {
    Utf8Path::new(path.as_str()).parent().is_some_and(Utf8Path::is_dir)
}
