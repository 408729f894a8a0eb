//! What happens when the author saves: the match takes the new version, or shows why not.

use std::sync::Arc;

use kumpu_pack::{Problem, Version};
use kumpu_sim::{Options, Sim};
use kumpu_stage::check_view;
use kumpu_sync::{Host, Peer};

use super::Program;
use crate::Event;
use crate::game::Saved;
use crate::screen::Letter;
use crate::session::hosting;

pub struct Refusal {
    pub problem: Problem,
    /// The version that the match could not take, if there is one to restart under.
    pub version: Option<Arc<Version>>,
}

impl Program {
    pub(super) fn take_save(&mut self, saved: Saved) {
        let scripts = self.config.scripts.clone();
        let result = match saved {
            Err(problem) => Err(Refusal { problem, version: None }),
            Ok(version) => {
                self.game = Ok(version.clone());
                self.remote.show(Letter::Game(version.clone()));
                self.hosting_own_game().map_or(Ok(()), |host| reload(host, version, &scripts))
            }
        };
        self.settle(result);
    }

    pub(super) fn restart(&mut self) {
        let now = self.now();
        if let Some(host) = hosting(&mut self.session)
            && let Some(version) = self.refusal.as_ref().and_then(|last| last.version.clone())
        {
            let result = host.restart_under(now, version);
            self.settle(result.map_err(|problem| Refusal { problem, version: None }));
        }
    }

    /// A match that was inherited may run somebody else's game, which a save here must not replace.
    fn hosting_own_game(&mut self) -> Option<&mut Host> {
        let is_own = self.session.as_ref()?.is_own_game;
        hosting(&mut self.session).filter(|_| is_own)
    }

    fn settle(&mut self, result: Result<(), Refusal>) {
        self.refusal = result.err();
        let problem = self.refusal.as_ref().map(|refusal| refusal.problem.clone());
        if let Some(host) = self.hosting_own_game() {
            host.show_problem(problem.clone());
        }
        if let Some(problem) = problem {
            (self.report)(Event::ScriptError(problem));
        }
    }
}

/// Moves a match to `version` unless that would break its view or its rules.
pub fn reload(host: &mut Host, version: Arc<Version>, options: &Options) -> Result<(), Refusal> {
    let (old, _) = host.game().expect("a host has its game from the start");
    // A view that was broken all along is no reason to refuse other work.
    if let Err(problem) = check_view(&version, options)
        && check_view(old, options).err().as_ref() != Some(&problem)
    {
        return Err(Refusal { problem, version: None });
    }
    host.reload(version.clone()).map_err(|problem| {
        // A restart can help only where the rules load, and fail on the match as it stands.
        let loads = Sim::new(&version, options).is_ok();
        Refusal { problem, version: loads.then_some(version) }
    })
}
