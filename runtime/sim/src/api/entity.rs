//! An entity's methods, and the fields that seldom change.

use std::rc::Rc;
use std::sync::Arc;

use glamx::{Pose3, Vec3};
use kumpu_level::BodyKind;
use kumpu_pack::Version;
use mlua::{IntoLua, Lua};

use super::args::{Args, Color, Name, arg, color_to_text, key_name};
use super::method;
use crate::bridge::Bridge;
use crate::world::World;
use crate::{Entities, EntityId, Traits, Value, fail, rotation_from_lua};

/// The fields that [`set_trait`] takes, which are also options of `game:spawn`.
pub(super) const TRAITS: [&str; 10] =
    ["name", "tag", "owner", "parent", "color", "scale", "visible", "label", "model", "animation"];
const MOTION: [&str; 5] = ["position", "rotation", "forward", "velocity", "angular_velocity"];
const READ_ONLY: [&str; 7] = ["id", "children", "mass", "grounded", "alive", "state", "props"];
const ONLY_RULES: &str =
    "only rules and behaviours change an entity. A view has game:visual(entity).";

type Method = fn(&World, EntityId, usize, Args) -> mlua::Result<Option<mlua::Vector>>;
const METHODS: [(&str, Method); 5] = [
    ("entity:push", push),
    ("entity:twist", twist),
    ("entity:teleport", teleport),
    ("entity:move", walk),
    ("entity:destroy", |world, id, _, args| world.destroy(args.lua, id).map(|()| None)),
];

pub(super) fn install(
    lua: &Lua,
    bridge: &Rc<Bridge>,
    world: Option<&Rc<World>>,
) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    for (name, run) in METHODS {
        let world = world.cloned();
        method(lua, &methods, name, move |_, mut args| {
            let Some(world) = &world else { return fail(format!("{name}: {ONLY_RULES}")) };
            let id = args.next("self (call it with a colon)")?;
            let at = world.state.borrow().entities.position(id);
            at.map_or_else(
                || fail(format!("{name}: the entity is gone")),
                |at| run(world, id, at, args),
            )
        })?;
    }
    let (bridge_of_get, world) = (bridge.clone(), world.cloned());
    let get = lua.create_function(move |lua, (id, key): (EntityId, mlua::Value)| {
        get(lua, &bridge_of_get, id, &key_name(lua, &key))
    })?;
    let set =
        lua.create_function(move |lua, (id, key, value): (EntityId, mlua::Value, mlua::Value)| {
            let key = key_name(lua, &key);
            match &world {
                Some(world) => set(lua, world, id, &key, value),
                None => fail(format!("entity.{key}: {ONLY_RULES}")),
            }
        })?;
    bridge.define_entities(lua, methods, get, set)
}

fn unknown<T>(key: &str) -> mlua::Result<T> {
    let methods = METHODS.iter().map(|(name, _)| &name["entity:".len()..]);
    let hint =
        kumpu_pack::suggest(key, TRAITS.into_iter().chain(MOTION).chain(READ_ONLY).chain(methods));
    fail(format!("entity has no field '{key}'.{hint} Its own data goes in its behaviour's state."))
}

fn get(lua: &Lua, bridge: &Bridge, id: EntityId, key: &str) -> mlua::Result<mlua::Value> {
    let state = bridge.state();
    let state = state.borrow();
    let Some(entity) = state.entities.get_named(id) else {
        return match key {
            "id" => id.0.into_lua(lua),
            "alive" => false.into_lua(lua),
            _ if TRAITS.contains(&key) || READ_ONLY.contains(&key) => Ok(mlua::Nil),
            _ => unknown(key),
        };
    };
    let traits = &entity.traits;
    let value = |value: Option<Value>| bridge.one_to_lua(lua, &value.unwrap_or_default());
    match key {
        "id" => id.0.into_lua(lua),
        "name" => (*traits.name).into_lua(lua),
        "tag" => (*traits.tag).into_lua(lua),
        "owner" => value(traits.owner.map(Value::Player)),
        "parent" => value(traits.parent.map(Value::Entity)),
        "color" => traits.color.map(color_to_text).into_lua(lua),
        "scale" => value(Some(Value::Vector(traits.scale))),
        "visible" => traits.visible.into_lua(lua),
        "label" => traits.label.as_deref().into_lua(lua),
        "model" => traits.model.as_deref().into_lua(lua),
        "animation" => traits.animation.as_deref().into_lua(lua),
        "children" => {
            bridge.entities_to_lua(lua, &Vec::from_iter(state.entities.children(id)))?.into_lua(lua)
        }
        "mass" => entity.solid.as_ref().map_or(0.0, |solid| solid.mass.mass()).into_lua(lua),
        "grounded" => entity.grounded.into_lua(lua),
        "alive" => entity.alive.into_lua(lua),
        _ => unknown(key),
    }
}

fn set(lua: &Lua, world: &World, id: EntityId, key: &str, value: mlua::Value) -> mlua::Result<()> {
    if READ_ONLY.contains(&key) {
        return fail(format!("entity.{key} is read-only"));
    }
    let entities = &mut world.state.borrow_mut().entities;
    let Some(at) = entities.position(id) else { return fail("the entity is gone") };
    let mut traits = Traits::clone(&entities.as_slice()[at].traits);
    set_trait(lua, &world.library.version, &mut traits, key, value, "entity.")?;
    if key == "parent" {
        check_parent(entities, Some(id), traits.parent)?;
    }
    if traits != *entities.as_slice()[at].traits {
        entities.set_traits(at, traits);
    }
    Ok(())
}

pub(super) fn set_trait(
    lua: &Lua,
    version: &Version,
    traits: &mut Traits,
    key: &str,
    value: mlua::Value,
    prefix: &str,
) -> mlua::Result<()> {
    let what = format_args!("{prefix}{key}");
    let text = |value| arg::<Option<Name>>(lua, value, what).map(|name| name.map(|name| name.0));
    match key {
        "name" => traits.name = text(value)?.unwrap_or_default(),
        "tag" => traits.tag = text(value)?.unwrap_or_default(),
        "owner" => traits.owner = arg(lua, value, what)?,
        "parent" => traits.parent = arg(lua, value, what)?,
        "color" => traits.color = arg::<Option<Color>>(lua, value, what)?.map(|color| color.0),
        "scale" => traits.scale = arg(lua, value, what)?,
        "visible" => traits.visible = arg(lua, value, what)?,
        "label" => traits.label = text(value)?,
        "animation" => traits.animation = text(value)?,
        "model" => {
            let model: Option<Arc<str>> = text(value)?;
            if let Some(Err(cause)) = model.as_ref().map(|path| version.need(path)) {
                return fail(format!("{what}: {cause}"));
            }
            if let Some(path) = model.as_ref().filter(|path| !is_model(path)) {
                return fail(format!("{what}: expected a .glb, .gltf or .rgs file, got '{path}'"));
            }
            traits.model = model;
        }
        _ => return unknown(key),
    }
    Ok(())
}

fn is_model(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    ["glb", "gltf", "rgs"].iter().any(|known| known.eq_ignore_ascii_case(extension))
}

pub(super) fn check_parent(
    entities: &Entities,
    child: Option<EntityId>,
    parent: Option<EntityId>,
) -> mlua::Result<()> {
    if parent.is_some_and(|id| !entities.get(id).is_some_and(|parent| parent.alive)) {
        return fail("parent: that entity has been destroyed");
    }
    let parent = parent.filter(|_| child.is_some()).and_then(|id| entities.get(id));
    if parent.is_some_and(|parent| entities.lineage(parent).any(|above| Some(above.id) == child)) {
        return fail("parent: an entity cannot be inside itself");
    }
    Ok(())
}

fn need_body(world: &World, at: usize, kind: BodyKind, args: &Args) -> mlua::Result<()> {
    let name = |kind: Option<BodyKind>| {
        kind.map_or("none".into(), |kind| format!("{kind:?}").to_lowercase())
    };
    match world.state.borrow().entities.as_slice()[at].kind() {
        has if has == Some(kind) => Ok(()),
        has => fail(format!(
            "{}: expected a \"{}\" body, got \"{}\"",
            args.name,
            name(Some(kind)),
            name(has)
        )),
    }
}

fn shove(world: &World, at: usize, impulse: Vec3, point: Option<Vec3>, turn: Vec3) {
    let entities = &mut world.state.borrow_mut().entities;
    // An idle player pushes by zero every tick, and must not keep their body awake.
    if entities.as_slice()[at].kind() == Some(BodyKind::Dynamic)
        && (impulse, turn) != (Vec3::ZERO, Vec3::ZERO)
    {
        let entity = entities.edit(at);
        entity.solid.iter().for_each(|solid| solid.push(&mut entity.motion, impulse, point, turn));
    }
}

fn push(
    world: &World,
    _: EntityId,
    at: usize,
    mut args: Args,
) -> mlua::Result<Option<mlua::Vector>> {
    shove(world, at, args.next("impulse")?, args.next("at")?, Vec3::ZERO);
    Ok(None)
}

fn twist(
    world: &World,
    _: EntityId,
    at: usize,
    mut args: Args,
) -> mlua::Result<Option<mlua::Vector>> {
    shove(world, at, Vec3::ZERO, None, args.next("impulse")?);
    Ok(None)
}

fn teleport(
    world: &World,
    _: EntityId,
    at: usize,
    mut args: Args,
) -> mlua::Result<Option<mlua::Vector>> {
    let (position, angles): (Vec3, Option<Vec3>) = (args.next("position")?, args.next("rotation")?);
    let entities = &mut world.state.borrow_mut().entities;
    let rotation = angles.map_or(entities.as_slice()[at].motion.rotation, rotation_from_lua);
    entities.teleport(at, Pose3::from_parts(position, rotation));
    Ok(None)
}

fn walk(
    world: &World,
    _: EntityId,
    at: usize,
    mut args: Args,
) -> mlua::Result<Option<mlua::Vector>> {
    need_body(world, at, BodyKind::Character, &args)?;
    let (delta, entities) = (args.next("delta")?, &mut world.state.borrow_mut().entities);
    let moved = world.physics.borrow_mut().walk(entities, at, delta, world.dt as f32);
    Ok(Some(super::queries::vector(moved)))
}
