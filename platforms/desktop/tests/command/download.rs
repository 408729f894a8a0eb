//! What a guest fetches, and when it must agree.

use crate::device::{Device, files_under, noise, step_is};

#[test]
fn a_guest_fetches_only_after_agreeing_and_only_once() {
    let (ours, theirs) = (Device::with_counter(), Device::bare());
    let (_host, address) = ours.host("");
    let cache = theirs.data().join("downloads");

    let error = theirs.join(&address, "").fails();
    assert!(error.contains("Counter") && error.contains("--download"), "{error}");
    assert!(files_under(&cache).is_empty());

    let mut guest = theirs.join(&address, "--download");
    guest.next_where("state", step_is(1));
    guest.stop();
    assert_eq!(files_under(&cache).len(), 3);
    assert!(files_under(&theirs.folder()).is_empty());

    theirs.join(&address, "").next_where("state", step_is(1));
}

#[test]
fn a_damaged_download_is_fetched_again() {
    let (ours, theirs) = (Device::with_counter(), Device::bare());
    let (_host, address) = ours.host("");
    let mut guest = theirs.join(&address, "--download");
    guest.next("state");
    guest.stop();
    for file in files_under(&theirs.data().join("downloads")) {
        std::fs::write(file, "return {}").unwrap();
    }
    assert!(theirs.join(&address, "").fails().contains("--download"));
    theirs.join(&address, "--download").next_where("state", step_is(1));
}

#[test]
fn byte_order_marks_and_windows_line_ends_make_the_same_game() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    for path in ["game.toml", "scripts/rules.lua", "scripts/bot.lua"] {
        ours.write(path, format!("\u{feff}{}", ours.read(path)));
        theirs.write(path, theirs.read(path).replace('\n', "\r\n"));
    }
    let (_host, address) = ours.host("");
    theirs.join(&address, "").next_where("state", step_is(1));
    assert!(files_under(&theirs.data().join("downloads")).is_empty());
}

#[test]
fn a_guest_whose_own_game_is_broken_can_still_join() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    theirs.write("game.toml", "name = ");
    let (_host, address) = ours.host("");
    theirs.join(&address, "--download").next_where("state", step_is(1));
}

#[test]
fn the_size_is_told_first_and_only_what_is_missing_travels() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    ours.write("assets/shared.wav", noise(1, 2_000_000));
    theirs.write("assets/by-another-name.wav", noise(1, 2_000_000));
    ours.write("assets/new.wav", noise(2, 500_000));
    let (_host, address) = ours.host("");

    let mut refusing = theirs.join(&address, "");
    refusing.fails();
    assert!(refusing.events.last().unwrap()["bytes_received"].as_u64() < Some(50_000));

    let mut guest = theirs.join(&address, "--download --lag 20");
    let offer = guest.next("offer");
    assert_eq!((&offer["game"], &offer["bytes"]), (&"Counter".into(), &500_000.into()));
    guest.next("state");
    let done: Vec<_> =
        guest.all("download").iter().map(|it| it["done"].as_u64().unwrap()).collect();
    assert!(done.len() > 1 && done.is_sorted() && done.ends_with(&[500_000]), "{done:?}");
    assert!(guest.stop()["bytes_received"].as_u64() < Some(1_500_000));
}
