//! The match as samples. It is worked out once for each snapshot, and serves all guests.

mod item;

pub use item::Item;
use kumpu_sim::{State, Tick};

use super::audience::Role;
use crate::wire::Key;

#[derive(Default)]
pub struct Share {
    /// In the order of their keys.
    pub items: Vec<Item>,
    pub news: News,
    tick: Tick,
}

/// What has changed since the snapshot before, so that a guest's part need not look at everything.
#[derive(Default)]
pub struct News {
    /// The tick of the snapshot before.
    pub since: Tick,
    /// The new place for each old one, or [`NOWHERE`]. It is empty if no object has come or gone.
    pub places: Vec<u32>,
    /// Objects that were standing, and have changed or gone, with their places. By key.
    pub stirred: Vec<(Key, u32)>,
    /// The places of those that are new, or that other guests than before may be due.
    pub arrived: Vec<u32>,
}

pub const NOWHERE: u32 = u32::MAX;

impl Share {
    pub fn refresh(&mut self, state: &State) {
        let mut players: Vec<_> = state.players.iter().collect();
        players.sort_unstable_by_key(|player| player.who.id);
        let keys = || {
            let players = players.iter().map(|player| Key::Player(player.who.id));
            [Key::Match]
                .into_iter()
                .chain(players)
                .chain(state.entities.iter().map(|entity| Key::Entity(entity.id)))
        };
        let (news, tick) = (&mut self.news, state.beat());
        news.since = std::mem::replace(&mut self.tick, tick);
        news.places.clear();
        news.stirred.clear();
        news.arrived.clear();
        if !keys().eq(self.items.iter().map(|item| item.key)) {
            let mut before = std::mem::take(&mut self.items).into_iter().peekable();
            for (key, place) in keys().zip(0..) {
                news.bury(std::iter::from_fn(|| before.next_if(|item| item.key < key)));
                let item = before.next_if(|item| item.key == key);
                news.places.extend(item.is_some().then_some(place));
                self.items.push(item.unwrap_or_else(|| Item::new(key)));
            }
            news.bury(before);
        }
        let (mut players, mut entities) = (players.into_iter(), state.entities.iter());
        let has_verdicts = state.has_verdicts();
        for (item, place) in self.items.iter_mut().zip(0..) {
            let is_recast = match item.key {
                Key::Match => item.follow_match(state),
                Key::Player(_) => players.next().is_some_and(|it| item.follow_player(state, it)),
                Key::Entity(_) => entities.next().is_some_and(|it| item.follow_entity(it, tick)),
            };
            let is_everywhere = match item.facts.role {
                Role::Fields => item.key != Key::Match,
                role => role == Role::Fixed && !has_verdicts,
            };
            let is_standing = is_everywhere && !item.has_team_secret;
            let was_standing = std::mem::replace(&mut item.is_standing, is_standing);
            if was_standing && (!is_standing || item.changed_at == tick) {
                news.stirred.push((item.key, place));
            }
            if !was_standing && (is_standing || is_recast) {
                news.arrived.push(place);
            }
        }
        news.stirred.sort_unstable();
    }

    /// For a new version, under which every guest must have every object again.
    pub fn outdate(&mut self) {
        self.items.iter_mut().for_each(Item::outdate);
    }
}

impl News {
    fn bury(&mut self, gone: impl Iterator<Item = Item>) {
        for item in gone {
            self.places.push(NOWHERE);
            self.stirred.extend(item.is_standing.then_some((item.key, NOWHERE)));
        }
    }
}
