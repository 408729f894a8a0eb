//! Who gets in, and how much they may send.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use crate::game::{COUNTER, Pack};
use crate::player::PATIENCE;
use crate::process::Process;
use crate::served::{Client, Served, command, text};

const GUARDED: [&str; 19] = [
    "GET /metrics",
    "GET /api/server",
    "GET /api/servers",
    "POST /api/drain",
    "GET /api/rooms",
    "POST /api/rooms/a/players/1/kick",
    "GET /api/errors",
    "GET /api/bans",
    "PUT /api/bans/a",
    "DELETE /api/bans/a",
    "GET /api/words",
    "PUT /api/words",
    "GET /api/deployments",
    "POST /api/deployments",
    "POST /api/roll-back",
    "GET /api/saved",
    "PUT /api/saved/record?key=a",
    "DELETE /api/saved/record?key=a",
    "GET /api/saved/top?key=a",
];

fn status(admin: &Client, line: &str, headers: &[(&str, &str)]) -> u16 {
    admin.raw(line, headers, ()).unwrap().status().as_u16()
}

#[test]
fn by_default_it_is_on_loopback_and_only_the_page_and_health_need_no_token() {
    let pack = Pack::new("", COUNTER);
    let served = Served::new(&pack, "");
    let admin = &served.admin;
    assert!(admin.address.parse::<SocketAddr>().unwrap().ip().is_loopback());
    let token = &admin.token;
    let wrong = [format!("Bearer {}", &token[1..]), format!("Bearer {token}0"), token.clone()];
    for line in GUARDED {
        assert_eq!(status(admin, line, &[]), 401, "{line}");
        for wrong in wrong.iter().map(String::as_str).chain(["Bearer ", "Bearer"]) {
            assert_eq!(status(admin, line, &[("authorization", wrong)]), 401, "{line}");
        }
    }
    assert_eq!(status(admin, "GET /health", &[]), 200);
    let page = admin.raw("GET /", &[], ()).unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    assert_eq!(status(admin, "GET /page/..%2F..%2Fadmin-token", &[]), 404);
    assert!(served.process.events.iter().all(|event| !event.to_string().contains(token)));
    // A second server on the machine finds a port of its own.
    assert_ne!(Served::new(&pack, "").admin.address, admin.address);
}

#[test]
fn another_site_cannot_call_it_even_with_the_token() {
    let pack = Pack::new("", COUNTER);
    let served = Served::new(&pack, "--admin-name ops.test");
    let (admin, bearer) = (&served.admin, served.admin.bearer());
    let with = |header| status(admin, "GET /api/rooms", &[("authorization", &bearer), header]);
    for host in ["localhost:9000", "[::1]:9000", "OPS.test"] {
        assert_eq!(with(("host", host)), 200, "{host}");
    }
    for host in ["rebound.test", "localhost.rebound.test", "127.0.0.1.rebound.test"] {
        assert_eq!(with(("host", host)), 403, "{host}");
        assert_eq!(status(admin, "GET /", &[("host", host)]), 403, "{host}");
    }
    let own = format!("http://{}", admin.address);
    for (origin, expected) in [
        (own.as_str(), 200),
        ("https://ops.test", 200),
        ("http://other.test", 403),
        ("http://127.0.0.1:1", 403),
        ("null", 403),
    ] {
        assert_eq!(with(("origin", origin)), expected, "{origin}");
    }
}

#[test]
fn the_token_lasts_in_a_file_that_only_its_owner_can_read() {
    let pack = Pack::new("", COUNTER);
    let Served { admin, data, .. } = Served::new(&pack, "");
    let again = Served::with_data(&pack, data, "");
    assert_eq!(again.admin.token, admin.token);
    let file = again.data.path().join("admin-token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let start = || command(&pack, &again.data, "");
    fs::write(&file, "\u{feff}one-that-an-editor-saved\r\n").unwrap();
    let mut edited = Process::spawn(&mut start());
    Client::new(text(&edited.next("admin")["address"]), "one-that-an-editor-saved")
        .get("/api/rooms");
    fs::write(&file, "").unwrap();
    assert!(Process::spawn(&mut start()).fails().contains("16 or more"));
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    assert!(Process::spawn(&mut start()).fails().contains("chmod 600"));
    assert!(
        Process::spawn(start().env("KUMPU_ADMIN_TOKEN", "short")).fails().contains("16 or more")
    );
}

#[test]
fn a_taken_port_is_named_and_the_admin_can_be_left_out() {
    let pack = Pack::new("", COUNTER);
    let (served, data) = (Served::new(&pack, ""), tempfile::tempdir().unwrap());
    let taken = &served.admin.address;
    let why = Process::spawn(&mut command(&pack, &data, &format!("--admin {taken}"))).fails();
    assert!(why.contains(taken) && why.contains("--admin"), "{why}");
    let mut without = Process::spawn(&mut command(&pack, &data, "--no-admin --seconds 0"));
    without.succeeds();
    assert!(without.all("admin").is_empty());
}

#[test]
fn a_body_past_its_limit_is_refused_unread_and_a_silent_caller_is_dropped() {
    let pack = Pack::new("", COUNTER);
    let served = Served::new(&pack, "");
    let admin = &served.admin;
    let connect = || {
        let stream = TcpStream::connect(&admin.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    };
    let mut silent = connect();
    const MOST: usize = 2 << 20;
    admin.send("PUT /api/words", format!("[{}]", " ".repeat(MOST - 2)));
    for (line, most) in [("PUT /api/words", MOST), ("POST /api/deployments", 528 << 20)] {
        for length in [most + 1, most * 10] {
            let (mut stream, mut answer) = (connect(), [0; 12]);
            let head = format!("authorization: {}\r\ncontent-length: {length}", admin.bearer());
            write!(stream, "{line} HTTP/1.1\r\nhost: localhost\r\n{head}\r\n\r\n").unwrap();
            stream.read_exact(&mut answer).unwrap();
            assert_eq!(&answer, b"HTTP/1.1 413");
        }
    }
    silent.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn a_caller_past_256_waits_until_another_has_gone() {
    let pack = Pack::new("", COUNTER);
    let (served, began) = (Served::new(&pack, ""), Instant::now());
    let call = || {
        let mut stream = TcpStream::connect(&served.admin.address).unwrap();
        stream.write_all(b"GET /health HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
        stream
    };
    let is_answered = |mut stream: &TcpStream, patience| {
        stream.set_read_timeout(Some(patience)).unwrap();
        let mut answer = [0; 12];
        stream.read_exact(&mut answer).is_ok() && &answer == b"HTTP/1.1 200"
    };
    let calls = std::iter::repeat_with(call).inspect(|it| assert!(is_answered(it, PATIENCE)));
    let (mut others, late) = (calls.take(256).collect::<Vec<_>>(), call());
    if is_answered(&late, Duration::from_millis(300)) {
        return assert!(began.elapsed().as_secs() >= 10, "none was idle for long enough to go");
    }
    others.pop();
    assert!(is_answered(&late, PATIENCE));
}
