//! The goals of `docs/performance.md`, and the record of which were missed.

use std::fmt::{self, Display};

#[derive(Clone, Copy)]
pub enum Goal {
    AtMost(f64),
    Below(f64),
    AtLeast(f64),
}

/// Times on the usual tree, as multiples of git's.
pub const GET_AGAINST_GIT: Goal = Goal::AtMost(1.5);
pub const FIRST_FRAME_AGAINST_GIT: Goal = Goal::AtMost(10.0);
/// A peer's time, as a multiple of whyconf's.
pub const JJ_AGAINST_SHOW: Goal = Goal::AtLeast(4.0);
pub const JQ_AGAINST_GET: Goal = Goal::AtLeast(10.0);
pub const AGNIX_AGAINST_CHECK: Goal = Goal::AtLeast(25.0);
/// The peak memory of `get` beside a large state file.
pub const LARGE_STATE_MIB: Goal = Goal::Below(50.0);
/// An edit's time on the large tree, as a multiple of that of `show`.
pub const EDIT_AGAINST_SHOW: Goal = Goal::AtMost(2.0);
/// From any key to its frame, on the large tree.
pub const SLOWEST_KEY_MS: Goal = Goal::Below(16.0);
/// The peak memory of `show` on the usual tree.
pub const SHOW_MIB: Goal = Goal::Below(12.0);
/// Any command's time or memory on the large tree, as a multiple of that on a tenth of it.
pub const GROWTH: Goal = Goal::AtMost(12.0);
/// The time to move on any screen on the large tree, as a multiple of that on the usual one.
pub const MOVING_GROWTH: Goal = Goal::AtMost(2.0);

impl Goal {
    fn is_met_by(self, figure: f64) -> bool {
        match self {
            Self::AtMost(limit) => figure <= limit,
            Self::Below(limit) => figure < limit,
            Self::AtLeast(limit) => figure >= limit,
        }
    }
}

impl Display for Goal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(limit) => write!(out, "≤ {limit}"),
            Self::Below(limit) => write!(out, "< {limit}"),
            Self::AtLeast(limit) => write!(out, "≥ {limit}"),
        }
    }
}

#[derive(Default)]
pub struct Scorecard {
    /// A sentence for each goal that was missed.
    pub misses: Vec<String>,
}

impl Scorecard {
    /// Gives a figure as it is printed. One that misses its goal is marked, and recorded.
    pub fn judge(&mut self, name: &str, figure: f64, goal: Option<Goal>) -> String {
        if let Some(goal) = goal
            && !goal.is_met_by(figure)
        {
            let miss = format!("{name} is {figure:.2}, and the goal is {goal}");
            self.misses.push(miss);
            return format!("**{figure:.2} MISSED ({goal})**");
        }
        format!("{figure:.1}")
    }
}
