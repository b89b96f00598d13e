//! Catching a question whose tool is misspelt, or is a command with no tool before it.

use crate::model::{Answer, is_spelt_like};

/// Other agents' names for the tool that runs a shell line.
const SHELL_TOOLS: [&str; 6] = [
    "bash",
    "shell",
    "sh",
    "run_shell_command",
    "exec_command",
    "shell_command",
];

/// An answer that says what was probably meant, if `tool` is hardly a tool of this agent. `known`
/// lists its usual tools, among them `shell_tool`. The tools of MCP servers cannot be listed.
pub fn mistake(tool: &str, argument: &str, known: &[&str], shell_tool: &str) -> Option<Answer> {
    if known.contains(&tool) || tool.starts_with("mcp_") {
        return None;
    }
    let lower_case = tool.to_lowercase();
    let is_close = |name: &&str| is_spelt_like(tool, name, 1);
    let meant = if SHELL_TOOLS.contains(&lower_case.as_str()) {
        Some(shell_tool)
    } else {
        known.iter().copied().find(is_close)
    };
    // Tools are named LikeThis or like_this, and programs mostly neither way.
    let looks_like_program = tool == lower_case && !tool.contains('_');
    let question = match meant {
        Some(meant) => format!("Did you mean {meant}?"),
        None if looks_like_program => {
            let command = format!("{tool} {argument}");
            let quoted = shell_words::quote(command.trim());
            format!("Did you mean {shell_tool}? For a command, ask: can run {shell_tool} {quoted}")
        }
        None => return None,
    };
    let reason = format!("The agent has no tool named {tool}. {question}");
    Some(Answer::uncertain(reason))
}
