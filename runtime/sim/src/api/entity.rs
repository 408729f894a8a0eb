//! An entity's methods, and the fields that seldom change.

use std::rc::Rc;
use std::sync::Arc;

use glamx::{Pose3, Vec3};
use kumpu_level::BodyKind;
use kumpu_pack::Version;
use mlua::Lua;

use super::args::{Args, Color, Name, arg, key_name};
use super::method;
use crate::bridge::Bridge;
use crate::world::World;
use crate::{Entities, EntityId, Traits, fail, rotation_from_lua};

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
    let (get, world) =
        (lua.create_function(|_, key| unknown::<()>(&key_name(&key)))?, world.cloned());
    let set =
        lua.create_function(move |_, (id, key, value): (EntityId, mlua::Value, mlua::Value)| {
            let key = key_name(&key);
            match &world {
                Some(world) => set(world, id, &key, value),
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

fn set(world: &World, id: EntityId, key: &str, value: mlua::Value) -> mlua::Result<()> {
    if READ_ONLY.contains(&key) {
        return fail(format!("entity.{key} is read-only"));
    }
    let entities = &mut world.state.borrow_mut().entities;
    let Some(at) = entities.position(id) else { return fail("the entity is gone") };
    if MOTION.contains(&key) {
        // The bridge makes every such write that is right.
        return arg::<Vec3>(value, format_args!("entity.{key}")).map(drop);
    }
    let mut traits = Traits::clone(&entities.as_slice()[at].traits);
    set_trait(&world.library.version, &mut traits, key, value, "entity.")?;
    if key == "parent" {
        check_parent(entities, Some(id), traits.parent)?;
    }
    if traits != *entities.as_slice()[at].traits {
        entities.set_traits(at, traits);
    }
    Ok(())
}

pub(super) fn set_trait(
    version: &Version,
    traits: &mut Traits,
    key: &str,
    value: mlua::Value,
    prefix: &str,
) -> mlua::Result<()> {
    let what = format_args!("{prefix}{key}");
    let text = |value| arg::<Option<Name>>(value, what).map(|name| name.map(|name| name.0));
    match key {
        "name" => traits.name = text(value)?.unwrap_or_default(),
        "tag" => traits.tag = text(value)?.unwrap_or_default(),
        "owner" => traits.owner = arg(value, what)?,
        "parent" => traits.parent = arg(value, what)?,
        "color" => traits.color = arg::<Option<Color>>(value, what)?.map(|color| color.0),
        "scale" => traits.scale = arg(value, what)?,
        "visible" => traits.visible = arg(value, what)?,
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

fn push(
    world: &World,
    _: EntityId,
    at: usize,
    mut args: Args,
) -> mlua::Result<Option<mlua::Vector>> {
    let (impulse, point) = (args.next("impulse")?, args.next("at")?);
    world.state.borrow_mut().entities.shove(at, impulse, point, Vec3::ZERO);
    Ok(None)
}

fn twist(
    world: &World,
    _: EntityId,
    at: usize,
    mut args: Args,
) -> mlua::Result<Option<mlua::Vector>> {
    let turn = args.next("impulse")?;
    world.state.borrow_mut().entities.shove(at, Vec3::ZERO, None, turn);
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
