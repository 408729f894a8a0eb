//! What servers share: bans, words, packs and the directory.

use kumpu_store::{
    Error, KEPT_DEPLOYMENTS, MAX_WORD_BYTES, MAX_WORDS, RoomEntry, SILENCE, ServerEntry, Store,
};

use crate::support::Place;

on_both!(
    bans_and_words_reach_every_server,
    rolling_back_skips_what_was_rolled_back_before,
    old_packs_go_but_never_the_one_to_fall_back_on,
    the_directory_lists_live_servers_by_load,
);

fn server(id: &str, players: u32, capacity: u32) -> ServerEntry {
    let rooms = vec![RoomEntry { code: format!("{id}-room"), players, ..RoomEntry::default() }];
    ServerEntry { id: id.into(), players, capacity, rooms, ..ServerEntry::default() }
}

fn deploy(store: &Store, version: &str, from_file: bool) {
    store.wait(store.deploy("hill", version, version.into(), from_file)).unwrap();
}

fn bans_and_words_reach_every_server(place: &Place) {
    let (here, there) = (place.open(), place.open());
    here.wait(async {
        let entry = server("there", 0, 1);
        let before = there.beat("hill", &entry).await.unwrap();
        here.ban("aa", "<b>'\0", "").await.unwrap();
        here.ban("bb", "Eero", "rude").await.unwrap();
        here.unban("bb").await.unwrap();
        let banned = there.beat("hill", &entry).await.unwrap();
        assert!(banned.bans != before.bans && banned.words == before.words);
        let bans = there.bans().await.unwrap();
        assert_eq!(bans.iter().map(|ban| &ban.name[..]).collect::<Vec<_>>(), ["<b>'\0"]);

        assert!(there.words().await.unwrap().is_empty());
        let many = |count: usize| (0..count).map(|number| number.to_string()).collect();
        here.set_words(many(MAX_WORDS)).await.unwrap();
        here.set_words([" turnip\r", "", "kääk", "turnip"].map(Into::into).into()).await.unwrap();
        here.set_words(many(MAX_WORDS + 1)).await.unwrap_err();
        here.set_words(vec!["w".repeat(MAX_WORD_BYTES + 1)]).await.unwrap_err();
        assert_ne!(there.beat("hill", &entry).await.unwrap().words, before.words);
        assert_eq!(there.words().await.unwrap(), ["kääk", "turnip"]);
    });
}

fn rolling_back_skips_what_was_rolled_back_before(place: &Place) {
    let store = place.open();
    let roll_back = || store.wait(store.roll_back("hill")).map(|current| current.version);
    let stamp = || store.wait(store.beat("hill", &server("a", 0, 1))).unwrap().deployment;
    let large: Vec<u8> = (0..2_500_000u32).map(|at| (at % 251) as u8).collect();
    store.wait(store.deploy("hill", "good", large.clone(), true)).unwrap();
    let good = stamp();
    deploy(&store, "bad", false);
    assert_ne!(stamp(), good);
    assert_eq!(roll_back().unwrap(), "good");
    deploy(&store, "worse", false);
    deploy(&store, "worse", false);
    deploy(&store, "worse", true);
    assert_eq!(roll_back().unwrap(), "good");
    assert_eq!(stamp(), good);
    assert!(matches!(roll_back(), Err(Error::Refused(_))));

    let history = store.wait(store.deployments("hill")).unwrap();
    let history: Vec<_> = history.iter().map(|it| (&it.version[..], it.from_file)).collect();
    assert_eq!(history, [("worse", true), ("bad", false), ("good", true)]);
    assert!(store.wait(store.pack("hill", "good")).unwrap() == Some(large));
    assert_eq!(store.wait(store.current("other")).unwrap(), None);
}

fn old_packs_go_but_never_the_one_to_fall_back_on(place: &Place) {
    let store = place.open();
    let pack = |version| store.wait(store.pack("hill", version)).unwrap();
    deploy(&store, "file", true);
    deploy(&store, "old", false);
    deploy(&store, "good", false);
    for number in 0..KEPT_DEPLOYMENTS + 2 {
        deploy(&store, &number.to_string(), false);
        assert_eq!(store.wait(store.roll_back("hill")).unwrap().version, "good");
    }
    assert_eq!(store.wait(store.deployments("hill")).unwrap().len(), KEPT_DEPLOYMENTS + 2);
    assert_eq!([pack("old"), pack("0")], [None, None]);
    assert_eq!([pack("file"), pack("good")], [Some("file".into()), Some("good".into())]);
}

fn the_directory_lists_live_servers_by_load(place: &Place) {
    let store = place.open();
    let beat = |game, entry: &ServerEntry| store.wait(store.beat(game, entry)).unwrap();
    let directory = || store.wait(store.directory("hill")).unwrap();
    let [small, big, dead] = [server("a", 5, 10), server("b", 20, 100), server("c", 0, 10)];
    beat("hill", &dead);
    let too_long = SILENCE.as_millis() + 1;
    place.sql(&format!("UPDATE kumpu_servers SET heard = heard - {too_long}"));
    beat("other", &dead);
    beat("hill", &small);
    beat("hill", &big);
    assert_eq!(directory(), [big, small.clone()]);

    store.wait(store.leave("hill", "b")).unwrap();
    beat("hill", &small);
    beat("hill", &dead);
    assert_eq!(directory(), [dead, small]);
}
