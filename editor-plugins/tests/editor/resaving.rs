use std::path::Path;

use fyroxed_base::Message;

use crate::driver::Driver;
use crate::games::{copy, given, in_own_process, load, repository};

#[test]
fn every_scene_opens_saves_and_plays_the_same() {
    let Some(game) = given() else {
        let examples = repository().join("examples").read_dir().unwrap();
        for game in examples.map(|entry| entry.unwrap().path()).chain([repository()]) {
            in_own_process(copy(&game).path(), "");
        }
        return;
    };
    let before = load(&game);
    let scenes = || before.files().keys().filter(|path| path.ends_with(".rgs"));
    let mut editor = Driver::start(&game, false);
    editor.until(|editor| editor.scenes.has_active_scene().then_some(()));
    for scene in scenes() {
        let path = Path::new(scene).to_owned();
        let wanted = path.clone();
        editor.ask(move |editor| editor.message_sender.send(Message::LoadScene(wanted)));
        editor.until(move |editor| {
            let entry = editor.scenes.iter().find(|entry| entry.path.as_ref() == Some(&path))?;
            editor.message_sender.send(Message::SaveScene { id: entry.id, path: path.clone() });
            Some(())
        });
        editor.updates(1);
        editor.until_logged(&format!("{scene} was successfully saved"));
    }

    let after = load(&game);
    assert_eq!(kumpu_scene::problems(after.files()), []);
    for scene in scenes() {
        assert_eq!(after.level(scene).unwrap().hash, before.level(scene).unwrap().hash, "{scene}");
    }
}
