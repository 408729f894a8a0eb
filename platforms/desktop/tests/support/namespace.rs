//! Machines and cables made of Linux network namespaces. Nothing in them reaches a real network,
//! and they need no privileges.

use std::io::Read;
use std::process::{Child, Command, Stdio};

/// A machine with only its loopback interface, until it is given more.
pub struct Namespace {
    /// Keeps the namespace alive, and ends with the test even if that is killed.
    holder: Child,
}

impl Namespace {
    pub fn new() -> Self {
        Self::hold(Command::new("unshare").args(["--map-root-user", "--net"]))
    }

    /// Another machine, which can be cabled to this one.
    pub fn neighbour(&self) -> Self {
        Self::hold(self.command("unshare").arg("--net"))
    }

    /// Joins two machines by a cable with this name. The addresses are such as `10.0.0.1/24`.
    pub fn cable(&self, name: &str, ours: &str, other: &Self, theirs: &str) {
        let id = other.holder.id();
        self.ip(&format!("link add {name} type veth peer name {name} netns {id}"));
        for (end, address) in [(self, ours), (other, theirs)] {
            end.ip(&format!("address add {address} broadcast + dev {name}"));
            end.ip(&format!("link set {name} up"));
        }
        // The kernel marks a link as running a moment after both of its ends are up.
        let running =
            format!("until ip link show {name} | grep -q 'state UP'; do sleep 0.02; done");
        for end in [self, other] {
            let waited = end.command("timeout").args(["30", "sh", "-c", &running]).status();
            assert!(waited.unwrap().success(), "{name} did not come up");
        }
    }

    pub fn ip(&self, arguments: &str) {
        let status = self.command("ip").args(arguments.split(' ')).status().unwrap();
        assert!(status.success(), "ip {arguments}");
    }

    /// A command that runs on this machine.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--user", "--net", "--preserve-credentials", "--target"]);
        command.arg(self.holder.id().to_string()).arg(program);
        command
    }

    fn hold(unshare: &mut Command) -> Self {
        unshare.args(["sh", "-c", "ip link set lo up && echo && exec cat"]);
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let ready = holder.stdout.take().unwrap().read_exact(&mut [0]);
        ready.expect("this test needs `ip`, and `unshare --map-root-user --net` to be allowed");
        Self { holder }
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = self.holder.kill();
        let _ = self.holder.wait();
    }
}
