//! Scenes, models, pictures and sounds, up to where Fyrox would get them.

use kumpu_pack::{File, Files};
use kumpu_vet::{Catalog, Sound, check_svg, validate};

use crate::Target;

macro_rules! files {
    ($($path:literal),*) => {
        || vec![$(include_bytes!(concat!("../../", $path)).into()),*]
    };
}

pub const SCENE: Target = Target {
    name: "scene",
    run: scene,
    seeds: files!["scenes/ball.rgs", "scenes/tree.rgs", "fuzz/seeds/everything.rgs"],
};

/// A model holds pictures, so those come bare here too, and SVGs with them.
pub const MODEL: Target = Target {
    name: "model",
    run: |input| {
        if input.starts_with(b"<") {
            return check_svg(&String::from_utf8_lossy(input)).is_ok();
        }
        let is_model = input.starts_with(b"glTF") || input.starts_with(b"{");
        let path = if is_model { "assets/a.gltf" } else { "assets/a.png" };
        let catalog = catalog(path, input);
        catalog.read(path).is_some_and(|read| read.is_ok_and(|bytes| !bytes.is_empty()))
    },
    seeds: files![
        "examples/arena/assets/star.glb",
        "examples/arena/assets/tiles.png",
        "fuzz/seeds/everything.gltf",
        "fuzz/seeds/everything.svg"
    ],
};

pub const SOUND: Target = Target {
    name: "sound",
    run: |input| {
        let Ok(sound) = Sound::decode(input, 2) else { return false };
        assert!(sound.samples.iter().all(|sample| sample.abs() <= 1.0));
        assert!(sound.samples.len() <= 2 * sound.rate as usize * sound.channels);
        true
    },
    seeds: files!["assets/sounds/poke.ogg", "runtime/stage/shell/assets/shell/tap.wav"],
};

fn catalog(path: &str, bytes: &[u8]) -> Catalog {
    Catalog::new(&Files::from([(path.into(), File::new(bytes))]), &Catalog::default())
}

fn scene(input: &[u8]) -> bool {
    let catalog = catalog("scenes/a.rgs", input);
    let Some(Ok(scene)) = catalog.scene("scenes/a.rgs") else { return false };
    // What Fyrox is given must be as well formed as what it was cut from.
    for piece in scene.nodes().map(|node| node.bytes()).chain(scene.settings()) {
        let outcome = validate("piece.material", &piece);
        // A region that is hidden from Fyrox, by this mark in its name, may hold anything.
        assert!(outcome.is_ok() || piece.contains(&b'#'), "{outcome:?}");
    }
    true
}
