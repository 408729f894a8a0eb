//! Keeps one guest ready to take over, and every guest sure that the host is still there.

use std::time::Duration;

use kumpu_net::relay::is_online;
use kumpu_net::{ConnectionId, PublicKey};
use kumpu_sim::Value;

use super::Host;
use crate::lane::Letter;
use crate::wire::{Heirdom, News, Roll, Successor, ToGuest, Will, Writer, is_light, write_value};

/// A guest hears from its host at least this often, so that silence means something.
const PING_EVERY: Duration = Duration::from_millis(100);
/// Wills go this often. Large ones go at `BYTES_PER_SECOND`, but no less often than `LONGEST`.
const WILL_EVERY: Duration = Duration::from_millis(250);
const BYTES_PER_SECOND: u32 = 64 << 10;
const LONGEST: Duration = Duration::from_millis(600);
const MAX_UNANSWERED: u32 = 4;
/// A guest that has been silent for this long is no longer counted on.
pub const SILENT: Duration = Duration::from_millis(1_250);
/// One that has been silent for this much longer than the heir has no vote.
const ABSENT: Duration = Duration::from_secs(3);
/// How long an heir may take over its first will, and over a later one.
const PATIENCE: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(2)];

#[derive(Default)]
pub struct Heirs {
    is_on: bool,
    /// What guests are told. An heir is named only once it can take over.
    pub named: Heirdom,
    chosen: Option<Heir>,
    due: Duration,
    /// When all guests were last sent something.
    pub spoke_at: Duration,
}

struct Heir {
    id: ConnectionId,
    /// What it has been sent.
    sent: Option<(Roll, Value)>,
    unanswered: u32,
    /// Since when it has owed a will's answer, or been unable to take over.
    waited_from: Option<Duration>,
    has_been_ready: bool,
}

impl Host {
    /// Whether a guest takes over when this host goes.
    pub fn set_passes_on(&mut self, passes_on: bool) {
        self.heirs.is_on = passes_on;
        if !passes_on {
            self.name_nobody(Heirdom::Nobody);
        }
    }

    pub(super) fn heir_wake(&self) -> Option<Duration> {
        let is_on = self.heirs.is_on && self.closing.is_none();
        let ping = self.wants_pings().then_some(self.heirs.spoke_at + PING_EVERY);
        let has_work = self.has_guests() || !self.rivals.is_empty();
        (is_on && has_work).then(|| self.heirs.due.min(ping.unwrap_or(Duration::MAX)))
    }

    fn wants_pings(&self) -> bool {
        self.has_guests() && self.heirs.named != Heirdom::Secrets
    }

    pub(super) fn tend_heir(&mut self, now: Duration) {
        if self.heir_wake().is_none_or(|due| now < due) {
            return;
        }
        if self.wants_pings() && now >= self.heirs.spoke_at + PING_EVERY {
            self.heirs.spoke_at = now;
            let seated = self.remotes.iter().filter(|(_, remote)| remote.has_lobby);
            seated.for_each(|(&id, _)| self.endpoint.send_unreliable(id, &[]));
        }
        if now >= self.heirs.due {
            self.heirs.due = now + WILL_EVERY;
            self.tend_rivals(now);
            self.choose_heir(now);
            if self.heirs.chosen.as_ref().is_some_and(|heir| heir.unanswered < MAX_UNANSWERED) {
                self.send_will(now);
            }
        }
    }

    /// Sends the match as it stands to the guest who is best placed to take it now.
    pub(super) fn send_last_will(&mut self, now: Duration) -> Option<(ConnectionId, Successor)> {
        if self.heirs.is_on {
            self.choose_heir(now);
            self.send_will(now);
        }
        let id = self.heirs.chosen.as_ref()?.id;
        Some((id, self.successor(id)?))
    }

    pub(super) fn successor(&self, id: ConnectionId) -> Option<Successor> {
        Some(Successor { key: self.remotes.get(&id)?.key, address: self.endpoint.address(id)? })
    }

    fn name(&mut self, heirdom: Heirdom) {
        if std::mem::replace(&mut self.heirs.named, heirdom) != heirdom {
            self.news.waiting.push(News::Heirdom(heirdom));
        }
    }

    fn name_nobody(&mut self, why: Heirdom) {
        self.heirs.chosen = None;
        self.name(why);
    }

    /// This guest has left for good.
    pub(super) fn disinherit(&mut self, now: Duration, key: PublicKey) {
        self.rivals.forget(now, &mut self.endpoint, key);
        if matches!(self.heirs.named, Heirdom::Heir(heir) if heir.key == key) {
            self.name(Heirdom::Nobody);
            self.heirs.due = now;
        }
    }

    /// An heir stays for as long as it keeps up, and no guest is better placed.
    fn choose_heir(&mut self, now: Duration) {
        if !self.sim.can_pass_on() {
            return self.name_nobody(Heirdom::Secrets);
        }
        if self.heirs.named == Heirdom::Secrets {
            self.name(Heirdom::Nobody);
        }
        self.heirs.chosen.take_if(|heir| !self.remotes.contains_key(&heir.id));
        let heard =
            self.remotes.iter().filter(|(_, it)| it.has_lobby && now < it.heard_at + SILENT);
        let heard: Vec<_> =
            heard.filter_map(|(&id, it)| Some((id, it, self.endpoint.address(id)?))).collect();
        // Online guests and those on the LAN cannot reach each other.
        let online = heard.iter().filter(|(.., address)| is_online(*address)).count();
        let (chosen, mostly_online) = (self.heirs.chosen.as_ref(), 2 * online > heard.len());
        let is_slow = chosen.is_some_and(|heir| {
            heir.waited_from.is_some_and(|at| now > at + PATIENCE[usize::from(heir.has_been_ready)])
        });
        let chosen = chosen.map(|heir| heir.id);
        let able =
            heard.iter().filter(|(_, it, _)| it.hello.as_ref().is_some_and(|it| it.can_inherit));
        let best = able.min_by_key(|&&(id, _, address)| {
            let is_chosen = Some(id) == chosen;
            // A guest on the host's own machine is likely to go when the host does.
            let place = (is_online(address) != mostly_online, address.ip().is_loopback());
            (is_chosen && is_slow, place, !is_chosen, Some(id) < chosen, id)
        });
        if let Some(&(id, ..)) = best.filter(|(id, ..)| Some(*id) != chosen) {
            let (sent, unanswered, waited_from, has_been_ready) = Default::default();
            self.heirs.chosen = Some(Heir { id, sent, unanswered, waited_from, has_been_ready });
        }
    }

    fn roll(&self, heard_at: Duration) -> Roll {
        let present =
            self.remotes.values().filter(|it| it.has_lobby && heard_at < it.heard_at + ABSENT);
        let state = self.sim.state().borrow();
        let departed = self.saved.departed.iter().filter(|(id, _)| state.player(**id).is_some());
        Roll {
            departed: departed
                .map(|(&id, (it, _))| (id, [it.key.clone(), it.name.clone()]))
                .collect(),
            seats: self.seats.iter().map(|chair| (chair.seat.clone(), chair.holder)).collect(),
            voters: present.map(|remote| remote.key).collect(),
            old_hosts: self.rivals.old_hosts(),
            issued: self.seats.issued,
            locked: self.lobby.locked,
            // A match that has started and had no tick yet starts again.
            start_at: if self.lobby.started { Some(0) } else { self.start_at },
        }
    }

    fn send_will(&mut self, now: Duration) {
        let Some(id) = self.heirs.chosen.as_ref().map(|heir| heir.id) else { return };
        let bequest = if self.is_playing() { self.sim.bequest() } else { Value::Nil };
        if !is_light(&bequest) {
            self.heirs.due = now + PATIENCE[0];
            return self.name_nobody(Heirdom::Nobody);
        }
        let roll = self.roll(self.remotes[&id].heard_at);
        let Some((heir, remote)) = self.heirs.chosen.as_mut().zip(self.remotes.get_mut(&id)) else {
            return;
        };
        let (mut out, (old_roll, base)) = (Writer::default(), heir.sent.take().unzip());
        write_value(&mut out, &bequest, &base.unwrap_or_default());
        let letter = Letter::new(&ToGuest::Will(Will {
            is_first: old_roll.is_none(),
            epoch: self.epoch,
            beat: self.sim.state().borrow().beat(),
            roll: (old_roll.as_ref() != Some(&roll)).then(|| roll.clone()),
            bequest: out.finish(),
        }));
        remote.lane.post(&letter);
        (heir.sent, heir.unanswered) = (Some((roll, bequest)), heir.unanswered + 1);
        heir.waited_from.get_or_insert(now);
        self.stats.heir_bytes += letter.size() as u64;
        let takes = Duration::from_secs(letter.size() as u64) / BYTES_PER_SECOND;
        self.heirs.due = now + takes.clamp(WILL_EVERY, LONGEST);
    }

    pub(super) fn will_was_kept(&mut self, now: Duration, id: ConnectionId, is_ready: bool) {
        let successor = self.successor(id);
        let Some(heir) = self.heirs.chosen.as_mut().filter(|heir| heir.id == id) else { return };
        heir.unanswered = heir.unanswered.saturating_sub(1);
        if let Some((successor, (roll, _))) = successor.zip(heir.sent.as_ref()).filter(|_| is_ready)
        {
            (heir.waited_from, heir.has_been_ready) = ((heir.unanswered > 0).then_some(now), true);
            self.rivals.watch_heir(now, successor, &roll.voters);
            self.name(Heirdom::Heir(successor));
        }
    }
}
