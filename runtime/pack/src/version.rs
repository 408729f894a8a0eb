//! A whole game, checked and named. Every way to make one ends in [`Version::seal`].

use std::{
    fmt, fs,
    io::{self, BufReader, BufWriter, Cursor},
    path::Path,
};

use crate::{
    Access, Draft, File, Files, Hash, Listing, MANIFEST, Manifest, Problem, RULES, archive,
    folder::{self, unreadable},
    kind::{Kind, is_scene, level_path, scene_of_level, source_text},
    manifest,
    problem::did_you_mean,
    suggest,
};

/// Turns scenes into levels. The platform supplies it, because it takes Fyrox to read a scene.
pub trait Bake: Send {
    /// The path of each scene, with its level. Called after every save, so it should keep a cache.
    fn bake(&mut self, files: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem>;
}

/// For programs without Fyrox. They play packs, and folders that have no scenes.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoScenes;

impl Bake for NoScenes {
    fn bake(&mut self, files: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        let message = "this program cannot read scenes. \
                       Run `kumpu pack` on the game, and give it the .kumpu file.";
        match files.keys().find(|path| is_scene(path)) {
            Some(scene) => Err(Problem::new(scene, message)),
            None => Ok(Vec::new()),
        }
    }
}

/// The code of a match: a game's files and their baked levels. Its scripts are valid UTF-8.
#[derive(Clone)]
pub struct Version {
    hash: Hash,
    manifest: Manifest,
    files: Files,
}

impl Version {
    /// Reads a game's folder or a `.kumpu` pack. A pack brings its levels with it.
    pub fn load(path: &Path, bake: &mut dyn Bake) -> Result<Self, Problem> {
        let unreadable = |error| unreadable(path.display(), error);
        if fs::metadata(path).map_err(unreadable)?.is_dir() {
            return Self::bake(folder::read(path, |_, _| None)?.files, bake);
        }
        let file = BufReader::new(fs::File::open(path).map_err(unreadable)?);
        Self::seal(archive::read(&path.display().to_string(), file)?)
    }

    /// Makes a version from paths and contents, skipping those that are not game files.
    pub fn from_sources(
        files: impl IntoIterator<Item = (String, Vec<u8>)>,
        bake: &mut dyn Bake,
    ) -> Result<Self, Problem> {
        let sources = files.into_iter().filter_map(|(path, bytes)| {
            let file = Kind::of(&path)?.normalise(bytes);
            Some((path, file))
        });
        Self::bake(sources.collect(), bake)
    }

    /// Puts together the version that a host listed, from files that `find` has by their hash.
    pub fn assemble(
        listing: &Listing,
        mut find: impl FnMut(&Hash) -> Option<File>,
    ) -> Result<Self, Problem> {
        listing.check()?;
        let mut files = Files::new();
        for entry in &listing.entries {
            let refuse = |message| Problem::new(&entry.path, message);
            let file = find(&entry.hash).ok_or_else(|| refuse("this file did not arrive."))?;
            // `File::new` has hashed the bytes, so a reload costs only as much as what changed.
            if file.hash != entry.hash || file.bytes.len() as u64 != entry.size {
                return Err(refuse("this file is not the one that the host listed."));
            }
            files.insert(entry.path.clone(), file);
        }
        Self::seal(files)
    }

    /// Reads a `.kumpu` pack that is in memory.
    pub fn from_archive(bytes: &[u8]) -> Result<Self, Problem> {
        Self::seal(archive::read("the pack", Cursor::new(bytes))?)
    }

    /// The `.kumpu` pack. The same version always gives the same bytes.
    pub fn to_archive(&self) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        archive::write(&self.files, &mut bytes)
            .expect("a version is within zip's limits, and this is memory");
        bytes.into_inner()
    }

    /// Writes the `.kumpu` pack. If that fails, what was at `path` is still there.
    pub fn save(&self, path: &Path) -> Result<(), Problem> {
        let write = || -> io::Result<()> {
            let draft = Draft::new(path, &[], Access::Shared)?;
            archive::write(&self.files, BufWriter::new(draft.file()))?;
            draft.commit()
        };
        write()
            .map_err(|error| Problem::new(path.display(), format!("cannot be written: {error}.")))
    }

    /// The same game, starting in another of its scenes: the one that is open in the editor.
    pub fn with_scene(&self, scene: &str) -> Result<Self, Problem> {
        self.level(scene).map_err(|message| Problem::new(scene, message))?;
        // Guests read the manifest for themselves, so the file has to change.
        let mut files = self.files.clone();
        files.insert(MANIFEST.into(), manifest::with_scene(&self.files[MANIFEST], scene));
        Self::seal(files)
    }

    /// Makes a version from files of other versions, less their levels, and copies none.
    pub fn bake(sources: Files, bake: &mut dyn Bake) -> Result<Self, Problem> {
        // Sealed first, so that a slip in game.toml is reported without waiting for the scenes.
        let mut files = Self::seal(sources)?.files;
        for (scene, level) in bake.bake(&files)? {
            files.insert(level_path(&scene), File::new(level));
        }
        Self::seal(files)
    }

    fn seal(files: Files) -> Result<Self, Problem> {
        let listing = Listing::of(&files);
        listing.check()?;
        let manifest = Manifest::read(&files)?;
        if !files.contains_key(RULES) {
            return Err(missing(&files, RULES, "A game needs one. The shortest is: return {}"));
        }
        for (path, file) in &files {
            if Kind::of(path) == Some(Kind::Source) {
                source_text(path, file)?;
            }
        }
        Ok(Self { hash: listing.hash(), manifest, files })
    }

    pub fn hash(&self) -> Hash {
        self.hash
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// All files, baked levels included.
    pub fn files(&self) -> &Files {
        &self.files
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.files.get(path)
    }

    /// A file that a script or a scene named. The error suggests what the author may have meant.
    pub fn need(&self, path: &str) -> Result<&File, String> {
        find(&self.files, path)
    }

    /// The baked level of a scene such as `scenes/ball.rgs`.
    pub fn level(&self, scene: &str) -> Result<&File, String> {
        self.get(&level_path(scene)).ok_or_else(|| match self.need(scene) {
            Err(message) => message,
            Ok(_) if is_scene(scene) => format!("the scene '{scene}' has no baked level."),
            Ok(_) => format!("'{scene}' is not a scene. A scene's name ends in .rgs."),
        })
    }

    pub fn listing(&self) -> Listing {
        Listing::of(&self.files)
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Version({:?}, {:?})", self.manifest.name, self.hash)
    }
}

pub(crate) fn find<'a>(files: &'a Files, path: &str) -> Result<&'a File, String> {
    files.get(path).ok_or_else(|| {
        let shown: String = path.chars().take(crate::MAX_PATH_BYTES).collect();
        format!("there is no file '{shown}'.{}", suggest_file(files, &shown))
    })
}

/// A file that every game must have is not there.
pub(crate) fn missing(files: &Files, path: &str, advice: &str) -> Problem {
    let message = match files.keys().find(|other| other.eq_ignore_ascii_case(path)) {
        Some(other) => format!("this file is missing. Rename '{other}' to it: case matters."),
        None => format!("this file is missing, or is a link. {advice}"),
    };
    Problem::new(path, message)
}

fn suggest_file(files: &Files, wrong: &str) -> String {
    let paths = || files.keys().map(String::as_str).filter(|path| scene_of_level(path).is_none());
    let near = suggest(wrong, paths());
    if !near.is_empty() {
        return near;
    }
    // The right name in the wrong folder, or without its extension.
    let name_of = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    let wanted = name_of(wrong);
    let elsewhere = paths().find(|path| {
        let name = name_of(path);
        name == wanted || name.rsplit_once('.').is_some_and(|(stem, _)| stem == wanted)
    });
    elsewhere.map_or_else(String::new, did_you_mean)
}
