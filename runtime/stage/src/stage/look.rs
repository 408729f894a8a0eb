//! How something looks: what a visual lays over an entity, and a thing has of its own.

use std::sync::Arc;

use kumpu_frame::{Animation, Color, Quat, Vec3};
use kumpu_pack::Version;
use mlua::{IntoLua, Lua, Value};

use crate::read::{Field, MODELS, Read, vector};

pub const KEYS: [&str; 9] = [
    "color",
    "rotation",
    "scale",
    "visible",
    "model",
    "animation",
    "animation_speed",
    "animation_loop",
    "label",
];

#[derive(Clone, Default)]
pub struct Look {
    pub color: Option<Color>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
    pub visible: Option<bool>,
    pub model: Option<Arc<str>>,
    pub animation: Option<Arc<str>>,
    pub animation_speed: Option<f32>,
    pub animation_loop: Option<bool>,
    pub label: Option<Arc<str>>,
}

impl Look {
    /// `more` are the other keys that its owner has, for the error.
    pub fn set(&mut self, field: Field, files: &Version, more: &[&str]) -> Read<()> {
        match field.key {
            "color" => self.color = field.optional(Field::color)?,
            "rotation" => self.rotation = field.optional(Field::rotation)?,
            "scale" => self.scale = field.optional(Field::extent)?,
            "visible" => self.visible = field.optional(Field::get)?,
            "model" => self.model = field.optional(|field| field.file(files, MODELS))?,
            "animation" => self.animation = field.optional(Field::name)?,
            "animation_speed" => self.animation_speed = field.optional(Field::number)?,
            "animation_loop" => self.animation_loop = field.optional(Field::get)?,
            "label" => self.label = field.optional(Field::name)?,
            _ => return field.unknown(more.iter().copied().chain(KEYS)),
        }
        Ok(())
    }

    /// Nothing for a key that a look does not have.
    pub fn get(&self, lua: &Lua, key: &str) -> Option<mlua::Result<Value>> {
        Some(match key {
            "color" => self.color.map(hex).into_lua(lua),
            "rotation" => self.rotation.map(kumpu_sim::rotation_to_lua).map(vector).into_lua(lua),
            "scale" => self.scale.map(vector).into_lua(lua),
            "visible" => self.visible.into_lua(lua),
            "model" => self.model.as_deref().into_lua(lua),
            "animation" => self.animation.as_deref().into_lua(lua),
            "animation_speed" => self.animation_speed.into_lua(lua),
            "animation_loop" => self.animation_loop.into_lua(lua),
            "label" => self.label.as_deref().into_lua(lua),
            _ => return None,
        })
    }

    /// `otherwise` is the clip to play if this look names none.
    pub fn animation(&self, otherwise: Option<&Arc<str>>) -> Option<Animation> {
        Some(Animation {
            name: self.animation.as_ref().or(otherwise)?.clone(),
            speed: self.animation_speed.unwrap_or(1.0),
            looped: self.animation_loop.unwrap_or(true),
        })
    }
}

pub fn hex(Color(parts): Color) -> String {
    kumpu_sim::color_to_text(parts)
}

#[derive(Clone, Default)]
pub struct Visual {
    pub look: Look,
    pub offset: Option<Vec3>,
    rolled_to: Option<Vec3>,
}

impl Visual {
    pub fn roll(&mut self, position: Vec3, radius: f32) {
        let moved = position - self.rolled_to.replace(position).unwrap_or(position);
        let turn = Quat::from_scaled_axis(Vec3::Y.cross(moved) / radius);
        self.look.rotation = Some((turn * self.look.rotation.unwrap_or_default()).normalize());
    }
}
