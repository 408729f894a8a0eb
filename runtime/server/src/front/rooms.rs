//! Opening and closing rooms. Only the front decides either, so nobody is sent to a room that has
//! just closed itself.

use std::net::IpAddr;
use std::time::Duration;

use kumpu_net::code::RoomCode;
use kumpu_sync::Ending;

use super::{Front, Phase};
use crate::ServerEvent;
use crate::room::{Room, Roster};

/// A room that has stood still for this many sweeps is given up. Scripts have a time limit, so
/// only a fault in Kumpu or in a module can bring that about.
const STUCK: u32 = 15;
/// How long a server that is stopping waits for its rooms' goodbyes and last writes.
const LAST_CALL: Duration = Duration::from_secs(7);

impl Front {
    /// For the player at `opener`, or else a standing room.
    pub(super) fn open_room(&mut self, opener: Option<IpAddr>) -> Option<RoomCode> {
        let is_free = |code: &RoomCode| {
            !self.floor.places.contains_key(code)
                && self.others.with_room(&code.to_string()).is_none()
        };
        let code = std::iter::repeat_with(|| RoomCode::new(rand::random())).find(is_free)?;
        let roster = self.first_roster(opener);
        // Held until the room is in it, so that a change of settings cannot pass the room by.
        let mut rooms = self.shared.rooms.lock();
        self.shared.report(Some(&code), ServerEvent::RoomOpened);
        match Room::open(&self.shared, &self.sender, code.clone(), roster.players) {
            Ok(room) => {
                rooms.insert(code.clone(), room.clone());
                self.floor.add(room, opener, roster);
                self.shared.ledger.lock().totals.rooms_opened += 1;
                self.shared.directory_due.notify_one();
                Some(code)
            }
            Err(error) => {
                self.report_end(&code, Err(format!("The system gave it no thread: {error}.")));
                None
            }
        }
    }

    /// What a room will say of itself once it has loaded.
    pub(super) fn first_roster(&self, opener: Option<IpAddr>) -> Roster {
        let max_players = self.shared.version().manifest().max_players;
        let bots = self.shared.config.bots.min(max_players - u32::from(opener.is_some()));
        Roster { players: bots, max_players, ..Roster::default() }
    }

    pub(super) fn forget_room(&mut self, code: &RoomCode, outcome: Result<(), String>) {
        let Some(routes) = self.floor.remove(code) else { return };
        routes.into_iter().for_each(|route| self.endpoint.free(route));
        self.shared.rooms.lock().remove(code);
        self.shared.directory_due.notify_one();
        self.report_end(code, outcome);
    }

    fn report_end(&self, code: &RoomCode, outcome: Result<(), String>) {
        self.shared.ledger.lock().totals.rooms_failed += u64::from(outcome.is_err());
        let failed = |reason| ServerEvent::RoomFailed { reason };
        self.shared.report(Some(code), outcome.map_or_else(failed, |()| ServerEvent::RoomClosed));
    }

    /// Closes a room if it has no reason to stay open.
    pub(super) fn review(&mut self, code: &RoomCode) {
        let Some(place) = self.floor.places.get(code) else { return };
        let is_deserted = !place.has_connections();
        let is_over = match self.phase {
            Phase::Open => {
                let stands = place.opener.is_none() && !place.roster.is_outdated;
                is_deserted && place.roster.keys.is_empty() && !stands
            }
            // Nobody new can come to fill a lobby.
            Phase::Draining { .. } => is_deserted || !place.roster.started,
            Phase::Stopping { .. } => true,
        };
        if is_over && !place.is_closing {
            let ending = self.farewell(place.roster.keys.len() as u32);
            self.floor.places.get_mut(code).into_iter().for_each(|place| place.close(&ending));
        }
    }

    pub(super) fn drain(&mut self, now: Duration) {
        if self.phase == Phase::Open {
            let time = self.shared.config.drain;
            self.shared.report(None, ServerEvent::Draining { seconds: time.as_secs_f64() });
            self.enter_phase(now, Phase::Draining { until: now + time });
        }
    }

    pub(super) fn stop(&mut self, now: Duration) {
        if !matches!(self.phase, Phase::Stopping { .. }) {
            self.enter_phase(now, Phase::Stopping { until: now + LAST_CALL });
        }
    }

    fn enter_phase(&mut self, now: Duration, phase: Phase) {
        self.phase = phase;
        self.show_pulse(now);
        self.shared.directory_due.notify_one();
        let codes: Vec<_> = self.floor.places.keys().cloned().collect();
        codes.iter().for_each(|code| self.review(code));
    }

    /// Gives up the rooms that are stuck, and opens the standing rooms that are missing.
    pub(super) fn sweep_rooms(&mut self) {
        let mut stuck = Vec::new();
        for (code, place) in &mut self.floor.places {
            place.take_pulse();
            if place.stalls >= STUCK {
                // A thread cannot be killed, but it may yet come back and read this.
                place.close(&Ending::RoomFailed);
                stuck.push(code.clone());
            }
        }
        for code in stuck {
            self.forget_room(&code, Err(format!("It stood still for {STUCK} seconds.")));
        }
        if self.phase == Phase::Open {
            let config = &self.shared.config;
            let missing = config.standing_rooms.saturating_sub(self.floor.rooms_opened_for(None));
            let space = config.limits.rooms.saturating_sub(self.floor.places.len() as u32);
            (0..missing.min(space)).for_each(|_| drop(self.open_room(None)));
        }
    }
}
