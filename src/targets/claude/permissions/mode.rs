//! The permission mode, which decides what no rule does.

use crate::model::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "camelCase")]
pub enum Mode {
    Default,
    AcceptEdits,
    Plan,
    Auto,
    DontAsk,
    BypassPermissions,
}

impl Mode {
    /// Whether a model judges the calls that would otherwise ask.
    pub fn consults_model(self) -> bool {
        matches!(self, Self::Auto | Self::Plan)
    }

    /// A mode that Claude Code passes over is not among the effective settings.
    pub fn in_force(report: &Report) -> Option<Self> {
        let word = report.effective.str_at("permissions.defaultMode")?;
        word.parse().ok()
    }
}
