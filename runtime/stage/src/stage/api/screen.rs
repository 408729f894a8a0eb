//! `game.screen`.

use std::rc::Rc;

use mlua::{IntoLua, MetaMethod, UserData, UserDataMethods, Value};

use super::{no_field, not_writable};
use crate::read::{Field, raise};
use crate::stage::controls::Device;
use crate::stage::look::hex;
use crate::stage::set::Set;

const KEYS: &[&str] =
    &["width", "height", "portrait", "device", "capture_mouse", "chat_button", "sky"];

pub struct Screen(pub Rc<Set>);

impl UserData for Screen {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, Self(set), key: String| {
            let size = set.camera.borrow().screen;
            match key.as_str() {
                "width" => size.x.into_lua(lua),
                "height" => size.y.into_lua(lua),
                "portrait" => (size.y > size.x).into_lua(lua),
                "device" => match set.controls.borrow().device {
                    Device::Mouse => "mouse".into_lua(lua),
                    Device::Touch => "touch".into_lua(lua),
                    Device::Pad => "pad".into_lua(lua),
                },
                "capture_mouse" => set.capture_mouse.get().into_lua(lua),
                "chat_button" => (!set.hide_chat_button.get()).into_lua(lua),
                "sky" => set.sky.get().map(hex).into_lua(lua),
                key => no_field("screen", key, KEYS),
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, this, (key, value): (String, Value)| {
            let field = Field::new("screen", &key, &value);
            raise(match field.key {
                "capture_mouse" => field.get::<bool>().map(|on| this.0.capture_mouse.set(on)),
                "chat_button" => field.get::<bool>().map(|on| this.0.hide_chat_button.set(!on)),
                "sky" => field.optional(Field::color).map(|color| this.0.sky.set(color)),
                _ => not_writable(field, KEYS),
            })
        });
    }
}
