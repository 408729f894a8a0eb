//! A view, the shell and the overlay, through the frames that they make.

mod beyond;
mod camera;
mod chat;
mod controls;
mod definitions;
mod game;
mod misuse;
mod overlay;
mod reload;
mod replay;
mod shell;
mod strangers;
mod widgets;
mod window;
mod world;
