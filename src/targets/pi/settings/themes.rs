//! Older releases had one theme. Its name now goes to the slot that suits its colours.

use crate::model::Node;
use crate::targets::pi::{Launch, json_file};

pub struct ThemeRules {
    /// The names of the built-in themes, separated by spaces.
    pub light: &'static str,
    pub dark: &'static str,
    /// The key of the colour by which a theme of the user's is judged.
    pub background: &'static str,
    /// Whether `#fff` counts as `#ffffff`.
    pub reads_short_colours: bool,
}

impl ThemeRules {
    pub(super) fn move_to_slot(&self, tree: &mut Node, launch: &Launch) {
        let Some(theme) = tree.at_mut("theme").filter(|theme| !theme.dropped) else {
            return;
        };
        let Some(name) = theme.as_str() else {
            return;
        };
        let program = launch.brand.name;
        if matches!(name, "dark" | "light") {
            theme.drop_because(format!(
                "{program} deletes a plain theme of dark or light. \
                 Set theme.dark or theme.light instead."
            ));
            return;
        }
        let is_light = self.is_light(name, launch);
        let slot = if is_light { "light" } else { "dark" };
        let note = format!("Written as a plain theme, which {program} puts in the {slot} slot.");
        let plain = theme.clone().noted(note);
        theme.put_at(slot, plain);
    }

    /// A theme that cannot be found or read counts as dark.
    fn is_light(&self, name: &str, launch: &Launch) -> bool {
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        if is_among(self.light) {
            return true;
        }
        if is_among(self.dark) {
            return false;
        }
        let file = launch.folders.agent.join(format!("themes/{name}.json"));
        let brightness = self.brightness(&json_file(&launch.env, &file));
        brightness.is_some_and(|brightness| brightness > 0.5)
    }

    /// From 0 for black to 1 for white.
    fn brightness(&self, theme: &Node) -> Option<f64> {
        let mut hex = resolve_colour(theme, theme.str_at(self.background)?)?.to_owned();
        if self.reads_short_colours && hex.len() == 3 {
            hex = hex.chars().flat_map(|digit| [digit, digit]).collect();
        }
        if hex.len() != 6 {
            return None;
        }
        let [_, red, green, blue] = u32::from_str_radix(&hex, 16).ok()?.to_be_bytes();
        let luma = 0.2126 * f64::from(red) + 0.7152 * f64::from(green) + 0.0722 * f64::from(blue);
        Some(luma / 255.0)
    }
}

/// Follows names through the theme's `vars`, and gives the hex digits that they end in.
fn resolve_colour<'t>(theme: &'t Node, mut colour: &'t str) -> Option<&'t str> {
    // A chain that is longer than the table is a loop.
    for _ in 0..=theme.members_at("vars").count() {
        if let Some(hex) = colour.strip_prefix('#') {
            return Some(hex);
        }
        colour = theme.get("vars")?.get(colour)?.as_str()?;
    }
    None
}
