//! What a match tells the program: events to report, a download to agree to, and its end.

use kumpu_stage::Download;
use kumpu_sync::{Ending, Notice};

use super::{Program, status};
use crate::session::{Role, Session};
use crate::{Error, Event};

/// What has been reported of the present match.
#[derive(Default)]
pub struct Told {
    /// The host's game, from the offer until it has arrived, and whether it was agreed to.
    pub download: Option<(Download, bool)>,
    pub stranded: bool,
    /// Whether this guest has had a seat in a room of a server.
    pub room: bool,
}

impl Program {
    pub(super) fn take_notices(&mut self) {
        while let Some(session) = &mut self.session
            && let Some(notice) = session.peer_mut().poll_notice()
        {
            match &notice {
                Notice::Ended(ending) => return self.take_ending(ending.clone()),
                Notice::Offer { game, bytes } => self.take_offer(game.clone(), *bytes),
                Notice::HostChanged { .. } => session.note_new_host(),
                notice => self.window.iter_mut().for_each(|window| window.note(notice)),
            }
            Event::of(notice).into_iter().for_each(&mut self.report);
        }
        self.follow_download();
        let now = self.now();
        let Some(session) = &mut self.session else { return };
        session.follow_relay(now, &self.config).into_iter().for_each(&mut self.report);
        if let Some(lobby) = session.peer().lobby().filter(|lobby| !lobby.room.is_empty())
            && !std::mem::replace(&mut self.told.room, true)
        {
            (self.report)(Event::Room {
                code: session.code(),
                game: lobby.game.clone(),
                players: lobby.players().count() as u32,
                max_players: lobby.max_players,
                started: lobby.started,
            });
        }
        if session.is_over() {
            self.match_is_over();
        }
    }

    /// The rules of a host that is leaving run a moment longer, and may have errors of their own.
    pub(super) fn take_last_words(&mut self, session: &mut Session) {
        while let Some(notice) = session.peer_mut().poll_notice() {
            if let Notice::Output(output) = notice {
                (self.report)(output.into());
            }
        }
    }

    pub(super) fn agree(&mut self) {
        let now = self.now();
        if let (Some(session), Some((_, agreed))) = (&mut self.session, &mut self.told.download)
            && let Role::Guest(guest) = &mut session.role
        {
            *agreed = true;
            guest.agree(now);
        }
    }

    fn take_offer(&mut self, game: String, bytes: u64) {
        if self.config.headless && !self.config.download {
            return self.end(Err(Error::NeedsDownload { game, bytes }));
        }
        self.told.download = Some((Download { game, done: 0, total: bytes }, false));
        if self.config.download {
            self.agree();
        }
    }

    /// Reports each hundredth of a large download, and each tenth of a small one.
    fn follow_download(&mut self) {
        let Some((download, true)) = &mut self.told.download else { return };
        let Some(Role::Guest(guest)) = self.session.as_ref().map(|session| &session.role) else {
            return;
        };
        let progress = guest.download();
        let (done, total) = progress.unwrap_or((download.total, download.total));
        let steps = (total / 100_000).clamp(10, 100);
        let step = |bytes: u64| bytes.saturating_mul(steps) / total.max(1);
        if step(done) != step(download.done) {
            (self.report)(Event::Download { done, total });
        }
        (download.done, download.total) = (done, total);
        if progress.is_none() {
            self.told.download = None;
        }
    }

    fn take_ending(&mut self, ending: Ending) {
        if self.move_on(&ending) {
            return;
        }
        // A host that goes home is the usual end of a match, and no fault of this program.
        let is_usual = matches!(
            ending,
            Ending::HostLeft | Ending::HostLeftSecrets | Ending::HostLeftOutOfReach
        ) || (ending == Ending::Closing && self.told.room);
        if self.config.headless && !is_usual {
            return self.end(Err(Error::Ended(ending)));
        }
        (self.report)(Event::Ended { reason: ending.to_string() });
        self.trouble = Some(status::trouble(&Error::Ended(ending)));
        self.match_is_over();
    }

    fn match_is_over(&mut self) {
        if self.config.headless { self.end(Ok(())) } else { self.leave() }
    }
}
