//! The operating system whose rules are predicted. It is a value rather than a compile-time switch,
//! so that any machine can answer for any other.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Platform {
    /// Linux, and WSL
    Linux,
    Macos,
    Windows,
}

impl Platform {
    /// The system that whyconf is running on. The BSDs follow Linux's rules.
    pub const HOST: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Macos
    } else {
        Self::Linux
    };
}

/// A machine-wide path, as each system spells it.
#[derive(Clone, Copy, Debug)]
pub struct SystemPath<'a> {
    pub linux: &'a str,
    pub macos: &'a str,
    pub windows: &'a str,
}

impl<'a> SystemPath<'a> {
    pub fn on(self, platform: Platform) -> &'a str {
        match platform {
            Platform::Linux => self.linux,
            Platform::Macos => self.macos,
            Platform::Windows => self.windows,
        }
    }
}
