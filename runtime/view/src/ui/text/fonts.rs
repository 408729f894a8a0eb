//! The built-in font, a game's own fonts, and the system's for the letters that those lack.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::thread::JoinHandle;

use fontdb::{Database, FaceInfo, ID, Style};
use fyrox::gui::font::BUILT_IN_BOLD;
use kumpu_pack::{File, Hash, Version};
use rustc_hash::FxHashMap;
use rustybuzz::ttf_parser::Face;

use super::trial::Trial;

/// A trial may never end, so this is how many threads a game can keep busy.
const MOST_TRIALS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum FontId {
    BuiltIn,
    Game(Hash),
    System(ID),
}

#[derive(Default)]
pub struct Fonts {
    of_games: FxHashMap<Hash, Arc<[u8]>>,
    trials: FxHashMap<Hash, Trial>,
    /// The search starts with the first letter that needs it, and never holds up a frame.
    search: Option<JoinHandle<System>>,
    system: Option<System>,
}

#[derive(Default)]
struct System {
    database: Database,
    by_letter: FxHashMap<u32, ID>,
}

impl Fonts {
    /// Nothing while the font is still being tried out.
    pub fn load(&mut self, files: &Version, path: &str) -> Result<Option<FontId>, String> {
        let File { hash, bytes } = files.need(path)?;
        if !self.of_games.contains_key(hash) {
            Face::parse(bytes, 0)
                .map_err(|error| format!("this is not a TrueType or OpenType font ({error})."))?;
            let [running, stuck] = [Trial::is_running, Trial::is_stuck]
                .map(|is| self.trials.values_mut().map(is).filter(|&it| it).count());
            let trial =
                match self.trials.entry(*hash) {
                    Entry::Occupied(trial) => trial.into_mut(),
                    Entry::Vacant(_) if stuck >= MOST_TRIALS => return Err(
                        "no more fonts can be read, after damaged ones. Start the program again."
                            .into(),
                    ),
                    Entry::Vacant(_) if running >= MOST_TRIALS => return Ok(None),
                    Entry::Vacant(place) => place.insert(Trial::start(bytes.clone())),
                };
            if !trial.has_passed()? {
                return Ok(None);
            }
            // Only fonts that some version still holds can be asked for again.
            self.of_games.retain(|_, bytes| Arc::strong_count(bytes) > 1);
        }
        self.of_games.insert(*hash, bytes.clone());
        Ok(Some(FontId::Game(*hash)))
    }

    pub fn with_face<T>(&self, font: FontId, read: impl FnOnce(Face) -> T) -> Option<T> {
        let parse = |bytes: &[u8], index| Face::parse(bytes, index).ok().map(read);
        match font {
            FontId::BuiltIn => parse(&BUILT_IN_BOLD.data_source.as_ref()?.bytes, 0),
            FontId::Game(hash) => parse(self.of_games.get(&hash)?, 0),
            FontId::System(id) => self.system.as_ref()?.database.with_face_data(id, parse)?,
        }
    }

    /// The font in which to show each of `letters`: `wanted` wherever it can.
    pub fn choose(&mut self, wanted: FontId, letters: &[char]) -> Vec<FontId> {
        let mut chosen = vec![None; letters.len()];
        for font in [wanted, FontId::BuiltIn] {
            self.with_face(font, |face| {
                for (choice, &letter) in chosen.iter_mut().zip(letters) {
                    *choice = choice.or_else(|| face.glyph_index(letter).map(|_| font));
                }
            });
        }
        let or_system = |(choice, &letter): (Option<_>, _)| {
            choice.or_else(|| self.system_font(letter)).unwrap_or(wanted)
        };
        chosen.into_iter().zip(letters).map(or_system).collect()
    }

    fn system_font(&mut self, letter: char) -> Option<FontId> {
        let Some(system) = &self.system else {
            self.search.get_or_insert_with(|| std::thread::spawn(System::search));
            return None;
        };
        system.by_letter.get(&letter.into()).copied().map(FontId::System)
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Whether the system's fonts have just been found, so that texts must be shaped again.
    pub fn finish_search(&mut self) -> bool {
        let Some(search) = self.search.take_if(|search| search.is_finished()) else {
            return false;
        };
        self.system = Some(search.join().unwrap_or_default());
        true
    }
}

impl System {
    fn search() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        #[cfg(target_os = "android")]
        database.load_fonts_dir("/system/fonts");
        let mut faces: Vec<_> = database.faces().collect();
        faces.sort_by_cached_key(|face| rank(face));
        let mut by_letter = FxHashMap::default();
        for info in faces {
            database.with_face_data(info.id, |bytes, index| {
                let face = Face::parse(bytes, index).ok()?;
                // Layered emoji of the newer kind have neither an outline nor a bitmap.
                if face.tables().colr.is_some_and(|colr| !colr.is_simple()) && !has_outlines(&face)
                {
                    return None;
                }
                let tables = face.tables().cmap?.subtables.into_iter();
                let table = tables.filter(|table| table.is_unicode()).last()?;
                table.codepoints(|letter| {
                    if !by_letter.contains_key(&letter) && table.glyph_index(letter).is_some() {
                        by_letter.insert(letter, info.id);
                    }
                });
                Some(())
            });
        }
        Self { database, by_letter }
    }
}

fn has_outlines(face: &Face) -> bool {
    face.glyph_index('🙂').and_then(|glyph| face.glyph_bounding_box(glyph)).is_some()
}

/// Emoji in colour come first, and then what looks most like the built-in font.
fn rank(face: &FaceInfo) -> impl Ord + use<> {
    let name = &face.post_script_name;
    (
        !name.contains("Emoji"),
        face.style != Style::Normal,
        face.monospaced,
        !name.contains("Sans"),
        face.weight.0.abs_diff(700),
        name.len(),
        name.clone(),
    )
}
