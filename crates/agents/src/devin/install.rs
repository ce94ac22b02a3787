//! What Devin Local gets.

use config_edit::{Piece, PieceState, Plan};
use trajectory_format::Agent;
use windsurf_config::{Dialect, Edition, Hook, HookFormat, Locations, Os, Product, Server, limits};

use super::folders::has_history;
use crate::cascade::folders::locations;
use crate::cascade::install::{self as cascade, installation};
use crate::host::Host;
use crate::install::pieces::{RULE, Trigger, skill};
use crate::install::{BASH, Installation, Installer, OWNER, Setup};

const TRIGGERS: [Trigger; 6] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("PostToolUse", Some("^exec$")),
    ("Stop", None),
    ("PostCompaction", None),
    ("SessionEnd", None),
];

/// In a workspace, it loads the files that Cascade gets.
pub(super) const INSTALLER: Installer = Installer {
    variables: &["XDG_CONFIG_HOME", "DEVIN_SESSIONS_DIR", "CHISEL_SESSION_DB"],
    shell: Some(BASH),
    leftovers: |host, _| {
        let locations = locations(host);
        vec![rule(&locations), skill(&locations.skills(Product::Devin))]
    },
    ..Installer::new(installations, wanted)
};

fn installations(host: &Host) -> Vec<Installation> {
    let locations = locations(host);
    vec![installation(&locations, Product::Devin, locations.devin.is_dir() || has_history(host))]
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    let locations = locations(host);
    let server = Server::stdio(OWNER, setup.launch(&["mcp"]));
    let mut pieces =
        vec![Piece::server(&locations.mcp_config(Product::Devin), Dialect::Devin, server)];
    for (event, matcher) in TRIGGERS {
        let quiet = Hook::quiet(Os::CURRENT, event, &setup.launch(&["hook"]));
        let mut hook = quiet;
        hook.matcher = matcher.map(Into::into);
        pieces.push(hook.piece(&locations.hooks(Product::Devin), HookFormat::DevinConfig));
    }

    // It gets a rule and a skill of its own only where it imports none from Cascade.
    let mut imported = locations.editions();
    imported.retain(|edition| {
        setup.agents.contains(&Agent::CASCADE)
            && Edition::CHANNELS.contains(edition)
            && locations.devin_imports("windsurf", None)
    });
    let can_go_in = |piece| {
        let plan = Plan::install(OWNER, setup.receipt, &[piece]);
        plan.changes().next().is_some_and(|change| change.state() != PieceState::Blocked)
    };
    if !(imported.contains(&Edition::Stable)
        && can_go_in(cascade::rule(&locations, Edition::Stable)))
    {
        pieces.push(rule(&locations));
    }
    if !imported
        .iter()
        .any(|&edition| can_go_in(skill(&locations.skills(Product::Cascade(edition)))))
    {
        pieces.push(skill(&locations.skills(Product::Devin)));
    }
    pieces
}

fn rule(locations: &Locations) -> Piece {
    Piece::block(&locations.global_rules(Product::Devin), RULE, Some(limits::DEVIN_ALWAYS_ON))
}
