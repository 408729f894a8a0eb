//! A running server, and a client of a JSON API.

use std::net::SocketAddr;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{Request, Response};
use ureq::{Agent, AsSendBody};

use crate::game::Pack;
use crate::player::{PATIENCE, eventually};
use crate::process::Process;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kumpu-server");

pub struct Served {
    pub process: Process,
    pub address: SocketAddr,
    pub admin: Client,
    pub data: TempDir,
}

pub fn command(pack: &Pack, data: &TempDir, options: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.arg("run").arg(&pack.path).arg("--data-dir").arg(data.path());
    command.args(["--bind", "127.0.0.1", "--port", "0"]).args(options.split_whitespace());
    command.env_remove("KUMPU_STORE").env_remove("KUMPU_ADMIN_TOKEN");
    command
}

impl Served {
    pub fn new(pack: &Pack, options: &str) -> Self {
        Self::with_data(pack, tempfile::tempdir().unwrap(), options)
    }

    pub fn with_data(pack: &Pack, data: TempDir, options: &str) -> Self {
        let mut process = Process::spawn(&mut command(pack, &data, options));
        let admin = process.next("admin");
        let listening = process.all("listening").pop().cloned();
        let listening = listening.unwrap_or_else(|| process.next("listening"));
        let token = std::fs::read_to_string(admin["token_in"].as_str().unwrap()).unwrap();
        let admin = Client::new(admin["address"].as_str().unwrap(), token.trim());
        Self {
            process,
            address: listening["address"].as_str().unwrap().parse().unwrap(),
            admin,
            data,
        }
    }

    /// Waits until the API lists a player like this. Gives their path too.
    #[track_caller]
    pub fn lists(&self, wanted: impl Fn(&Value) -> bool) -> (String, Value) {
        eventually(|| {
            items(&self.admin.get("/api/rooms")).iter().find_map(|room| {
                let player = items(&room["players"]).iter().find(|player| wanted(player))?;
                let path = format!("/api/rooms/{}/players/{}", text(&room["code"]), player["id"]);
                Some((path, player.clone()))
            })
        })
    }
}

#[derive(Clone)]
pub struct Client {
    pub address: String,
    pub token: String,
    agent: Agent,
}

impl Client {
    pub fn new(address: &str, token: &str) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).build().into();
        Self { address: address.into(), token: token.into(), agent }
    }

    /// `line` is such as `GET /health`. It sends no token unless `headers` has one.
    pub fn raw(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: impl AsSendBody,
    ) -> Result<Response<String>, ureq::Error> {
        let (method, path) = line.split_once(' ').unwrap();
        let request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request =
            headers.iter().fold(request, |request, (name, it)| request.header(*name, *it));
        let (head, mut body) = self.agent.run(request.body(body).unwrap())?.into_parts();
        Ok(Response::from_parts(head, body.read_to_string()?))
    }

    /// The status and the JSON. A status of 0 is no answer.
    pub fn ask(&self, line: &str, body: impl AsSendBody) -> (u16, Value) {
        match self.raw(line, &[("authorization", &self.bearer())], body) {
            Ok(it) => (it.status().as_u16(), serde_json::from_str(it.body()).unwrap_or_default()),
            Err(error) => (0, error.to_string().into()),
        }
    }

    #[track_caller]
    pub fn send(&self, line: &str, body: impl AsSendBody) -> Value {
        let (status, answer) = self.ask(line, body);
        assert!(matches!(status, 200 | 204), "{line}: {status} {answer}");
        answer
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send(&format!("GET {path}"), ())
    }

    #[track_caller]
    pub fn is_refused(&self, line: &str, body: impl AsSendBody, status: u16, why: &str) {
        let answer = self.ask(line, body);
        assert!(answer.0 == status && text(&answer.1["error"]).contains(why), "{line}: {answer:?}");
    }

    pub fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
