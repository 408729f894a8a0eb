//! A small internet of network namespaces: a relay, and homes behind nftables NAT.

use std::path::Path;

use crate::KUMPU;
use crate::device::Device;
use crate::namespace::Namespace;
use crate::process::Process;

const RELAY: &str = "203.0.113.1";

/// What a router does with its outside ports.
#[derive(Clone, Copy)]
pub enum Nat {
    /// One for each inside socket.
    Usual,
    /// A new one for each destination, so that nobody can know where to punch.
    Strict,
}

pub struct Internet {
    core: Namespace,
    homes: u8,
}

pub struct Home {
    pub router: Namespace,
    pub public_ip: String,
    pub device: Device,
    computer: Namespace,
}

impl Internet {
    pub fn new() -> Self {
        let core = Namespace::new();
        core.ip(&format!("address add {RELAY}/32 dev lo"));
        forward(&core);
        Self { core, homes: 0 }
    }

    /// Every home has the same private addresses.
    pub fn add_home(&mut self, nat: Nat) -> Home {
        self.homes += 1;
        let (router, computer) = (self.core.neighbour(), self.core.neighbour());
        let [gateway, public_ip] = [1, 2].map(|last| format!("198.18.{}.{last}", self.homes));
        let wan = format!("wan{}", self.homes);
        self.core.cable(&wan, &format!("{gateway}/24"), &router, &format!("{public_ip}/24"));
        router.cable("lan", "192.168.1.1/24", &computer, "192.168.1.20/24");
        router.ip(&format!("route add default via {gateway}"));
        computer.ip("route add default via 192.168.1.1");
        forward(&router);
        let ports = match nat {
            Nat::Usual => "",
            Nat::Strict => "fully-random",
        };
        add_chain(
            &router,
            "out",
            "nat hook postrouting priority srcnat",
            &format!("oifname {wan} masquerade {ports}"),
        );
        add_chain(
            &router,
            "own",
            "filter hook input priority filter",
            &format!("iifname {wan} drop"),
        );
        Home { router, public_ip, device: Device::with_counter(), computer }
    }

    pub fn start_relay(&self) -> Process {
        let server = Path::new(KUMPU).with_file_name("kumpu-server");
        assert!(server.exists(), "this test needs kumpu-server: run it with ./dev test");
        let mut command = self.core.command(server.to_str().unwrap());
        let mut relay = Process::spawn(command.args(["relay", "--bind", RELAY]));
        relay.next("listening");
        relay
    }

    /// The relay is not behind this, so it can still be reached.
    pub fn cut_homes_apart(&self) {
        add_chain(&self.core, "cut", "filter hook forward priority filter", "drop");
    }

    pub fn link_homes(&self) {
        nft(&self.core, "flush ruleset");
    }
}

impl Home {
    pub fn run(&self, arguments: &str) -> Process {
        let arguments = format!("{arguments} --state-every 10");
        Process::spawn(&mut self.device.prepare(self.computer.command(KUMPU), &arguments))
    }

    pub fn run_online(&self, arguments: &str) -> Process {
        self.run(&format!("{arguments} --relay {RELAY}"))
    }

    /// Lets anybody's datagrams through to the computer.
    pub fn forward_port(&self, port: u64) {
        let rule = format!("udp dport {port} ip daddr {} dnat to 192.168.1.20", self.public_ip);
        add_chain(&self.router, "in", "nat hook prerouting priority dstnat", &rule);
    }
}

fn forward(machine: &Namespace) {
    let mut command = machine.command("sh");
    assert!(
        command.args(["-c", "echo 1 > /proc/sys/net/ipv4/ip_forward"]).status().unwrap().success()
    );
}

fn add_chain(machine: &Namespace, name: &str, kind: &str, rule: &str) {
    nft(machine, &format!("table ip test {{ chain {name} {{ type {kind}; {rule}; }}; }}"));
}

fn nft(machine: &Namespace, script: &str) {
    let status = machine.command("nft").arg(script).status().unwrap();
    assert!(status.success(), "this test needs nftables: nft '{script}'");
}
