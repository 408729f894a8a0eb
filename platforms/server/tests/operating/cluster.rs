//! The real Nomad, as two machines on an island, with the job and client files from `deploy`.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::process::{Child, Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::player::eventually;
use crate::served::{Client, PROGRAM, items, text};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const TOKEN: &str = "the-\"admin's\"-#token$";
/// Where players reach each machine.
pub const MACHINES: [&str; 2] = ["10.0.0.1:28560", "10.0.0.2:28560"];

pub struct Cluster {
    nomad: String,
    api: Client,
    agents: Vec<Child>,
    folder: TempDir,
}

/// Installs it if need be.
pub fn find_nomad() -> String {
    let output = Command::new(format!("{ROOT}/dev")).arg("nomad").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

impl Cluster {
    pub fn start(nomad: String, store: &str) -> Self {
        let cables = "ip link add wire1 type veth peer name wire2 && for n in 1 2; do \
                      ip address add 10.0.0.$n/32 dev wire$n && ip link set wire$n up; done";
        assert!(Command::new("sh").args(["-c", cables]).status().unwrap().success());
        let (api, folder) = (Client::new("127.0.0.1:4601", ""), tempfile::tempdir().unwrap());
        let mut cluster = Self { nomad, api, agents: Vec::new(), folder };
        cluster.add_agent(0);
        // A client that comes before the server can sign for it waits 20 s to try again.
        eventually(|| {
            items(&cluster.api.ask("GET /.well-known/jwks.json", ()).1["keys"]).first().map(drop)
        });
        cluster.add_agent(1);
        cluster.add_agent(2);
        let is_ready = |node: &&Value| node["Status"] == "ready";
        let ready =
            || items(&cluster.api.ask("GET /v1/nodes", ()).1).iter().filter(is_ready).count();
        eventually(|| (ready() == 2).then_some(()));
        let (store, token) = (format!("store={store}"), format!("admin_token={TOKEN}"));
        cluster.run(&["var", "put", "nomad/jobs/kumpu", &store, &token]);
        cluster
    }

    /// Not as root, which would have it change the machine's control groups and its files' owners.
    fn command(&self) -> Command {
        let mut command = Command::new("unshare");
        command.args(["--map-user=1", "--map-group=1", &self.nomad]).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.folder.path());
        command.env("CHECKPOINT_DISABLE", "1");
        command.env("NOMAD_ADDR", format!("http://{}", self.api.address));
        command
    }

    /// The first is Nomad's own server, and the others are its clients.
    fn add_agent(&mut self, number: u32) {
        let path = |name: &str| self.folder.path().join(format!("{number}{name}"));
        let port = |kind| 4600 + number * 10 + kind;
        let config = json!({
            "name": format!("machine-{number}"),
            "data_dir": path("-data"),
            "disable_update_check": true,
            "bind_addr": "127.0.0.1",
            "advertise": { "http": "127.0.0.1", "rpc": "127.0.0.1", "serf": "127.0.0.1" },
            "ports": { "http": port(1), "rpc": port(2), "serf": port(3) },
            "consul": { "auto_advertise": false, "server_auto_join": false, "client_auto_join": false },
            "server": { "enabled": number == 0, "bootstrap_expect": 1 },
            "client": {
                "enabled": number > 0,
                "servers": ["127.0.0.1:4602"],
                "network_interface": format!("wire{number}"),
                "min_dynamic_port": 20_000 + number * 1000,
                "max_dynamic_port": 20_999 + number * 1000,
                "cpu_total_compute": 4000,
                "memory_total_mb": 4096,
                "options": {
                    "driver.allowlist": "raw_exec",
                    "fingerprint.denylist": "env_aws,env_azure,env_digitalocean,env_gce,consul,vault",
                },
            },
            "plugin": { "raw_exec": { "config": { "enabled": true } } },
        });
        fs::write(path(".json"), config.to_string()).unwrap();
        let (mut command, log) = (self.command(), File::create(path(".log")).unwrap());
        command.arg("agent").arg("-config").arg(path(".json"));
        command.arg("-config").arg(format!("{ROOT}/deploy/nomad-client.hcl"));
        self.agents.push(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    }

    fn run(&self, arguments: &[&str]) {
        let output = self.command().args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// Submits the job, with these of its variables set.
    pub fn submit(&self, variables: &[&str]) {
        let (program, job) =
            (format!("program={PROGRAM}"), format!("{ROOT}/deploy/kumpu.nomad.hcl"));
        let variables = variables.iter().copied().chain(["driver=raw_exec", &program]);
        let mut arguments = vec!["job", "run", "-detach"];
        arguments.extend(variables.flat_map(|variable| ["-var", variable]).chain([&job[..]]));
        self.run(&arguments);
    }

    /// Whether Nomad has found every server of this version of the job healthy.
    pub fn has_deployed(&self, version: u32) -> bool {
        let deployment = self.api.get("/v1/job/kumpu/deployment");
        deployment["JobVersion"] == version && deployment["Status"] == "successful"
    }

    /// The admins that are registered as services.
    pub fn admins(&self) -> Vec<Client> {
        let admin =
            |it: &Value| Client::new(&format!("{}:{}", text(&it["Address"]), it["Port"]), TOKEN);
        items(&self.api.get("/v1/service/kumpu-admin")).iter().map(admin).collect()
    }

    /// The command line of each server, by its process id. Only the island's processes are seen.
    pub fn servers(&self) -> Vec<(String, String)> {
        let server = |entry: fs::DirEntry| {
            let line = fs::read_to_string(entry.path().join("cmdline")).ok()?.replace('\0', " ");
            line.starts_with(PROGRAM).then(|| (entry.file_name().into_string().unwrap(), line))
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(server).collect()
    }

    pub fn kill_server(&self, at: SocketAddr) {
        let mut servers = self.servers().into_iter();
        let (id, _) = servers.find(|(_, line)| line.contains(&at.to_string())).unwrap();
        assert!(
            Command::new("sh").args(["-c", &format!("kill -9 {id}")]).status().unwrap().success()
        );
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = "tail -n 20 ?.log ?-data/alloc/*/alloc/logs/*.0";
            let _ = Command::new("sh").args(["-c", logs]).current_dir(&self.folder).status();
        }
        for agent in &mut self.agents {
            let _ = agent.kill();
            let _ = agent.wait();
        }
    }
}
