//! Makes entities, one at a time or a scene's worth.

use std::sync::Arc;

use glamx::Pose3;
use kumpu_level::{Node, NodeId};
use mlua::Lua;
use rustc_hash::FxHashMap;

use super::{Handler, World, resolve_props};
use crate::library::Scene;
use crate::schema::Range;
use crate::{Entity, EntityId, Motion, Script, Source, Traits, Type, Value, fail, limits};

/// The entity of each node in one instance of a scene.
pub(crate) type Cast = FxHashMap<NodeId, EntityId>;

/// An entity that is yet to be made.
pub(crate) struct Plan<'a> {
    pub traits: Traits,
    pub motion: Motion,
    /// The scene and node whose props it takes.
    pub authored: Option<(&'a Scene, &'a Node)>,
    /// Loose tables on top of those and the defaults, or nil.
    pub props: Value,
    pub state: Value,
}

impl<'a> Plan<'a> {
    pub fn new(traits: Traits) -> Self {
        Self {
            traits,
            motion: Motion::default(),
            authored: None,
            props: Value::Nil,
            state: Value::Nil,
        }
    }

    pub fn of_node(scene: &'a Scene, node: &'a Node) -> Self {
        let traits = Traits {
            source: Source::Node { scene: scene.path.clone(), node: node.id },
            name: node.name.as_str().into(),
            tag: node.tag.as_str().into(),
            visible: node.visible,
            behaviour: node.behaviour.as_ref().map(|behaviour| behaviour.script.as_str().into()),
            ..Traits::default()
        };
        let mut motion = Motion::at(node.pose);
        if let Some(body) = &node.body {
            (motion.velocity, motion.angular_velocity) = (body.velocity, body.angular_velocity);
        }
        Self { motion, authored: Some((scene, node)), ..Self::new(traits) }
    }

    /// A node of an instance whose space is `origin` and whose root is `root`.
    pub fn of_part(
        scene: &'a Scene,
        node: &'a Node,
        origin: Pose3,
        root: &Traits,
        cast: &Cast,
    ) -> Self {
        let mut plan = Self::of_node(scene, node);
        plan.motion.set_pose(origin * node.pose);
        plan.traits.instance = cast.get(&scene.root().id).copied();
        plan.traits.parent = scene.parent(node).and_then(|parent| cast.get(&parent.id)).copied();
        plan.traits.owner = root.owner;
        plan
    }
}

impl World {
    /// Spawns `root`, with the rest of `prefab` around it. Either all of it appears or none does.
    pub fn spawn(&self, lua: &Lua, root: Plan, prefab: Option<&Scene>) -> mlua::Result<EntityId> {
        let first = self.ledger.borrow().last_entity + 1;
        let nodes = prefab.map_or(&[][..], |scene| &scene.level.nodes);
        let cast: Cast =
            nodes.iter().zip(first..).map(|(node, id)| (node.id, EntityId(id))).collect();
        let mut plans = Vec::with_capacity(nodes.len().max(1));
        if let Some(scene) = prefab {
            let origin = root.motion.pose() * scene.root().pose.inverse();
            plans.extend(
                nodes[1..]
                    .iter()
                    .map(|node| Plan::of_part(scene, node, origin, &root.traits, &cast)),
            );
        }
        plans.insert(0, root);
        self.spawn_all(lua, plans, &cast).map(|()| EntityId(first))
    }

    /// The entities get the next ids, in order.
    pub(super) fn spawn_all(&self, lua: &Lua, plans: Vec<Plan>, cast: &Cast) -> mlua::Result<()> {
        let first = self.ledger.borrow().last_entity + 1;
        if self.state.borrow().entities.len() + plans.len() > limits::ENTITIES {
            return fail(format!(
                "a match may have {} entities, and this is one more",
                limits::ENTITIES
            ));
        }
        let last_id = if self.predicting.get() { u32::MAX } else { crate::PREDICTED_IDS };
        let Some(end) = first.checked_add(plans.len() as u32).filter(|&end| end <= last_id) else {
            return fail("this match has used up its entity ids");
        };
        let build = |(plan, id)| self.build(lua, plan, EntityId(id), cast);
        let entities: Vec<_> =
            plans.into_iter().zip(first..).map(build).collect::<Result<_, _>>()?;
        if self.ledger.borrow().last_entity + 1 != first {
            return fail("a behaviour script cannot spawn while it loads. Do that in its `spawn`.");
        }
        self.ledger.borrow_mut().last_entity = end - 1;
        for mut entity in entities {
            let mut state = self.state.borrow_mut();
            if let Some(player) = self.actor.get().and_then(|id| state.player_mut(id)) {
                Arc::make_mut(&mut entity.traits).birth = Some((player.who.id, player.spawned));
                player.spawned = player.spawned.wrapping_add(1);
            }
            state.entities.push(entity);
        }
        (first..end).try_for_each(|id| self.greet(lua, EntityId(id)))
    }

    /// Runs an entity's `spawn` handler.
    pub(super) fn greet(&self, lua: &Lua, id: EntityId) -> mlua::Result<()> {
        self.as_behaviour(id, || self.notify(lua, id, Handler::Spawn, ()))
    }

    fn build(&self, lua: &Lua, plan: Plan, id: EntityId, cast: &Cast) -> mlua::Result<Entity> {
        let mut entity = Entity::new(id, Arc::new(plan.traits), plan.motion);
        entity.solid = self
            .library
            .solid(&entity.traits)
            .or_else(|cause| fail(format!("game:spawn: {cause}")))?;
        entity.solid.iter().for_each(|solid| solid.hold(&mut entity.motion));
        if let Some(path) = &entity.traits.behaviour {
            let behaviour = self.behaviour(lua, path)?;
            let props = match plan.authored {
                Some((scene, node)) => {
                    resolve_props(&behaviour, scene, node, cast, &mut |p| self.guard.report(p))
                }
                None => behaviour.props.default.clone(),
            };
            let props = overlay(&behaviour.props, props, &plan.props, "props")?;
            let state =
                overlay(&behaviour.state, behaviour.state.default.clone(), &plan.state, "state")?;
            let weight = props.weight() + state.weight();
            let admitted = self.bridge.tally.admit(weight, || weight as isize);
            admitted.or_else(|bad| fail(bad.describe("game:spawn")))?;
            entity.script = Some(Script { behaviour, props, state });
        }
        Ok(entity)
    }
}

/// `record` with the fields that the loose table `given` names.
fn overlay(ty: &Type, record: Value, given: &Value, what: &str) -> mlua::Result<Value> {
    if *given == Value::Nil {
        return Ok(record);
    }
    let whole = ty
        .conform(given, Range::Clamp)
        .or_else(|bad| fail(bad.describe(&format!("game:spawn: {what}"))))?;
    let pick = |(at, field): (usize, &crate::Field)| {
        let named = given.entries().iter().any(|(key, _)| *key == Value::Text(field.name.clone()));
        if named { &whole } else { &record }.items()[at].clone()
    };
    Ok(Value::Record(Arc::new(ty.fields().iter().enumerate().map(pick).collect())))
}
