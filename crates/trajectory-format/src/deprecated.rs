//! The names that [`Agent`] had as an enum in version 0.1.

use crate::Agent;

#[expect(non_upper_case_globals, reason = "they stand in for variants")]
impl Agent {
    /// The agent `cascade`.
    #[deprecated = "use `Agent::CASCADE`"]
    pub const Cascade: Self = Self::new("cascade");
    /// The agent `devin`.
    #[deprecated = "use `Agent::DEVIN`"]
    pub const Devin: Self = Self::new("devin");
    /// The agent `claude`.
    #[deprecated = "use `Agent::new(\"claude\")`"]
    pub const Claude: Self = Self::new("claude");
    /// The agent `codex`.
    #[deprecated = "use `Agent::new(\"codex\")`"]
    pub const Codex: Self = Self::new("codex");
    /// The agent `gemini`.
    #[deprecated = "use `Agent::new(\"gemini\")`"]
    pub const Gemini: Self = Self::new("gemini");
    /// The five agents of version 0.1, which are no longer all.
    #[deprecated = "use `eddy_agent_logs::all_agents()`"]
    #[expect(deprecated, reason = "they go together")]
    pub const ALL: [Self; 5] =
        [Self::Cascade, Self::Devin, Self::Claude, Self::Codex, Self::Gemini];
}
