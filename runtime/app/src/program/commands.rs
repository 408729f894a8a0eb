//! Obeying the shell.

use std::time::Duration;

use kumpu_sim::{Output, PlayerId, Request};
use kumpu_stage::{Command, Trouble};
use kumpu_sync::{Notice, Replay, rooms};

use super::Program;
use super::looking::Purpose;
use crate::data::Settings;
use crate::search::Search;
use crate::session::{Role, hosting};
use crate::{Error, Event, Place, place};

impl Program {
    pub(super) fn obey(&mut self, command: Command) -> Result<(), Error> {
        let now = self.now();
        match (command, hosting(&mut self.session)) {
            (Command::Start, Some(host)) => host.start(now),
            (Command::AddBot, Some(host)) => host.add_bot(),
            (Command::Remove(player), Some(host)) => host.remove(now, PlayerId(player)),
            (Command::Lock(locked), Some(host)) => host.set_locked(locked),
            (Command::Mute(player, muted), Some(host)) => host.set_muted(PlayerId(player), muted),
            (Command::LetIn(knock, yes), Some(host)) => host.let_in(now, knock, yes),
            (Command::GoOnline(on), Some(_)) => self.set_online(on)?,
            (Command::Rewind(by), Some(host)) => {
                if let Err(problem) = host.rewind(now, by) {
                    let notice = Notice::Output(Output::Error(problem.clone()));
                    self.window.iter_mut().for_each(|window| window.note(&notice));
                    (self.report)(Event::ScriptError(problem));
                }
            }
            (Command::Start | Command::AddBot | Command::Remove(_) | Command::Lock(_), None) => {}
            (Command::Mute(..) | Command::LetIn(..) | Command::GoOnline(_), None) => {}
            (Command::Rewind(_), None) => {}
            (Command::Pause(paused), _) => self.with_replay(|it| it.set_paused(now, paused)),
            (Command::Seek(position), _) => self.with_replay(|it| it.seek(now, position)),
            (Command::Host, _) => self.host()?,
            (Command::Join(icons), _) => match icons.join("-").parse() {
                Ok(code) => self.join(Place::Code(code))?,
                Err(_) => self.trouble = Some(Trouble::WrongIcon),
            },
            (Command::Find(true), _) => self.find()?,
            (Command::Find(false), _) => self.stop_search(),
            (Command::JoinFound(address), _) => self.join_found(&address)?,
            (Command::Browse(true), _) => self.browse(),
            (Command::Browse(false), _) => self.stop_browsing(),
            (Command::QuickJoin, _) => self.join_server("")?,
            (Command::NewRoom, _) => self.join_server(rooms::NEW)?,
            (Command::SetServer(text), _) => self.set_address(&text, |it| &mut it.server)?,
            (Command::SetRelay(text), _) => {
                self.set_address(&text, |it| &mut it.relay)?;
                self.config.relay = None;
            }
            (Command::CarryOn, _) => self.carry_on(),
            (Command::Say(text), _) => self.say(&text),
            (Command::Rename(name), _) => self.rename(name),
            (Command::Agree, _) => self.agree(),
            (Command::Leave, _) => self.leave(),
            (Command::Restart, _) => self.restart(),
            (Command::Dismiss, _) => self.trouble = None,
            (Command::Link { lag_ms, loss_percent }, _) => self.set_link(lag_ms, loss_percent),
            (Command::Quit, _) => self.end(Ok(())),
        }
        Ok(())
    }

    fn with_replay(&mut self, action: impl FnOnce(&mut Replay)) {
        if let Some(Role::Replay(replay)) = self.session.as_mut().map(|it| &mut it.role) {
            action(replay);
        }
    }

    fn carry_on(&mut self) {
        if let Some(Role::Guest(guest)) = self.session.as_mut().map(|it| &mut it.role) {
            guest.carry_on();
        }
    }

    fn set_online(&mut self, on: bool) -> Result<(), Error> {
        let now = self.now();
        self.lookups.retain(|lookup| !lookup.is_for_match());
        self.session.iter_mut().for_each(|session| session.close_to_online(now));
        if on { self.look_up_relay(Purpose::GoOnline) } else { Ok(()) }
    }

    /// A reload may have taken the phrase away since it was on the screen.
    fn say(&mut self, text: &str) {
        let now = self.now();
        if let Some(peer) = self.session.as_mut().map(|session| session.peer_mut())
            && let Some(chat) = peer.game().and_then(|(_, schema)| schema.chat.as_ref())
            && let Ok(say) = chat.parse(text)
        {
            peer.request(now, Request::Say(say));
        }
    }

    fn join_found(&mut self, address: &str) -> Result<(), Error> {
        let mut hosts = self.search.iter().flat_map(Search::hosts);
        let host = hosts.find(|host| host.addresses.iter().any(|it| it.to_string() == address));
        match host.map(|host| host.addresses.clone()) {
            Some(addresses) => {
                self.prepare();
                self.dial(addresses, String::new())?;
            }
            None => self.trouble = Some(Trouble::NoAnswer),
        }
        Ok(())
    }

    fn rename(&mut self, name: String) {
        // The box is empty on the way from one name to another.
        if !name.trim().is_empty() {
            self.remember(|settings| settings.name = name.trim().into());
        }
        self.name = name;
    }

    fn set_address(
        &mut self,
        text: &str,
        key: fn(&mut Settings) -> &mut String,
    ) -> Result<(), Error> {
        if !text.trim().is_empty() {
            place::split(text, Some(u16::MAX)).map_err(Error::Address)?;
        }
        self.remember(|settings| *key(settings) = text.trim().into());
        if self.browse.is_some() || self.lookups.iter().any(|lookup| !lookup.is_for_match()) {
            self.browse();
        }
        Ok(())
    }

    fn remember(&mut self, change: impl FnOnce(&mut Settings)) {
        if let Err(error) = self.data.settings.change(change) {
            tracing::warn!("The settings could not be written: {error}");
        }
    }

    fn set_link(&mut self, lag_ms: f32, loss_percent: f32) {
        let link = &mut self.config.link;
        link.lag = Duration::from_millis(lag_ms.clamp(0.0, 10_000.0) as u64);
        link.loss = loss_percent.clamp(0.0, 100.0) / 100.0;
        if let Some(station) = self.session.as_mut().and_then(|session| session.station.as_mut()) {
            station.set_link(*link);
        }
    }
}
