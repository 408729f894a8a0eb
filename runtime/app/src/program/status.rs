//! The program's state as the shell shows it.

use kumpu_net::code::{OnlineCode, RoomCode};
use kumpu_net::discovery;
use kumpu_net::relay::Failure;
use kumpu_stage::{Chat, Found, Knock, Lobby, Online, Replay, Room, Seat, Status, Step, Trouble};
use kumpu_sync::rooms::RoomInfo;
use kumpu_sync::{Ending, Succession};

use super::Program;
use super::looking::Lookup;
use crate::Error;
use crate::search::Search;
use crate::session::{Role, Session, room_icons};

impl Program {
    pub(super) fn status(&self) -> Status {
        let idle = self.idle_status();
        let Some(session) = &self.session else { return idle };
        let (host, guest, replay) = match &session.role {
            Role::Host(host) => (Some(host), None, None),
            Role::Guest(guest) => (None, Some(guest), None),
            Role::Replay(replay) => (None, None, Some(replay)),
        };
        let lobby = session.peer().lobby();
        let step = match (&self.told.download, lobby) {
            (Some((_, true)), _) => Step::Downloading,
            (Some(_), _) => Step::Offer,
            (None, Some(lobby)) if lobby.started => Step::Playing,
            (None, Some(_)) => Step::Lobby,
            (None, None) if guest.is_some_and(|guest| guest.is_knocking()) => Step::Knocking,
            (None, None) => Step::Connecting,
        };
        let succession = guest.map_or(Succession::None, |guest| guest.succession());
        Status {
            step,
            lobby: lobby.map(|lobby| self.shown(lobby, session)),
            download: self.told.download.as_ref().map(|(download, _)| download.clone()),
            problem: lobby.and_then(|lobby| lobby.problem.clone()),
            can_restart: host.is_some()
                && self.refusal.as_ref().is_some_and(|it| it.version.is_some()),
            reconnecting: guest.is_some_and(|it| it.is_reconnecting())
                || succession != Succession::None,
            can_carry_on: succession == Succession::MayCarryOn,
            host_changes: session.host_changes,
            replay: replay.map(|replay| Replay {
                position: replay.position().as_secs_f64(),
                length: replay.length().as_secs_f64(),
                paused: replay.is_paused(),
            }),
            rewindable: host.map_or(0.0, |host| host.rewindable().as_secs_f64()),
            ..idle
        }
    }

    fn idle_status(&self) -> Status {
        let is_on_the_way =
            self.approach.is_some() || self.lookups.iter().any(Lookup::is_for_match);
        let listed = self.browse.as_ref().and_then(|browse| match browse {
            Ok(browse) => browse.listed.as_ref().map(|listed| match listed {
                Ok(rooms) => Ok(rooms.iter().map(room).collect()),
                Err(Ending::NoAnswer | Ending::Lost) => Err(Trouble::ServerSilent),
                Err(ending) => Err(trouble(&Error::Ended(ending.clone()))),
            }),
            Err(trouble) => Some(Err(trouble.clone())),
        });
        // A version that one match could not take may well start the next.
        let refusal = self.refusal.as_ref().filter(|refusal| refusal.version.is_none());
        Status {
            game: self.game.as_ref().map(|game| game.manifest().name.clone()).unwrap_or_default(),
            name: self.name.clone(),
            step: if is_on_the_way { Step::Connecting } else { Step::Idle },
            code_length: self.window.as_ref().map_or(0, |window| window.code_length.0),
            room_code_length: RoomCode::LENGTH,
            online_code_length: OnlineCode::LENGTH,
            server: self.data.settings.server.clone(),
            relay: self.relay().into(),
            rooms_trouble: listed.as_ref().and_then(|listed| listed.as_ref().err().cloned()),
            rooms: listed.and_then(Result::ok),
            found: self.search.iter().flat_map(Search::hosts).map(found).collect(),
            trouble: self.trouble.clone(),
            problem: refusal.map(|refusal| refusal.problem.clone()),
            ..Status::default()
        }
    }

    fn shown(&self, lobby: &kumpu_sync::Lobby, session: &Session) -> Lobby {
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
            muted: seat.muted,
        });
        let knocks = match &session.role {
            Role::Host(host) => host.knocks(),
            _ => Vec::new(),
        };
        let chat = session.peer().game().and_then(|(_, schema)| schema.chat.as_ref());
        let is_finding_relay = self.lookups.iter().any(Lookup::is_for_match);
        Lobby {
            game: lobby.game.clone(),
            code: session.code(),
            seats: seats.collect(),
            min_players: lobby.min_players,
            max_players: lobby.max_players,
            locked: lobby.locked,
            hosting: matches!(session.role, Role::Host(_)),
            on_server: !lobby.room.is_empty(),
            online: if is_finding_relay { Online::Asking } else { session.online.shown },
            online_code: session.online.code.clone(),
            knocks: knocks.into_iter().map(|it| Knock { id: it.id, name: it.name }).collect(),
            chat: chat.filter(|_| session.station.is_some()).map(|chat| Chat {
                phrases: chat.phrases.iter().map(ToString::to_string).collect(),
                icons: chat.icons.iter().map(ToString::to_string).collect(),
                // The hook is a rule, and no rule runs in the lobby.
                free_text: chat.free_text && (lobby.started || !chat.has_hook),
            }),
        }
    }
}

/// The shell has a picture for each of the usual ones.
pub fn trouble(error: &Error) -> Trouble {
    match error {
        Error::NoServer => Trouble::NoServer,
        Error::NoRelay => Trouble::NoRelay,
        Error::Relay(Failure::Unreachable) => Trouble::RelaySilent,
        Error::Ended(Ending::NoAnswer) => Trouble::NoAnswer,
        Error::Ended(Ending::Incompatible) => Trouble::Incompatible,
        Error::Ended(Ending::Full) => Trouble::Full,
        Error::Ended(Ending::Locked) => Trouble::Locked,
        Error::Ended(Ending::Removed) => Trouble::Removed,
        Error::Ended(Ending::Banned) => Trouble::Banned,
        Error::Ended(Ending::NotLetIn) => Trouble::NotLetIn,
        Error::Ended(Ending::NoSuchRoom) => Trouble::NoSuchRoom,
        Error::Ended(Ending::Closing) => Trouble::Closing,
        Error::Ended(Ending::HostLeft) => Trouble::HostLeft,
        Error::Ended(Ending::HostLeftSecrets) => Trouble::HostLeftSecrets,
        Error::Ended(Ending::Lost) => Trouble::Lost,
        other => Trouble::Other(other.to_string()),
    }
}

fn found(host: &discovery::Found) -> Found {
    Found {
        address: host.addresses[0].to_string(),
        game: host.advert.game.clone(),
        host: host.advert.host.clone(),
        players: host.advert.players,
        max_players: host.advert.max_players,
    }
}

fn room(room: &RoomInfo) -> Room {
    let RoomInfo { players, max_players, started, .. } = *room;
    Room { code: room_icons(&room.code), game: room.game.clone(), players, max_players, started }
}
