//! `match` and its seats, as a case has them. These only convert; the rehearsal does the work.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use kumpu_frame::{Event, Phase, Vec2};
use kumpu_net::Link;
use kumpu_pack::{Bake, Problem, Version};
use kumpu_sim::{Given, Input, Request, arg, fail, restart_clock};
use kumpu_sync::Driver;
use mlua::{Function, Lua, Result, UserData, UserDataFields, UserDataMethods, Value, Variadic};

use super::copy::{Copier, from_lua};
use crate::tools::rehearsal::{PATIENCE, Rehearsal, SCREEN};

/// One for all cases, so that no scene is baked twice.
pub type Baker = Arc<Mutex<Box<dyn Bake>>>;

#[derive(Clone)]
pub struct Match {
    rehearsal: Rc<RefCell<Rehearsal>>,
    baker: Baker,
}

struct Seat(Match, usize);

impl Match {
    pub fn new(rehearsal: &Rc<RefCell<Rehearsal>>, baker: &Baker) -> Self {
        Self { rehearsal: rehearsal.clone(), baker: baker.clone() }
    }

    /// The time that this takes is the match's, so it does not count against the case's own limit.
    fn act<R>(
        &self,
        lua: &Lua,
        action: impl FnOnce(&mut Rehearsal) -> std::result::Result<R, Problem>,
    ) -> Result<R> {
        let result = action(&mut self.rehearsal.borrow_mut());
        restart_clock(lua);
        // A problem in no file is the case's own, and gets the line of the call.
        result.or_else(|problem| match problem.file.as_str() {
            "" => fail(problem),
            _ => Err(mlua::Error::external(problem)),
        })
    }

    fn join(&self, lua: &Lua, name: Value, options: Value) -> Result<Seat> {
        let name: Option<Arc<str>> = arg(name, "the name of a guest")?;
        let options = if options.is_nil() { Value::Table(lua.create_table()?) } else { options };
        let given = Given::new(options, "join", &["lag", "jitter", "loss", "bot"])?;
        let number = |key, usual, most| within(given.get(key)?.unwrap_or(usual), most, key);
        let link = Link {
            lag: Duration::from_secs_f64(number("lag", 60.0, 10_000.0)? / 1e3),
            jitter: Duration::from_secs_f64(number("jitter", 10.0, 10_000.0)? / 1e3),
            loss: number("loss", 2.0, 100.0)? as f32 / 100.0,
            ..Link::default()
        };
        let driver =
            if given.get("bot")? == Some(true) { Driver::Autopilot } else { Driver::Person };
        let seat = self.act(lua, |it| it.join(name.as_deref().unwrap_or("Guest"), link, driver))?;
        Ok(Seat(self.clone(), seat))
    }

    fn run_until(&self, lua: &Lua, done: Value, limit: Value) -> Result<Value> {
        let done: Function = arg(done, "run_until")?;
        let limit = if limit.is_nil() { PATIENCE } else { seconds(limit)? };
        let deadline = self.rehearsal.borrow().now() + limit;
        loop {
            match done.call(())? {
                Value::Nil | Value::Boolean(false) => {}
                result => return Ok(result),
            }
            if self.rehearsal.borrow().now() >= deadline {
                return fail(format!(
                    "run_until: it did not come true in {} s",
                    limit.as_secs_f64()
                ));
            }
            self.act(lua, Rehearsal::step)?;
        }
    }

    fn edit(&self, lua: &Lua, [path, old, new]: [Arc<str>; 3]) -> Result<()> {
        let version = self.rehearsal.borrow().version();
        let text = String::from_utf8_lossy(&version.need(&path).or_else(fail)?.bytes);
        if !text.contains(&*old) {
            return fail(format!("edit: {path} does not contain {old:?}"));
        }
        let files = version.files().iter().map(|(name, file)| match **name == *path {
            true => (name.clone(), text.replacen(&*old, &new, 1).into_bytes()),
            false => (name.clone(), file.bytes.to_vec()),
        });
        self.act(lua, |it| {
            let mut baker = self.baker.lock().unwrap_or_else(PoisonError::into_inner);
            let edited = Version::from_sources(files, baker.as_mut());
            drop(baker);
            it.save(edited)
        })
    }
}

impl UserData for Match {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("host", |_, this| Ok(Seat(this.clone(), 0)));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("join", |lua, this, (name, options)| this.join(lua, name, options));
        methods.add_method("add_bot", |lua, this, ()| this.act(lua, Rehearsal::add_bot));
        methods.add_method("start", |lua, this, ()| this.act(lua, Rehearsal::start));
        methods.add_method("run", |lua, this, time| {
            let time = seconds(time)?;
            this.act(lua, |it| it.run(time))
        });
        methods
            .add_method("run_until", |lua, this, (done, limit)| this.run_until(lua, done, limit));
        methods.add_method("edit", |lua, this, (path, old, new)| {
            this.edit(lua, [text(path, "edit")?, text(old, "edit")?, text(new, "edit")?])
        });
    }
}

impl Seat {
    fn copy<R>(&self, lua: &Lua, make: impl FnOnce(&Copier, &Rehearsal) -> Result<R>) -> Result<R> {
        let rehearsal = self.0.rehearsal.borrow();
        let (sight, _) = rehearsal.shown(self.1).or_else(fail)?;
        make(&Copier::new(lua, &sight.state.borrow(), sight.me)?, &rehearsal)
    }

    fn events(&self, lua: &Lua, name: &str) -> Result<Vec<Vec<Value>>> {
        self.copy(lua, |copier, rehearsal| {
            let events = rehearsal.events(self.1).iter().filter(|event| *event.name == *name);
            events.map(|it| it.args.iter().map(|arg| copier.value(None, arg)).collect()).collect()
        })
    }

    fn input(&self, lua: &Lua, table: Value) -> Result<()> {
        let schema = self.0.rehearsal.borrow().schema(self.1).or_else(fail)?;
        let input = Input::from_table(&schema.input, &from_lua(&table, 0)?).or_else(fail)?;
        self.0.act(lua, |it| it.steer(self.1, (!table.is_nil()).then_some(input)))
    }

    fn call(&self, lua: &Lua, name: Arc<str>, args: &[Value]) -> Result<()> {
        let args = args.iter().map(|arg| from_lua(arg, 0)).collect::<Result<Vec<_>>>()?;
        let schema = self.0.rehearsal.borrow().schema(self.1).or_else(fail)?;
        schema.check_call(&name, &args).or_else(fail)?;
        self.0.act(lua, |it| it.request(self.1, Request::Call { name, args }))
    }

    /// What a tap on the button would give.
    fn tap(&self, label: Value) -> Result<std::result::Result<Vec<Event>, String>> {
        let label: Arc<str> = arg(label, "the label of a button")?;
        let rehearsal = self.0.rehearsal.borrow();
        let (_, frame) = rehearsal.shown(self.1).or_else(fail)?;
        Ok(kumpu_stage::press(frame, &label).map(|input| input.events))
    }

    fn perform(&self, lua: &Lua, events: Vec<Event>) -> Result<()> {
        self.0.act(lua, |it| it.perform(self.1, events))
    }
}

impl UserData for Seat {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("game", |lua, this, ()| this.copy(lua, |copier, _| copier.game()));
        methods.add_method("events", |lua, this, name| this.events(lua, &text(name, "events")?));
        methods.add_method("input", |lua, this, table| this.input(lua, table));
        methods.add_method("call", |lua, this, (name, args): (Value, Variadic<Value>)| {
            this.call(lua, text(name, "call")?, &args)
        });
        methods.add_method("can_press", |_, this, label| Ok(this.tap(label)?.is_ok()));
        methods.add_method("press", |lua, this, label| {
            this.perform(lua, this.tap(label)?.or_else(fail)?)
        });
        methods.add_method("type", |lua, this, (hint, typed)| {
            let (hint, typed) = (text(hint, "type")?, text(typed, "type")?);
            let frame = this.0.rehearsal.borrow().shown(this.1).or_else(fail)?.1.clone();
            this.perform(lua, kumpu_stage::type_in(&frame, &hint, &typed).or_else(fail)?.events)
        });
        methods.add_method("shows", |_, this, wanted| {
            let wanted = text(wanted, "shows")?;
            let texts =
                kumpu_stage::texts(&this.0.rehearsal.borrow().shown(this.1).or_else(fail)?.1);
            Ok(texts.iter().any(|text| text.contains(&*wanted)))
        });
        methods.add_method("key", |lua, this, (name, down)| {
            let (name, down) = (text(name, "key")?, arg(down, "whether the key is down")?);
            this.perform(lua, vec![Event::Button { name, down }])
        });
        methods.add_method("swipe", |lua, this, (x, y)| {
            let from = SCREEN / 2.0;
            let to = from + Vec2::new(arg(x, "swipe")?, arg(y, "swipe")?);
            let path = [(Phase::Down, from), (Phase::Move, to), (Phase::Up, to)];
            let finger = |(phase, position)| Event::Pointer { id: 1, phase, position };
            this.perform(lua, path.map(finger).into())
        });
        methods.add_method("say", |lua, this, words| {
            let words = text(words, "say")?;
            this.0.act(lua, |it| it.say(this.1, &words))
        });
        methods.add_method("chat", |lua, this, ()| {
            let rehearsal = this.0.rehearsal.borrow();
            let lines = rehearsal
                .chat(this.1)
                .iter()
                .map(|line| [("name", &*line.name), ("text", &*line.text)]);
            lines.map(|line| lua.create_table_from(line)).collect::<Result<Vec<_>>>()
        });
        methods.add_method("mute", |lua, this, on| {
            let on: Option<bool> = arg(on, "mute")?;
            this.0.act(lua, |it| it.mute(this.1, on.unwrap_or(true)))
        });
        methods.add_method("leave", |lua, this, ()| this.0.act(lua, |it| it.leave(this.1)));
    }
}

fn text(value: Value, what: &str) -> Result<Arc<str>> {
    arg(value, what)
}

fn seconds(value: Value) -> Result<Duration> {
    within(arg(value, "seconds")?, 3600.0, "seconds").map(Duration::from_secs_f64)
}

fn within(number: f64, most: f64, what: &str) -> Result<f64> {
    if !(0.0..=most).contains(&number) {
        return fail(format!("{what}: expected a number from 0 to {most}, got {number}"));
    }
    Ok(number)
}
