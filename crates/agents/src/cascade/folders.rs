//! Where Cascade lives, for reading and for installing alike.

use camino::Utf8PathBuf;
use windsurf_config::{Edition, Locations, Os, Product};

use crate::editors::Editor;
use crate::host::Host;

/// The configuration folders of Cascade and of Devin Local, which reads Cascade's too.
pub fn locations(host: &Host<'_>) -> Locations {
    let mut locations = Locations::new(Os::CURRENT, host.home);
    let settings = host.folder_in(if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" });
    // Reports differ on whether Devin Local follows XDG, so its folder has to show that it does.
    let moved = settings.map(|folder| folder.join("devin"));
    if let Some(moved) = moved.filter(|path| path.is_absolute() && (cfg!(windows) || path.is_dir()))
    {
        locations.devin = moved;
    }
    locations
}

/// Whether it is Windsurf or Devin Desktop, of any channel.
pub(crate) fn is_own(editor: &Editor) -> bool {
    ["windsurf", "devin"].iter().any(|name| editor.name.starts_with(name))
}

pub(super) fn transcript_folders(host: &Host) -> Vec<Utf8PathBuf> {
    [".windsurf/transcripts", ".devin/transcripts"].map(|folder| host.in_home(folder)).into()
}

/// The folders with history: each edition's, and any copy beside them, which no editor loads
/// hooks from. The stable channel comes first.
pub(super) fn roots(host: &Host) -> Vec<Utf8PathBuf> {
    if !host.windsurf_roots.is_empty() {
        return host.windsurf_roots.to_vec();
    }
    let folder = |edition| Locations::new(Os::CURRENT, host.home).folder(Product::Cascade(edition));
    // The plugin's folder holds those of the channels.
    let codeium = folder(Edition::JetBrains);
    let entries = eddy_files::entries(&codeium);
    let mut roots: Vec<_> =
        entries.map(|entry| entry.into_path()).chain([codeium.clone()]).collect();
    roots.retain(|root| {
        ["cascade", "memories", "brain"].iter().any(|folder| root.join(folder).is_dir())
    });
    roots.sort();
    roots.insert(0, folder(Edition::Stable));
    roots
}
