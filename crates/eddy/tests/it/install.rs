//! Which copies of the program may be installed.

use eddy::{Eddy, Error, InstallOptions, InstallReport};

use crate::support::Home;

/// Installs `program`, in a home that has an agent and these other files.
fn install(program: &str, files: &[&str]) -> (Home, eddy::Result<InstallReport>) {
    let home = Home::new();
    home.put(".claude/settings.json", "{}");
    for file in files.iter().chain([&program]) {
        home.put(file, "");
    }
    let mut environment = home.environment(&[]);
    environment.program = Some(home.path.join(program).into());
    let report = Eddy::load(environment).unwrap().install(&InstallOptions::default());
    (home, report)
}

#[test]
fn a_program_in_the_cache_of_uvx_is_refused() {
    let files = ["uv/CACHEDIR.TAG", "uv/archive/x/CACHEDIR.TAG", "uv/archive/x/pyvenv.cfg"];
    let (home, report) = install("uv/archive/x/bin/eddy", &files);
    assert!(matches!(report, Err(Error::ProgramInCache(cache)) if cache.ends_with("uv")));
    assert_eq!(std::fs::read_to_string(home.path.join(".claude/settings.json")).unwrap(), "{}");
}

#[test]
fn an_installed_tool_and_a_cargo_build_are_accepted_despite_their_cache_tags() {
    for (program, files) in [
        ("tools/x/bin/eddy", &["tools/x/CACHEDIR.TAG", "tools/x/pyvenv.cfg"][..]),
        ("target/release/eddy", &["target/CACHEDIR.TAG"]),
    ] {
        assert_eq!(install(program, files).1.unwrap().agents, ["Claude Code"], "{program}");
    }
}
