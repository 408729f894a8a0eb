//! Decides what is said to all: by the game's rules, a rate, the word filter and mutes.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Bucket, PublicKey};
use kumpu_sim::{PlayerId, Say, Schema};

use super::Host;
use crate::wire::{Holder, News};
use crate::{ChatLine, Notice, WordFilter};

/// Lines that one player may say at once.
const BURST: f64 = 3.0;
/// Lines a second from all players together, and at once. Nobody could read more.
const ROOM_RATE: (f64, f64) = (50.0, 100.0);

pub struct Moderator {
    words: Arc<WordFilter>,
    /// Devices, so that leaving and joining again does not lift a mute.
    pub muted: HashSet<PublicKey>,
    room: Bucket,
    /// Free text for the rules' hook to judge in the next tick.
    pub for_rules: Vec<(PlayerId, String)>,
}

impl Moderator {
    pub fn new(schema: &Schema) -> Self {
        let (words, muted, for_rules): (Arc<WordFilter>, _, _) = Default::default();
        if schema.chat.as_ref().is_some_and(|chat| chat.free_text) {
            // The filter reads its lists when it is first used, which would hold up a tick.
            words.apply("");
        }
        Self { words, muted, room: Bucket::new(ROOM_RATE.0, ROOM_RATE.1), for_rules }
    }
}

impl Host {
    pub fn set_words(&mut self, words: Arc<WordFilter>) {
        self.chat.words = words;
    }

    /// Nothing that this player's device says is passed on, for as long as the match lasts.
    pub fn set_muted(&mut self, player: PlayerId, muted: bool) {
        let players = match self.seats.get(player).map(|chair| chair.holder) {
            Some(Holder::Guest(key, _)) => {
                _ = if muted { self.chat.muted.insert(key) } else { self.chat.muted.remove(&key) };
                self.seats_of(key)
            }
            _ => vec![player],
        };
        players.into_iter().for_each(|player| self.seats.edit(player, |seat| seat.muted = muted));
        self.announce();
    }

    /// What the game does not allow, or not so often, is dropped.
    pub(super) fn say(&mut self, now: Duration, player: PlayerId, say: Say) {
        let schema = self.sim.schema().clone();
        let Some(chat) = schema.chat.as_ref().filter(|chat| chat.allows(&say)) else { return };
        let Some(chair) = self.seats.get(player).filter(|chair| !chair.seat.muted) else { return };
        let voice = chair.voice.get_or_insert_with(|| Bucket::new(chat.rate, BURST));
        voice.per_second = chat.rate;
        if !voice.take(now, 1.0) || !self.chat.room.take(now, 1.0) {
            return;
        }
        match say {
            Say::Phrase(at) => self.show(player, &chat.phrases[usize::from(at)], false),
            Say::Icon(at) => self.show(player, &chat.icons[usize::from(at)], true),
            Say::Text(text) if !chat.has_hook => self.show_typed(player, &text),
            Say::Text(text) if self.lobby.started => self.chat.for_rules.push((player, text)),
            // No rules run in the lobby, so nothing there can pass their hook.
            Say::Text(_) => {}
        }
    }

    pub(super) fn show_typed(&mut self, player: PlayerId, text: &str) {
        // What cannot be seen goes first, since it could hide a word from the filter.
        let text = self.chat.words.apply(&ChatLine::printable(text));
        if !text.is_empty() {
            self.show(player, &text, false);
        }
    }

    fn show(&mut self, player: PlayerId, text: &str, is_icon: bool) {
        let Some(chair) = self.seats.get(player) else { return };
        let line = ChatLine { player, name: chair.seat.name.clone(), text: text.into(), is_icon };
        self.notices.push(Notice::Chat(line.clone()));
        self.news.waiting.push(News::Chat(line));
    }
}
