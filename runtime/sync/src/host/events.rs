//! Gets each event of a tick to the seats that may have it.

use kumpu_sim::{Entity, EntityId, Event, State};

use super::Host;
use super::audience::Audience;
use super::guests::Remote;
use crate::Peer;
use crate::lane::Letter;
use crate::wire::ToGuest;

/// Ways of telling one event that are kept for the next guest.
const MAX_VARIANTS: usize = 8;

impl Host {
    pub(super) fn spread(&mut self, state: &State, event: &Event) {
        let (manifest, me) = (self.sim.version().manifest(), self.me());
        for local in
            self.locals.iter_mut().filter(|it| event.to.is_none_or(|_| event.to == it.player))
        {
            let seat = [local.player];
            if let Some(event) = Audience::new(state, &self.foci, &seat, manifest).censor(event) {
                local.tell(&event);
                let tape = self.recorder.as_mut().filter(|_| local.player == me);
                tape.into_iter().for_each(|tape| tape.event(&event, me));
            }
        }

        // Guests who see the same of its entities get the same bytes.
        let is_shared = event.named.iter().all(is_public);
        let mut variants = Vec::<(Vec<EntityId>, Letter)>::new();
        let mut tell = |remote: &mut Remote| {
            let audience = Audience::new(state, &self.foci, &remote.players, manifest);
            if let Some((_, letter)) = variants.first()
                && (event.named.is_empty() || audience.sees_all())
            {
                return remote.lane.post(letter);
            }
            let Some(event) = audience.censor(event) else { return };
            let seen: Vec<_> = event.named.iter().map(|entity| entity.id).collect();
            if let Some((_, letter)) = variants.iter().find(|(named, _)| *named == seen) {
                return remote.lane.post(letter);
            }
            let letter = Letter::new(&ToGuest::Event(audience.describe(&event)));
            remote.lane.post(&letter);
            variants.extend((is_shared && variants.len() < MAX_VARIANTS).then_some((seen, letter)));
        };
        match event.to {
            Some(player) => {
                let id = self.seats.get(player).and_then(|chair| chair.connection);
                id.and_then(|id| self.remotes.get_mut(&id)).into_iter().for_each(&mut tell);
            }
            None => self.remotes.values_mut().filter(|remote| remote.is_seated()).for_each(tell),
        }
    }
}

fn is_public(entity: &Entity) -> bool {
    let behaviour = entity.script.as_ref().map(|script| &script.behaviour);
    behaviour.is_none_or(|it| it.props.is_public() && it.state.is_public())
}
