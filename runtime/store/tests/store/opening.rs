//! Opening a database: new, shared, too new, or not there.

use kumpu_store::Store;

use crate::support::{Place, Room, count, get};

on_both!(servers_that_start_together_share_one_new_database, a_newer_format_is_refused_untouched);

fn refusal(place: impl AsRef<std::path::Path>) -> String {
    let error = Store::open(place).err().expect("it is refused");
    format!("{error} {error:?}")
}

fn servers_that_start_together_share_one_new_database(place: &Place) {
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| Room::new(&place.open(), "hill").value(count("starts")));
        }
    });
    assert_eq!(Room::new(&place.open(), "hill").value(get(None, "starts")), 6);
}

fn a_newer_format_is_refused_untouched(place: &Place) {
    Room::new(&place.open(), "hill").value(count("wins"));
    place.sql("INSERT INTO kumpu_schema VALUES (99)");
    let why = refusal(&place.path);
    assert!(why.contains("a newer Kumpu wrote it (format 99"), "{why}");
    place.sql("DELETE FROM kumpu_schema WHERE version = 99");
    assert_eq!(Room::new(&place.open(), "hill").value(get(None, "wins")), 1);
}

#[test]
fn a_file_is_made_at_exactly_the_path_given() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Äijä's 100%25 #1?mode=memory/saved.db");
    Room::new(&Store::open(&path).unwrap(), "hill").value(count("wins"));
    assert!(path.is_file());
}

#[test]
fn a_file_that_is_no_database_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, notes) = (folder.path().join("notes.txt"), "Buy milk.\n".repeat(100));
    std::fs::write(&path, &notes).unwrap();
    let why = refusal(&path);
    assert!(why.contains("notes.txt") && why.contains("not a database"), "{why}");
    assert_eq!(std::fs::read_to_string(path).unwrap(), notes);
}

#[test]
fn no_error_shows_a_password() {
    let place = Place::postgres();
    let (_, rest) = place.path.to_str().unwrap().split_once('@').unwrap();
    for (url, cause) in [
        (format!("postgres://kumpu:s3cret@{rest}"), "password authentication failed"),
        (format!("postgres://kumpu@{rest}?password=s3cret"), "password authentication failed"),
        (format!("postgres://kumpu@{rest}?pasword=s3cret"), "The options are"),
        (format!("postgres://kumpu:s3cret/s3cret@{rest}"), "%2F"),
        (format!("postgres://kumpu:12/s3cret@{rest}"), "%2F"),
        (format!("postgres://kumpu:12?s3cret@{rest}"), "%3F"),
        (format!("postgres://kumpu:12#s3cret@{rest}"), "%23"),
        (format!("postgres:/kumpu:s3cret@{rest}"), "give postgres://"),
        (format!("mysql://kumpu:s3cret@{rest}"), "give postgres://"),
        ("user=kumpu password=s3cret".into(), "give postgres://"),
    ] {
        let why = refusal(&url);
        assert!(why.contains(cause) && !why.contains("s3cret"), "{why}");
    }
}

#[test]
fn protection_that_is_asked_for_is_never_left_out_in_silence() {
    let (place, empty) = (Place::postgres(), tempfile::NamedTempFile::new().unwrap());
    let (url, root) = (place.path.display(), empty.path().display());
    for (options, cause) in [
        ("sslmode=require".into(), "does not support TLS"),
        (format!("sslrootcert={root}"), "Add sslmode=verify-full"),
        (format!("sslmode=require&sslrootcert={root}"), "Add sslmode=verify-full"),
        (format!("sslmode=verify-full&sslrootcert={root}-gone"), "sslrootcert cannot be read"),
    ] {
        let why = refusal(format!("{url}?{options}"));
        assert!(why.contains(cause), "{why}");
    }
}
