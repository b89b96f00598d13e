//! `prompt --live` and `verify`, with a fake agent in the real sandbox.

pub mod fake;
mod recipes;
mod sandbox;
pub mod trace;
mod verify;
