//! Permission rules: their syntax, and what each kind matches.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::environment::Environment;

/// `Tool` or `Tool(content)`.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub tool: &'a str,
    pub content: Option<&'a str>,
}

impl<'a> Pattern<'a> {
    /// The error completes "the rule is dropped, because".
    pub fn parse(text: &'a str, allows: bool) -> Result<Self, &'static str> {
        let unescaped = text.replace("\\(", "").replace("\\)", "");
        let (tool, content) = match text.split_once('(') {
            _ if unescaped.matches('(').count() != unescaped.matches(')').count() => {
                return Err("its brackets are unbalanced");
            }
            Some((tool, rest)) => (
                tool,
                Some(
                    rest.strip_suffix(')')
                        .ok_or("it goes on after its closing bracket")?,
                ),
            ),
            None => (text, None),
        };
        let is_mcp = tool.starts_with("mcp__");
        match (tool, content) {
            ("", _) => Err("it names no tool"),
            (_, Some("")) => Err("its brackets are empty"),
            (_, Some(_)) if is_mcp => Err("an MCP tool takes no brackets"),
            _ if !is_mcp && tool.starts_with(char::is_lowercase) => {
                Err("a tool's name starts with a capital")
            }
            ("*" | "mcp__*", _) if allows => Err("an allow rule cannot cover every tool or server"),
            ("WebFetch", Some(content)) if !content.starts_with("domain:") => {
                Err("WebFetch takes domain:HOST")
            }
            ("Read" | "Edit" | "Write", Some(content)) if content.contains(":*") => {
                Err(":* is for Bash rules, not for paths")
            }
            // `Tool(*)` is the bare name.
            _ => Ok(Self {
                tool,
                content: content.filter(|content| *content != "*"),
            }),
        }
    }

    /// Whether the rule is a bare name that covers `tool`.
    pub fn covers_tool(&self, tool: &str) -> bool {
        let names_server = self.tool.starts_with("mcp__") && self.tool.matches("__").count() == 1;
        self.content.is_none()
            && (wildcard(self.tool, tool)
                || names_server
                    && tool
                        .strip_prefix(self.tool)
                        .is_some_and(|rest| rest.starts_with("__")))
    }

    /// Whether the rule is for `tool`, and its content matches a command, an address or a name.
    pub fn covers_argument(&self, tool: &str, argument: &str) -> bool {
        let Some(content) = self.content.filter(|_| self.tool == tool) else {
            return false;
        };
        if let Some(domain) = content
            .strip_prefix("domain:")
            .filter(|_| tool == "WebFetch")
        {
            let authority = argument
                .split_once("://")
                .map_or(argument, |(_, rest)| rest)
                .split(['/', '?', '#', '\\'])
                .next()
                .unwrap_or_default();
            let host = authority
                .rsplit('@')
                .next()
                .and_then(|host| host.split(':').next())
                .unwrap_or_default();
            return wildcard(&domain.to_lowercase(), &host.to_lowercase());
        }
        match content.strip_suffix(":*").or(content.strip_suffix(" *")) {
            Some(command) => {
                wildcard(command, argument) || wildcard(&format!("{command} *"), argument)
            }
            None => wildcard(content, argument),
        }
    }
}

/// `*` matches any run, and everything else itself.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inside = text
        .strip_prefix(head)
        .and_then(|rest| rest.strip_suffix(last));
    inside
        .and_then(|inside| {
            middle
                .split('*')
                .try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

/// Whether the gitignore pattern of a path rule covers `path`. `base` is what one leading slash stands for.
pub fn covers_path(
    env: &Environment,
    pattern: &str,
    base: &Path,
    allows: bool,
    path: &Path,
) -> bool {
    let (root, pattern): (PathBuf, String) = if let Some(absolute) = pattern.strip_prefix("//") {
        ("/".into(), format!("/{absolute}"))
    } else if let Some(in_home) = pattern.strip_prefix("~/") {
        (env.home.clone(), format!("/{in_home}"))
    } else if pattern.starts_with('/') {
        (base.to_owned(), pattern.to_owned())
    } else {
        let relative = pattern.strip_prefix("./").unwrap_or(pattern);
        let at_any_depth = !allows
            && relative
                .strip_suffix("/**")
                .is_some_and(|folder| !folder.contains('/'));
        (
            env.cwd.clone(),
            if at_any_depth {
                format!("**/{relative}")
            } else {
                relative.to_owned()
            },
        )
    };
    let Ok(relative) = path.strip_prefix(root) else {
        return false;
    };
    let mut builder = GitignoreBuilder::new("");
    let built = builder
        .case_insensitive(true)
        .and_then(|builder| builder.add_line(None, &pattern)?.build());
    // `dir/**` stands for the folder too, which is what a search of it asks about.
    let inside = env
        .is_dir(path)
        .then(|| relative.join("any"))
        .filter(|_| pattern.ends_with("/**"));
    built.is_ok_and(|matcher| {
        matcher
            .matched_path_or_any_parents(inside.as_deref().unwrap_or(relative), env.is_dir(path))
            .is_ignore()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_match_as_in_a_glob() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let pattern: String = (0..random.usize(..6))
                .filter_map(|_| random.choice(["a", "b", "a*", "*b"]))
                .collect::<String>()
                .replace("**", "*");
            let text: String = (0..random.usize(..8))
                .filter_map(|_| random.choice(['a', 'b']))
                .collect();
            assert_eq!(
                wildcard(&pattern, &text),
                globset::Glob::new(&pattern)
                    .unwrap()
                    .compile_matcher()
                    .is_match(&text),
                "{pattern} {text}"
            );
        }
    }

    #[test]
    fn a_domain_rule_looks_at_the_host_only() {
        let covers = |rule, url| {
            Pattern::parse(rule, true)
                .unwrap()
                .covers_argument("WebFetch", url)
        };
        assert!(covers(
            "WebFetch(domain:a.example)",
            "https://A.example:8/x"
        ));
        assert!(covers("WebFetch(domain:*.example)", "https://a.example"));
        assert!(!covers("WebFetch(domain:*.example)", "https://example"));
        assert!(!covers(
            "WebFetch(domain:a.example)",
            "https://a.example@b.example/a.example"
        ));
    }
}
