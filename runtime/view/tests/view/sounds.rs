use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::node::Node;
use fyrox::scene::sound::{Sound as Voice, Status};
use kumpu_frame::*;

use crate::files::game;
use crate::world::Viewer;

/// Mono, with 8,000 samples of one byte in a second.
fn wav(seconds: u32) -> Vec<u8> {
    let length = 8000 * seconds;
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let format = words(&[16, 0x0001_0001, 8000, 8000, 0x0008_0001]);
    let (whole, data) = (words(&[36 + length]), words(&[length]));
    [&b"RIFF"[..], &whole, b"WAVEfmt ", &format, b"data", &data, &vec![200; length as usize]]
        .concat()
}

/// A window with no world, and a way to name its sounds.
fn menu() -> (Viewer, impl Fn(&str) -> Sound) {
    let files = game(&[
        ("assets/pop.wav", &wav(1)),
        ("assets/song.wav", &wav(31)),
        ("assets/bad.wav", b"RIFF"),
    ]);
    let mut viewer = Viewer::new(files.clone(), []);
    viewer.frame.world = None;
    let sound = move |name: &str| {
        let path = format!("assets/{name}.wav").into();
        Sound { files: files.clone(), path, position: None, volume: 1.0, pitch: 1.0 }
    };
    (viewer, sound)
}

fn voices(viewer: &Viewer) -> Vec<(Handle<Node>, &Voice)> {
    let nodes = viewer.scenery.scene().graph.pair_iter();
    nodes.filter_map(|(handle, node)| Some((handle, node.cast::<Voice>()?))).collect()
}

#[test]
fn a_sound_plays_flat_or_in_its_place_even_after_a_long_rest_and_then_is_gone() {
    let (mut viewer, sound) = menu();
    viewer.frame.sounds = vec![sound("pop"), Sound { position: Some(Vec3::X), ..sound("pop") }];
    viewer.advance(60.0);
    let heard = |(_, voice): &(_, &Voice)| {
        (voice.status(), voice.spatial_blend(), voice.global_position().x)
    };
    let heard: Vec<_> = voices(&viewer).iter().map(heard).collect();
    assert_eq!(heard, [(Status::Playing, 0.0, 0.0), (Status::Playing, 1.0, 1.0)]);
    viewer.advance(2.0);
    assert!(voices(&viewer).is_empty());
}

#[test]
fn a_flood_of_loud_sounds_is_held_to_a_limit() {
    let (mut viewer, sound) = menu();
    for _ in 0..3 {
        viewer.frame.sounds = vec![Sound { volume: 1e9, ..sound("pop") }; 100];
        viewer.advance(0.01);
    }
    assert_eq!(voices(&viewer).len(), 32);
    assert_eq!(voices(&viewer)[0].1.gain(), 2.0);
}

#[test]
fn music_loops_while_frames_name_it_and_changes_volume_without_starting_over() {
    let (mut viewer, sound) = menu();
    viewer.frame.music = Some(sound("song"));
    viewer.advance(0.0);
    let first = voices(&viewer)[0].0;
    viewer.frame.music = Some(Sound { volume: 0.5, ..sound("song") });
    viewer.advance(100.0);
    let [(handle, voice)] = voices(&viewer)[..] else { panic!("not one voice") };
    assert_eq!((handle, voice.is_looping(), voice.gain()), (first, true, 0.5));
    viewer.frame.music = None;
    viewer.advance(0.0);
    assert!(voices(&viewer).is_empty());
}

#[test]
fn a_sound_that_is_missing_broken_or_too_long_is_one_problem() {
    let (mut viewer, sound) = menu();
    for (name, cause) in
        [("pip", "Did you mean"), ("bad", "cannot be read"), ("song", "longer than 30 seconds")]
    {
        viewer.frame.sounds = vec![sound(name); 2];
        viewer.advance(0.0);
        let [problem] = &viewer.problems()[..] else { panic!("not one problem with {name}") };
        assert!(problem.contains(cause), "{problem}");
    }
    assert!(voices(&viewer).is_empty());
}
