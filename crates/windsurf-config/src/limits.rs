//! The sizes past which the agents drop the end of a file.

use config_edit::SizeLimit;

/// Cascade's `global_rules.md`.
pub const GLOBAL_RULES: SizeLimit = SizeLimit::Characters(6_000);
/// Each of Cascade's rule files and workflows.
pub const RULE_OR_WORKFLOW: SizeLimit = SizeLimit::Characters(12_000);
/// Each of Devin Local's always-on files.
pub const DEVIN_ALWAYS_ON: SizeLimit = SizeLimit::Bytes(16_384);
