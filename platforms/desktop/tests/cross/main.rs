//! Builds for ARM (under qemu) and Windows (under wine) in one match with this machine's.
//! `./dev cross` makes those builds and then runs this.

#[allow(dead_code)]
#[path = "../command/device.rs"]
mod device;
#[path = "../support/exports.rs"]
mod exports;
mod foreign;
#[allow(dead_code)]
#[path = "../support/process.rs"]
mod process;

use device::{Device, files_under, players_are, presses, step_is};
use foreign::Foreign;
use process::Process;

const KUMPU: &str = env!("CARGO_BIN_EXE_kumpu");

/// Numbers that use every bit, in rules that the guest does not have and must download.
const DRIFT: &str = "game.state.step = STEP
  game.state.wind = vec(math.sin(game.time), math.random(), game.time / 3)";

/// The guest's input has reached the host, and the host had this very state at that tick.
fn assert_agree(host: &mut Process, guest: &mut Process, step: u32) {
    for _ in 0..10 {
        let ours = guest.next_where("state", |it| step_is(step)(it) && presses(it, "Guest") > 10);
        assert_eq!(ours, host.next_where("state", |state| state["tick"] == ours["tick"]));
    }
}

fn joins_a_linux_host_and_agrees_with_it(foreign: &Foreign) {
    let device = Device::with_counter();
    device.edit("scripts/rules.lua", "game.state.step = STEP", DRIFT);
    let mut host = device.run("host --port 0 --start 2 --state-every 1");
    let port = host.next("listening")["port"].clone();
    let arguments = format!("join 127.0.0.1:{port} --download --name Guest --state-every 10");
    let mut guest = foreign.run(&arguments);
    assert_agree(&mut host, &mut guest, 1);
    device.edit("scripts/rules.lua", "STEP = 1", "STEP = 5");
    assert_agree(&mut host, &mut guest, 5);
    guest.close_input();
    guest.summary();
    assert_eq!(host.next("left")["name"], "Guest");
    assert!(guest.all("script_error").is_empty());
}

#[test]
fn an_arm_build_joins_a_linux_host_and_agrees_with_it() {
    joins_a_linux_host_and_agrees_with_it(&Foreign::arm());
}

#[test]
fn a_windows_build_joins_a_linux_host_and_agrees_with_it() {
    let windows = Foreign::windows();
    joins_a_linux_host_and_agrees_with_it(&windows);
    let user = windows.device.beside("wine/drive_c/users").read_dir().unwrap().flatten();
    let data = user.flat_map(|user| files_under(&user.path().join("AppData/Local/Kumpu/data")));
    assert!(data.into_iter().any(|file| file.ends_with("identities/1.key")));
}

#[test]
fn a_killed_guest_costs_the_others_nothing_on_a_windows_host() {
    let (windows, device) = (Foreign::windows(), Device::with_counter());
    let mut host = windows.run("host --port 0");
    let address = format!("127.0.0.1:{}", host.next("listening")["port"]);
    let (mut killed, mut other) =
        (device.join(&address, "--name Killed"), device.join(&address, "--name Guest"));
    killed.next_where("state", players_are(3));
    drop(killed);
    let before = presses(&other.next_where("state", players_are(3)), "Guest");
    // All this while the host sends to a closed port, which may make its next read fail.
    other.next_where("state", |state| presses(state, "Guest") > before + 300);
    host.close_input();
    host.summary();
}

#[test]
fn a_windows_program_has_an_icon_and_opens_no_console() {
    let windows = Foreign::windows();
    let program = editpe::Image::parse_file(windows.device.beside("out/Counter.exe")).unwrap();
    assert_eq!(program.subsystem(), editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI);
    let icon = program.resource_directory().unwrap().get_main_icon().unwrap().unwrap();
    assert_eq!(image::load_from_memory(icon).unwrap().width(), 256);
}
