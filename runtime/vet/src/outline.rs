//! What checking one file tells about it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kumpu_pack::Problem;
use uuid::Uuid;

use crate::scene::{self, Layout};
use crate::{gltf, picture, sound};

/// A weight is about how many bytes something takes in memory, and errs on the high side.
#[derive(Default)]
pub(crate) struct Outline {
    pub nodes: u64,
    pub depth: usize,
    /// Of what all copies share, such as meshes and pixels.
    pub shared_weight: u64,
    /// Of what each copy has for itself, less what comes from prefabs.
    pub copy_weight: u64,
    /// The files that it uses, by id.
    pub uses: Vec<Uuid>,
    /// The names of the files that a glTF model uses, once for each time that it reads them.
    pub uses_names: Vec<String>,
    /// A picture of its sky. Fyrox copies it six times into a cube.
    pub sky: Vec<Uuid>,
    pub prefabs: Vec<(Uuid, Copies)>,
    /// The type of each script.
    pub scripts: Vec<Uuid>,
    pub layout: Layout,
}

/// How many times over a scene has the nodes of one prefab.
#[derive(Clone, Copy, Default)]
pub(crate) struct Copies {
    pub instances: u64,
    /// A node takes after the prefab's node even outside an instance. These count the most that do
    /// so for any one: by its handle in a scene, and by its name in a model.
    pub by_handle: u64,
    pub by_name: u64,
}

pub(crate) const SCENES: &[&str] = &["rgs"];
pub(crate) const MODELS: &[&str] = &["glb", "gltf"];

/// Checks one file by itself: a scene, material or mesh in its text or binary form, a glTF model or
/// a picture. Any other kind of file passes, but for a shader.
pub fn validate(path: &str, bytes: &[u8]) -> Result<(), Problem> {
    outline(path, bytes).map(drop)
}

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

pub(crate) fn outline(path: &str, bytes: &[u8]) -> Result<Outline, Problem> {
    let is = |extensions| has_extension(path, extensions);
    let refuse = |why: String| Problem::new(path, why);
    let shared = |shared_weight| Outline { shared_weight, ..Outline::default() };
    if is(SCENES) || is(&["material", "surface"]) {
        scene::outline(path, bytes)
    } else if is(MODELS) {
        gltf::outline(bytes).map_err(|why| refuse(format!("this model cannot be loaded: {why}")))
    } else if is(picture::EXTENSIONS) {
        picture::weight(bytes).map(shared).map_err(refuse)
    } else if is(&["wav", "ogg"]) {
        Ok(shared(sound::weight(bytes)))
    } else if is(&["shader"]) {
        Err(refuse(scene::NO_SHADERS.into()))
    } else {
        Ok(Outline::default())
    }
}

/// For the decoders of other crates, which may panic on a damaged file.
pub(crate) fn unless_panic<T>(decode: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(decode)).ok()
}
