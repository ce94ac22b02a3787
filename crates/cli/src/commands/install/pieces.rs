//! What eddy puts where.

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::PieceState;
use windsurf_config::{
    Dialect, Edition, Hook, HookFormat, Os, Piece, Plan, Product, Receipt, Rule, Server, Skill,
    Workflow, limits,
};

use super::OWNER;
use super::host::Host;
use super::ledger::UserInstall;

pub const TRANSCRIPT_EVENT: &str = "post_cascade_response_with_transcript";
const CASCADE_EVENTS: [&str; 3] = ["pre_user_prompt", "post_cascade_response", TRANSCRIPT_EVENT];
const DEVIN_EVENTS: [&str; 5] =
    ["SessionStart", "UserPromptSubmit", "Stop", "PostCompaction", "SessionEnd"];

const RULE: &str = include_str!("texts/rule.md");
const SKILL_NAME: &str = "eddy-history";

/// What the agents that are present should have.
pub fn for_user(host: &Host, install: &UserInstall) -> Vec<Piece> {
    let mut pieces: Vec<_> =
        host.agents.iter().flat_map(|&agent| for_agent(host, agent, install)).collect();
    if host.agents.contains(&Product::Devin) {
        pieces.extend(unless_imported(host, &install.receipt));
    }
    pieces
}

/// All that an install could have left, for when its receipt is lost.
pub fn ever_for_user(host: &Host, program: Utf8PathBuf) -> Vec<Piece> {
    let install = UserInstall::new(program);
    let own = host.agents.iter().flat_map(|&agent| for_agent(host, agent, &install));
    own.chain([rule(host, Product::Devin), skill(&host.locations.skills(Product::Devin))]).collect()
}

/// A rule and a skill that can be committed. Where a workspace already has one of these names,
/// that is the place: a second copy would hide or double the first.
pub fn for_project(host: &Host, workspace: &Utf8Path) -> Vec<Piece> {
    let place = |kind: &str, usual: Utf8PathBuf, piece: fn(&Utf8Path) -> Piece| {
        let others = [".devin", ".windsurf"].map(|name| piece(&workspace.join(name).join(kind)));
        let mut all = [piece(&usual)].into_iter().chain(others);
        all.find(|piece| piece.path().exists()).unwrap_or_else(|| piece(&usual))
    };
    let rule = |folder: &Utf8Path| Rule::always_on(OWNER, RULE).piece(folder, Dialect::Cascade);
    vec![
        place("rules", host.locations.workspace_rules(workspace), rule),
        place("skills", host.locations.workspace_skills(workspace), skill),
    ]
}

fn for_agent(host: &Host, agent: Product, install: &UserInstall) -> Vec<Piece> {
    let locations = &host.locations;
    let server = Server::stdio(OWNER, host.launch(&install.program, &["mcp"]));
    let mut pieces =
        vec![Piece::server(&locations.mcp_config(agent), Dialect::from(agent), server)];

    let (format, events) = match agent {
        Product::Cascade(_) => (HookFormat::Cascade, &CASCADE_EVENTS[..]),
        Product::Devin => (HookFormat::DevinConfig, &DEVIN_EVENTS[..]),
    };
    let launch = host.launch(&install.program, &["hook"]);
    for event in events.iter().filter(|&&event| install.transcripts || event != TRANSCRIPT_EVENT) {
        let hook = Hook::quiet(Os::CURRENT, event, &launch);
        pieces.push(hook.piece(&locations.hooks(agent), format));
    }

    if let Product::Cascade(edition) = agent {
        let workflow = Workflow {
            name: OWNER.into(),
            description: Some("Search earlier conversations".into()),
            body: include_str!("texts/workflow.md").into(),
            ..Workflow::default()
        };
        pieces.extend([
            rule(host, agent),
            skill(&locations.skills(agent)),
            workflow.piece(&locations.workflows(edition)),
        ]);
    }
    pieces
}

/// Devin Local's own rule and skill, each only if Cascade's does not reach it.
fn unless_imported(host: &Host, receipt: &Receipt) -> Vec<Piece> {
    let imports = host.locations.devin_imports("windsurf", None);
    let reaches = |editions: &[Edition], piece: &dyn Fn(Product) -> Piece| {
        let agents = editions.iter().map(|&edition| Product::Cascade(edition));
        agents.filter(|agent| imports && host.agents.contains(agent)).map(piece).any(|piece| {
            let plan = Plan::install(OWNER, receipt, &[piece]);
            plan.changes().next().is_some_and(|step| step.state() != PieceState::Blocked)
        })
    };
    let rule_of = |agent| rule(host, agent);
    let skill_of = |agent| skill(&host.locations.skills(agent));
    let rule = (!reaches(&[Edition::Stable], &rule_of)).then(|| rule_of(Product::Devin));
    let skill = (!reaches(&Edition::CHANNELS, &skill_of)).then(|| skill_of(Product::Devin));
    rule.into_iter().chain(skill).collect()
}

fn rule(host: &Host, agent: Product) -> Piece {
    let cap = if agent == Product::Devin { limits::DEVIN_ALWAYS_ON } else { limits::GLOBAL_RULES };
    Piece::block(&host.locations.global_rules(agent), RULE, Some(cap))
}

fn skill(folder: &Utf8Path) -> Piece {
    let description = "Recalls earlier conversations: decisions, commands, errors and their fixes. \
        Use at the start of a task, when the user refers to past work, and before solving \
        something that may have been solved before.";
    let body = include_str!("texts/skill.md").into();
    Skill { name: SKILL_NAME.into(), description: description.into(), body }.piece(folder)
}
