//! Links, modes, races and interrupted runs.

use std::{fs, io};

use config_edit::{Plan, Receipt};

use crate::scratch::{OWNER, PROGRAM, Scratch, outcomes};

#[test]
fn created_files_and_folders_go_and_found_ones_stay() {
    let mut scratch = Scratch::with("mcp.json", "");
    fs::create_dir(scratch.path("memories")).unwrap();
    let before = scratch.tree();
    scratch.install(&scratch.everything(PROGRAM));
    assert_eq!(outcomes(&scratch.install(&scratch.everything("/new/tool"))), ["Update"; 6]);
    assert_eq!(outcomes(&scratch.uninstall()), ["Remove"; 6]);
    assert_eq!(scratch.tree(), before);
    assert!(scratch.receipt.is_empty());
}

#[test]
fn a_created_folder_that_the_user_has_used_stays() {
    let mut scratch = Scratch::new();
    scratch.install(&[scratch.skill("body")]);
    scratch.write("skills/mine/SKILL.md", "mine");
    scratch.uninstall();
    assert_eq!(scratch.read("skills/mine/SKILL.md"), "mine");
    assert!(!scratch.path("skills/tool").exists());
}

#[test]
fn a_change_made_meanwhile_is_not_lost() {
    let mut scratch = Scratch::with("file", "{}");
    let plan = Plan::install(OWNER, &scratch.receipt, &[scratch.server("file"), scratch.skill("")]);
    scratch.write("file", "{\"saved\": 1}");
    assert_eq!(outcomes(&scratch.apply(plan)), ["another program changed it meanwhile", "Add"]);
    scratch.uninstall();
    assert_eq!(Vec::from_iter(scratch.tree().into_values()), [Some(b"{\"saved\": 1}".to_vec())]);
}

#[test]
fn nothing_is_written_unless_the_receipt_is() {
    let scratch = Scratch::new();
    let plan = Plan::install(OWNER, &scratch.receipt, &scratch.everything(PROGRAM));
    assert!(plan.apply(|_| Err(io::ErrorKind::StorageFull.into())).is_err());
    assert!(scratch.tree().is_empty());
}

/// Each state that a killed update can leave: the first receipt, some files written, and a
/// temporary file beside the next one.
#[test]
fn an_interrupted_run_is_mended_by_the_next() {
    let names = [
        "mcp.json",
        "hooks.json",
        "nested/config.json",
        "memories/rules.md",
        "skills/tool/SKILL.md",
    ];
    for (written, upgrade, install_again) in (0..20).map(|n| (n / 4, n & 1 == 1, n & 2 == 2)) {
        let mut scratch = Scratch::with("hooks.json", "{ }");
        let pristine = scratch.tree();
        if upgrade {
            scratch.install(&scratch.everything("/old/name"));
        }
        let (before, mut first) = (scratch.tree(), None::<Receipt>);
        let plan = Plan::install(OWNER, &scratch.receipt, &scratch.everything(PROGRAM));
        let save_first = |receipt: &Receipt| {
            first.get_or_insert(receipt.clone());
            Ok(())
        };
        plan.apply(save_first).unwrap();
        let complete = scratch.tree();

        scratch.receipt = first.unwrap();
        for path in names[written..].iter().map(|name| scratch.path(name)) {
            match before.get(&path) {
                Some(Some(bytes)) => fs::write(&path, bytes).unwrap(),
                _ => fs::remove_file(&path).unwrap(),
            }
            let temporary = format!(".{}.tool-tmp", path.file_name().unwrap());
            fs::write(path.with_file_name(temporary), "half").unwrap();
        }
        if install_again {
            scratch.install(&scratch.everything(PROGRAM));
            assert_eq!(scratch.tree(), complete);
        }
        scratch.uninstall();
        assert_eq!(scratch.tree(), pristine);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(scratch: &Scratch, name: &str) -> u32 {
        fs::metadata(scratch.path(name)).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn modes_are_kept_and_new_files_are_private() {
        for kept in [0o600, 0o664] {
            let mut scratch = Scratch::with("old", "{}");
            fs::set_permissions(scratch.path("old"), PermissionsExt::from_mode(kept)).unwrap();
            scratch.install(&[scratch.server("old"), scratch.server("new")]);
            assert_eq!([mode(&scratch, "old"), mode(&scratch, "new")], [kept, 0o600]);
        }
    }

    #[test]
    fn extended_attributes_are_kept() {
        // Not every temporary folder's file system has them.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = camino::Utf8Path::from_path(folder.path()).unwrap().join("mcp.json");
        fs::write(&path, "{}").unwrap();
        xattr::set(&path, "user.label", b"red").unwrap();
        config_edit::write_atomically("tool", &path, "[]").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "[]");
        assert_eq!(xattr::get(&path, "user.label").unwrap().unwrap(), b"red");
    }

    #[test]
    fn writes_go_through_links_even_dangling_or_shared_ones() {
        let mut scratch = Scratch::with("dotfiles/mcp.json", "{}");
        let links = [("a", "dotfiles/mcp.json"), ("b", "a"), ("c", "dotfiles/absent.json")];
        for (link, target) in links {
            symlink(target, scratch.path(link)).unwrap();
        }
        let before = scratch.tree();
        let changes = scratch.install(&links.map(|(link, _)| scratch.server(link)));
        assert_eq!(outcomes(&changes), ["Add"; 2]);
        for (link, target) in links {
            assert!(scratch.path(link).is_symlink() && scratch.read(target).contains(PROGRAM));
        }
        scratch.uninstall();
        assert_eq!(scratch.tree(), before);
    }

    #[test]
    fn a_created_file_that_moved_into_dotfiles_is_not_deleted() {
        let mut scratch = Scratch::new();
        scratch.install(&[scratch.server("file")]);
        fs::rename(scratch.path("file"), scratch.path("tracked")).unwrap();
        symlink("tracked", scratch.path("file")).unwrap();
        scratch.uninstall();
        assert_eq!(scratch.read("file"), "{}\n");
    }

    #[test]
    fn files_that_cannot_be_replaced_are_skipped() {
        let mut scratch = Scratch::with("locked", "{}");
        fs::set_permissions(scratch.path("locked"), PermissionsExt::from_mode(0o444)).unwrap();
        scratch.write("linked", "{}");
        fs::hard_link(scratch.path("linked"), scratch.path("twin")).unwrap();
        fs::create_dir(scratch.path("folder")).unwrap();
        symlink("loop", scratch.path("loop")).unwrap();
        let before = scratch.tree();
        let changes =
            scratch.install(&["locked", "linked", "folder", "loop"].map(|n| scratch.server(n)));
        let causes = ["read-only", "hard links", "not a regular file", "symbolic links"];
        for (outcome, cause) in outcomes(&changes).iter().zip(causes) {
            assert!(outcome.contains(cause), "{outcome}");
        }
        assert_eq!(scratch.tree(), before);
    }
}
