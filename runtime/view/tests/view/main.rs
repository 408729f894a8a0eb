//! The UI and the world of a window. Only the tests that use `live` need a screen, which is Xvfb.

mod crowd;
mod entry;
mod files;
mod focus;
mod layout;
#[cfg(target_os = "linux")]
mod live;
#[cfg(target_os = "linux")]
mod looks;
mod models;
mod painting;
#[cfg(target_os = "linux")]
mod phone;
mod screen;
mod sounds;
mod strangers;
mod touch;
mod world;
