//! A match over real UDP, through a machine in the middle that delays and loses datagrams. Neither
//! program is told of it.

use std::io::Read;
use std::net::{SocketAddr, UdpSocket};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::{Value, json};

use crate::KUMPU;
use crate::device::Device;
use crate::namespace::Namespace;
use crate::process::Process;

const HOST: &str = "10.0.1.1:5000";
const MIDDLE: &str = "10.0.2.2:5000";
const EACH_WAY: Duration = Duration::from_millis(50);
const LOSS: &str = "table ip wifi { chain in { type filter hook input priority 0; \
                    ip protocol udp numgen random mod 100 < 10 counter drop; }; }";

const RULES: &str = r#"local kumpu = require("kumpu")
local rules = {
  player = { pokes = 0, calls = kumpu.list(0), ball = kumpu.entity(), at = vec(0, 0, 0), still = false },
  input = { poke = kumpu.vector({ max = 1, pulse = true }) },
  rpc = { note = { args = { 0 }, rate = 100, run = function(game, player, n) table.insert(player.calls, n) end } },
}
function rules.join(game, player)
  player.ball = game:spawn({ shape = "sphere", owner = player, gravity = 0, damping = 8, position = vec(0, 0, player.seat * 5) })
end
function rules.control(game, player)
  if player.input.poke ~= vector.zero then
    player.pokes += 1
    player.ball:push(player.input.poke)
  end
end
function rules.tick(game)
  for _, player in game.players do
    player.at, player.still = player.ball.position, player.ball.velocity.x < 0.001
  end
end
return rules"#;

const BOT: &str = r#"return {
  state = { ticks = 0 },
  input = function(game)
    game.memory.ticks += 1
    if game.memory.ticks <= 240 and game.memory.ticks % 3 == 0 then
      game:call("note", game.memory.ticks / 3)
      return { poke = vec(1, 0, 0) }
    end
  end,
}"#;

#[test]
fn a_guest_ends_with_the_hosts_state_and_each_pulse_and_call_acts_once() {
    // A thread cannot enter a user namespace, so this test starts itself again in the middle.
    if env::var_os("KUMPU_FORWARD").is_some() {
        return forward();
    }
    let middle = Namespace::new();
    let (ours, theirs) = (middle.neighbour(), middle.neighbour());
    middle.cable("eth0", "10.0.1.2/24", &ours, "10.0.1.1/24");
    middle.cable("eth1", "10.0.2.2/24", &theirs, "10.0.2.1/24");
    assert!(middle.command("nft").arg(LOSS).status().unwrap().success());
    let mut again = middle.command(env::current_exe().unwrap().to_str().unwrap());
    again.args(["--exact", thread::current().name().unwrap()]).env("KUMPU_FORWARD", "1");
    let mut forwarder = again.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();

    let device = Device::with_counter();
    device.write("scripts/rules.lua", RULES);
    device.write("scripts/bot.lua", BOT);
    let run = |machine: &Namespace, arguments: &str| {
        let arguments = format!("{arguments} --state-every 1");
        Process::spawn(&mut device.prepare(machine.command(KUMPU), &arguments))
    };
    let mut host = run(&ours, "host --port 5000");
    host.next("listening");
    let mut guest = run(&theirs, &format!("join {MIDDLE}"));

    let fields = |state: &Value| state["players"][1]["fields"].clone();
    let last = guest.next_where("state", |state| {
        let fields = fields(state);
        fields["calls"][79] == 80 && fields["pokes"].as_u64() >= Some(80) && fields["still"] == true
    });
    assert_eq!(host.next_where("state", |state| state["tick"] == last["tick"]), last);
    // Anything that was sent again would have come by now.
    let later = last["tick"].as_u64().unwrap() + 60;
    let truth = fields(&host.next_where("state", |state| state["tick"] == later));
    assert_eq!(truth["pokes"], 80);
    assert_eq!(truth["calls"], json!((1..=80).collect::<Vec<_>>()));
    // Each push of 1 m/s is damped away over an eighth of a metre.
    assert!((truth["at"][0].as_f64().unwrap() - 10.0).abs() < 1.5, "{truth}");

    let counters = middle.command("nft").arg("list ruleset").output().unwrap().stdout;
    assert!(!String::from_utf8(counters).unwrap().contains("packets 0 "), "nothing was lost");
    drop(forwarder.stdin.take());
    assert!(forwarder.wait().unwrap().success());
}

/// Passes datagrams between one guest and the host, late, until its input is closed.
fn forward() {
    let socket = UdpSocket::bind("0.0.0.0:5000").unwrap();
    let (sending, host): (_, SocketAddr) = (socket.try_clone().unwrap(), HOST.parse().unwrap());
    let (queue, waiting) = mpsc::channel::<(Instant, SocketAddr, Vec<u8>)>();
    thread::spawn(move || {
        for (due, to, datagram) in waiting {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            sending.send_to(&datagram, to).unwrap();
        }
    });
    thread::spawn(move || {
        let (mut buffer, mut guest) = ([0; 2048], host);
        while let Ok((length, from)) = socket.recv_from(&mut buffer) {
            guest = if from == host { guest } else { from };
            let to = if from == host { guest } else { host };
            queue.send((Instant::now() + EACH_WAY, to, buffer[..length].to_vec())).unwrap();
        }
    });
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
}
