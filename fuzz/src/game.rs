//! The game that hosts, guests, packs and replays are fuzzed with.

use std::sync::{Arc, LazyLock};

use kumpu_level::Shape;
use kumpu_pack::{Bake, Files, MANIFEST, Problem, RULES, Version};
use kumpu_sim::State;

use crate::levels;

pub const SETTINGS: &str = include_str!("../game/game.toml");
/// A guest has all the files but this one.
pub const MISSING: &str = "assets/note.bin";
const SCRIPT: &str = include_str!("../game/scripts/rules.lua");
const SCENE: &str = "scenes/main.rgs";

/// As it starts, and as it is after an edit.
pub static VERSIONS: LazyLock<[Arc<Version>; 2]> = LazyLock::new(|| {
    let level = levels::with(Shape::Ball { radius: 0.5 }).to_bytes();
    let edited = SCRIPT.replace("STEP = 1", "STEP = 2").replace("ready = false", "lives = 3");
    [SCRIPT, &edited].map(|rules| {
        Arc::new(version(SETTINGS.as_bytes(), rules, &level).expect("the game is sound"))
    })
});

pub fn version(settings: &[u8], rules: &str, level: &[u8]) -> Result<Version, Problem> {
    let files = [
        (MANIFEST, settings),
        (RULES, rules.as_bytes()),
        ("scripts/spark.lua", include_bytes!("../game/scripts/spark.lua")),
        (SCENE, b"FBAF"),
        (MISSING, b"la la la la la la la la la la"),
    ];
    Version::from_sources(files.map(|(path, bytes)| (path.into(), bytes.into())), &mut Baked(level))
}

pub fn assert_finite(state: &State) {
    for motion in state.entities.iter().map(|entity| entity.motion) {
        let vectors = [motion.position, motion.velocity, motion.angular_velocity];
        assert!(vectors.iter().all(|v| v.is_finite()) && motion.rotation.is_finite(), "{motion:?}");
    }
}

struct Baked<'a>(&'a [u8]);

impl Bake for Baked<'_> {
    fn bake(&mut self, _: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        Ok(vec![(SCENE.into(), self.0.into())])
    }
}
