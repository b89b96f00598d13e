//! The names of Gemini's tools, for agents and hooks that refer to them.

pub const BUILT_IN: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "glob",
    "google_web_search",
    "grep_search",
    "invoke_agent",
    "list_directory",
    "list_mcp_resources",
    "read_file",
    "read_many_files",
    "read_mcp_resource",
    "replace",
    "run_shell_command",
    "tracker_add_dependency",
    "tracker_create_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_update_task",
    "tracker_visualize",
    "update_topic",
    "web_fetch",
    "write_file",
    "write_todos",
];

/// Gemini's name for one of Claude Code's tools. Agents and hooks are often copied from there.
pub fn counterpart(name: &str) -> Option<&'static str> {
    Some(match name {
        "Bash" => "run_shell_command",
        "Edit" | "MultiEdit" => "replace",
        "Glob" => "glob",
        "Grep" => "grep_search",
        "Read" => "read_file",
        "WebFetch" => "web_fetch",
        "WebSearch" => "google_web_search",
        "Write" => "write_file",
        _ => return None,
    })
}

/// Whether the name may stand in an agent's `tools`.
pub fn is_valid_for_agent(name: &str) -> bool {
    let is_special = matches!(name, "*" | "mcp_*" | "search_file_content");
    if is_special || BUILT_IN.contains(&name) || name.starts_with("discovered_tool_") {
        return true;
    }
    let Some((server, tool)) = name.strip_prefix("mcp_").and_then(|it| it.split_once('_')) else {
        return false;
    };
    let is_word = |text: &str| {
        let fits = |c: char| c.is_ascii_alphanumeric() || "_.:-".contains(c);
        text.chars().all(fits) && text.chars().any(|c| c != '_')
    };
    is_word(server) && (tool == "*" || is_word(tool))
}
