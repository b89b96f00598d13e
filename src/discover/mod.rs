//! Finding the things that agents load: skills, commands, agents, hooks and servers.
//!
//! Agents lay these out in much the same way. A target says where to look and what its own rules
//! are, and the looking is done here.

mod document;
pub mod hooks;
pub mod servers;
mod skills;
mod walk;

pub use document::Document;
pub use skills::{SkillFile, SkillLayout, SkillScan, Stray};
pub use walk::Walk;
