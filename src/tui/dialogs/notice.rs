//! A message that is too long for the footer.

use super::page::Page;
use super::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::tui::layout::Size;

pub struct Notice {
    title: &'static str,
    page: Page,
}

impl Notice {
    /// Says why an edit was not made.
    pub fn refusal(why: &str) -> Self {
        Self {
            title: "Nothing was written",
            page: Page::new(vec![error_line(why)]),
        }
    }
}

impl Dialog for Notice {
    fn popup(&self, room: Size) -> Option<Popup> {
        let mut popup = Popup::new(self.title, &[Hint("Esc", "close")], room);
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
