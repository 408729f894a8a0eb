//! The options of `game:spawn`.

use std::sync::Arc;

use glamx::{Pose3, Vec3};
use mlua::Table;

use super::args::{Args, Axes, Given, Kind, Layers};
use super::entity::{TRAITS, check_parent, set_trait};
use crate::bridge::loose;
use crate::vm::resolve;
use crate::world::{Plan, World};
use crate::{BodyOptions, Motion, Source, Traits, Value, fail, limits, rotation_from_lua};

#[rustfmt::skip]
const OPTIONS: [&str; 33] = [
    "position", "shape", "size", "prefab", "body", "rotation", "velocity", "angular_velocity",
    "mass", "friction", "restitution", "damping", "angular_damping", "gravity", "lock_position",
    "lock_rotation", "sensor", "fast", "layers", "hits", "behaviour", "props", "state",
    "name", "tag", "owner", "parent", "color", "scale", "visible", "label", "model", "animation",
];

pub(super) fn spawn(world: &World, mut args: Args) -> mlua::Result<mlua::Value> {
    let (lua, version) = (args.lua, &world.library.version);
    let given =
        Given::new(mlua::Value::Table(args.next::<Table>("options")?), args.name, &OPTIONS)?;
    let refuse = |cause: String| mlua::Error::runtime(format!("game:spawn: {cause}"));

    let prefab = given.get::<Arc<str>>("prefab")?.map(|path| world.library.scene(&path));
    let prefab = prefab.transpose().map_err(refuse)?;
    let mut plan = match (&prefab, given.get("shape")?, given.get("size")?) {
        (Some(scene), None, None) => Plan::of_node(scene, scene.root()),
        (None, Some(shape), size) => {
            let source = Source::Shape { shape, size: size.unwrap_or(Vec3::ONE) };
            Plan::new(Traits { source, ..Traits::default() })
        }
        (None, None, None) => Plan::new(Traits::default()),
        (Some(_), Some(_), _) => return fail("game:spawn: give `prefab` or `shape`, not both"),
        (_, None, Some(_)) => return fail("game:spawn: `size` needs a `shape`"),
    };

    plan.traits.body = body_options(&given)?;
    let has_collider = plan
        .authored
        .map_or(plan.traits.source != Source::Nothing, |(_, root)| root.body.is_some());
    if plan.traits.body.kind.flatten().is_some() && !has_collider {
        return fail(
            "game:spawn: `body` needs a `shape`, or a `prefab` whose root is a rigid body",
        );
    }
    for key in TRAITS {
        if let Some(value) = given.get(key)? {
            set_trait(version, &mut plan.traits, key, value, "game:spawn: ")?;
        }
    }
    check_parent(&world.state.borrow().entities, None, plan.traits.parent)?;
    if let Some(name) = given.get::<Arc<str>>("behaviour")? {
        let path: Arc<str> = resolve(version, &name).map_err(refuse)?.into();
        if plan.traits.behaviour.as_ref() != Some(&path) {
            plan.authored = None;
        }
        plan.traits.behaviour = Some(path);
    }
    for (key, values) in [("props", &mut plan.props), ("state", &mut plan.state)] {
        if let Some(table) = given.get::<Table>(key)? {
            if plan.traits.behaviour.is_none() {
                return fail(format!("game:spawn: `{key}` needs a `behaviour` that declares it"));
            }
            *values = loose(
                lua,
                mlua::Value::Table(table),
                format_args!("game:spawn: {key}"),
                limits::FIELD,
            )?;
        }
    }

    let authored = plan.motion;
    let rotation = given.get("rotation")?.map_or(authored.rotation, rotation_from_lua);
    plan.motion = Motion {
        velocity: given.get("velocity")?.unwrap_or(authored.velocity),
        angular_velocity: given.get("angular_velocity")?.unwrap_or(authored.angular_velocity),
        ..Motion::at(Pose3::from_parts(
            given.get("position")?.unwrap_or(authored.position),
            rotation,
        ))
    };
    let id = world.spawn(lua, plan, prefab.as_deref())?;
    world.bridge.one_to_lua(lua, &Value::Entity(id))
}

fn body_options(given: &Given) -> mlua::Result<BodyOptions> {
    Ok(BodyOptions {
        kind: given.get("body")?.map(|Kind(kind)| kind),
        mass: given.get("mass")?,
        friction: given.get("friction")?,
        restitution: given.get("restitution")?,
        damping: given.get("damping")?,
        angular_damping: given.get("angular_damping")?,
        gravity: given.get("gravity")?,
        lock_position: given.get("lock_position")?.map(|Axes(axes)| axes),
        lock_rotation: given.get("lock_rotation")?.map(|Axes(axes)| axes),
        sensor: given.get("sensor")?,
        fast: given.get("fast")?,
        layers: given.get("layers")?.map(|Layers(layers)| layers),
        hits: given.get("hits")?.map(|Layers(layers)| layers),
    })
}
