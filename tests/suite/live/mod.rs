//! `prompt --live` and `verify`, with a fake agent in the real sandbox.

pub mod fake;
mod recipes;
mod sandbox;
mod trace;
mod verify;
