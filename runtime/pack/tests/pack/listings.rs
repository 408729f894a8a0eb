use kumpu_pack::{
    Entry, File, Hash, Listing, MAX_FILE_BYTES, MAX_FILES, MAX_GAME_BYTES, MAX_PATH_BYTES,
    MAX_SCRIPT_BYTES, Version,
};

use crate::{assert_refused, version};

fn listing(paths: impl IntoIterator<Item = impl ToString>, size: u64) -> Listing {
    let entry = |path: String| Entry { path, size, hash: Hash::of(b"") };
    Listing { entries: paths.into_iter().map(|path| entry(path.to_string())).collect() }
}

#[test]
fn a_guest_assembles_the_hosts_version_levels_included() {
    let host = version(&[("scenes/a.rgs", b"abc")]).unwrap();
    let find = |hash: &Hash| host.files().values().find(|file| file.hash == *hash).cloned();
    let guest = Version::assemble(&host.listing(), find).unwrap();
    assert_eq!(guest.hash(), host.hash());
    assert_eq!(host.listing().hash(), host.hash());
    assert_eq!(&*guest.level("scenes/a.rgs").unwrap().bytes, b"cba");
}

#[test]
fn a_file_that_is_not_the_listed_one_is_refused() {
    let host = version(&[]).unwrap();
    let mut listing = host.listing();
    assert_refused(Version::assemble(&listing, |_| None), "game.toml: ", "did not arrive");
    let other = |_: &Hash| Some(File::new(*b"name = \"Fake\"\n"));
    assert_refused(Version::assemble(&listing, other), "game.toml: ", "not the one");
    listing.entries[0].size = 1;
    let right = |_: &Hash| host.get("game.toml").cloned();
    assert_refused(Version::assemble(&listing, right), "game.toml: ", "not the one");
}

#[test]
fn a_path_that_could_leave_the_game_or_upset_a_platform_is_refused() {
    assert_eq!(listing(["assets/a b/ö.png", "scripts/console.lua"], 1).check(), Ok(()));
    for path in [
        "",
        "../a.lua",
        "/scripts/a.lua",
        "scripts/../../a.lua",
        "scripts/./a.lua",
        "scripts//a.lua",
        "scripts/a\\..\\b.lua",
        "scripts/c:a.lua",
        "scripts/a\u{1b}[2J.lua",
        "scripts/NUL.lua",
        "scripts/com1/a.lua",
        "scripts/a./b.lua",
        "scripts/a.exe",
        "levels/../a.rgs.level",
        "levels/scripts/a.lua.level",
        &format!("scripts/{}.lua", "a".repeat(5000)),
    ] {
        let shown = listing([path], 1).check().expect_err(path).to_string();
        assert!(shown.len() < 400 && !shown.contains(char::is_control), "{shown}");
    }
}

#[test]
fn names_must_differ_by_more_than_case() {
    let twins = listing(["scripts/A.lua", "scripts/a.lua"], 1);
    assert_refused(twins.check(), "scripts/a.lua: ", "'scripts/A.lua'");
    assert_refused(listing(["game.toml", "game.toml"], 1).check(), "game.toml: ", "twice");
}

#[test]
fn a_listing_past_a_limit_is_refused_with_that_limit() {
    let many = |count: usize, size| listing((0..count).map(|n| format!("assets/{n:05}.png")), size);
    let one = |path: &str, size| listing([path], size);
    let long = |length: u64| one(&format!("assets/{}.png", "a".repeat(length as usize - 11)), 1);
    let spread = |size: u64| {
        let mut all = many(100, size / 100);
        all.entries[0].size += size % 100;
        all
    };
    type Make<'a> = &'a dyn Fn(u64) -> Listing;
    let limits: [(u64, &str, Make); 6] = [
        (MAX_FILES as u64, "4096 files", &|count| many(count as usize, 1)),
        (MAX_GAME_BYTES, "512 MiB", &spread),
        (MAX_FILE_BYTES, "limit for its kind", &|size| one("assets/a.png", size)),
        (MAX_SCRIPT_BYTES, "limit for its kind", &|size| one("scripts/a.lua", size)),
        (64 << 10, "limit for its kind", &|size| one("game.toml", size)),
        (MAX_PATH_BYTES as u64, "longer than 200", &long),
    ];
    for (limit, words, listing) in limits {
        assert_eq!(listing(limit).check(), Ok(()));
        assert_refused(listing(limit + 1).check(), "", words);
        assert_refused(listing(10 * limit).check(), "", words);
    }
    assert_refused(many(2, u64::MAX).check(), "assets/", "limit");
}
