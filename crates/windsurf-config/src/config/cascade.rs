//! The files that Cascade reads, and which of them win.

use super::loader::{Level, Loader, shadow_by_name, shadow_file};
use super::workspace::Workspace;
use crate::limits;
use crate::locations::{Edition, Locations, Product};
use crate::model::HookFormat;

/// A workspace's settings folder under its new name, then under its old one.
const FOLDERS: [&str; 2] = [".devin", ".windsurf"];

pub fn load(loader: &mut Loader, locations: &Locations, edition: Edition, workspace: &Workspace) {
    let (product, root) = (Product::Cascade(edition), workspace.root);
    let at_root = Level::Folder(root);

    let system_hooks = locations.system.clone().map(|folder| folder.join("hooks.json"));
    let workspace_hooks = FOLDERS.map(|name| root.join(name).join("hooks.json"));
    for path in &system_hooks {
        loader.hooks(path, Level::System, HookFormat::Cascade);
    }
    loader.hooks(&locations.hooks(product), Level::User, HookFormat::Cascade);
    let [in_new, _] =
        workspace_hooks.each_ref().map(|p| loader.hooks(p, at_root, HookFormat::Cascade));

    loader.servers(&locations.mcp_config(product), Level::User);

    for system in &locations.system {
        loader.rules(&system.join("rules"), Level::System);
        loader.skills(&system.join("skills"), Level::System);
        loader.workflows(&system.join("workflows"), Level::System);
    }
    loader.plain_rule(&locations.global_rules(product), Level::User, limits::GLOBAL_RULES);
    loader.plain_rule(&root.join(".windsurfrules"), at_root, limits::RULE_OR_WORKFLOW);
    for folder in workspace.folders() {
        loader.plain_rules(folder, &["AGENTS.md"], limits::RULE_OR_WORKFLOW);
        for name in FOLDERS {
            loader.rules(&folder.join(name).join("rules"), Level::Folder(folder));
            loader.workflows(&folder.join(name).join("workflows"), Level::Folder(folder));
        }
    }
    loader.workflows(&locations.workflows(edition), Level::User);

    let shared_skills = locations.home.join(".agents").join("skills");
    for folder in [locations.skills(product), shared_skills, locations.skills(Product::Devin)] {
        loader.skills(&folder, Level::User);
    }
    for name in FOLDERS.into_iter().chain([".agents"]) {
        loader.skills(&root.join(name).join("skills"), at_root);
    }

    let config = &mut loader.config;
    if system_hooks[0].exists() {
        shadow_file(&mut config.hooks, &system_hooks, &mut config.problems);
    }
    if in_new > 0 {
        shadow_file(&mut config.hooks, &workspace_hooks, &mut config.problems);
    }
    shadow_by_name(&mut config.workflows, |workflow| &workflow.name, &mut config.problems);
}
