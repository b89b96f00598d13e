//! The keys that work on one screen.

use super::page::Page;
use super::{Dialog, Hint, Input, Popup, Reply};
use crate::present::{Line, Tone};
use crate::tui::keys::{BINDINGS, Group};
use crate::tui::layout::Size;
use crate::tui::screens::Tab;

const KEYS_WIDTH: usize = 17;

pub struct Help {
    tab: Tab,
    page: Page,
}

impl Help {
    pub fn of(tab: Tab) -> Self {
        let mut lines = Vec::new();
        for group in Group::ALL {
            let mut rows = Vec::new();
            for binding in BINDINGS {
                if binding.group == group && binding.works_on(tab) {
                    let keys = Line::of(Tone::Accent, binding.key_names().join(" ")).indented(2);
                    rows.push(keys.padded(KEYS_WIDTH).hang().plain(binding.name));
                }
            }
            if !rows.is_empty() {
                lines.push(Line::of(Tone::Strong, group.title()));
                lines.append(&mut rows);
            }
        }
        Self {
            tab,
            page: Page::new(lines),
        }
    }
}

impl Dialog for Help {
    fn popup(&self, room: Size) -> Option<Popup> {
        let title = format!("Keys on the {} screen", self.tab.title());
        let mut popup = Popup::new(title, &[Hint("↑↓", "scroll"), Hint("Esc", "close")], room);
        self.page.add_to(&mut popup);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        self.page.input(input)
    }

    fn fit(&mut self, room: Size) {
        self.page.fit(room);
    }
}
