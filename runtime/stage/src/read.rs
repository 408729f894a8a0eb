//! What a view and the shell read from Lua beyond the types that rules take: ranges, files, keys and
//! the properties of widgets. The types, and the words for what came, are those of `kumpu_sim::Arg`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use kumpu_frame::{BUTTONS, Color, Quat, Vec3};
use kumpu_pack::{Version, suggest};
use kumpu_sim::{Arg, came};
use mlua::{Table, Value};

/// The error is a sentence that still lacks its file and line.
pub type Read<T> = Result<T, String>;

pub const IMAGES: &[&str] = &[".svg", ".png", ".jpg", ".jpeg"];
pub const FONTS: &[&str] = &[".ttf", ".otf"];
pub const MODELS: &[&str] = &[".rgs", ".glb", ".gltf"];
pub const SOUNDS: &[&str] = &[".wav", ".ogg"];

/// Keeps every sum and product that the window makes of our numbers finite.
const LARGEST: f32 = 1e9;

/// An argument or a property, with the names that an error needs.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The function that was called, such as `ui.button`.
    pub owner: &'a str,
    pub key: &'a str,
    pub value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn new(owner: &'a str, key: &'a str, value: &'a Value) -> Self {
        Self { owner, key, value }
    }

    pub fn expected<T>(self, what: &str) -> Read<T> {
        Err(self.because(&format!("expected {what}, got {}", came(self.value))))
    }

    pub fn unknown<'k, T>(self, known: impl IntoIterator<Item = &'k str>) -> Read<T> {
        let known: Vec<_> = known.into_iter().collect();
        let key = shorten(self.key);
        let mut hint = suggest(&key, known.iter().copied());
        if hint.is_empty() {
            hint = format!(" It has {}.", known.join(", "));
        }
        Err(format!("{} has no '{key}'.{hint}", self.owner))
    }

    pub fn optional<T>(self, read: impl FnOnce(Self) -> Read<T>) -> Read<Option<T>> {
        if self.value.is_nil() { Ok(None) } else { read(self).map(Some) }
    }

    pub fn get<T: Arg>(self) -> Read<T> {
        T::read(self.value).map_or_else(|| self.expected(&T::expected()), Ok)
    }

    pub fn number(self) -> Read<f32> {
        match f32::read(self.value) {
            Some(number) if number.abs() <= LARGEST => Ok(number),
            Some(_) => self.expected("a number within a billion of zero"),
            None => self.expected("a number"),
        }
    }

    pub fn within(self, range: RangeInclusive<f32>) -> Read<f32> {
        match f32::read(self.value) {
            Some(number) if range.contains(&number) => Ok(number),
            _ => self.expected(&format!("a number from {} to {}", range.start(), range.end())),
        }
    }

    pub fn index(self) -> Read<u32> {
        self.value.as_u32().map_or_else(|| self.expected("a whole number from 0 up"), Ok)
    }

    pub fn vector(self) -> Read<Vec3> {
        let Value::Vector(vector) = self.value else { return self.expected("a vector") };
        let vector = Vec3::new(vector.x(), vector.y(), vector.z());
        if vector.abs().cmple(Vec3::splat(LARGEST)).all() {
            Ok(vector)
        } else {
            self.expected("a vector within a billion of zero")
        }
    }

    /// A vector, or one number for all three axes.
    pub fn extent(self) -> Read<Vec3> {
        match self.value {
            Value::Vector(_) => self.vector(),
            Value::Integer(_) | Value::Number(_) => self.number().map(Vec3::splat),
            _ => self.expected("a number or a vector"),
        }
    }

    pub fn rotation(self) -> Read<Quat> {
        self.vector().map(kumpu_sim::rotation_from_lua)
    }

    pub fn color(self) -> Read<Color> {
        self.get().map(|kumpu_sim::Color(parts)| Color(parts))
    }

    /// Text or a number, of at most `limit` bytes. What is not UTF-8 is replaced.
    pub fn text(self, limit: usize) -> Read<String> {
        match self.value {
            Value::String(text) if text.as_bytes().len() <= limit => Ok(text.to_string_lossy()),
            Value::String(_) => self.expected(&format!("a string of at most {limit} bytes")),
            Value::Integer(number) => Ok(number.to_string()),
            Value::Number(number) => Ok(number.to_string()),
            _ => self.expected("a string"),
        }
    }

    pub fn name(self) -> Read<Arc<str>> {
        self.text(256).map(Arc::from)
    }

    pub fn table(self) -> Read<&'a Table> {
        self.value.as_table().map_or_else(|| self.expected("a table"), Ok)
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Read<T> {
        let text = self.value.as_string();
        match choices.iter().find(|(name, _)| text.is_some_and(|text| text == name)) {
            Some((_, choice)) => Ok(*choice),
            None => {
                let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
                self.expected(&format!("one of {}", names.join(", ")))
            }
        }
    }

    pub fn button(self) -> Read<&'static str> {
        let name = self.name()?;
        BUTTONS.iter().copied().find(|known| **known == *name).ok_or_else(|| {
            let hint = suggest(&name, BUTTONS.iter().copied());
            self.because(&format!("there is no key or button '{name}'.{hint}"))
        })
    }

    /// The path of a file of the game that has one of these endings.
    pub fn file(self, files: &Version, endings: &[&str]) -> Read<Arc<str>> {
        let path = self.value.as_string().and_then(|_| self.name().ok()).unwrap_or_default();
        let lower = path.to_ascii_lowercase();
        if !endings.iter().any(|ending| lower.ends_with(ending)) {
            return self.expected(&format!("the path of a {} file", endings.join(" or ")));
        }
        files.need(&path).map_err(|why| self.because(&why))?;
        Ok(path)
    }

    pub fn because(self, why: &str) -> String {
        format!("{}: {}: {why}", self.owner, self.key)
    }

    /// Visits the properties of a table that may hold nothing else.
    pub fn properties(self, owner: &str, mut visit: impl FnMut(Field) -> Read<()>) -> Read<()> {
        entries(self.table()?, owner, |entry| match entry {
            Entry::Named(field) => visit(field),
            Entry::Item(_, value) => {
                Err(format!("{owner}: expected only named values, got {}", came(&value)))
            }
        })
    }
}

pub enum Entry<'a> {
    Named(Field<'a>),
    Item(i64, Value),
}

/// Visits all of a table in no order, and runs no metamethod.
pub fn entries(table: &Table, owner: &str, mut visit: impl FnMut(Entry) -> Read<()>) -> Read<()> {
    let walk = table.for_each(|key: Value, value: Value| {
        let visited = match &key {
            Value::Integer(index) => visit(Entry::Item(*index, value)),
            Value::String(name) => {
                let bytes = name.as_bytes();
                visit(Entry::Named(Field::new(
                    owner,
                    str::from_utf8(&bytes).unwrap_or("\u{fffd}"),
                    &value,
                )))
            }
            _ => Err(format!("{owner}: expected a name as a key, got {}", came(&key))),
        };
        visited.map_err(mlua::Error::RuntimeError)
    });
    walk.map_err(|error| match error {
        mlua::Error::RuntimeError(message) => message,
        other => other.to_string(),
    })
}

/// Raises a misuse in the script that called us.
pub fn raise<T>(read: Read<T>) -> mlua::Result<T> {
    read.or_else(kumpu_sim::fail)
}

pub fn vector(vector: Vec3) -> Value {
    Value::Vector(mlua::Vector::new(vector.x, vector.y, vector.z))
}

pub fn shorten(text: &str) -> String {
    cut(text, 60)
}

pub fn cut(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}
