//! The methods of `game` and `player` that only rules have.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table};

use super::args::{Args, Name};
use super::{game_method, message, method, spawn};
use crate::fail;
use crate::world::World;

pub(crate) fn install(lua: &Lua, world: &Rc<World>, rules: &Table) -> mlua::Result<()> {
    type Method = fn(&World, &Table, Args) -> mlua::Result<mlua::Value>;
    let methods: [(_, Method); 6] = [
        ("game:spawn", |world, _, args| spawn::spawn(world, args)),
        ("game:emit", |world, _, args| emit(world, None, args)),
        ("game:after", after),
        ("game:cancel", |world, _, mut args| {
            world.ledger.borrow_mut().timers.cancel(args.next::<f64>("timer")? as u64);
            Ok(mlua::Nil)
        }),
        ("game:restart", |world, _, mut args| {
            let scene: Option<Arc<str>> = args.next("scene")?;
            world.restart(scene).map(|()| mlua::Nil)
        }),
        ("game:load", |world, _, mut args| {
            let scene: Arc<str> = args.next("scene")?;
            world.change_level(args.lua, Some(&scene)).map(|()| mlua::Nil)
        }),
    ];
    for (name, run) in methods {
        let (own, rules) = (world.clone(), rules.clone());
        game_method(lua, &world.bridge, name, move |_, args| run(&own, &rules, args))?;
    }
    super::saved::install(lua, world, rules)?;
    let own = world.clone();
    method(lua, world.bridge.player_methods(), "player:emit", move |_, mut args| {
        emit(&own, Some(args.next("self (call it with a colon)")?), args)
    })
}

fn emit(world: &World, to: Option<crate::PlayerId>, mut args: Args) -> mlua::Result<mlua::Value> {
    let Name(name) = args.next("name")?;
    world.emit(name, message(args)?, to).map(|()| mlua::Nil)
}

fn after(world: &World, rules: &Table, mut args: Args) -> mlua::Result<mlua::Value> {
    let (seconds, Name(handler)): (f64, _) = (args.next("seconds")?, args.next("handler")?);
    crate::sim::named_handler(rules, &handler)
        .or_else(|cause| fail(format!("game:after: {cause}")))?;
    let due = world.state.borrow().time + seconds.max(0.0);
    let timer = world.ledger.borrow_mut().timers.add(due, handler, message(args)?);
    timer.map(|id| mlua::Value::Number(id as f64)).or_else(fail)
}
