//! Ten times each limit that a game or a file can reach, under a cap on memory and processor time.

use std::fs::File;
use std::process::Command;

use crate::KUMPU;
use crate::device::{Device, step_is};
use crate::process::Process;

/// The system ends a process that takes more than 1 GB or 30 s.
fn capped(device: &Device, arguments: &str) -> Process {
    let mut limited = Command::new("prlimit");
    limited.args(["--core=0", "--data=1000000000", "--cpu=30", KUMPU]);
    Process::spawn(&mut device.prepare(limited, &format!("{arguments} --bind 127.0.0.1")))
}

#[test]
fn a_rule_far_past_a_limit_is_told_which_and_the_match_goes_on_for_everyone() {
    let excesses = [
        ("while true do pcall(function() while true do end end) end", "stopped after"),
        ("string.find(string.rep('a', 100000), string.rep('a*', 20) .. 'b')", "stopped after"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local t = {} for i = 1, 10 do t[i] = buffer.create(2 ^ 27) end", "memory"),
        ("game:emit('big', string.rep('x', 2 ^ 20))", "64 KiB"),
        ("for _ = 1, 40960 do game:emit('many') end", "4096"),
        ("for _ = 1, 655360 do game:after(1000, 'idle') end", "65536"),
        ("for _ = 1, 81920 do game.saved:get('key', 'idle') end", "8192"),
        ("game.saved:set('key', table.create(100000, 123456))", "64 KiB"),
        ("require('Bot')", "scripts/bot.lua"),
    ];
    let device = Device::with_counter();
    let rpc =
        |(at, (excess, _))| format!("rules.rpc.do{at} = {{ run = function(game) {excess} end }}\n");
    let rpcs: String = excesses.into_iter().enumerate().map(rpc).collect();
    let rules = format!("rules.rpc = {{}}\nfunction rules.idle() end\n{rpcs}return rules");
    device.edit("scripts/rules.lua", "return rules", &rules);
    let bot = format!(
        "return {{ state = {{ at = 0 }}, input = function(game, me)
           if me.is_host or game.memory.at == {} then return end
           game:call('do' .. game.memory.at)
           game.memory.at += 1
         end }}",
        excesses.len()
    );
    device.write("scripts/bot.lua", bot);

    let mut host = capped(&device, "host --port 0 --state-every 10");
    let address = host.next("listening")["address"].as_str().unwrap().to_owned();
    let mut guest = capped(&device, &format!("join {address} --state-every 10"));
    for (excess, limit) in excesses {
        let error = host.next("script_error");
        let says = |words| error["message"].as_str().unwrap().contains(words);
        // On a starved machine a flood may meet the limit of time first.
        assert!(says(limit) || says("stopped after"), "{excess}: {error}");
        assert!(error["file"] == "scripts/rules.lua" && error["line"].is_u64(), "{error}");
    }
    let tick = host.next("state")["tick"].as_u64();
    guest.next_where("state", |state| state["tick"].as_u64() > tick && step_is(1)(state));
    guest.stop();
    host.stop();
}

#[test]
fn a_game_far_past_a_limit_of_size_is_refused_with_that_limit() {
    const MIB: u64 = 1 << 20;
    let excesses = [
        ("scripts/big#.lua", 1, 40 * MIB, "4194304"),
        ("assets/big#.wav", 1, 640 * MIB, "67108864"),
        ("assets/many#.wav", 5_000, 0, "4096"),
        ("game.toml", 1, 640 << 10, "game.toml"),
    ];
    for (path, files, bytes, limit) in excesses {
        let device = Device::with_counter();
        for path in (0..files).map(|number| path.replace('#', &number.to_string())) {
            device.write(&path, "");
            File::create(device.folder().join(path)).unwrap().set_len(bytes).unwrap();
        }
        let error = capped(&device, "host --port 0").fails();
        assert!(error.contains(limit), "{path}: {error}");
    }
}

#[test]
fn a_huge_file_in_the_place_of_settings_a_pack_or_a_replay_is_not_read() {
    let device = Device::with_counter();
    for path in ["../data/settings.toml", "../data/identities/1.key", "huge.kumpu", "huge.replay"] {
        device.write(path, "");
        File::create(device.folder().join(path)).unwrap().set_len(10 << 30).unwrap();
    }
    capped(&device, "host --port 0 --seconds 0").summary();
    assert!(capped(&device, "replay huge.replay").fails().contains("huge.replay"));
    assert!(capped(&device, "host huge.kumpu --port 0").fails().contains("huge.kumpu"));
}
