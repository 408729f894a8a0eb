//! The Fyrox editor with Kumpu's plugins: behaviours in the inspector, the Kumpu menu, markers in
//! the viewport, the problems panel, and Play.
//!
//! What a scene means is `kumpu-scene`'s to say. This crate runs no match: Play starts the `kumpu`
//! command and reads its events.

mod behaviour;
mod create;
mod game;
mod gizmos;
mod layout;
mod menu;
mod open;
mod play;
mod plugin;
mod problems;
mod processes;
mod widgets;

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fyrox::core::algebra::Vector3;
use fyrox::event_loop::EventLoop;
use fyrox::gui::{brush::Brush, style::Style};
use fyroxed_base::{Editor, Message, StartupData, settings::general::EditorStyle};
use kumpu_pack::{FOLDERS, Problem};

use crate::game::Game;
pub use crate::processes::Launcher;

/// Opens the editor on the game in the folder `game`, until its window is closed. Play confines its
/// matches to `bind`. Call this on the main thread.
pub fn run(game: &Path, bind: Option<IpAddr>) -> Result<(), Problem> {
    let failed = |error: &dyn std::error::Error| {
        Problem::new(game.display(), format!("the editor cannot start: {error}"))
    };
    let program = env::current_exe().map_err(|error| failed(&error))?;
    let event_loop = EventLoop::new().map_err(|error| failed(&error))?;
    editor(game, Launcher { program, bind })?.run(event_loop);
    Ok(())
}

/// The editor that [`run`] runs, for adding plugins of your own. It makes `game` the working
/// directory, as Fyrox requires.
pub fn editor(game: &Path, launcher: Launcher) -> Result<Editor, Problem> {
    let not_a_folder = |error| {
        Problem::new(game.display(), format!("only a game's folder can be edited: {error}"))
    };
    env::set_current_dir(game).map_err(not_a_folder)?;
    let folder = env::current_dir().map_err(not_a_folder)?;
    let game = Game::watch(&folder)?;
    // Saving anywhere else would leave a file out of the game.
    FOLDERS.iter().try_for_each(fs::create_dir_all).map_err(not_a_folder)?;
    let scene = game.first_scene()?.map(PathBuf::from);
    let elsewhere = fs::read_dir(&folder).map_err(not_a_folder)?.flatten().map(|e| e.file_name());
    let elsewhere: Vec<_> = elsewhere.filter(|name| !FOLDERS.iter().any(|f| name == f)).collect();

    let scenes = scene.iter().cloned().collect();
    let startup = StartupData { working_directory: folder, scenes, named_objects: false };
    let mut editor = Editor::new(Some(startup));
    kumpu_scene::register(&editor.engine.serialization_context);
    editor.engine.resource_manager.add_loader(kumpu_scene::texture_loader());
    kumpu_scene::EditorModelLoader::install(&editor.engine.resource_manager);
    // Pure red cannot be read on the dark theme.
    editor.styles[&EditorStyle::Dark]
        .data_ref()
        .set(Style::BRUSH_ERROR, Brush::solid(255, 130, 120));
    editor.user_project_name = format!(" - {} -", game.version().manifest().name);
    {
        // Fyrox writes a .meta file beside everything that it finds under the registry's folder.
        let state = editor.engine.resource_manager.state();
        let mut registry = state.resource_registry.lock();
        registry.set_path("./resources.registry");
        registry.excluded_folders.extend(elsewhere.into_iter().map(PathBuf::from));
    }
    match scene {
        None => editor.message_sender.send(Message::NewScene),
        Some(scene) if editor.settings.scene_settings.contains_key(&scene) => {}
        // Fyrox would start inside the floor.
        Some(scene) => {
            let camera =
                &mut editor.settings.scene_settings.entry(scene).or_default().camera_settings;
            (camera.position, camera.pitch) = (Vector3::new(0.0, 16.0, -22.0), 0.75);
        }
    }
    let plugin = plugin::Kumpu::new(&mut editor, game, launcher);
    editor.add_editor_plugin(plugin);
    Ok(editor)
}
