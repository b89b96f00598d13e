//! The tables inside an agent's front matter: its servers, and how it signs in.
//!
//! Gemini passes over a member that it does not know here. A known one of the wrong type loses the
//! agent, as the number does in `env: {PORT: 8080}`.

use crate::model::Node;

/// A value that loses the agent.
pub struct Mistake<'a> {
    pub value: &'a Node,
    /// Completes "it is skipped, because".
    pub cause: String,
}

type Checked<'a> = Result<(), Mistake<'a>>;

/// What a member must be, if it is there.
#[derive(Clone, Copy)]
enum Shape {
    Text,
    FilledText,
    Address,
    Number,
    Switch,
    ListOfText,
    TableOfText,
    Transport,
}

const SERVER: &[(&str, Shape)] = &[
    ("command", Shape::Text),
    ("args", Shape::ListOfText),
    ("env", Shape::TableOfText),
    ("cwd", Shape::Text),
    ("url", Shape::Text),
    ("http_url", Shape::Text),
    ("headers", Shape::TableOfText),
    ("tcp", Shape::Text),
    ("type", Shape::Transport),
    ("timeout", Shape::Number),
    ("trust", Shape::Switch),
    ("description", Shape::Text),
    ("include_tools", Shape::ListOfText),
    ("exclude_tools", Shape::ListOfText),
];
const GOOGLE: &[(&str, Shape)] = &[("scopes", Shape::ListOfText)];
const OAUTH: &[(&str, Shape)] = &[
    ("client_id", Shape::Text),
    ("client_secret", Shape::Text),
    ("scopes", Shape::ListOfText),
    ("authorization_url", Shape::Address),
    ("token_url", Shape::Address),
    ("issuer", Shape::Address),
    ("audiences", Shape::ListOfText),
    ("redirect_uri", Shape::Address),
    ("token_param_name", Shape::Text),
    ("registration_url", Shape::Address),
];
const API_KEY: &[(&str, Shape)] = &[("key", Shape::FilledText), ("name", Shape::Text)];
const HTTP: &[(&str, Shape)] = &[
    ("scheme", Shape::FilledText),
    ("token", Shape::FilledText),
    ("username", Shape::FilledText),
    ("password", Shape::FilledText),
    ("value", Shape::FilledText),
];

impl Shape {
    fn fits(self, value: &Node) -> bool {
        match self {
            Self::Text => value.as_str().is_some(),
            Self::FilledText => value.as_str().is_some_and(|text| !text.is_empty()),
            Self::Address => value.as_str().is_some_and(has_scheme),
            Self::Number => value.as_f64().is_some(),
            Self::Switch => value.as_bool().is_some(),
            Self::ListOfText => value.is_list_of_strings(),
            Self::TableOfText => value.is_table_of_strings(),
            Self::Transport => matches!(value.as_str(), Some("sse" | "http")),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::FilledText => "text that is not empty",
            Self::Address => "a whole URL",
            Self::Number => "a number",
            Self::Switch => "true or false",
            Self::ListOfText => "a list of text, with any number in quotes",
            Self::TableOfText => "a table of text, with any number, true or false in quotes",
            Self::Transport => "sse or http, or be left out",
        }
    }
}

/// Whether the text starts as every URL does. The rest of it is not checked.
pub fn has_scheme(text: &str) -> bool {
    let Some((scheme, _)) = text.trim_start().split_once(':') else {
        return false;
    };
    let fits = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.chars().all(fits)
}

/// Checks `mcp_servers` and `auth` in the front matter of one agent.
pub fn check(fields: &Node) -> Checked<'_> {
    for (name, server) in fields.members_at("mcp_servers") {
        let key = format!("mcp_servers.{name}");
        if !server.is_table() {
            return Err(mistake(server, &key, "must be a table"));
        }
        check_members(server, &key, SERVER)?;
        if let Some(auth) = server.get("auth") {
            check_server_auth(auth, &format!("{key}.auth"))?;
        }
    }
    match fields.get("auth") {
        Some(auth) => check_remote_auth(auth),
        None => Ok(()),
    }
}

fn check_server_auth<'a>(auth: &'a Node, key: &str) -> Checked<'a> {
    let problem = "must have the type oauth or google-credentials";
    match auth.str_at("type") {
        Some("oauth") => check_members(auth, key, OAUTH),
        Some("google-credentials") => check_members(auth, key, GOOGLE),
        _ => Err(mistake(auth, key, problem)),
    }
}

fn check_remote_auth(auth: &Node) -> Checked<'_> {
    let (members, required): (_, &[&str]) = match auth.str_at("type") {
        Some("oauth") => (OAUTH, &[]),
        Some("google-credentials") => (GOOGLE, &[]),
        Some("apiKey") => (API_KEY, &["key"]),
        Some("http") => (HTTP, required_for_http(auth)),
        _ => {
            let problem = "must have the type apiKey, http, oauth or google-credentials";
            return Err(mistake(auth, "auth", problem));
        }
    };
    check_members(auth, "auth", members)?;
    match required.iter().find(|name| auth.get(name).is_none()) {
        Some(missing) => Err(mistake(auth, "auth", &format!("has no {missing}"))),
        None => Ok(()),
    }
}

/// With a `value`, which is sent as it is, no scheme needs anything else.
fn required_for_http(auth: &Node) -> &'static [&'static str] {
    let has_value = auth.get("value").is_some();
    match auth.str_at("scheme") {
        Some("Bearer") if !has_value => &["token"],
        Some("Basic") if !has_value => &["username", "password"],
        _ => &["scheme", "value"],
    }
}

fn check_members<'a>(table: &'a Node, key: &str, members: &[(&str, Shape)]) -> Checked<'a> {
    for &(name, shape) in members {
        if let Some(value) = table.get(name)
            && !shape.fits(value)
        {
            let problem = format!("must be {}", shape.description());
            return Err(mistake(value, &format!("{key}.{name}"), &problem));
        }
    }
    Ok(())
}

fn mistake<'a>(value: &'a Node, key: &str, problem: &str) -> Mistake<'a> {
    let cause = format!("its {key} {problem}");
    Mistake { value, cause }
}
