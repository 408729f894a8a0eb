//! Mends a match that has come to have two hosts, as when a host was cut off and its heir took over.
//!
//! A host that has lost most of its guests asks the other whether it runs the match, and joins it if
//! so. One that still has its guests never gives way, so no heir can take a match just by claiming
//! it. Later hosts call the earlier ones too, since the heir that those know of may have gone.

use std::time::Duration;

use kumpu_net::{Bytes, Closed, ConnectionId, Endpoint, Event, PublicKey};

use super::Host;
use super::heir::SILENT;
use crate::Ending;
use crate::lane::Lane;
use crate::wire::{MAX_RIVALS, Parting, Reign, Successor, ToHost};

const ASK_EVERY: Duration = Duration::from_secs(1);
/// How long a new host's guests have to follow it, before it wonders where they are.
const DOUBT_AFTER: Duration = Duration::from_secs(3);
/// A rival is given up this long after the seat that it would have kept for this host.
const MARGIN: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Rivals {
    /// The heirs that were named, and the earlier hosts that are not back yet.
    known: Vec<Rival>,
    /// The one who turned out to run the match.
    pub winner: Option<Successor>,
}

struct Rival {
    who: Successor,
    is_heir: bool,
    /// While fewer than `needed` of these are heard, the rival may have the rest.
    voters: Vec<PublicKey>,
    needed: usize,
    heard_at: Duration,
    is_in_doubt: bool,
    call: Option<ConnectionId>,
    call_at: Duration,
}

impl Rivals {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// An heir can take over with most of `voters`. A lone one cannot, unless its player says so.
    pub fn watch_heir(&mut self, now: Duration, heir: Successor, voters: &[PublicKey]) {
        let needed = if voters.len() < 2 { 0 } else { voters.len().div_ceil(2) };
        let call = self.known.iter().find(|it| it.who.key == heir.key).and_then(|it| it.call);
        self.watch(Rival { is_heir: true, needed, call, ..Rival::new(now, heir, voters) });
    }

    /// `voters` include this host, as the guest that it was.
    pub fn watch_old_host(&mut self, now: Duration, host: Successor, voters: &[PublicKey]) {
        let needed = (voters.len() / 2).max(1);
        self.watch(Rival { needed, call_at: now + DOUBT_AFTER, ..Rival::new(now, host, voters) });
    }

    /// One whom an earlier heir took over from.
    pub fn watch_older_host(&mut self, now: Duration, host: Successor) {
        self.watch(Rival::new(now, host, &[]));
    }

    pub fn old_hosts(&self) -> Vec<Successor> {
        self.known
            .iter()
            .filter(|rival| !rival.is_heir)
            .map(|rival| rival.who)
            .take(MAX_RIVALS)
            .collect()
    }

    fn watch(&mut self, rival: Rival) {
        self.known.retain(|it| it.who.key != rival.who.key);
        self.known.push(rival);
    }

    /// This device is a guest here, or has left.
    pub fn forget(&mut self, now: Duration, endpoint: &mut Endpoint, key: PublicKey) {
        self.drop_if(now, endpoint, |rival| rival.who.key == key);
    }

    pub fn clear(&mut self, now: Duration, endpoint: &mut Endpoint) {
        self.drop_if(now, endpoint, |_| true);
    }

    fn drop_if(&mut self, now: Duration, endpoint: &mut Endpoint, test: impl Fn(&Rival) -> bool) {
        for mut rival in self.known.extract_if(.., |rival| test(rival)) {
            rival.hang_up(now, endpoint);
        }
    }

    /// Says whether the event was of a call to a rival.
    pub fn take(&mut self, now: Duration, endpoint: &mut Endpoint, event: &Event) -> bool {
        let Some(rival) = self.known.iter_mut().find(|it| it.call == Some(event.id())) else {
            return false;
        };
        if let Event::Closed { why: Closed::ByPeer(reason), .. } = event {
            match Parting::from_reason(reason).filter(|_| rival.is_in_doubt) {
                Some(Parting::Reigns) => self.winner = Some(rival.who),
                Some(Parting::Follow(host)) => {
                    self.winner = Some(host.seen_from(rival.who.address))
                }
                _ => {}
            }
        }
        if !matches!(event, Event::Connected { .. }) {
            rival.hang_up(now, endpoint);
        }
        true
    }
}

impl Rival {
    fn new(now: Duration, who: Successor, voters: &[PublicKey]) -> Self {
        let (is_heir, needed, is_in_doubt, call, call_at) = Default::default();
        Self {
            who,
            is_heir,
            voters: voters.into(),
            needed,
            heard_at: now,
            is_in_doubt,
            call,
            call_at,
        }
    }

    fn hang_up(&mut self, now: Duration, endpoint: &mut Endpoint) {
        self.call.take().into_iter().for_each(|id| endpoint.close(now, id, Bytes::new()));
    }
}

impl Host {
    pub(super) fn tend_rivals(&mut self, now: Duration) {
        let hears = |key: &PublicKey| {
            let remote = self.door.connections.get(key).and_then(|id| self.remotes.get(id));
            remote.is_some_and(|it| it.is_seated() && now < it.heard_at + SILENT)
        };
        for rival in &mut self.rivals.known {
            let heard = rival.voters.iter().filter(|key| hears(key)).count();
            rival.is_in_doubt = heard < rival.needed && !hears(&rival.who.key);
            if !rival.is_in_doubt && !rival.is_heir {
                // Guests who have followed this host never go back to the one before.
                rival.needed = 0;
            }
            if !rival.is_in_doubt && rival.is_heir {
                rival.hang_up(now, &mut self.endpoint);
            } else if rival.call.is_none() && now >= rival.call_at {
                let Successor { key, address } = rival.who;
                let mut lane =
                    Lane::new(self.endpoint.connect(now, vec![address], "", Some(key)), 0);
                lane.send(&ToHost::Rival(self.reign));
                lane.pump(now, &mut self.endpoint);
                (rival.call, rival.call_at) = (Some(lane.id), now + ASK_EVERY);
            }
        }
        let (kept_for, extra) = (self.grace() + MARGIN, self.rivals.known.len() > MAX_RIVALS);
        let oldest = self.rivals.known.first().filter(|_| extra).map(|rival| rival.who.key);
        self.rivals.drop_if(now, &mut self.endpoint, |rival| {
            now > rival.heard_at + kept_for || Some(rival.who.key) == oldest
        });
    }

    /// Where both are in doubt, the earlier host gives way.
    pub(super) fn answer_rival(&mut self, now: Duration, id: ConnectionId, theirs: Reign) {
        let doubts = || self.rivals.known.iter().filter(|rival| rival.is_in_doubt);
        let caller = self.successor(id).filter(|_| theirs.is_after(self.reign));
        let was_lost = |it: &Successor| doubts().any(|rival| rival.voters.contains(&it.key));
        let is_in_doubt = doubts().next().is_some();
        self.rivals.winner = caller.filter(was_lost).or(self.rivals.winner);
        let reigns = self.reign.is_after(theirs)
            || (theirs.of_match == self.reign.of_match
                && !is_in_doubt
                && self.rivals.winner.is_none());
        let parting = if reigns { Parting::Reigns } else { Parting::Ended(Ending::Lost) };
        self.endpoint.close(now, id, parting.to_reason());
        self.forget(id);
    }
}
