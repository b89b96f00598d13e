//! Finding the things that agents load: skills, commands, agents, hooks and servers.
//!
//! Agents lay these out in much the same way. A target says where to look and what its own rules
//! are, and the looking is done here.

mod document;
pub mod hooks;
mod launcher;
mod matcher;
pub mod preferences;
pub mod servers;
mod skills;
mod subfolders;
mod walk;

pub use document::Document;
pub use launcher::{Launcher, Obstacle, Start};
pub use matcher::Matching;
pub use skills::{SKILL_FILE, SkillFile, SkillLayout, SkillScan, Stray};
pub use subfolders::{MAX_SUBFOLDERS, subfolders_holding};
pub use walk::Walk;
