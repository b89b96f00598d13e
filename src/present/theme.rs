//! How each tone looks, read from TOML.

use std::collections::HashMap;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use super::Tone;
use crate::environment::{Environment, ReadError};

/// Every other theme takes what it leaves out from this one.
const DEFAULT: &str = "terminal";

fn built_in(name: &str) -> Option<&'static str> {
    match name {
        DEFAULT => Some(include_str!("../../themes/terminal.toml")),
        "dark" => Some(include_str!("../../themes/dark.toml")),
        "light" => Some(include_str!("../../themes/light.toml")),
        "high-contrast" => Some(include_str!("../../themes/high-contrast.toml")),
        _ => None,
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ThemeError {
    #[error(
        "the theme {name} is not terminal, dark, light or high-contrast, and as a file it cannot \
         be read: {source}"
    )]
    Unreadable { name: String, source: ReadError },
    #[error("the theme {name} is invalid: {why}")]
    Invalid { name: String, why: String },
}

/// A style, written as words such as `red bold on #102030`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Look(Style);

impl TryFrom<String> for Look {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut style = Style::new();
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            // The library's name for `crossed-out` is `CROSSED_OUT`.
            let effect = Modifier::from_name(&word.to_uppercase().replace('-', "_"));
            style = match effect {
                Some(effect) => style.add_modifier(effect),
                None if word == "on" => style.bg(colour(words.next().unwrap_or_default())?),
                None => style.fg(colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

fn colour(word: &str) -> Result<Color, String> {
    word.parse()
        .map_err(|_| format!("\"{word}\" is neither a colour nor an effect"))
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    tones: HashMap<Tone, Look>,
    /// The colours that layers take in turn.
    layers: Vec<Look>,
}

impl Theme {
    /// The built-in theme or the file of this name, on top of the default theme.
    pub fn load(env: &Environment, name: Option<&str>) -> Result<Self, ThemeError> {
        let mut theme = Self::default();
        theme.add(env, DEFAULT)?;
        if let Some(name) = name {
            theme.add(env, name)?;
        }
        Ok(theme)
    }

    fn add(&mut self, env: &Environment, name: &str) -> Result<(), ThemeError> {
        let result = match built_in(name) {
            Some(text) => self.add_text(text),
            None => match env.read(&env.cwd.join(name)) {
                Ok(file) => self.add_text(file.text()),
                Err(source) => {
                    let name = name.to_owned();
                    return Err(ThemeError::Unreadable { name, source });
                }
            },
        };
        result.map_err(|error| ThemeError::Invalid {
            name: name.to_owned(),
            why: error.message().to_owned(),
        })
    }

    fn add_text(&mut self, text: &str) -> Result<(), toml::de::Error> {
        let mut table: toml::Table = text.parse()?;
        if let Some(layers) = table.remove("layers") {
            self.layers = layers.try_into()?;
        }
        let tones: HashMap<Tone, Look> = table.try_into()?;
        self.tones.extend(tones);
        Ok(())
    }

    /// The same theme with effects only. What a background set off is reversed instead.
    pub fn without_colour(mut self) -> Self {
        for (tone, Look(style)) in &mut self.tones {
            let mut effects = style.add_modifier;
            if style.bg.is_some() && *tone != Tone::Plain {
                effects |= Modifier::REVERSED;
            }
            *style = Style::new().add_modifier(effects);
        }
        self.layers.clear();
        self
    }

    /// The style that goes on top of [`Self::base`].
    pub fn style(&self, tone: Tone) -> Style {
        let look = match tone {
            Tone::Plain => None,
            Tone::Layer(rank) => self.layers.get(rank % self.layers.len().max(1)),
            _ => self.tones.get(&tone),
        };
        look.map(|look| look.0).unwrap_or_default()
    }

    /// The style of the whole screen.
    pub fn base(&self) -> Style {
        let look = self.tones.get(&Tone::Plain);
        look.map(|look| look.0).unwrap_or_default()
    }
}
