//! `game.camera`.

use std::rc::Rc;

use kumpu_frame::Vec3;
use mlua::{IntoLua, IntoLuaMulti, MetaMethod, UserData, UserDataMethods, Value};

use super::{Args, no_field, not_writable, object_method};
use crate::read::{Field, Read, raise, vector};
use crate::stage::camera::Camera as Lens;
use crate::stage::set::Set;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "position", "yaw", "pitch", "fov", "forward", "look_down_at", "follow", "first_person",
    "look_at", "turn", "shake", "to_screen", "to_ground", "ray",
];
/// How far a following camera stays from the wall behind it.
const WALL_GAP: f32 = 0.3;

pub struct Camera(pub Rc<Set>);

impl UserData for Camera {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        method(methods, "camera:look_down_at", |camera, _, args| {
            let (point, height) = (point(&args)?, args.get(1, "height").within(0.1..=1e6)?);
            pitch(camera).look_down_at(point, height);
            Ok(())
        });
        method(methods, "camera:follow", |camera, set, args| {
            let (point, distance) = (point(&args)?, args.get(1, "distance").within(0.0..=1e6)?);
            let back = -pitch(camera).forward();
            let wall = set.sight().state.borrow().raycast_static(point, back, distance + WALL_GAP);
            let distance = wall.map_or(distance, |hit| (hit.distance - WALL_GAP).max(0.0));
            camera.position = point + back * distance;
            Ok(())
        });
        method(methods, "camera:first_person", |camera, _, args| {
            let eye = args.get(0, "eye").vector()?;
            if !camera.pitched {
                camera.pitch = 0.0;
            }
            pitch(camera).position = eye;
            Ok(())
        });
        method(methods, "camera:look_at", |camera, _, args| {
            let (point, from) = (point(&args)?, args.get(1, "from").vector()?);
            pitch(camera).look_at(point, from);
            Ok(())
        });
        method(methods, "camera:turn", |camera, _, args| {
            place(camera).turn(args.get(0, "by").vector()?.truncate());
            Ok(())
        });
        method(methods, "camera:shake", |camera, _, args| {
            camera.shake = camera.shake.max(args.get(0, "metres").within(0.0..=100.0)?);
            Ok(())
        });
        method(methods, "camera:to_screen", |camera, _, args| {
            let offset = camera.offset_of(point(&args)?);
            Ok(offset.map(|offset| vector((offset + camera.screen / 2.0).extend(0.0))))
        });
        method(methods, "camera:to_ground", |camera, _, args| {
            let y = args.get(1, "y").optional(Field::number)?.unwrap_or(0.0);
            Ok(camera.to_ground(point(&args)?.truncate(), y).map(vector))
        });
        method(methods, "camera:ray", |camera, _, args| {
            Ok(vector(camera.ray(point(&args)?.truncate())))
        });

        methods.add_meta_method(MetaMethod::Index, |lua, this, key: String| {
            let camera = this.0.camera.borrow();
            match key.as_str() {
                "position" => Ok(vector(camera.position)),
                "forward" => Ok(vector(camera.forward())),
                "yaw" => camera.yaw.into_lua(lua),
                "pitch" => camera.pitch.into_lua(lua),
                "fov" => camera.fov.into_lua(lua),
                key => no_field("camera", key, KEYS),
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, this, (key, value): (String, Value)| {
            raise(write(&mut this.0.camera.borrow_mut(), Field::new("camera", &key, &value)))
        });
    }
}

fn write(camera: &mut Lens, field: Field) -> Read<()> {
    match field.key {
        "position" => place(camera).position = field.vector()?,
        "yaw" => place(camera).yaw = field.number()?,
        "pitch" => pitch(camera).pitch = field.number()?,
        "fov" => camera.fov = field.within(0.02..=2.8)?,
        _ => return not_writable(field, KEYS),
    }
    Ok(())
}

fn place(camera: &mut Lens) -> &mut Lens {
    camera.placed = true;
    camera
}

fn pitch(camera: &mut Lens) -> &mut Lens {
    camera.pitched = true;
    place(camera)
}

fn point(args: &Args) -> Read<Vec3> {
    args.get(0, "point").vector()
}

fn method<R: IntoLuaMulti>(
    methods: &mut impl UserDataMethods<Camera>,
    method: &'static str,
    run: impl Fn(&mut Lens, &Set, Args) -> Read<R> + 'static,
) {
    object_method(methods, method, move |Camera(set), args| {
        run(&mut set.camera.borrow_mut(), set, args)
    });
}
