//! The fields of Codex's rows, and the kinds of row that are left out.

use crate::logs::json::record;

/// Settings and state, signs that something has begun, and events that repeat what the model
/// said or what a call records.
const LEFT_OUT: &[&str] = &[
    "inter_agent_communication_metadata",
    "world_state",
    // Items that the model was sent.
    "additional_tools",
    "agent_message",
    "compaction",
    "compaction_summary",
    "ghost_snapshot",
    "image_generation_call",
    "tool_search_call",
    "tool_search_output",
    // Events.
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "context_compacted",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "entered_review_mode",
    "exited_review_mode",
    "guardian_assessment",
    "image_generation_end",
    "item_started",
    "sub_agent_activity",
    "thread_settings_applied",
    "turn_aborted",
    "undo_completed",
    "view_image_tool_call",
    // The items of `item_completed` events.
    "AgentMessage",
    "CollabAgentToolCall",
    "ContextCompaction",
    "DynamicToolCall",
    "EnteredReviewMode",
    "ExitedReviewMode",
    "Extension",
    "HookPrompt",
    "ImageGeneration",
    "ImageView",
    "Plan",
    "Reasoning",
    "SubAgentActivity",
];

pub fn is_left_out(kind: &str) -> bool {
    LEFT_OUT.contains(&kind) || kind.starts_with("collab_") || kind.ends_with("_begin")
}

record! { pub struct Row { r#type, record_type, timestamp, ordinal, payload: Option<Payload<'a>> } }
record! {
    /// The fields of every payload, and of the items in `item_completed` events.
    pub struct Payload {
        r#type, id, timestamp, cwd, runtime_workspace_roots, git, source, originator,
        forked_from_id, parent_thread_id, history_base, subagent_history_start_ordinal, agent_path,
        turn_id, model, thread_name, num_turns, info, item, error, goal, response_id, usage,
        role, content, summary, message,
        call_id, name, namespace, arguments, input, output, action, query, results,
        command, status, success, aggregated_output, exit_code, changes,
        invocation, server, tool, result,
    }
}
