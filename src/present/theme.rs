//! How each tone looks, read from TOML.

use std::collections::HashMap;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use super::Tone;
use crate::environment::{Environment, ReadError};

const BUILT_IN: [(&str, &str); 4] = [
    ("terminal", include_str!("../../themes/terminal.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    (
        "high-contrast",
        include_str!("../../themes/high-contrast.toml"),
    ),
];

#[derive(Debug, thiserror::Error)]
pub enum ThemeError {
    #[error(
        "the theme {0} is not terminal, dark, light or high-contrast, and as a file it cannot be read: {1}"
    )]
    Unreadable(String, ReadError),
    #[error("the theme {0} is invalid: {1}")]
    Invalid(String, String),
}

/// Words such as `red bold on #102030`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Look(Style);

impl TryFrom<String> for Look {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let colour = |word: &str| {
            word.parse::<Color>()
                .map_err(|_| format!("\"{word}\" is neither a colour nor an effect"))
        };
        let (mut style, mut words) = (Style::new(), text.split_whitespace());
        while let Some(word) = words.next() {
            style = match Modifier::from_name(&word.to_uppercase().replace('-', "_")) {
                Some(effect) => style.add_modifier(effect),
                None if word == "on" => style.bg(colour(words.next().unwrap_or_default())?),
                None => style.fg(colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Theme {
    tones: HashMap<Tone, Look>,
    layers: Vec<Look>,
}

impl Theme {
    /// A built-in theme or a file. What it leaves out is taken from the default one.
    pub fn load(env: &Environment, name: Option<&str>) -> Result<Self, ThemeError> {
        let mut theme = Self::default();
        for name in [BUILT_IN[0].0].into_iter().chain(name) {
            let text = match BUILT_IN.iter().find(|(known, _)| *known == name) {
                Some((_, text)) => (*text).to_owned(),
                None => env
                    .read(&env.cwd.join(name))
                    .map_err(|error| ThemeError::Unreadable(name.to_owned(), error))?
                    .text()
                    .to_owned(),
            };
            theme.extend(&text).map_err(|error| {
                ThemeError::Invalid(name.to_owned(), error.message().to_owned())
            })?;
        }
        Ok(theme)
    }

    fn extend(&mut self, text: &str) -> Result<(), toml::de::Error> {
        let mut table: toml::Table = text.parse()?;
        if let Some(layers) = table.remove("layers") {
            self.layers = layers.try_into()?;
        }
        self.tones.extend(table.try_into::<HashMap<Tone, Look>>()?);
        Ok(())
    }

    /// Effects only. What a background set off is reversed instead.
    pub fn without_colour(mut self) -> Self {
        for (tone, Look(style)) in &mut self.tones {
            let reversed = if style.bg.is_some() && *tone != Tone::Plain {
                Modifier::REVERSED
            } else {
                Modifier::empty()
            };
            *style = Style::new().add_modifier(style.add_modifier | reversed);
        }
        Self {
            layers: Vec::new(),
            ..self
        }
    }

    /// The style that goes on top of [`Self::base`].
    pub fn style(&self, tone: Tone) -> Style {
        let look = match tone {
            Tone::Plain => None,
            Tone::Layer(rank) => self.layers.get(rank % self.layers.len().max(1)),
            _ => self.tones.get(&tone),
        };
        look.map_or_else(Style::new, |look| look.0)
    }

    pub fn base(&self) -> Style {
        self.tones
            .get(&Tone::Plain)
            .map_or_else(Style::new, |look| look.0)
    }
}
