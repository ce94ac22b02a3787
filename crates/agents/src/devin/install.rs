//! What Devin Local gets.

use config_edit::{Piece, PieceState, Plan};
use windsurf_config::{Dialect, Edition, Hook, HookFormat, Locations, Os, Product, Server, limits};

use super::folders::has_history;
use crate::cascade::folders::locations;
use crate::cascade::install::{self as cascade, installation};
use crate::host::Host;
use crate::install::{Installation, Installer, OWNER, RULE, Setup, skill};

const EVENTS: [&str; 5] =
    ["SessionStart", "UserPromptSubmit", "Stop", "PostCompaction", "SessionEnd"];

pub(super) const INSTALLER: Installer = Installer {
    present: |host| if is_present(host) { vec![usual(host)] } else { Vec::new() },
    usual,
    wanted,
    leftovers: |host, _| {
        let locations = locations(host);
        vec![rule(&locations), skill(&locations.skills(Product::Devin))]
    },
    // It loads the files that Cascade gets.
    for_project: |_, _| Vec::new(),
};

fn usual(host: &Host) -> Installation {
    installation(&locations(host), Product::Devin)
}

fn is_present(host: &Host) -> bool {
    locations(host).devin.is_dir() || has_history(host)
}

fn wanted(host: &Host, setup: &Setup) -> Vec<Piece> {
    if !is_present(host) {
        return Vec::new();
    }
    let locations = locations(host);
    let server = Server::stdio(OWNER, setup.launch(&["mcp"]));
    let mut pieces =
        vec![Piece::server(&locations.mcp_config(Product::Devin), Dialect::Devin, server)];
    for event in EVENTS {
        let hook = Hook::quiet(Os::CURRENT, event, &setup.launch(&["hook"]));
        pieces.push(hook.piece(&locations.hooks(Product::Devin), HookFormat::DevinConfig));
    }

    // It gets a rule and a skill of its own only where it imports none from Cascade.
    let mut imported = locations.editions();
    imported.retain(|edition| {
        Edition::CHANNELS.contains(edition) && locations.devin_imports("windsurf", None)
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
