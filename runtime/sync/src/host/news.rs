//! What every guest is told: changes to the lobby, chat, and who the heir is.

use std::time::Duration;

use kumpu_net::ConnectionId;

use super::Host;
use crate::Lobby;
use crate::lane::Letter;
use crate::lobby::LobbyChange;
use crate::wire::{MAX_NEWS, News, Seated, ToGuest};

/// News is gathered for this long for each guest that must be told. So telling takes the same
/// share of a host's time however many join at once, and a small match is told at once.
const PAUSE_PER_GUEST: Duration = Duration::from_micros(100);

#[derive(Default)]
pub struct Outbox {
    pub waiting: Vec<News>,
    /// Seated guests who have yet to be sent the whole lobby.
    pub newcomers: Vec<ConnectionId>,
    not_before: Duration,
}

impl Outbox {
    pub fn next_wake(&self) -> Option<Duration> {
        (!self.waiting.is_empty() || !self.newcomers.is_empty()).then_some(self.not_before)
    }
}

impl Host {
    /// Brings the lobby up to date with the seats.
    pub(super) fn announce(&mut self) {
        for change in std::mem::take(&mut self.seats.changes) {
            self.publish(change);
        }
    }

    /// Changes anything in the lobby but its seats.
    pub(super) fn change_lobby(&mut self, change: impl FnOnce(&mut Lobby)) {
        let seats = std::mem::take(&mut self.lobby.seats);
        let mut rest = self.lobby.clone();
        change(&mut rest);
        let differs = rest != self.lobby;
        self.lobby.seats = seats;
        if differs {
            self.publish(LobbyChange::Rest(Box::new(rest)));
        }
    }

    fn publish(&mut self, change: LobbyChange) {
        // Those who are in a match that closes have not left it.
        if self.closing.is_none() {
            self.lobby.apply(&change).into_iter().for_each(|notice| self.notices.push(notice));
            self.news.waiting.push(News::Lobby(change));
        }
    }

    pub(super) fn send_news(&mut self, now: Duration) {
        if self.news.next_wake().is_none_or(|due| now < due) {
            return;
        }
        self.news.not_before = now + PAUSE_PER_GUEST * self.remotes.len() as u32;
        let mut waiting = std::mem::take(&mut self.news.waiting).into_iter().peekable();
        while waiting.peek().is_some() {
            let letter = Letter::new(&ToGuest::News(waiting.by_ref().take(MAX_NEWS).collect()));
            let informed = self.remotes.values_mut().filter(|remote| remote.has_lobby);
            informed.for_each(|remote| remote.lane.post(&letter));
        }
        let (mut lobby, heirdom) = (None, self.heirs.named);
        for id in std::mem::take(&mut self.news.newcomers) {
            let Some(remote) = self.remotes.get_mut(&id) else { continue };
            let seated = Seated { players: remote.players.clone(), reign: self.reign, heirdom };
            remote.lane.send(&ToGuest::Seated(seated));
            let whole = || Letter::new(&ToGuest::Lobby(self.lobby.clone()));
            remote.lane.post(lobby.get_or_insert_with(whole));
            remote.has_lobby = true;
        }
    }
}
