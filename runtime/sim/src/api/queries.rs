//! What any script may ask about the world.

use std::rc::Rc;
use std::sync::Arc;

use glamx::{Pose3, Vec3};
use mlua::Lua;
use rapier3d::prelude::SharedShape;

use super::args::{Args, Given, Layers};
use super::game_method;
use crate::bridge::Bridge;
use crate::solid::{build_shape, check_size};
use crate::state::Filter;
use crate::{EntityId, Hit, PlayerId, Primitive, State, Value, fail, limits, rotation_from_lua};

type Query = fn(&Bridge, &State, Args) -> mlua::Result<mlua::Value>;

pub(super) fn install(lua: &Lua, bridge: &Rc<Bridge>) -> mlua::Result<()> {
    let queries: [(_, Query); 6] = [
        ("game:find", find),
        ("game:tagged", tagged),
        ("game:raycast", raycast),
        ("game:shapecast", shapecast),
        ("game:overlap", overlap),
        ("game:route", route),
    ];
    for (name, query) in queries {
        let seen = bridge.clone();
        game_method(lua, bridge, name, move |_, args| {
            seen.read(|state| query(&seen, state, args))
        })?;
    }
    Ok(())
}

pub(crate) fn vector(v: Vec3) -> mlua::Vector {
    mlua::Vector::new(v.x, v.y, v.z)
}

fn is_alive(state: &State, id: EntityId) -> bool {
    state.entities.get(id).is_some_and(|entity| entity.alive)
}

fn find(bridge: &Bridge, state: &State, mut args: Args) -> mlua::Result<mlua::Value> {
    let name: Arc<str> = args.next("name")?;
    let found = state.entities.named(&name).iter().copied().find(|&id| is_alive(state, id));
    bridge.one_to_lua(args.lua, &found.map_or(Value::Nil, Value::Entity))
}

fn tagged(bridge: &Bridge, state: &State, mut args: Args) -> mlua::Result<mlua::Value> {
    let tag: Arc<str> = args.next("tag")?;
    let found: Vec<_> =
        state.entities.tagged(&tag).iter().copied().filter(|&id| is_alive(state, id)).collect();
    bridge.entities_to_lua(args.lua, &found).map(mlua::Value::Table)
}

fn raycast(bridge: &Bridge, state: &State, mut args: Args) -> mlua::Result<mlua::Value> {
    let (from, direction) = (args.next("from")?, args.next("direction")?);
    let (reach, (filter, seen_by)) = (reach(&mut args)?, filter(&mut args)?);
    let hit = state.as_seen_by(seen_by, |state| state.raycast_with(from, direction, reach, filter));
    hit_to_lua(args.lua, bridge, hit)
}

fn shapecast(bridge: &Bridge, state: &State, mut args: Args) -> mlua::Result<mlua::Value> {
    let (probe, direction) = (probe(&mut args)?, args.next("direction")?);
    let (reach, (filter, seen_by)) = (reach(&mut args)?, filter(&mut args)?);
    let hit = state.as_seen_by(seen_by, |state| state.shapecast(&probe, direction, reach, filter));
    hit_to_lua(args.lua, bridge, hit)
}

fn overlap(bridge: &Bridge, state: &State, mut args: Args) -> mlua::Result<mlua::Value> {
    let (probe, (filter, seen_by)) = (probe(&mut args)?, filter(&mut args)?);
    let found = state.as_seen_by(seen_by, |state| state.overlap(&probe, filter));
    bridge.entities_to_lua(args.lua, &found).map(mlua::Value::Table)
}

fn route(_: &Bridge, state: &State, mut args: Args) -> mlua::Result<mlua::Value> {
    let (from, to) = (args.next("from")?, args.next("to")?);
    let walker = Given::new(args.next("walker")?, args.name, &["radius", "height", "step"])?;
    let mut size = [0.0; 3];
    for (part, (key, default)) in
        size.iter_mut().zip([("radius", 0.4), ("height", 1.8), ("step", 0.35)])
    {
        *part = walker.get(key)?.unwrap_or(default);
        if !(0.01..=100.0).contains(part) {
            return fail(format!(
                "game:route: {key}: expected a number from 0.01 to 100, got {part}"
            ));
        }
    }
    args.lua.pack(
        state.route(from, to, size).map(|points| Vec::from_iter(points.into_iter().map(vector))),
    )
}

/// `math.huge` is as good as any long reach.
fn reach(args: &mut Args) -> mlua::Result<f32> {
    if let Some(mlua::Value::Number(reach)) =
        args.rest.front_mut().filter(|v| v.as_number() > Some(0.0))
    {
        *reach = reach.min(f64::from(limits::EXTENT));
    }
    args.next("reach").map(|reach: f32| reach.max(0.0))
}

fn filter(args: &mut Args) -> mlua::Result<(Filter, Option<PlayerId>)> {
    let given =
        Given::new(args.next("filter")?, args.name, &["ignore", "hits", "sensors", "seen_by"])?;
    let filter = Filter {
        ignore: given.get("ignore")?,
        hits: given.get("hits")?.map_or(u32::MAX, |Layers(layers)| layers),
        sensors: given.get("sensors")?.unwrap_or(false),
        ..Filter::default()
    };
    Ok((filter, given.get("seen_by")?))
}

fn probe(args: &mut Args) -> mlua::Result<(Pose3, SharedShape)> {
    let table = mlua::Value::Table(args.next("probe")?);
    let given = Given::new(table, args.name, &["shape", "size", "position", "rotation"])?;
    let (shape, size): (Primitive, _) = (given.need("shape")?, given.need("size")?);
    let shape = check_size(size).and_then(|()| build_shape(&shape.shape(size))).or_else(fail)?;
    let rotation = rotation_from_lua(given.get("rotation")?.unwrap_or_default());
    Ok((Pose3::from_parts(given.need("position")?, rotation), shape))
}

fn hit_to_lua(lua: &Lua, bridge: &Bridge, hit: Option<Hit>) -> mlua::Result<mlua::Value> {
    let Some(Hit { entity, position, normal, distance }) = hit else { return Ok(mlua::Nil) };
    let fields = [
        (c"entity", Value::Entity(entity)),
        (c"position", Value::Vector(position)),
        (c"normal", Value::Vector(normal)),
        (c"distance", Value::Number(distance.into())),
    ];
    bridge.fields_to_lua(lua, &fields)
}
