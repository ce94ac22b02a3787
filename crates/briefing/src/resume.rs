//! Each agent's own way back into a conversation.

use trajectory_format::Agent;

/// The program and arguments that reopen conversation `id`; `None` if its agent has none.
pub fn resume_command(agent: Agent, id: &str) -> Option<Vec<String>> {
    if agent == Agent::DEVIN {
        // An id comes from a file, and must not turn into an option.
        return Some(["devin", "--resume", id.trim_start_matches('-')].map(str::to_owned).into());
    }
    let reader = eddy_agent_logs::READERS.iter().find(|reader| reader.agent == agent)?;
    Some(reader.resume(id))
}
