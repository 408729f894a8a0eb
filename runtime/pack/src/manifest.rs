//! `game.toml`.

use std::ops::{Range, RangeInclusive};

use toml::de::{DeTable, DeValue};

use crate::{
    File, Files, MANIFEST, Problem,
    kind::{is_scene, source_text},
    suggest,
    version::{find, missing},
};

const KEYS: [&str; 9] = [
    "name",
    "scene",
    "min_players",
    "max_players",
    "max_spectators",
    "tick_rate",
    "send_rate",
    "view_distance",
    "grace_seconds",
];
const MAX_NAME_CHARS: usize = 64;
const MAX_SEATS: u32 = 4096;
const MAX_TICK_RATE: u32 = 240;
const MAX_GRACE_SECONDS: u32 = 24 * 60 * 60;

/// A game's settings, with the defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub name: String,
    /// The path of the scene that a match starts in. Without one the world is empty.
    pub scene: Option<String>,
    pub min_players: u32,
    pub max_players: u32,
    pub max_spectators: u32,
    /// Ticks a second.
    pub tick_rate: u32,
    /// Snapshots a second, at most `tick_rate`.
    pub send_rate: u32,
    /// In metres. Without one a guest is sent everything.
    pub view_distance: Option<f32>,
    /// How long a seat is kept for a player who has lost the connection.
    pub grace_seconds: u32,
}

impl Manifest {
    pub(crate) fn read(files: &Files) -> Result<Self, Problem> {
        let file = files.get(MANIFEST).ok_or_else(|| {
            missing(files, MANIFEST, "A game needs one, with a line such as: name = \"My Game\"")
        })?;
        let settings = Settings::parse(source_text(MANIFEST, file)?)?;
        let max_players = settings.count("max_players", 1..=MAX_SEATS, "")?.unwrap_or(16);
        let tick_rate = settings.count("tick_rate", 1..=MAX_TICK_RATE, "")?.unwrap_or(60);
        let min_players = settings.count("min_players", 1..=max_players, " (max_players)")?;
        let send_rate = settings.count("send_rate", 1..=tick_rate, " (tick_rate)")?;
        let grace_seconds = settings.count("grace_seconds", 0..=MAX_GRACE_SECONDS, "")?;
        Ok(Self {
            name: settings.name()?,
            scene: settings.scene(files)?,
            min_players: min_players.unwrap_or(1),
            max_players,
            max_spectators: settings.count("max_spectators", 0..=MAX_SEATS, "")?.unwrap_or(0),
            tick_rate,
            send_rate: send_rate.unwrap_or(tick_rate.min(30)),
            view_distance: settings.view_distance()?,
            grace_seconds: grace_seconds.unwrap_or(60),
        })
    }
}

pub(crate) fn with_scene(manifest: &File, scene: &str) -> File {
    let mut table: toml::Table = toml::from_slice(&manifest.bytes).expect("it has been read once");
    table.insert("scene".into(), scene.into());
    File::new(table.to_string().into_bytes())
}

/// The parsed file, which still knows where each value was written.
struct Settings<'a> {
    text: &'a str,
    table: DeTable<'a>,
}

impl<'a> Settings<'a> {
    fn parse(text: &'a str) -> Result<Self, Problem> {
        let table = DeTable::parse(text).map_err(|error| {
            let message = format!(
                "{}. A line should look like name = \"My Game\" or max_players = 8.",
                error.message()
            );
            problem(text, error.span().unwrap_or_default(), message)
        })?;
        let table = table.into_inner();
        let unknown = table.keys().filter(|key| !KEYS.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let message = format!(
                "there is no setting '{}'.{} The settings are {}.",
                key.get_ref().escape_debug(),
                suggest(key.get_ref(), KEYS),
                KEYS.join(", ")
            );
            return Err(problem(text, key.span(), message));
        }
        Ok(Self { text, table })
    }

    fn get<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&DeValue<'a>) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let Some(value) = self.table.get(key) else { return Ok(None) };
        convert(value.get_ref()).map(Some).ok_or_else(|| {
            let written = self.text.get(value.span()).unwrap_or_default();
            let written: String = written.chars().take_while(|&c| c != '\n').take(80).collect();
            problem(self.text, value.span(), format!("{key} must be {expected}, not {written}."))
        })
    }

    fn count(
        &self,
        key: &str,
        range: RangeInclusive<u32>,
        set_by: &str,
    ) -> Result<Option<u32>, Problem> {
        let expected = format!("a whole number from {} to {}{set_by}", range.start(), range.end());
        self.get(key, &expected, |value| {
            let whole = number(value).filter(|n| n.fract() == 0.0 && *n >= 0.0)? as u32;
            range.contains(&whole).then_some(whole)
        })
    }

    fn name(&self) -> Result<String, Problem> {
        let expected = format!("one line of text in quotes, of 1 to {MAX_NAME_CHARS} characters");
        let name = self.get("name", &expected, |value| {
            let name = value.as_str()?.trim();
            let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count());
            (fits && !name.contains(char::is_control)).then(|| name.to_owned())
        })?;
        let message = "the game has no name. Add a line such as: name = \"My Game\"";
        name.ok_or_else(|| Problem::new(MANIFEST, message))
    }

    fn scene(&self, files: &Files) -> Result<Option<String>, Problem> {
        let Some(value) = self.table.get("scene") else { return Ok(None) };
        if let Some(path) = value.get_ref().as_str() {
            find(files, path).map_err(|message| problem(self.text, value.span(), message))?;
        }
        self.get("scene", "the path of a scene in quotes, such as \"scenes/main.rgs\"", |value| {
            value.as_str().filter(|path| is_scene(path)).map(str::to_owned)
        })
    }

    fn view_distance(&self) -> Result<Option<f32>, Problem> {
        self.get("view_distance", "a number of metres above 0", |value| {
            Some(number(value)? as f32).filter(|metres| metres.is_finite() && *metres > 0.0)
        })
    }
}

fn number(value: &DeValue) -> Option<f64> {
    match value {
        DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n as f64),
        DeValue::Float(n) => n.as_str().parse().ok(),
        _ => None,
    }
}

fn problem(text: &str, span: Range<usize>, message: String) -> Problem {
    Problem::new(MANIFEST, message).at_offset(text.as_bytes(), span.start)
}
