//! Headless Chromium, driven through WebDriver. It runs only on an island.

use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::player::eventually;
use crate::served::{Client, items, text};

/// Set it to a folder, to get a picture of each tab.
const PICTURES: &str = "KUMPU_PICTURES";

pub struct Browser {
    driver: Client,
    session: String,
    process: Child,
    _home: TempDir,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut command = Command::new("chromedriver");
        command.arg("--port=9515").env("HOME", home.path()).env("TMPDIR", home.path());
        let process = command.stdout(Stdio::null()).spawn().expect("chromedriver is installed");
        let driver = Client::new("127.0.0.1:9515", "");
        eventually(|| (driver.ask("GET /status", ()).0 == 200).then_some(()));
        // Everybody is root on an island, and Chromium's own sandbox refuses root.
        let args = "headless no-sandbox disable-gpu disable-background-networking no-proxy-server \
                    disable-component-update disable-dev-shm-usage window-size=1200,1000";
        let wishes = json!({
            "goog:chromeOptions": { "args": args.split(' ').collect::<Vec<_>>() },
            "goog:loggingPrefs": { "browser": "ALL" },
        });
        let wishes = json!({ "capabilities": { "alwaysMatch": wishes } }).to_string();
        let session = text(&driver.send("POST /session", wishes)["value"]["sessionId"]).to_owned();
        let browser = Self { driver, session, process, _home: home };
        browser.post("url", json!({ "url": url })).unwrap();
        browser
    }

    fn post(&self, path: &str, body: Value) -> Result<Value, Value> {
        match self.driver.ask(&format!("POST /session/{}/{path}", self.session), body.to_string()) {
            (200, mut answer) => Ok(answer["value"].take()),
            (_, answer) => Err(answer),
        }
    }

    /// Does `action` to the element at `xpath`, as soon as there is one that takes it.
    #[track_caller]
    fn act(&self, xpath: &str, action: &str, body: &Value) {
        eprintln!("{action} {xpath}");
        eventually(|| {
            let found = self.post("element", json!({ "using": "xpath", "value": xpath })).ok()?;
            let id = text(found.as_object()?.values().next()?);
            self.post(&format!("element/{id}/{action}"), body.clone()).ok()
        });
    }

    /// `within` is an XPath, or empty for the whole page.
    #[track_caller]
    pub fn press(&self, within: &str, label: &str) {
        let xpath = format!("{within}//*[self::a or self::button][text()='{label}']");
        self.act(&xpath, "click", &json!({}));
    }

    #[track_caller]
    pub fn fill(&self, xpath: &str, text: &str) {
        self.act(xpath, "clear", &json!({}));
        self.act(xpath, "value", &json!({ "text": text }));
    }

    pub fn eval(&self, expression: &str) -> Value {
        self.post("execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
            .unwrap()
    }

    #[track_caller]
    pub fn shows(&self, wanted: &str) {
        eprintln!("wait for {wanted}");
        eventually(|| text(&self.eval("document.body.innerText")).contains(wanted).then_some(()));
    }

    /// What scripts and the security policy have complained of. A refused request is no fault.
    pub fn complaints(&self) -> Vec<Value> {
        let log = self.post("se/log", json!({ "type": "browser" })).unwrap();
        let is_fault = |it: &&Value| it["source"] != "network" && it["level"] == "SEVERE";
        items(&log).iter().filter(is_fault).cloned().collect()
    }

    pub fn picture(&self, name: &str) {
        if let Ok(folder) = std::env::var(PICTURES) {
            let picture = self.driver.get(&format!("/session/{}/screenshot", self.session));
            let png = BASE64_STANDARD.decode(text(&picture["value"])).unwrap();
            std::fs::write(format!("{folder}/{name}.png"), png).unwrap();
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.picture("failure");
            eprintln!("{}\n{:?}", self.eval("document.body.innerText"), self.complaints());
        }
        self.driver.ask(&format!("DELETE /session/{}", self.session), ());
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
