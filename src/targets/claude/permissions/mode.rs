//! The permission mode, which decides what no rule does.

use crate::model::Report;
use crate::targets::claude::layers::Launch;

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

    /// The mode of the highest layer whose choice Claude Code does not pass over.
    pub fn in_force(report: &Report, launch: &Launch) -> Option<Self> {
        launch.layers.iter().rev().find_map(|settings| {
            let tree = report.layer(settings.id).applied()?;
            let written = tree.at("permissions.defaultMode")?;
            let mode: Self = written.as_str()?.parse().ok()?;
            let forbidden_by = match mode {
                Self::BypassPermissions => Some("permissions.disableBypassPermissionsMode"),
                Self::Auto => Some("permissions.disableAutoMode"),
                _ => None,
            };
            let is_passed_over = forbidden_by.is_some_and(|key| {
                settings.scope.is_in_project() || report.effective.truthy_at(key)
            });
            (!written.dropped && !is_passed_over).then_some(mode)
        })
    }
}
