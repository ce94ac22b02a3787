//! What each edition of Cascade gets.

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{Launch, Piece, Shell, read_text, same_call};
use windsurf_config::{
    Dialect, Edition, Hook, HookFormat, Locations, Os, Product, Rule, Server, Workflow, limits,
};

use super::folders::locations;
use crate::host::Host;
use crate::install::pieces::{RULE, skill};
use crate::install::{Installation, Installer, OWNER, Setup};

pub(super) const TRANSCRIPT_EVENT: &str = "post_cascade_response_with_transcript";
const EVENTS: [&str; 3] = ["pre_user_prompt", "post_cascade_response", TRANSCRIPT_EVENT];

pub(super) const INSTALLER: Installer = Installer {
    leftovers: |host, setup| wanted(host, &Setup { transcripts: true, ..*setup }),
    for_project,
    ..Installer::new(installations, wanted)
};

fn installations(host: &Host) -> Vec<Installation> {
    let locations = locations(host);
    let editions = locations.editions();
    if editions.is_empty() {
        return vec![installation(&locations, Product::Cascade(Edition::Stable), false)];
    }
    let present = |edition| installation(&locations, Product::Cascade(edition), true);
    editions.into_iter().map(present).collect()
}

pub(crate) fn installation(
    locations: &Locations,
    product: Product,
    is_present: bool,
) -> Installation {
    let folder = locations.folder(product);
    Installation { name: product.to_string(), folder, is_present, product: Some(product) }
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let locations = locations(host);
    let workflow =
        Workflow::new(OWNER, "Search earlier conversations", include_str!("../texts/workflow.md"));
    let mut pieces = Vec::new();
    for edition in locations.editions() {
        let product = Product::Cascade(edition);
        let server = Server::stdio(OWNER, setup.launch(&["mcp"]));
        pieces.push(Piece::server(&locations.mcp_config(product), Dialect::Cascade, server));
        for event in
            EVENTS.into_iter().filter(|&event| setup.transcripts || event != TRANSCRIPT_EVENT)
        {
            let hook = Hook::quiet(Os::CURRENT, event, &setup.launch(&["hook"]));
            pieces.push(hook.piece(&locations.hooks(product), HookFormat::Cascade));
        }
        pieces.extend([
            rule(&locations, edition),
            skill(&locations.skills(product)),
            workflow.piece(&locations.workflows(edition)),
        ]);
    }
    pieces
}

pub(crate) fn rule(locations: &Locations, edition: Edition) -> Piece {
    Piece::block(
        &locations.global_rules(Product::Cascade(edition)),
        RULE,
        Some(limits::GLOBAL_RULES),
    )
}

/// A rule and a skill, which Devin Local loads too. Where a workspace already has one of these
/// names, that is the place: a second copy would hide or double the first.
fn for_project(host: &Host, workspace: &Utf8Path) -> Vec<Piece> {
    let place = |kind: &str, usual: Utf8PathBuf, piece: fn(&Utf8Path) -> Piece| {
        let others =
            Locations::workspace_folders(workspace).map(|folder| piece(&folder.join(kind)));
        let mut all = [piece(&usual)].into_iter().chain(others);
        all.find(|piece| piece.path().exists()).unwrap_or_else(|| piece(&usual))
    };
    let rule = |folder: &Utf8Path| Rule::always_on(OWNER, RULE).piece(folder, Dialect::Cascade);
    let locations = locations(host);
    vec![
        place("rules", locations.workspace_rules(workspace), rule),
        place("skills", locations.workspace_skills(workspace), skill),
    ]
}

/// A file that cannot be read may hold another tool's hook, so it counts as one.
pub(super) fn only_ours_asks(host: &Host, launch: &Launch, paths: &[&Utf8Path]) -> bool {
    let locations = locations(host);
    let of_user =
        locations.editions().into_iter().map(|edition| locations.folder(Product::Cascade(edition)));
    let of_workspaces =
        paths.iter().flat_map(|path| path.ancestors()).flat_map(Locations::workspace_folders);
    let mut asking = Vec::new();
    for folder in locations.system.iter().cloned().chain(of_user).chain(of_workspaces) {
        let Ok(text) = read_text(&folder.join("hooks.json")) else { return false };
        let hooks = Hook::parse_all(&text.unwrap_or_default(), HookFormat::Cascade);
        let Ok(hooks) = hooks else { return false };
        asking.extend(hooks.value.into_iter().filter(|hook| hook.event == TRANSCRIPT_EVENT));
    }
    let ours = [Shell::Posix.quiet_line(launch), Shell::Posix.guard_line(launch)];
    let is_ours = |hook: &Hook| {
        hook.command.as_ref().is_some_and(|line| ours.iter().any(|ours| same_call(ours, line)))
    };
    !asking.is_empty() && asking.iter().all(is_ours)
}
