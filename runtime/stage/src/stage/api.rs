//! What a view's `game` has beyond a bot's. It only converts: `types/view.lua` is the reference.

mod camera;
mod controls;
mod screen;
mod visual;

use std::rc::Rc;

use kumpu_frame::Sound;
use kumpu_sim::{Observer, PlayerId};
use mlua::{AnyUserData, IntoLuaMulti, Lua, ObjectLike, Table, UserDataMethods, Value, Variadic};

use super::set::Set;
use super::thing::{MAX_SECONDS, Thing};
use crate::Said;
use crate::read::{Field, MODELS, Read, SOUNDS, raise, vector};

const PICK_REACH: f32 = 1_000.0;

/// The arguments of a method, less its object.
struct Args<'a> {
    method: &'static str,
    values: &'a [Value],
}

impl Args<'_> {
    fn get<'a>(&'a self, index: usize, name: &'a str) -> Field<'a> {
        Field::new(self.method, name, self.values.get(index).unwrap_or(&Value::Nil))
    }
}

/// Returns `controls`.
pub fn install(observer: &Observer, set: &Rc<Set>) -> mlua::Result<AnyUserData> {
    let lua = observer.vm().lua();
    let controls = lua.create_userdata(controls::Controls(set.clone()))?;
    observer.extend("controls", &controls)?;
    observer.extend("camera", camera::Camera(set.clone()))?;
    observer.extend("screen", screen::Screen(set.clone()))?;

    let handles = visual::Handles::new(lua)?;
    method(observer, set, "game:visual", move |lua, _, set, args| handles.get(lua, set, args))?;
    method(observer, set, "game:effect", |_, _, set, args| raise(effect(set, args)))?;
    method(observer, set, "game:sound", |_, _, set, args| raise(sound(set, args)))?;
    method(observer, set, "game:music", |_, _, set, args| raise(music(set, args)))?;
    method(observer, set, "game:draw", |lua, _, set, args| {
        let thing = Thing::read(args.get(0, "thing"), &set.files());
        raise(thing.and_then(|thing| set.draw(thing, kumpu_sim::caller(lua))))
    })?;
    method(observer, set, "game:pick", |_, game, set, args| {
        let point = raise(args.get(0, "point").vector())?.truncate();
        let camera = set.camera.borrow();
        let ray = (vector(camera.position), vector(camera.ray(point)), PICK_REACH);
        drop(camera);
        game.call_method::<Value>("raycast", ray)
    })?;
    Ok(controls)
}

/// What `view.chat` gets.
pub fn chat_line(observer: &Observer, said: &Said) -> mlua::Result<Table> {
    let line = observer.vm().lua().create_table()?;
    line.raw_set("player", observer.to_lua(&kumpu_sim::Value::Player(PlayerId(said.player))))?;
    line.raw_set("name", &*said.name)?;
    line.raw_set("text", &*said.text)?;
    line.raw_set("is_icon", said.is_icon)?;
    Ok(line)
}

fn method<R: IntoLuaMulti>(
    observer: &Observer,
    set: &Rc<Set>,
    method: &'static str,
    run: impl Fn(&Lua, &Table, &Rc<Set>, Args) -> mlua::Result<R> + 'static,
) -> mlua::Result<()> {
    let (set, address) = (set.clone(), observer.game().to_pointer());
    let call = move |lua: &Lua, (this, a, b, c): (Value, Value, Value, Value)| match this {
        Value::Table(game) if game.to_pointer() == address => {
            run(lua, &game, &set, Args { method, values: &[a, b, c] })
        }
        _ => needs_colon(method),
    };
    observer.extend(&method["game:".len()..], observer.vm().lua().create_function(call)?)
}

/// `method` is such as `camera:turn`.
fn object_method<T: 'static, R: IntoLuaMulti>(
    methods: &mut impl UserDataMethods<T>,
    method: &'static str,
    run: impl Fn(&T, Args) -> Read<R> + 'static,
) {
    let name = method.split_once(':').map_or(method, |(_, name)| name);
    methods.add_function(name, move |_, (this, values): (Value, Variadic<Value>)| {
        match this.as_userdata().and_then(|this| this.borrow::<T>().ok()) {
            Some(this) => raise(run(&this, Args { method, values: &values })),
            None => needs_colon(method),
        }
    });
}

fn needs_colon<T>(method: &str) -> mlua::Result<T> {
    kumpu_sim::fail(format!("call it with a colon: {method}(…)"))
}

fn effect(set: &Set, args: Args) -> Read<()> {
    let what = args.get(0, "thing");
    let mut thing = match what.value {
        Value::Table(_) => Thing::read(what, &set.files())?,
        _ => Thing::of_file(what.file(&set.files(), MODELS)?),
    };
    thing.position = args.get(1, "at").optional(Field::vector)?.unwrap_or(thing.position);
    let seconds = args.get(2, "seconds").optional(|field| field.within(0.0..=MAX_SECONDS))?;
    let seconds = seconds.unwrap_or(thing.natural_seconds());
    set.start_effect(thing, seconds)
}

fn sound(set: &Set, args: Args) -> Read<()> {
    let files = set.files().clone();
    let path = args.get(0, "path").file(&files, SOUNDS)?;
    let mut sound = Sound { files, path, position: None, volume: 1.0, pitch: 1.0 };
    args.get(1, "options").optional(|options| {
        options.properties(args.method, |field| {
            match field.key {
                "at" => sound.position = Some(field.vector()?),
                "volume" => sound.volume = volume(field)?,
                "pitch" => sound.pitch = field.within(0.05..=20.0)?,
                _ => return field.unknown(["at", "volume", "pitch"]),
            }
            Ok(())
        })
    })?;
    set.play_sound(sound)
}

fn music(set: &Set, args: Args) -> Read<()> {
    let path = args.get(0, "path").optional(|path| path.file(&set.files(), SOUNDS))?;
    let volume = args.get(1, "volume").optional(volume)?.unwrap_or(1.0);
    set.music.replace(path.map(|path| (path, volume)));
    Ok(())
}

fn volume(field: Field) -> Read<f32> {
    Ok(field.number()?.clamp(0.0, 1.0))
}

/// The error for reading a field that an object does not have.
fn no_field<T>(owner: &str, key: &str, known: &[&str]) -> mlua::Result<T> {
    raise(Field::new(owner, key, &Value::Nil).unknown(known.iter().copied()))
}

/// The error for writing a field that is missing or can only be read.
fn not_writable(field: Field, known: &[&str]) -> Read<()> {
    if known.contains(&field.key) {
        return Err(field.because("it can only be read."));
    }
    field.unknown(known.iter().copied())
}
