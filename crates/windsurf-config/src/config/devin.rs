//! The files that Devin Local reads, its own and other tools', and which of them win.

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{SizeLimit, Syntax, read_value};

use super::loader::{Level, Loader, shadow_by_name, shadow_file};
use super::workspace::{Workspace, chain};
use crate::limits;
use crate::locations::{Edition, Locations, Product};
use crate::model::{HookFormat, Rule};

const LIMIT: SizeLimit = limits::DEVIN_ALWAYS_ON;
const SETTINGS: [&str; 2] = ["config.json", "config.local.json"];
const CLAUDE_SETTINGS: [&str; 2] = ["settings.json", "settings.local.json"];

impl Locations {
    /// Whether Devin Local reads the files of `tool`: `windsurf`, `claude`, `cursor` or
    /// `agents_standard`. It does unless the nearest `read_config_from` turns that off.
    pub fn devin_imports(&self, tool: &str, workspace: Option<&Utf8Path>) -> bool {
        let setting = |path: Utf8PathBuf| {
            read_value(&path, Syntax::Json).ok()?["read_config_from"][tool].as_bool()
        };
        let folders = workspace.map(chain).unwrap_or_default().into_iter();
        let in_workspace =
            folders.flat_map(|dir| SETTINGS.map(|name| dir.join(".devin").join(name)));
        let outermost_first = [self.hooks(Product::Devin)].into_iter().chain(in_workspace);
        outermost_first.filter_map(setting).next_back().unwrap_or(true)
    }
}

struct Sources<'a> {
    locations: &'a Locations,
    workspace: &'a Workspace<'a>,
    /// The Windsurf channels that are imported: all or none.
    channels: Vec<Product>,
    claude: bool,
    cursor: bool,
    agents_standard: bool,
}

pub fn load(loader: &mut Loader, locations: &Locations, workspace: &Workspace) {
    let imports = |tool| locations.devin_imports(tool, Some(workspace.root));
    let channels = imports("windsurf").then_some(Edition::CHANNELS).into_iter().flatten();
    let sources = Sources {
        locations,
        workspace,
        channels: channels.copied().map(Product::Cascade).collect(),
        claude: imports("claude"),
        cursor: imports("cursor"),
        agents_standard: imports("agents_standard"),
    };
    sources.hooks(loader);
    sources.servers(loader);
    sources.rules(loader);
    sources.skills(loader);
}

impl Sources<'_> {
    fn windsurf(&self) -> bool {
        !self.channels.is_empty()
    }

    fn hooks(&self, loader: &mut Loader) {
        let claude_settings = |loader: &mut Loader, folder: &Utf8Path, level| {
            for name in CLAUDE_SETTINGS {
                loader.hooks(&folder.join(".claude").join(name), level, HookFormat::DevinConfig);
            }
        };
        let home = &self.locations.home;
        loader.hooks(&self.locations.hooks(Product::Devin), Level::User, HookFormat::DevinConfig);
        for channel in &self.channels {
            loader.hooks(&self.locations.hooks(*channel), Level::User, HookFormat::Cascade);
        }
        if self.claude {
            loader.hooks(&home.join(".claude.json"), Level::User, HookFormat::DevinConfig);
            claude_settings(loader, home, Level::User);
        }
        for folder in &self.workspace.chain {
            let (own, level) = (folder.join(".devin"), Level::Folder(folder));
            loader.hooks(&own.join("hooks.v1.json"), level, HookFormat::DevinV1);
            for name in SETTINGS {
                loader.hooks(&own.join(name), level, HookFormat::DevinConfig);
            }
            if self.windsurf() {
                for settings in [own, folder.join(".windsurf")] {
                    loader.hooks(&settings.join("hooks.json"), level, HookFormat::Cascade);
                }
            }
            if self.claude {
                claude_settings(loader, folder, level);
            }
        }
    }

    /// Servers left in `config.json` count too: Devin Local moves them out when it starts.
    fn servers(&self, loader: &mut Loader) {
        for folder in self.workspace.chain.iter().rev() {
            for name in ["mcp_config.local.json", SETTINGS[1], "mcp_config.json", SETTINGS[0]] {
                loader.servers(&folder.join(".devin").join(name), Level::Folder(folder));
            }
        }
        loader.servers(&self.locations.mcp_config(Product::Devin), Level::User);
        loader.servers(&self.locations.hooks(Product::Devin), Level::User);
        for channel in &self.channels {
            loader.servers(&self.locations.mcp_config(*channel), Level::User);
        }
        self.imported_servers(loader);
        let config = &mut loader.config;
        shadow_by_name(&mut config.servers, |server| &server.name, &mut config.problems);
    }

    /// Which of two files wins is not documented. Devin's own are taken to come first.
    fn imported_servers(&self, loader: &mut Loader) {
        let mut claude = |folder: &Utf8Path, own: &str, level| {
            let settings = CLAUDE_SETTINGS.map(|name| folder.join(".claude").join(name));
            for path in [folder.join(own)].iter().chain(settings.iter().rev()) {
                loader.servers(path, level);
            }
        };
        let folders = self.workspace.chain.iter().rev();
        if self.claude {
            folders.clone().for_each(|folder| claude(folder, ".mcp.json", Level::Folder(folder)));
            claude(&self.locations.home, ".claude.json", Level::User);
        }
        if self.cursor {
            for folder in folders {
                loader.servers(&folder.join(".cursor").join("mcp.json"), Level::Folder(folder));
            }
        }
    }

    fn rules(&self, loader: &mut Loader) {
        let home = &self.locations.home;
        loader.plain_rule(&self.locations.global_rules(Product::Devin), Level::User, LIMIT);
        loader.plain_rule(&home.join(".devin").join("global_rules.md"), Level::User, LIMIT);
        loader.rules(&home.join(".devin").join("rules"), Level::User);
        if let Some(stable) = self.channels.first() {
            loader.plain_rule(&self.locations.global_rules(*stable), Level::User, LIMIT);
        }
        let mut names = Vec::new();
        if self.agents_standard {
            names.extend(["AGENTS.md", "AGENTS.local.md", "AGENT.md", ".windsurfrules"]);
        }
        if self.claude {
            loader.plain_rule(&home.join(".claude").join("CLAUDE.md"), Level::User, LIMIT);
            names.push("CLAUDE.md");
        }

        for folder in self.workspace.folders() {
            let level = Level::Folder(folder);
            loader.plain_rules(folder, &names, LIMIT);
            let settings = [".devin", ".windsurf"].map(|name| folder.join(name));
            for settings in settings.iter().take(if self.windsurf() { 2 } else { 1 }) {
                loader.plain_rule(&settings.join("global_rules.md"), level, LIMIT);
                loader.rules(&settings.join("rules"), level);
            }
            let global = settings.map(|settings| settings.join("global_rules.md"));
            if global[0].exists() {
                shadow_file(&mut loader.config.rules, &global, &mut loader.config.problems);
            }
            if self.cursor {
                let rules = folder.join(".cursor").join("rules");
                loader.rule_files(&rules, "mdc", level, Rule::parse_cursor);
            }
        }
    }

    fn skills(&self, loader: &mut Loader) {
        loader.skills(&self.locations.skills(Product::Devin), Level::User);
        loader.skills(&self.locations.home.join(".agents").join("skills"), Level::User);
        for channel in &self.channels {
            loader.skills(&self.locations.skills(*channel), Level::User);
        }
        if self.claude {
            loader.skills(&self.locations.home.join(".claude").join("skills"), Level::User);
        }
        let imported =
            [(self.windsurf(), ".windsurf"), (self.claude, ".claude"), (self.cursor, ".cursor")];
        let imported = imported.into_iter().filter_map(|(is_on, name)| is_on.then_some(name));
        for name in [".devin", ".agents", ".github"].into_iter().chain(imported) {
            for folder in &self.workspace.chain {
                loader.skills(&folder.join(name).join("skills"), Level::Folder(folder));
            }
        }
    }
}
