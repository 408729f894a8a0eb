//! Carries entities over to a new version: their behaviours, their bodies, and what the author
//! changed in the scenes that they came from. What the author left alone stays as the match has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glamx::Pose3;
use kumpu_level::Node;
use mlua::Lua;

use super::spawn::Cast;
use super::{Plan, World, resolve_props};
use crate::library::{Library, Scene};
use crate::{EntityId, Script, Source, Traits, Value, fail};

/// A body slower than this, in metres a second, goes where the author moved it.
const AT_REST: f32 = 0.05;

impl World {
    /// Gives entities the declarations of this version. It runs no handler.
    pub fn migrate_behaviours(&self, lua: &Lua) -> mlua::Result<()> {
        let count = self.state.borrow().entities.len();
        for at in 0..count {
            let entity = self.state.borrow().entities.as_slice()[at].clone();
            let Some(Script { behaviour: old, props, state }) = entity.script else { continue };
            let is_gone = self.library.version.get(&old.path).is_none();
            // A scene that no longer names the script takes it off its node below.
            if is_gone && matches!(entity.traits.source, Source::Node { .. }) {
                continue;
            }
            let behaviour = self.behaviour(lua, &old.path)?;
            let attic = &mut self.ledger.borrow_mut().attic;
            let props = attic.migrate(
                format_args!("props {}", entity.id.0),
                &old.props,
                &props,
                &behaviour.props,
            );
            let state = attic.migrate(
                format_args!("state {}", entity.id.0),
                &old.state,
                &state,
                &behaviour.state,
            );
            self.state.borrow_mut().entities.slot(at).script =
                Some(Script { behaviour, props, state });
        }
        self.relist_behaviours();
        Ok(())
    }

    /// Applies the difference between the levels of `before` and of this version.
    pub fn migrate_scenes(&self, lua: &Lua, before: &Library) -> mlua::Result<()> {
        let (was, is) = (&before.version.manifest().scene, &self.library.version.manifest().scene);
        let newest = EntityId(self.ledger.borrow().last_entity);
        if was != is && self.state.borrow().scene.as_deref() == was.as_deref() {
            self.change_level(lua, is.as_deref())?;
        }
        let mut instances = BTreeMap::<_, (Arc<str>, Cast)>::new();
        for entity in self.state.borrow().entities.iter().filter(|e| e.alive && e.id <= newest) {
            if let Source::Node { scene, node } = &entity.traits.source {
                let instance = instances.entry(entity.traits.instance.unwrap_or(entity.id));
                instance
                    .or_insert_with(|| (scene.clone(), Cast::default()))
                    .1
                    .insert(*node, entity.id);
            }
        }
        for (root, (path, cast)) in instances {
            let new = self.library.scene(&path).or_else(fail)?;
            let old = before.scene(&path).or_else(fail)?;
            self.migrate_instance(lua, root, cast, &old, &new)?;
        }
        self.refit(lua)
    }

    fn migrate_instance(
        &self,
        lua: &Lua,
        root: EntityId,
        mut cast: Cast,
        old: &Scene,
        new: &Scene,
    ) -> mlua::Result<()> {
        let Some(head) = self.state.borrow().entities.get(root).cloned() else { return Ok(()) };
        let is_level = self.ledger.borrow().level == Some(root);
        let origin =
            if is_level { Pose3::IDENTITY } else { head.motion.pose() * new.root().pose.inverse() };

        // The root stays the root, even when another node now plays that part.
        let old_cast = cast.clone();
        let was_part = |node: &Node| node.id != old.root().id && old.node(node.id).is_some();
        let stays = |id| id != old.root().id && id != new.root().id && new.node(id).is_some();
        let mut deleted: Vec<_> = cast
            .extract_if(|&id, _| !stays(id))
            .map(|(_, id)| id)
            .filter(|&id| id != root)
            .collect();
        cast.insert(new.root().id, root);

        let mut added = Vec::new();
        let mut next = self.ledger.borrow().last_entity;
        for node in new.level.nodes[1..].iter().filter(|node| !was_part(node)) {
            // What a rule has destroyed gets no new children.
            if new.parent(node).is_some_and(|parent| cast.contains_key(&parent.id)) {
                next += 1;
                cast.insert(node.id, EntityId(next));
                added.push(node);
            }
        }
        let plans = added.iter().map(|node| Plan::of_part(new, node, origin, &head.traits, &cast));
        self.spawn_all(lua, plans.collect(), &cast)?;

        for node in new.level.nodes.iter().filter(|node| node.parent.is_none() || was_part(node)) {
            let was = if node.parent.is_none() { Some(old.root()) } else { old.node(node.id) };
            if let Some((&id, was)) = cast.get(&node.id).zip(was) {
                let (was, is) = (
                    Authored { scene: old, node: was, cast: &old_cast },
                    Authored { scene: new, node, cast: &cast },
                );
                self.migrate_node(lua, id, &was, &is, is_level)?;
            }
        }
        deleted.sort_unstable();
        deleted.into_iter().try_for_each(|id| self.destroy(lua, id))
    }

    fn migrate_node(
        &self,
        lua: &Lua,
        id: EntityId,
        was: &Authored,
        is: &Authored,
        is_level: bool,
    ) -> mlua::Result<()> {
        fn follow<T: PartialEq>(now: &mut T, was: T, is: T) {
            if was != is {
                *now = is;
            }
        }
        let Some(entity) = self.state.borrow().entities.get(id).cloned() else { return Ok(()) };
        let (old, new, mut traits) = (was.traits(), is.traits(), Traits::clone(&entity.traits));
        follow(&mut traits.source, old.source, new.source);
        follow(&mut traits.name, old.name, new.name);
        follow(&mut traits.tag, old.tag, new.tag);
        follow(&mut traits.visible, old.visible, new.visible);
        follow(&mut traits.parent, old.parent, new.parent);
        follow(&mut traits.behaviour, old.behaviour, new.behaviour.clone());

        let swapped = traits.behaviour != entity.traits.behaviour;
        let mut script = entity.script.clone().filter(|_| !swapped);
        if let Some(path) =
            traits.behaviour.as_ref().filter(|&path| Some(path) == new.behaviour.as_ref())
        {
            let behaviour = self.behaviour(lua, path)?;
            let before = resolve_props(&behaviour, was.scene, was.node, was.cast, &mut |_| {});
            // A prop that the script has dropped stays in the scene, in case it returns.
            let after = resolve_props(&behaviour, is.scene, is.node, is.cast, &mut |_| {});
            let state = behaviour.state.default.clone();
            let script =
                script.get_or_insert_with(|| Script { behaviour, props: after.clone(), state });
            let props = script.props.items().iter().zip(before.items().iter().zip(after.items()));
            let defaults = script.behaviour.props.default.items();
            let props = props.zip(defaults).map(|((now, (was, is)), default)| {
                if was != is || now == default { is } else { now }.clone()
            });
            script.props = Value::Record(Arc::new(props.collect()));
        }

        let mut state = self.state.borrow_mut();
        let entities = &mut state.entities;
        let Some(at) = entities.position(id) else { return Ok(()) };
        entities.slot(at).script = script;
        let parent =
            traits.parent.and_then(|id| entities.get(id)).map(|parent| parent.motion.pose());
        if traits != *entity.traits {
            entities.set_traits(at, traits);
        }
        let in_motion = entity.is_free() && entity.motion.velocity.length() > AT_REST;
        let (before, after) = if entity.is_free() && is_level {
            (was.node.pose, is.node.pose)
        } else {
            (was.offset(), is.offset())
        };
        let moved = !before.translation.abs_diff_eq(after.translation, 1e-4)
            || !before.rotation.abs_diff_eq(after.rotation, 1e-5);
        let base = if entity.is_free() && is_level {
            Some(Pose3::IDENTITY)
        } else {
            parent.filter(|_| is.node.parent.is_some())
        };
        if let Some(base) =
            base.or(is_level.then_some(Pose3::IDENTITY)).filter(|_| moved && !in_motion)
        {
            entities.teleport(at, base * after);
        }
        drop(state);
        self.bridge.refresh_entities(lua, &[id])?;
        if swapped { self.greet(lua, id) } else { Ok(()) }
    }

    /// Gives every entity the body that this version builds for it.
    fn refit(&self, lua: &Lua) -> mlua::Result<()> {
        let count = self.state.borrow().entities.len();
        for at in 0..count {
            let traits = self.state.borrow().entities.as_slice()[at].traits.clone();
            if self.state.borrow().entities.as_slice()[at].alive {
                traits.behaviour.as_ref().map(|path| self.behaviour(lua, path)).transpose()?;
                let solid = self.library.solid(&traits).or_else(fail)?;
                self.state.borrow_mut().entities.set_solid(at, solid);
            }
        }
        self.relist_behaviours();
        self.physics.borrow_mut().loosen_joints();
        self.fit_gravity();
        Ok(())
    }
}

/// A node as one version has it.
struct Authored<'a> {
    scene: &'a Scene,
    node: &'a Node,
    cast: &'a Cast,
}

impl Authored<'_> {
    fn traits(&self) -> Traits {
        Plan::of_part(self.scene, self.node, Pose3::IDENTITY, &Traits::default(), self.cast).traits
    }

    /// Its pose in the space of its parent.
    fn offset(&self) -> Pose3 {
        self.scene
            .parent(self.node)
            .map_or(self.node.pose, |parent| parent.pose.inv_mul(&self.node.pose))
    }
}
