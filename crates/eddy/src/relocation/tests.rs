use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{ARCHIVE_FILE, Eddy, Environment, Error, Query, Selection};

/// A home folder as on Windows.
struct Home {
    path: Utf8PathBuf,
    former: Utf8PathBuf,
    current: Utf8PathBuf,
    _folders: [TempDir; 2],
}

impl Home {
    /// Where there is a second volume, the roaming profile lies on it.
    fn on_two_volumes() -> Self {
        Self::with_roaming(tempfile::tempdir_in("/dev/shm").or(tempfile::tempdir()).unwrap())
    }

    fn new() -> Self {
        Self::with_roaming(tempfile::tempdir().unwrap())
    }

    fn with_roaming(roaming: TempDir) -> Self {
        let folders = [tempfile::tempdir().unwrap(), roaming];
        let [path, roaming] = folders.each_ref().map(|it| Utf8Path::from_path(it.path()).unwrap());
        let (former, current) = (roaming.join("eddy"), path.join("AppData/Local/eddy"));
        Self { path: path.to_owned(), former, current, _folders: folders }
    }

    fn load_with(&self, variables: &[(&str, &Utf8Path)]) -> Eddy {
        let roaming = [("APPDATA", self.former.parent().unwrap())];
        let variables = roaming.iter().chain(variables);
        let variables = variables.map(|(name, path)| (name.to_string(), path.to_string()));
        let mut environment =
            Environment::new(&self.path, variables, Timestamp::now, || TimeZone::UTC);
        environment.is_windows = true;
        environment.current_dir = Some(self.path.clone());
        Eddy::load(environment).unwrap()
    }

    fn load(&self) -> Eddy {
        self.load_with(&[])
    }

    fn load_in(&self, folder: &Utf8Path) -> Eddy {
        self.load_with(&[("EDDY_HOME", folder)])
    }

    /// Archives a conversation in `folder`, and leaves no other copy of it.
    fn archive(&self, folder: &Utf8Path, word: &str) {
        let transcript = self.path.join(format!(".windsurf/transcripts/{word}.jsonl"));
        put(&transcript, &row(word));
        self.load_in(folder).memory().unwrap();
        fs::remove_file(transcript).unwrap();
    }

    fn moved(&self) -> Eddy {
        let mut eddy = self.load();
        assert_eq!(eddy.move_data().unwrap().unwrap().set_aside, None);
        assert_eq!(eddy.config().data_dir, self.current);
        assert_eq!(eddy.move_data().unwrap(), None);
        eddy
    }

    fn left_behind(&self) -> Vec<String> {
        let entries = eddy_files::entries(&self.former);
        let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_owned()).collect();
        names.sort();
        names
    }
}

fn put(path: &Utf8Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn row(word: &str) -> String {
    format!("{}\n", json!({"type": "user_input", "user_input": {"user_response": word}}))
}

fn finds(eddy: &Eddy, word: &str) -> bool {
    !eddy.memory().unwrap().search(&Query::new(word)).unwrap().hits.is_empty()
}

fn forget(eddy: &Eddy, id: &str) -> crate::Result<()> {
    let mut memory = eddy.memory()?;
    let selection = Selection { ids: vec![id.to_owned()], ..Selection::default() };
    eddy.forget(&mut memory, &eddy.plan_forgetting(&eddy.memory()?, selection)?)
}

#[test]
fn a_new_install_uses_the_local_profile_and_settings_stay_in_the_roaming_one() {
    let home = Home::new();
    put(&home.former.join("config.toml"), "min_messages = 7");
    let mut eddy = home.load();
    assert_eq!(eddy.move_data().unwrap(), None);
    assert_eq!((&eddy.config().data_dir, eddy.config().min_messages), (&home.current, 7));
    assert!(!home.current.exists());

    let moved = home.load_with(&[("LOCALAPPDATA", &home.path.join("other"))]);
    assert_eq!(moved.config().data_dir, home.path.join("other/eddy"));
}

#[test]
fn the_data_moves_and_the_users_files_stay() {
    for home in [Home::new(), Home::on_two_volumes()] {
        home.archive(&home.former, "pelican");
        let kept = ["excluded/mark", "install.json", "model/name", "team/projects.json"];
        for name in kept.into_iter().chain(["config.toml", "notes.txt"]) {
            put(&home.former.join(name), "# as it was");
        }
        put(&home.former.join("spool/heron.jsonl"), &row("heron"));
        // A hook does not move it, and uses it where it lies.
        assert_eq!(home.load().config().data_dir, home.former);

        let eddy = home.moved();
        assert_eq!(home.left_behind(), ["config.toml", "notes.txt"]);
        assert!(finds(&eddy, "pelican") && finds(&eddy, "heron"));
        for name in kept {
            assert_eq!(fs::read_to_string(home.current.join(name)).unwrap(), "# as it was");
        }
    }
}

#[test]
fn all_that_eddy_writes_is_moved() {
    let home = Home::new();
    let eddy = home.load_in(&home.former);
    let prompt = json!({"agent_action_name": "pre_user_prompt", "trajectory_id": "heron", "tool_info": {"user_prompt": "heron"}});
    for payload in [prompt.to_string(), "no JSON".to_owned(), String::new()] {
        eddy.hook(None, payload.as_bytes());
    }
    home.archive(&home.former, "pelican");
    assert!(home.left_behind().len() >= 7, "{:?}", home.left_behind());
    assert!(home.moved().capture_status().unwrap().status.captures[0].pending);
    assert!(!home.former.exists());
}

#[test]
fn an_interrupted_move_is_finished() {
    for (place, name) in [("current", ARCHIVE_FILE), ("former", super::MERGING_FILE)] {
        let home = Home::new();
        home.archive(&home.former, "pelican");
        put(&home.former.join("install.json"), "{}");
        fs::create_dir_all(&home.current).unwrap();
        let folder = if place == "current" { &home.current } else { &home.former };
        fs::rename(home.former.join(ARCHIVE_FILE), folder.join(name)).unwrap();
        assert!(finds(&home.moved(), "pelican"));
        assert!(home.current.join("install.json").exists() && !home.former.exists());
    }
}

#[test]
fn processes_that_start_at_once_all_get_the_whole_archive() {
    let home = Home::on_two_volumes();
    home.archive(&home.former, "pelican");
    std::thread::scope(|scope| {
        for mut eddy in [(); 4].map(|()| home.load()) {
            scope.spawn(move || {
                eddy.move_data().unwrap();
                assert!(finds(&eddy, "pelican"));
            });
        }
    });
    assert!(!home.former.exists());
}

#[test]
fn two_archives_are_merged_and_what_either_forgot_stays_forgotten() {
    let home = Home::on_two_volumes();
    for (folder, own, forgotten) in
        [(&home.former, "pelican", "heron"), (&home.current, "otter", "badger")]
    {
        for word in [own, "heron", "badger"] {
            home.archive(folder, word);
        }
        forget(&home.load_in(folder), forgotten).unwrap();
    }
    let eddy = home.moved();
    let found = ["pelican", "otter", "heron", "badger"].map(|word| finds(&eddy, word));
    assert_eq!(found, [true, true, false, false]);
    assert!(!home.former.exists());
}

#[test]
fn records_and_spools_of_both_folders_are_joined() {
    let home = Home::new();
    for (folder, name) in [(&home.former, "old"), (&home.current, "new")] {
        let record = json!({"user": {"receipt": {name: 1}}, "projects": {name: {}}});
        put(&folder.join("install.json"), &record.to_string());
        put(&folder.join("excluded/repositories.json"), &json!([name, "both"]).to_string());
        put(&folder.join("spool/a.jsonl"), &format!("{name}\nboth"));
    }
    home.moved();
    let text = |name| fs::read_to_string(home.current.join(name)).unwrap();
    let read = |name| serde_json::from_str::<Value>(&text(name)).unwrap();
    let record = json!({"user": {"receipt": {"new": 1}}, "projects": {"old": {}, "new": {}}});
    assert_eq!(read("install.json"), record);
    assert_eq!(read("excluded/repositories.json"), json!(["old", "new", "both"]));
    assert_eq!(text("spool/a.jsonl"), "old\nnew\nboth");
}

#[test]
fn a_second_archive_that_cannot_be_read_is_kept_and_named_once() {
    let home = Home::new();
    home.archive(&home.current, "otter");
    put(&home.former.join(ARCHIVE_FILE), &"damage".repeat(1000));
    let mut eddy = home.load();
    let kept = eddy.move_data().unwrap().unwrap().set_aside.unwrap();
    assert_eq!(fs::read_to_string(kept).unwrap(), "damage".repeat(1000));
    assert!(eddy.move_data().unwrap().is_none() && finds(&eddy, "otter"));
}

#[test]
fn forgetting_reaches_what_has_turned_up_in_the_former_folder() {
    let home = Home::new();
    home.archive(&home.current, "otter");
    let eddy = home.load();
    home.archive(&home.former, "otter");
    forget(&eddy, "otter").unwrap();
    assert!(!home.former.exists() && !finds(&eddy, "otter"));
}

#[test]
fn an_archive_that_cannot_move_is_used_where_it_lies() {
    let home = Home::new();
    home.archive(&home.former, "pelican");
    put(&home.current, "a file is in the way");
    let mut eddy = home.load();
    assert!(matches!(eddy.move_data(), Err(Error::NotMoved { .. })));
    assert!(eddy.config().data_dir == home.former && finds(&eddy, "pelican"));
    fs::remove_file(&home.current).unwrap();
    assert!(finds(&home.moved(), "pelican"));
}

#[cfg(windows)]
#[test]
fn an_archive_that_a_server_has_open_moves_later() {
    let home = Home::new();
    home.archive(&home.former, "pelican");
    let server = home.load().memory().unwrap();
    let mut eddy = home.load();
    assert!(eddy.move_data().is_err() && finds(&eddy, "pelican"));
    drop(server);
    assert!(finds(&home.moved(), "pelican"));
}

#[test]
fn a_folder_that_was_chosen_is_left_alone() {
    let home = Home::new();
    home.archive(&home.former, "pelican");
    let stays = |mut eddy: Eddy| {
        assert_eq!(eddy.move_data().unwrap(), None);
        assert!(home.former.join(ARCHIVE_FILE).exists());
    };
    stays(home.load_in(&home.former));
    stays(home.load_in(&home.current));
    stays(home.load_with(&[("LOCALAPPDATA", home.former.parent().unwrap())]));

    put(&home.path.join(".claude/settings.json"), "{}");
    let mut environment = home.load_in(&home.former).environment().clone();
    environment.program = Some(home.path.join("eddy").into());
    Eddy::load(environment).unwrap().install(&crate::InstallOptions::default()).unwrap();
    stays(home.load());
    assert!(finds(&home.load(), "pelican"));
}

#[test]
fn a_model_that_the_settings_name_stays() {
    let home = Home::new();
    let model = home.former.join("model");
    put(&model.join("weights"), "");
    put(&home.former.join("hook.log"), "");
    let mut eddy = home.load_with(&[("EDDY_MODEL", &model)]);
    assert!(eddy.move_data().unwrap().is_some() && eddy.move_data().unwrap().is_none());
    assert_eq!(home.left_behind(), ["model"]);
}
