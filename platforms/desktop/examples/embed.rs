//! Runs a match inside a Rust program, whose scripts can `require` a module written in Rust.
//! With `--window` Fyrox draws it; without, only `kumpu-app` is used.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_app::mlua::{Lua, Result, Value};
use kumpu_app::{App, Config, Event, Game, Module, Options, Start};

const RULES: &str = r#"
local host = require("host")
return {
  join = function(game, player)
    print(host.greet(player.name))
    game:spawn({ shape = "sphere", gravity = 0, color = "tomato", owner = player })
  end,
}"#;

const GAME: &[(&str, &[u8])] =
    &[("game.toml", b"name = 'Embedded'"), ("scripts/rules.lua", RULES.as_bytes())];

fn open_module(lua: &Lua) -> Result<Value> {
    let greet = lua.create_function(|_, name: String| Ok(format!("Hello from Rust, {name}!")))?;
    lua.create_table_from([("greet", greet)]).map(Value::Table)
}

fn main() -> anyhow::Result<()> {
    let window = std::env::args().any(|argument| argument == "--window");
    let module = Module { name: "host".into(), open: Arc::new(open_module) };
    let config = Config {
        start: Start::Host,
        start_at: Some(1),
        game: Game { built_in: GAME, ..Game::default() },
        scripts: Options { modules: vec![module], ..Options::default() },
        bind: Some(Ipv4Addr::LOCALHOST.into()),
        headless: !window,
        leave_after: (!window).then_some(Duration::from_secs(1)),
        ..Config::default()
    };
    let app = App::start(config, |event| {
        if let Event::Print { text, .. } = event {
            println!("{text}");
        }
    })?;
    if window {
        kumpu_view::run(app.remote(), Default::default())?;
    }
    Ok(app.wait().result?)
}
