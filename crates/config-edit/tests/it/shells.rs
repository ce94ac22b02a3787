//! Hook lines, and the program's path in them.

use config_edit::{Launch, Shell};

#[test]
fn a_powershell_guard_passes_its_exit_code_on() {
    let mut launch = Launch::new(r"C:\Jo’s\tool.exe", &["--check"]);
    launch.env.insert("MODE".into(), "strict".into());
    assert_eq!(
        Shell::PowerShell.guard_line(&launch),
        r"$env:MODE = 'strict'; & 'C:\Jo’’s\tool.exe' '--check'; exit $LASTEXITCODE"
    );
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use config_edit::{Launch, Shell, lasting_path};

    use crate::scratch::Scratch;

    /// The exit code and all output of a line run as an editor would, with no `PATH`.
    fn run(line: &str) -> (i32, String) {
        let output = Command::new("/bin/sh").args(["-c", line]).env("PATH", "").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    #[test]
    fn lines_work_from_any_folder_and_observers_never_fail() {
        let scratch = Scratch::new();
        let program = scratch.path("a b (x86) 'q' \"d\" $HOME `id` \\ é\n;&");
        symlink("/bin/sh", &program).unwrap();
        let mut launch = Launch::new(program.as_str(), &["-c", "echo $SAY; echo err >&2; exit 2"]);
        launch.env.insert("SAY".into(), "it's out".into());
        let [guard, quiet] =
            [Shell::guard_line, Shell::quiet_line].map(|line| line(Shell::Posix, &launch));
        assert_eq!(run(&guard), (2, "it's out\nerr\n".into()));
        assert_eq!(run(&quiet), (0, "it's out\n".into()));
        std::fs::remove_file(program).unwrap();
        assert_eq!(run(&quiet), (0, String::new()));
    }

    #[test]
    fn a_link_that_survives_upgrades_is_preferred() {
        let scratch = Scratch::with("Cellar/tool/1.0/bin/tool", "");
        scratch.write("other/tool", "");
        let real = scratch.path("Cellar/tool/1.0/bin/tool").canonicalize_utf8().unwrap();
        let search = [real.parent().unwrap().into(), scratch.path("other"), scratch.root.clone()];
        assert_eq!(lasting_path(&real, &search), real);

        symlink(&real, scratch.path("tool")).unwrap();
        assert_eq!(lasting_path(&real, &search), scratch.path("tool"));

        std::fs::create_dir(scratch.path("opt")).unwrap();
        symlink("../Cellar/tool/1.0", scratch.path("opt/tool")).unwrap();
        assert!(lasting_path(&real, &[]).ends_with("opt/tool/bin/tool"));
    }
}
