//! Reads the arguments and option tables of API calls, and says what was expected and what came.

use std::fmt::Display;
use std::sync::Arc;

use glamx::Vec3;
use kumpu_level::BodyKind;
use mlua::{FromLua, Function, Lua, MultiValue, Table, Value};

use crate::{Audience, EntityId, PlayerId, Primitive, fail, limits};

/// A type that an API call can take.
pub trait Arg: Sized {
    /// Completes "expected …".
    fn expected() -> String;
    fn read(value: &Value) -> Option<Self>;
}

pub fn arg<T: Arg>(value: Value, what: impl Display) -> mlua::Result<T> {
    match T::read(&value) {
        Some(value) => Ok(value),
        None => fail(format!("{what}: expected {}, got {}", T::expected(), came(&value))),
    }
}

/// A value as an error names it. No script runs.
pub fn came(value: &Value) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Vector(v) => crate::Value::Vector(Vec3::new(v.x(), v.y(), v.z())).to_string(),
        Value::String(text) => crate::Value::from(&*text.to_string_lossy()).to_string(),
        _ if EntityId::read(value).is_some() => "an entity".into(),
        _ if PlayerId::read(value).is_some() => "a player".into(),
        other => format!("a {}", other.type_name()),
    }
}

/// A key as an error names it. No `__tostring` runs, since the caller may be holding the state.
pub(crate) fn key_name(key: &Value) -> String {
    key.as_string().map_or_else(|| came(key), |name| name.to_string_lossy())
}

/// The arguments of one call, taken in turn.
pub(crate) struct Args<'a> {
    pub lua: &'a Lua,
    pub name: &'static str,
    pub rest: MultiValue,
}

impl Args<'_> {
    pub fn next<T: Arg>(&mut self, what: &str) -> mlua::Result<T> {
        arg(self.rest.pop_front().unwrap_or_default(), format_args!("{}: {what}", self.name))
    }
}

/// A table of options, or nil for none. A key that is not known is an error.
pub struct Given<'a> {
    what: &'a str,
    entries: Vec<(&'a str, Value)>,
}

impl<'a> Given<'a> {
    pub fn new(value: Value, what: &'a str, known: &[&'a str]) -> mlua::Result<Self> {
        let mut entries = Vec::new();
        if let Some(table) = arg::<Option<Table>>(value, what)? {
            table.for_each(|key: Value, value: Value| {
                let name = key.as_string().map(|key| key.as_bytes());
                let Some(name) =
                    known.iter().find(|known| name.as_deref() == Some(known.as_bytes()))
                else {
                    let key = key_name(&key);
                    let hint = kumpu_pack::suggest(&key, known.iter().copied());
                    return fail(format!("{what} has no option '{key}'.{hint}"));
                };
                entries.push((*name, value));
                Ok(())
            })?;
        }
        Ok(Self { what, entries })
    }

    fn value(&self, key: &str) -> Option<Value> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, value)| value.clone())
    }

    pub fn get<T: Arg>(&self, key: &str) -> mlua::Result<Option<T>> {
        self.value(key).map(|value| arg(value, format_args!("{}: {key}", self.what))).transpose()
    }

    pub fn need<T: Arg>(&self, key: &str) -> mlua::Result<T> {
        arg(self.value(key).unwrap_or_default(), format_args!("{}: {key}", self.what))
    }
}

macro_rules! args {
    ($($ty:ty, $expected:literal, |$value:ident| $read:expr;)*) => {$(
        impl Arg for $ty {
            fn expected() -> String {
                $expected.into()
            }

            fn read($value: &Value) -> Option<Self> {
                $read
            }
        }
    )*};
}

/// sRGB and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

/// A name, tag, label or path.
pub(crate) struct Name(pub Arc<str>);

/// Which of x, y and z are locked.
pub(crate) struct Axes(pub [bool; 3]);

/// One bit for each layer.
pub(crate) struct Layers(pub u32);

/// `None` for no body.
pub(crate) struct Kind(pub Option<BodyKind>);

args! {
    Value, "a value", |value| Some(value.clone());
    bool, "true or false", |value| value.as_boolean();
    Table, "a table", |value| value.as_table().cloned();
    Function, "a function", |value| value.as_function().cloned();
    f64, "a finite number", |value| {
        value.as_number().or(value.as_integer().map(|whole| whole as f64)).filter(|n| n.is_finite())
    };
    f32, "a finite number", |value| f64::read(value).map(|n| n as f32).filter(|n| n.is_finite());
    Vec3, "a finite vector with parts within 1000000", |value| {
        let Value::Vector(v) = value else { return None };
        Some(Vec3::new(v.x(), v.y(), v.z())).filter(is_within_extent)
    };
    Arc<str>, "a string", |value| Some((&*value.as_string()?.to_str().ok()?).into());
    Name, "a string of at most 256 bytes", |value| {
        Arc::<str>::read(value).filter(|text| text.len() <= limits::NAME).map(Name)
    };
    EntityId, "an entity", |value| EntityId::from_lua(value.clone(), &value.weak_lua()?.try_upgrade()?).ok();
    PlayerId, "a player", |value| PlayerId::from_lua(value.clone(), &value.weak_lua()?.try_upgrade()?).ok();
    Color, "a colour such as \"#ff8800\", \"tomato\" or vec(1, 0.5, 0)", |value| color(value).map(Color);
    Axes, "true, false or axes such as \"xz\"", |value| match value.as_boolean() {
        Some(all) => Some(Axes([all; 3])),
        None => Arc::<str>::read(value)
            .filter(|axes| axes.chars().all(|axis| "xyz".contains(axis)))
            .map(|axes| Axes(['x', 'y', 'z'].map(|axis| axes.contains(axis)))),
    };
    Layers, "a list of layers from 1 to 32", |value| {
        let bit = |layer: u32| 1u32.checked_shl(layer.checked_sub(1)?);
        value.as_table()?.pairs::<u32, u32>().try_fold(0, |all, pair| Some(all | bit(pair.ok()?.1)?)).map(Layers)
    };
}

macro_rules! choices {
    ($($ty:ty { $($name:literal => $choice:expr),* })*) => {$(
        impl Arg for $ty {
            fn expected() -> String {
                format!("one of \"{}\"", [$($name),*].join("\", \""))
            }

            fn read(value: &Value) -> Option<Self> {
                match &*value.as_string()?.to_str().ok()? {
                    $($name => Some($choice),)*
                    _ => None,
                }
            }
        }
    )*};
}

choices! {
    Audience { "all" => Self::All, "owner" => Self::Owner, "team" => Self::Team, "host" => Self::Host }
    Primitive {
        "sphere" => Self::Sphere, "box" => Self::Box, "capsule" => Self::Capsule,
        "cylinder" => Self::Cylinder, "cone" => Self::Cone
    }
    Kind {
        "dynamic" => Self(Some(BodyKind::Dynamic)), "static" => Self(Some(BodyKind::Static)),
        "kinematic" => Self(Some(BodyKind::Kinematic)), "character" => Self(Some(BodyKind::Character)),
        "none" => Self(None)
    }
}

impl<T: Arg> Arg for Option<T> {
    fn expected() -> String {
        format!("{} or nil", T::expected())
    }

    fn read(value: &Value) -> Option<Self> {
        if value.is_nil() { Some(None) } else { T::read(value).map(Some) }
    }
}

#[inline(always)]
pub(crate) fn is_within_extent(vector: &Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(limits::EXTENT)).all()
}

fn color(value: &Value) -> Option<[u8; 4]> {
    match value {
        Value::Vector(v) if (v.x() + v.y() + v.z()).is_finite() => {
            Some(csscolorparser::Color::new(v.x(), v.y(), v.z(), 1.0).clamp().to_rgba8())
        }
        other => color_from_text(&other.as_string()?.to_str().ok()?),
    }
}

pub(crate) fn color_from_text(text: &str) -> Option<[u8; 4]> {
    Some(csscolorparser::parse(text).ok()?.to_rgba8())
}

pub fn color_to_text([r, g, b, a]: [u8; 4]) -> String {
    csscolorparser::Color::from_rgba8(r, g, b, a).to_css_hex().to_string()
}

pub(crate) fn color_to_vector([r, g, b, _]: [u8; 4]) -> Vec3 {
    Vec3::from([r, g, b].map(f32::from)) / 255.0
}
