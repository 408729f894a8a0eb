//! The data folder.

use std::fs;

use crate::device::{Device, files_under, players_are};

fn name_on(device: &Device) -> String {
    let (mut host, _) = device.host("");
    host.next("state")["players"][0]["name"].as_str().unwrap().to_owned()
}

#[test]
fn the_default_name_is_remembered_and_an_option_does_not_replace_it() {
    let device = Device::with_counter();
    let name = name_on(&device);
    assert_eq!(name.split(' ').count(), 2, "{name}");
    assert_eq!(device.host("--name Once").0.next("state")["players"][0]["name"], "Once");
    assert_eq!(name_on(&device), name);
}

#[test]
fn settings_from_windows_or_a_newer_kumpu_are_read_and_left_alone() {
    let device = Device::with_counter();
    let (path, text) = (
        device.data().join("settings.toml"),
        "\u{feff}version = 9\r\nname = 'Aino'\r\nhat = 2\r\n",
    );
    fs::create_dir(device.data()).unwrap();
    fs::write(&path, text).unwrap();
    assert_eq!(name_on(&device), "Aino");
    assert_eq!(fs::read_to_string(path).unwrap(), text);
}

#[test]
fn damaged_files_are_kept_aside_and_made_anew() {
    let device = Device::with_counter();
    name_on(&device);
    for round in 1..=2 {
        for path in ["settings.toml", "identities/1.key"] {
            fs::write(device.data().join(path), b"name = \xff").unwrap();
        }
        assert!(!name_on(&device).is_empty());
        let files = files_under(&device.data()).into_iter().map(|file| fs::read(file).unwrap());
        assert_eq!(files.filter(|bytes| bytes == b"name = \xff").count(), 2 * round);
    }
}

#[test]
fn processes_on_one_folder_are_players_of_their_own_with_private_keys() {
    let device = Device::with_counter();
    let (mut host, address) = device.host("");
    let _guests = [device.join(&address, ""), device.join(&address, "")];
    let state = host.next_where("state", players_are(3));
    assert_ne!(state["players"][1]["name"], state["players"][2]["name"]);

    #[cfg(unix)]
    for number in 1..=3 {
        use std::os::unix::fs::PermissionsExt;
        let key = device.data().join(format!("identities/{number}.key"));
        assert_eq!(key.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_guest_that_was_killed_comes_back_to_its_seat() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    let (_host, address) = ours.host("");
    let presses = |state: &serde_json::Value| state["players"][1]["fields"]["presses"].as_u64();
    let before = theirs.join(&address, "").next_where("state", |state| presses(state) > Some(20));
    let after = theirs.join(&address, "").next("state");
    assert!(players_are(2)(&after));
    assert_eq!(after["players"][1]["id"], before["players"][1]["id"]);
    assert!(presses(&after) >= presses(&before));
}

#[test]
fn a_data_folder_that_cannot_be_made_is_a_clear_error() {
    let device = Device::with_counter();
    fs::write(device.data(), "a file").unwrap();
    assert!(device.run("host --port 0").fails().contains("--data-dir"));
}

#[test]
fn a_misspelt_setting_is_named_and_kept() {
    let device = Device::with_counter();
    device.write("../data/settings.toml", "sever = '127.0.0.1:9'");
    let said = device.command("host --port 0 --seconds 0").output().unwrap().stderr;
    assert!(String::from_utf8(said).unwrap().contains("'sever'. Did you mean 'server'?"));
    assert!(device.read("../data/settings.toml").contains("sever"));
}
