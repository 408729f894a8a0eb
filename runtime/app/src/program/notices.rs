//! What a match tells the program: events to report, a download to agree to, and its end.

use kumpu_stage::Trouble;
use kumpu_sync::{Ending, Notice};

use super::Program;
use crate::session::{Role, Session};
use crate::{Error, Event};

/// The host's game, from the offer until it has arrived.
pub struct Fetch {
    pub game: String,
    pub done: u64,
    pub total: u64,
    pub agreed: bool,
}

impl Program {
    pub(super) fn take_notices(&mut self) {
        while let Some(session) = &mut self.session
            && let Some(notice) = session.peer_mut().poll_notice()
        {
            let event = match notice {
                Notice::Joined { player, name } => Event::Joined { player: player.0, name },
                Notice::Left { player, name } => Event::Left { player: player.0, name },
                Notice::Started => Event::Started,
                Notice::Reloaded { tick, version } => {
                    Event::Reloaded { tick: tick.0, version: version.to_string() }
                }
                Notice::Output(output) => {
                    self.show_output(&output);
                    output.into()
                }
                Notice::State(state) => Event::State(state),
                Notice::Offer { game, bytes } => {
                    self.take_offer(game, bytes);
                    continue;
                }
                Notice::Ended(ending) => return self.take_ending(ending),
            };
            (self.report)(event);
        }
        self.follow_download();
        if self.session.as_ref().is_some_and(Session::is_over) {
            self.match_is_over();
        }
    }

    pub(super) fn agree(&mut self) {
        let now = self.now();
        if let (Some(session), Some(fetch)) = (&mut self.session, &mut self.fetch)
            && let Role::Guest(guest) = &mut session.role
        {
            fetch.agreed = true;
            guest.agree(now);
        }
    }

    fn take_offer(&mut self, game: String, bytes: u64) {
        if self.config.headless && !self.config.download {
            return self.end(Err(Error::NeedsDownload { game, bytes }));
        }
        self.fetch = Some(Fetch { game, done: 0, total: bytes, agreed: false });
        if self.config.download {
            self.agree();
        }
    }

    /// Reports each tenth of a download.
    fn follow_download(&mut self) {
        let Some(fetch) = self.fetch.as_mut().filter(|fetch| fetch.agreed) else { return };
        let Some(Role::Guest(guest)) = self.session.as_ref().map(|session| &session.role) else {
            return;
        };
        let progress = guest.download();
        let (done, total) = progress.unwrap_or((fetch.total, fetch.total));
        let tenths = |bytes: u64| bytes.saturating_mul(10) / total.max(1);
        if tenths(done) != tenths(fetch.done) {
            (self.report)(Event::Download { done, total });
        }
        (fetch.done, fetch.total) = (done, total);
        if progress.is_none() {
            self.fetch = None;
        }
    }

    fn take_ending(&mut self, ending: Ending) {
        // A host that goes home is the usual end of a match, and no fault of this program.
        if self.config.headless && !matches!(ending, Ending::HostLeft) {
            return self.end(Err(Error::Ended(ending)));
        }
        (self.report)(Event::Ended { reason: ending.to_string() });
        self.trouble = Some(match ending {
            Ending::NoAnswer => Trouble::NoAnswer,
            Ending::Incompatible => Trouble::Incompatible,
            Ending::Full => Trouble::Full,
            Ending::Locked => Trouble::Locked,
            Ending::Removed => Trouble::Removed,
            Ending::HostLeft => Trouble::HostLeft,
            Ending::Lost => Trouble::Lost,
            Ending::BadGame(_) => Trouble::Other(ending.to_string()),
        });
        self.match_is_over();
    }

    fn match_is_over(&mut self) {
        if self.config.headless { self.end(Ok(())) } else { self.leave() }
    }
}
