//! `rules.visible`: who may see what, over and above distance.

use std::sync::Arc;

use mlua::{Function, LuaString};

use super::Sim;
use crate::{EntityId, PlayerId, State, Value};

/// What the rule said of each entity that it had an opinion on, by id.
pub(crate) type Verdicts = Arc<[(EntityId, bool)]>;

pub(super) struct Visible {
    pub rule: Function,
    /// `visible.lua`.
    pub ask_all: Function,
}

impl Sim {
    /// Runs before destroyed entities go, since events may still name them.
    pub(super) fn judge_visibility(&self) -> mlua::Result<()> {
        let (world, lua) = (&self.world, self.vm.lua());
        let Some(Visible { rule, ask_all }) = &self.rules.visible else {
            world.state.borrow_mut().verdicts = None;
            return Ok(());
        };
        let players: Vec<_> =
            world.state.borrow().players.iter().map(|player| player.who.id).collect();
        let (entities, mut all) = (world.bridge.entity_list(lua)?, Vec::new());
        for id in players {
            let player = world.bridge.one_to_lua(lua, &Value::Player(id))?;
            let ask = || ask_all.call::<LuaString>((rule, world.game(), player, &entities));
            let said = world.guard.handle(lua, rule, ask).map(|said| said.as_bytes().to_vec());
            // A rule that fails must give nothing away.
            let said = said.into_iter().flatten().chain(std::iter::repeat(1));
            let state = world.state.borrow();
            let verdicts = state.entities.iter().zip(said).filter(|(_, said)| *said != 0);
            all.push((id, verdicts.map(|(entity, said)| (entity.id, said == 2)).collect()));
        }
        all.sort_unstable_by_key(|(id, _)| *id);
        world.state.borrow_mut().verdicts = Some(all);
        Ok(())
    }
}

impl State {
    /// Whether the rules decide what some players see.
    pub fn has_verdicts(&self) -> bool {
        self.verdicts.is_some()
    }

    /// What `rules.visible` said in the last tick, if anything. One who is no player sees nothing
    /// that is hidden from any player.
    #[inline]
    pub fn verdict(&self, player: Option<PlayerId>, entity: EntityId) -> Option<bool> {
        let all = self.verdicts.as_ref()?;
        let said = |(_, verdicts): &(_, Verdicts)| {
            verdicts.binary_search_by_key(&entity, |(id, _)| *id).ok().map(|at| verdicts[at].1)
        };
        match player.and_then(|player| all.binary_search_by_key(&player, |(id, _)| *id).ok()) {
            Some(at) => said(&all[at]),
            None => all.iter().filter_map(said).find(|seen| !seen),
        }
    }
}
