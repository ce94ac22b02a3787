//! The editor's names for its types of step, and its numbers for their status.

use crate::Status;

/// The name of a type, as transcripts spell it.
pub(super) fn name(number: i32) -> String {
    match NAMES.iter().find(|(known, _)| *known == number) {
        Some((_, name)) => (*name).to_owned(),
        None => format!("step_{number}"),
    }
}

/// The number of the type with this name.
pub(crate) fn number(name: &str) -> Option<i32> {
    NAMES.iter().find(|(_, known)| *known == name).map(|(number, _)| *number)
}

/// Whether steps of this type only feed the model or the editor, and are no part of the history.
pub(crate) fn is_context(name: &str) -> bool {
    matches!(name, "dummy" | "retrieve_memory" | "suggested_responses")
}

pub(super) fn status(number: i32) -> Status {
    match number {
        1 | 2 | 8 | 9 => Status::Running,
        4 | 7 => Status::Failed,
        5 => Status::Cleared,
        6 | 10 | 11 => Status::Canceled,
        _ => Status::Done,
    }
}

#[rustfmt::skip]
const NAMES: &[(i32, &str)] = &[
    (1, "dummy"), (2, "finish"), (3, "plan_input"), (4, "mquery"), (5, "code_action"),
    (6, "git_commit"), (7, "grep_search"), (8, "view_file"), (9, "list_directory"), (10, "compile"),
    (11, "inform_planner"), (12, "file_breakdown"), (13, "view_code_item"), (14, "user_input"),
    (15, "planner_response"), (16, "write_to_file"), (17, "error_message"), (18, "cluster_query"),
    (19, "list_clusters"), (20, "inspect_cluster"), (21, "run_command"), (22, "related_files"),
    (23, "checkpoint"), (24, "propose_code"), (25, "find"), (26, "search_knowledge_base"),
    (27, "suggested_responses"), (28, "command_status"), (29, "memory"),
    (30, "lookup_knowledge_base"), (31, "read_url_content"), (32, "view_content_chunk"),
    (33, "search_web"), (34, "retrieve_memory"), (35, "auto_cascade_broadcast"),
    (36, "custom_tool"), (37, "create_recipe"), (38, "mcp_tool"), (39, "manager_feedback"),
    (40, "tool_call_proposal"), (41, "tool_call_choice"), (42, "trajectory_choice"),
    (43, "proxy_web_server"), (44, "deploy_web_app"), (45, "clipboard"),
    (46, "read_deployment_config"), (47, "view_file_outline"), (48, "check_deploy_status"),
    (49, "post_pr_review"), (50, "read_knowledge_base_item"), (51, "list_resources"),
    (52, "read_resource"), (53, "lint_diff"), (54, "find_all_references"), (55, "brain_update"),
    (57, "run_extension_code"), (58, "add_annotation"), (59, "proposal_feedback"),
    (60, "trajectory_search"), (65, "read_terminal"), (71, "artifact_summary"),
    (72, "resolve_task"), (73, "todo_list"), (74, "blocking"), (80, "explore_response"),
    (82, "read_notebook"), (83, "edit_notebook"), (86, "supercomplete_active_doc"),
    (87, "find_code_context"), (89, "supercomplete_feedback"), (90, "lint_fix_message"),
    (91, "grep_search_v2"), (92, "upsert_codemap"), (93, "suggest_codemap"), (94, "smart_friend"),
    (97, "report_bugs"), (99, "exit_plan_mode"), (100, "ask_user_question"), (101, "skill"),
    (102, "supercomplete_ephemeral_feedback"), (103, "arena_trajectory_converge"),
    (104, "task_subagent"),
];
