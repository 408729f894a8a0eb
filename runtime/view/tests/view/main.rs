//! The UI and the world of a window, with no screen and no sound card.

mod entry;
mod files;
mod focus;
mod layout;
mod models;
mod painting;
mod screen;
mod sounds;
mod touch;
mod world;
