//! What rules, views and bots can rely on.

mod bad_writes;
mod calls;
mod chat;
mod checkpoints;
mod declarations;
mod game;
mod level_format;
mod levels;
mod life_cycle;
mod limits;
mod locals;
mod maths;
mod migration;
mod misuse;
mod observers;
mod prediction;
mod reloads;
mod route;
mod sandbox;
mod saved;
mod scene_edits;
mod scenes;
mod suites;
mod values;
