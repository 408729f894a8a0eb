//! `controls`.

use std::rc::Rc;

use kumpu_frame::Vec2;
use mlua::{IntoLua, Lua, MetaMethod, Table, UserData, UserDataMethods, Value};

use super::{no_field, not_writable, object_method};
use crate::read::{Field, raise, vector};
use crate::stage::controls::{Controls as State, Touch};
use crate::stage::set::Set;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "move", "look", "swipe", "drag", "tap", "pointer", "touches", "wheel", "held", "pressed",
    "released",
];

pub struct Controls(pub Rc<Set>);

impl UserData for Controls {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        ask(methods, "controls:held", State::held);
        ask(methods, "controls:pressed", State::pressed);
        ask(methods, "controls:released", State::released);
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: String| {
            let (controls, camera) = (this.0.controls.borrow(), this.0.camera.borrow());
            let on_ground = |stroke| vector(camera.along_ground(stroke));
            match key.as_str() {
                "move" => Ok(vector(camera.on_ground(controls.tilt()))),
                "look" => Ok(flat(controls.look)),
                "swipe" => controls.swipe().map(on_ground).into_lua(lua),
                "drag" => {
                    controls.touches.iter().find_map(Touch::stroke).map(on_ground).into_lua(lua)
                }
                "tap" => controls.tap().map(flat).into_lua(lua),
                "pointer" => Ok(flat(controls.pointer)),
                "wheel" => controls.wheel.into_lua(lua),
                "touches" => {
                    let touches = controls.touches.iter().map(|it| touch(lua, it));
                    touches.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)
                }
                key => no_field("controls", key, KEYS),
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, _, (key, value): (String, Value)| {
            raise(not_writable(Field::new("controls", &key, &value), KEYS))
        });
    }
}

fn ask(
    methods: &mut impl UserDataMethods<Controls>,
    method: &'static str,
    question: fn(&State, &str) -> bool,
) {
    object_method(methods, method, move |Controls(set), args| {
        // Every name is checked, so that a misspelt one does not hide behind one that is down.
        (0..args.values.len().max(1)).try_fold(false, |any, index| {
            Ok(any | question(&set.controls.borrow(), args.get(index, "key").button()?))
        })
    });
}

fn touch(lua: &Lua, touch: &Touch) -> mlua::Result<Table> {
    let id = Value::Number(touch.id as f64);
    lua.create_table_from([
        ("id", id),
        ("position", flat(touch.position)),
        ("start", flat(touch.start)),
    ])
}

fn flat(point: Vec2) -> Value {
    vector(point.extend(0.0))
}
