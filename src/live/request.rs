//! Reads a request to a model as its texts and its tools.
//!
//! The APIs of Anthropic, OpenAI and Google differ in their names for things more than in their
//! shape, so one reader takes them all.

use serde_json::Value;

use crate::model::MessageRole;

/// The first message that the agent is given. It tells the main request from the side ones.
pub const FIRST_MESSAGE: &str = "whyconf-probe";

/// What is said of a request that [has pictures](Request::has_pictures).
pub const PICTURES: &str = "the pictures in the request, which may hold your text";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub model: Option<String>,
    /// In the order in which the model reads them.
    pub blocks: Vec<Block>,
    pub tools: Vec<Tool>,
    /// omp can be told to send its instructions as pictures of their text.
    pub has_pictures: bool,
}

/// One text of a message.
#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    pub role: MessageRole,
    pub text: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tool {
    /// With its namespace, if it has one: `clock.sleep`.
    pub name: String,
    /// The name, the description, and the rest of the definition as an outline.
    pub text: String,
}

/// Whether this is the conversation's own request. Agents also ask a small model for a title or a
/// route, without tools, and count tokens.
pub fn is_main(path: &str, body: &str) -> bool {
    body.contains(FIRST_MESSAGE)
        && !path.to_lowercase().contains("count")
        && !decode(path, body).tools.is_empty()
}

/// What is not JSON, or has none of the known members, gives an empty request.
pub fn decode(path: &str, body: &str) -> Request {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    // Google's API has the model in the path: `/v1beta/models/NAME:generateContent`.
    let model_in_path = || Some(path.split_once("/models/")?.1.split_once(':')?.0);
    let model = body["model"].as_str().or_else(model_in_path);
    let mut request = Request {
        model: model.map(str::to_owned),
        ..Request::default()
    };
    for member in ["system", "instructions", "systemInstruction"] {
        request.add_texts(MessageRole::System, &body[member]);
    }
    request.add_tools("", &body["tools"]);
    for member in ["messages", "input", "contents"] {
        for message in elements(&body[member]) {
            let role = match message["role"].as_str() {
                Some("system") => MessageRole::System,
                Some("developer") => MessageRole::Developer,
                _ => MessageRole::User,
            };
            request.add_texts(role, message);
            request.add_tools("", &message["tools"]);
        }
    }
    request
}

impl Request {
    fn add_texts(&mut self, role: MessageRole, content: &Value) {
        match content {
            Value::String(text) if !text.is_empty() => self.blocks.push(Block {
                role,
                text: text.clone(),
            }),
            Value::Array(blocks) => {
                for block in blocks {
                    self.add_texts(role, block);
                }
            }
            Value::Object(_) => {
                let kind = content["type"].as_str().unwrap_or_default();
                self.has_pictures |= kind.contains("image") || content["inlineData"].is_object();
                for member in ["text", "content", "parts"] {
                    self.add_texts(role, &content[member]);
                }
            }
            _ => {}
        }
    }

    fn add_tools(&mut self, namespace: &str, tools: &Value) {
        for tool in elements(tools) {
            if let Some(declared) = tool.get("functionDeclarations") {
                self.add_tools(namespace, declared);
                continue;
            }
            let definition = tool.get("function").unwrap_or(tool);
            // A provider's own tool, such as its web search, has only a type.
            let own_name = definition["name"].as_str().or(definition["type"].as_str());
            let name = format!("{namespace}{}", own_name.unwrap_or("unnamed"));
            let text = tool_text(&name, definition);
            self.tools.push(Tool {
                name: name.clone(),
                text,
            });
            self.add_tools(&format!("{name}."), &definition["tools"]);
        }
    }
}

/// The elements of an array. Anything else has none.
pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn tool_text(name: &str, definition: &Value) -> String {
    let mut text = format!("{name}\n");
    let Some(members) = definition.as_object() else {
        return text;
    };
    if let Some(description) = definition["description"].as_str()
        && !description.is_empty()
    {
        text += description.trim_end();
        text.push('\n');
    }
    for (member, value) in members {
        let is_shown_elsewhere = matches!(member.as_str(), "name" | "description" | "tools");
        if !is_shown_elsewhere {
            outline(&mut text, 0, member, value);
        }
    }
    text
}

/// Writes `value` one member to a line. JSON would hide the line breaks of its descriptions.
fn outline(text: &mut String, depth: usize, name: &str, value: &Value) {
    *text += &format!("{}{name}:", " ".repeat(depth));
    match value {
        Value::Object(members) if !members.is_empty() => {
            text.push('\n');
            for (name, member) in members {
                outline(text, depth + 1, name, member);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            text.push('\n');
            for (index, item) in items.iter().enumerate() {
                outline(text, depth + 1, &index.to_string(), item);
            }
        }
        Value::String(string) => *text += &format!(" {string}\n"),
        other => *text += &format!(" {other}\n"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn summary(path: &str, body: Value) -> String {
        let request = decode(path, &body.to_string());
        let mut words = vec![request.model.unwrap_or_default()];
        for block in request.blocks {
            words.push(format!("{}={}", block.role.word(), block.text));
        }
        words.extend(request.tools.into_iter().map(|tool| tool.name));
        words.join(" ")
    }

    #[test]
    fn each_api_gives_its_model_texts_and_tools() {
        let anthropic = json!({
            "model": "m", "system": [{"text": "a"}], "tools": [{"name": "t"}],
            "messages": [{"role": "user", "content": "b"}],
        });
        assert_eq!(summary("/v1/messages", anthropic), "m system=a user=b t");
        let responses = json!({"model": "m", "instructions": "a", "input": [
            {"role": "developer", "tools": [{"name": "n", "tools": [{"name": "t"}]}]},
            {"role": "developer", "content": [{"text": "b"}]},
        ]});
        assert_eq!(summary("/", responses), "m system=a developer=b n n.t");
        let completions = json!({
            "model": "m", "messages": [{"role": "system", "content": "a"}],
            "tools": [{"type": "function", "function": {"name": "t"}}, {"type": "search"}],
        });
        assert_eq!(summary("/", completions), "m system=a t search");
        let google = json!({
            "contents": [{"role": "user", "parts": [{"text": "b"}]}],
            "systemInstruction": {"role": "user", "parts": [{"text": "a"}]},
            "tools": [{"functionDeclarations": [{"name": "t"}]}],
        });
        assert_eq!(
            summary("/v1/models/m:stream", google),
            "m system=a user=b t"
        );
    }

    #[test]
    fn a_definition_reads_as_an_outline() {
        let definition = json!({
            "name": "t", "description": "One.\nTwo.",
            "schema": {"required": ["q"], "anyOf": [{"description": "A \"q\""}]},
        });
        let expected =
            "t\nOne.\nTwo.\nschema:\n required: [\"q\"]\n anyOf:\n  0:\n   description: A \"q\"\n";
        assert_eq!(tool_text("t", &definition), expected);
    }

    #[test]
    fn only_a_request_with_our_message_and_tools_is_the_main_one() {
        let body = |text: &str, tools: Value| json!({"system": text, "tools": tools}).to_string();
        let tools = json!([{"name": "t"}]);
        assert!(is_main("/v1", &body(FIRST_MESSAGE, tools.clone())));
        assert!(!is_main(
            "/count_tokens",
            &body(FIRST_MESSAGE, tools.clone())
        ));
        assert!(!is_main("/v1", &body("warm up", tools)));
        assert!(!is_main("/v1", &body(FIRST_MESSAGE, json!([]))));
        assert!(!is_main("/v1", FIRST_MESSAGE));
    }
}
