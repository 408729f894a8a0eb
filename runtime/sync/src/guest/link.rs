//! A guest's connection to its host: making it, what comes over it, and making it again.

use std::time::Duration;

use kumpu_net::{Bytes, Channel, Closed, Event};

use super::{Destination, Guest, Phase, Step};
use crate::lane::{Lane, decode};
use crate::local::Local;
use crate::wire::{Hello, MAX_TO_GUEST, Malformed, News, Parting, Seated, ToGuest, ToHost};
use crate::{Driver, Ending, Lobby, Notice, clean_name};

/// The least that a guest keeps trying, and all that it does in a lobby.
const RETURN: Duration = Duration::from_secs(10);
/// Between a call that has failed and the next.
pub const PAUSE: Duration = Duration::from_millis(300);

impl Guest {
    pub(super) fn call(&mut self, now: Duration, to: &Destination) -> Lane {
        let id = self.endpoint.connect(now, to.candidates.clone(), &to.room, to.key);
        let wish = |local: &Local| (clean_name(&local.wish.name), local.wish.driver == Driver::Bot);
        let seats: Vec<_> = self.locals.iter().map(wish).collect();
        let can_inherit = seats.first().is_some_and(|(_, is_bot)| !is_bot);
        let mut lane = Lane::new(id, MAX_TO_GUEST);
        lane.send(&ToHost::Hello(Hello { seats, returning: self.reign, can_inherit }));
        lane
    }

    pub(super) fn dial(&mut self, now: Duration) {
        let lane = self.call(now, &self.host.clone());
        self.use_lane(lane);
    }

    pub(super) fn use_lane(&mut self, lane: Lane) {
        (self.lane, self.dial_at, self.step) = (lane, None, Step::Greeting);
        self.download.forget_listing();
    }

    pub(super) fn returning(&self, now: Duration) -> Phase {
        let started = self.lobby.as_ref().is_some_and(|lobby| lobby.started);
        let game = self.game.as_ref().filter(|_| started);
        let grace = game.map_or(0, |(sim, _)| sim.version().manifest().grace_seconds);
        Phase::Returning(now + RETURN.max(Duration::from_secs(grace.into())))
    }

    pub(super) fn take_net_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            let id = event.id();
            // The heir's first word makes it the host.
            if self.watch.is_call(id) && !self.hear_heir(now, &event) {
                continue;
            }
            if id == self.lane.id {
                let outcome = self.hear_host(now, event);
                self.settle(now, outcome);
            } else {
                self.hear_caller(now, id, event);
            }
        }
    }

    fn hear_host(&mut self, now: Duration, event: Event) -> Result<(), Ending> {
        if let Event::Message { .. } | Event::Unreliable { .. } = event {
            self.watch.heard_at = now;
        }
        match event {
            Event::Connected { id, key, .. } => {
                self.host.candidates = self.endpoint.address(id).into_iter().collect();
                self.host.key = Some(key);
            }
            Event::Closed { why, .. } => self.closed(now, why)?,
            _ if matches!(self.phase, Phase::Leaving(_) | Phase::Over) => {}
            Event::Message { channel: Channel::Messages, message, .. } => {
                self.hear(now, &message)?
            }
            Event::Message { message, .. } => {
                if self.download.add(&decode(&message)?)? {
                    self.fetch()?;
                }
            }
            Event::Unreliable { payload, .. } if payload.is_empty() => {
                self.watch.owes_answer = true
            }
            Event::Unreliable { payload, .. } if self.step == Step::Ready => {
                self.play.receive(now, &payload, self.game.as_ref());
            }
            Event::Unreliable { .. } => {}
        }
        Ok(())
    }

    pub(super) fn settle(&mut self, now: Duration, outcome: Result<(), Ending>) {
        if let Some(ending) = outcome.err().filter(|_| self.phase != Phase::Over) {
            self.end(now);
            self.notices.push(Notice::Ended(ending));
        }
    }

    pub(super) fn end(&mut self, now: Duration) {
        self.endpoint.close(now, self.lane.id, Bytes::new());
        self.watch.hang_up(now, &mut self.endpoint);
        self.callers.send_away(now, &mut self.endpoint);
        (self.phase, self.dial_at) = (Phase::Over, None);
    }

    fn closed(&mut self, now: Duration, why: Closed) -> Result<(), Ending> {
        let parting = if let Closed::ByPeer(why) = &why { Parting::from_reason(why) } else { None };
        self.phase = match (self.phase, why, parting) {
            (Phase::Leaving(_) | Phase::Over, ..) => {
                self.end(now);
                return Ok(());
            }
            (Phase::Seated | Phase::Returning(_), _, Some(Parting::Follow(heir))) => {
                return self.host_is_gone(now, heir);
            }
            (Phase::Returning(_), _, Some(Parting::Followed)) => self.phase,
            (Phase::Returning(_), Closed::NoAnswer | Closed::TimedOut, _) => self.phase,
            (Phase::Seated, Closed::TimedOut, _) => self.returning(now),
            (_, why, _) => return Err(why.into()),
        };
        self.dial_at = Some(now + PAUSE);
        Ok(())
    }

    fn hear(&mut self, now: Duration, piece: &[u8]) -> Result<(), Ending> {
        let Some(message) = self.lane.receive(piece)? else { return Ok(()) };
        match message {
            ToGuest::Wait if self.step == Step::Greeting => self.step = Step::Knocking,
            ToGuest::Release(release) => {
                self.step = if self.step == Step::Ready { Step::Ready } else { Step::Fetching };
                self.download.take(release, self.game.as_ref().map(|(sim, _)| &**sim.version()))?;
                self.fetch()?;
            }
            // A seat stands for the player's agreement to later versions, so none is taken unasked.
            _ if self.step != Step::Ready => return Err(Malformed.into()),
            ToGuest::Wait => return Err(Malformed.into()),
            ToGuest::Seated(Seated { players, reign, heirdom }) => {
                let seats = self.locals.iter_mut().zip(players);
                seats.for_each(|(local, player)| local.player = player);
                (self.phase, self.reign, self.download.agreed) = (Phase::Seated, Some(reign), true);
                self.name_heir(now, heirdom);
                self.fetch()?;
            }
            ToGuest::Lobby(mut lobby) => {
                lobby.tidy()?;
                self.host.room.clone_from(&lobby.room);
                let notices = self.lobby.get_or_insert_default().replace(lobby);
                notices.into_iter().for_each(|notice| self.notices.push(notice));
            }
            ToGuest::News(news) => {
                news.into_iter().try_for_each(|news| self.take_news(now, news))?
            }
            ToGuest::Event(event) => self.play.events.receive(event)?,
            ToGuest::Large(payload) => {
                self.play.receive_large(&payload)?.iter().for_each(|got| self.lane.send(got))
            }
            ToGuest::Will(will) => {
                let game = self.game.as_ref().map(|(sim, epoch)| (sim.version(), *epoch));
                let is_ready = self.estate.take(now, will, game)?;
                self.endpoint.listen();
                self.lane.send(&ToHost::Kept(is_ready));
            }
            ToGuest::Farewell => self.take_farewell(now)?,
        }
        Ok(())
    }

    fn take_news(&mut self, now: Duration, news: News) -> Result<(), Malformed> {
        match news {
            News::Lobby(mut change) => {
                change.tidy()?;
                let lobby: &mut Lobby = self.lobby.as_mut().ok_or(Malformed)?;
                let Some(notice) = lobby.apply(&change) else { return Ok(()) };
                if let Notice::Left { player, .. } = notice {
                    let mut bots = self.locals.iter_mut().skip(1);
                    bots.find_map(|local| local.player.take_if(|it| *it == player));
                }
                self.notices.push(notice);
            }
            News::Chat(line) => self.notices.push(Notice::Chat(line.tidied())),
            News::Heirdom(heirdom) => self.name_heir(now, heirdom),
        }
        Ok(())
    }
}
