//! Hands a store's replies to the rules that asked.

use std::sync::Arc;

use kumpu_pack::Problem;
use mlua::Function;
use serde_json::Value as Json;

use super::{Sim, named_handler};
use crate::bridge::loose;
use crate::saved::{Answer, Ask, Callback, Change, Errand, Owner, Reply, Verb, from_json, to_json};
use crate::vm::problem;
use crate::{PlayerId, Value, fail, limits, place};

impl Sim {
    /// What the rules have asked of the store. Each needs a [`Reply`], in a later tick's input.
    pub fn take_asks(&mut self) -> Vec<Ask<PlayerId>> {
        self.world.ledger.borrow_mut().saved.take_asks()
    }

    /// Whether more asks may come for this player, even if they have left.
    pub fn awaits_saved(&self, player: PlayerId) -> bool {
        self.world.ledger.borrow().saved.errands().any(|(_, errand)| errand.of == Some(player))
    }

    pub(super) fn take_replies(&self, replies: &[Reply]) -> mlua::Result<()> {
        let for_bots = self.world.ledger.borrow_mut().saved.take_replies_for_bots();
        replies.iter().chain(&for_bots).try_for_each(|reply| self.take_reply(reply))
    }

    fn take_reply(&self, Reply { id, result }: &Reply) -> mlua::Result<()> {
        let closed = self.world.ledger.borrow_mut().saved.close(*id);
        let Some((mut errand, weight)) = closed else { return Ok(()) };
        let answer = match (result, &errand.verb) {
            // No handler runs, so that a rule never takes a failure for an empty record.
            (Err(cause), _) => {
                self.blame(&errand, cause);
                return Ok(());
            }
            (Ok(Answer::Value { value, revision }), Verb::Update { by, swap: None })
            | (Ok(Answer::Stale { value, revision }), Verb::Update { by, .. }) => {
                if let Some(value) = self.update(&errand, by, value)? {
                    let swap = Some(Change::Swap { revision: *revision, value });
                    errand.verb = Verb::Update { by: by.clone(), swap };
                    self.world.ledger.borrow_mut().saved.reopen(*id, (errand, weight));
                }
                return Ok(());
            }
            (Ok(Answer::Value { value, .. } | Answer::Stale { value, .. }), _) => {
                from_json(value, 0)
            }
            (Ok(Answer::Top(rows)), _) => Value::List(Arc::new(rows.iter().map(row).collect())),
        };
        let player = errand.of.map(Value::Player);
        let is_here = errand.of.is_none_or(|id| self.world.state.borrow().player(id).is_some());
        if let Some(then) = errand.then.as_ref().filter(|_| is_here) {
            let args: Vec<_> =
                player.into_iter().chain([answer]).chain(then.args.clone()).collect();
            let args = self.world.bridge.to_lua(self.vm.lua(), &args, &[])?;
            self.call(&self.function_of(&errand, then), args);
        }
        Ok(())
    }

    /// What the function makes of `old`. Nothing is written if it fails or gives nil.
    fn update(&self, errand: &Errand, by: &Callback, old: &Json) -> mlua::Result<Option<Json>> {
        let (lua, Some(function)) = (self.vm.lua(), self.function_of(errand, by)) else {
            return Ok(None);
        };
        let args: Vec<_> = [from_json(old, 0)].into_iter().chain(by.args.clone()).collect();
        let args = self.world.bridge.to_lua(lua, &args, &[])?;
        let Some(new) = self.vm.call::<Option<mlua::Value>>(&function, args).flatten() else {
            return Ok(None);
        };
        let what = format!("saved:update: what rules.{} returned", by.name);
        let new = loose(lua, new, &what, limits::FIELD)
            .and_then(|new| to_json(&new, &what).or_else(fail));
        Ok(new.map_err(|error| self.vm.report(problem(&error, place(&function)))).ok())
    }

    fn function_of(&self, errand: &Errand, callback: &Callback) -> Option<Function> {
        let function = named_handler(&self.rules.table, &callback.name);
        function.map_err(|cause| self.blame(errand, &cause)).ok()
    }

    fn blame(&self, Errand { key, place: (file, line), .. }: &Errand, cause: &str) {
        let message = format!("saved data '{key}': {cause}");
        self.vm.report(Problem { file: file.clone(), line: *line, message });
    }
}

fn row((owner, value): &(Owner, f64)) -> Value {
    let (name, value) = (owner.name.as_str().into(), Value::Number(*value));
    Value::map(vec![("name".into(), name), ("value".into(), value)])
}
