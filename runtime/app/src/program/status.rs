//! The program's state as the shell shows it.

use kumpu_net::discovery;
use kumpu_stage::{Download, Found, Lobby, Replay, Seat, Status, Step};

use super::Program;
use crate::search::Search;
use crate::session::{Role, Session};

impl Program {
    pub(super) fn status(&self, code_length: usize) -> Status {
        let refusal = self.refusal.as_ref();
        let idle = Status {
            game: self.game.as_ref().map(|game| game.manifest().name.clone()).unwrap_or_default(),
            name: self.name.clone(),
            code_length,
            found: self.search.iter().flat_map(Search::hosts).map(found).collect(),
            trouble: self.trouble.clone(),
            // A version that one match could not take may well start the next.
            problem: refusal.filter(|it| it.version.is_none()).map(|it| it.problem.clone()),
            ..Status::default()
        };
        let Some(session) = &self.session else { return idle };

        let hosting = matches!(session.role, Role::Host(_));
        let lobby = session.peer().lobby();
        let step = match (&self.fetch, lobby) {
            (Some(fetch), _) if fetch.agreed => Step::Downloading,
            (Some(_), _) => Step::Offer,
            (None, Some(lobby)) if lobby.started => Step::Playing,
            (None, Some(_)) => Step::Lobby,
            (None, None) => Step::Connecting,
        };
        Status {
            step,
            lobby: lobby.map(|lobby| shown(lobby, session, hosting)),
            download: self.fetch.as_ref().map(|fetch| Download {
                game: fetch.game.clone(),
                done: fetch.done,
                total: fetch.total,
            }),
            problem: lobby.and_then(|lobby| lobby.problem.clone()),
            can_restart: hosting && refusal.is_some_and(|refusal| refusal.version.is_some()),
            reconnecting: matches!(&session.role, Role::Guest(guest) if guest.is_reconnecting()),
            replay: match &session.role {
                Role::Replay(replay) => Some(Replay {
                    position: replay.position().as_secs_f64(),
                    length: replay.length().as_secs_f64(),
                    paused: replay.is_paused(),
                }),
                _ => None,
            },
            rewindable: match &session.role {
                Role::Host(host) => host.rewindable().as_secs_f64(),
                _ => 0.0,
            },
            ..idle
        }
    }
}

fn shown(lobby: &kumpu_sync::Lobby, session: &Session, hosting: bool) -> Lobby {
    let me = session.peer().me();
    let seats = lobby.seats.iter().map(|seat| Seat {
        player: seat.player.0,
        seat: seat.seat,
        name: seat.name.clone(),
        is_me: me == Some(seat.player),
        is_host: seat.is_host,
        is_bot: seat.is_bot,
        connected: seat.connected,
        spectator: seat.spectator,
    });
    Lobby {
        game: lobby.game.clone(),
        code: session.code(),
        seats: seats.collect(),
        min_players: lobby.min_players,
        max_players: lobby.max_players,
        locked: lobby.locked,
        hosting,
    }
}

fn found(host: &discovery::Found) -> Found {
    Found {
        address: host.addresses[0].to_string(),
        game: host.advert.game.clone(),
        host: host.advert.host.clone(),
        code: Vec::new(),
        players: host.advert.players,
        max_players: host.advert.max_players,
    }
}
