//! No copy of history goes to the system's temporary folder, not even for a moment.

use std::fs::File;
use std::time::SystemTime;

use crate::support::success;
use crate::support::zoo::{HERON, furnished};

#[test]
fn no_command_makes_a_file_in_the_temporary_folder() {
    let home = furnished();
    let folder = home.path.join("tmp");
    std::fs::create_dir(&folder).unwrap();
    // A file that is made and removed again still changes its folder's time.
    File::open(&folder).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    for args in [
        &["search", "walrus"][..],
        &["brief", "--project", "zoo"],
        &["export", "--all", "--format", "html", "--out", "pages"],
        &["backup", "backup"],
        &["forget", HERON, "--yes"],
        &["backup", "backup"],
        &["restore", "backup"],
        &["index", "--rebuild"],
    ] {
        success(home.command(args).env("TMPDIR", &folder).output().unwrap());
        let modified = folder.metadata().unwrap().modified().unwrap();
        assert_eq!(modified, SystemTime::UNIX_EPOCH, "{args:?}");
    }
}
