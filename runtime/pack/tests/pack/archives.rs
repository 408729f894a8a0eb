use std::{
    fs,
    io::{Cursor, Write},
};

use kumpu_pack::{MAX_SCRIPT_BYTES, NoScenes, Version};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Folder, MANIFEST, RULES, assert_refused, version};

fn zip(more: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let base = [("game.toml", MANIFEST.as_bytes()), ("scripts/rules.lua", RULES.as_bytes())];
    for (path, bytes) in base.iter().chain(more) {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_pack_plays_without_a_baker_and_packs_to_the_same_bytes() {
    let folder = Folder::new();
    folder.write("scenes/Äijä.rgs", "abc");
    for at in 0..20 {
        folder.write(&format!("assets/{at}.{}", ["ogg", "bin"][at % 2]), vec![7; 5000 * at]);
    }
    let (original, out) = (folder.load().unwrap(), folder.path("game.kumpu"));
    folder.write("game.kumpu", "an older pack");
    original.save(&out).unwrap();
    let unpacked = Version::load(&out, &mut NoScenes).unwrap();
    assert_eq!(unpacked.hash(), original.hash());
    assert_eq!(&*unpacked.level("scenes/Äijä.rgs").unwrap().bytes, b"cba");
    assert_eq!(unpacked.to_archive(), fs::read(out).unwrap());
    assert_refused(original.save(&folder.path("no/such.kumpu")), "", "cannot be written");
}

#[test]
fn a_pack_of_another_format_says_so() {
    assert!(Version::from_archive(&zip(&[("kumpu-format", b"1")])).is_ok());
    assert_refused(Version::from_archive(&zip(&[("kumpu-format", b"2")])), "", "format 2");
    assert_refused(Version::from_archive(&zip(&[])), "", "made by `kumpu pack`");
    assert_refused(Version::from_archive(b"hello"), "", "not a Kumpu pack");
}

#[test]
fn a_pack_is_held_to_the_same_paths_and_limits() {
    let with = |path, bytes| Version::from_archive(&zip(&[("kumpu-format", b"1"), (path, bytes)]));
    assert_refused(with("../a.lua", b""), "../a.lua: ", "a game may have");
    let huge = vec![b' '; MAX_SCRIPT_BYTES as usize + 1];
    assert_refused(with("scripts/a.lua", &huge), "scripts/a.lua: ", "limit");
}

#[test]
fn a_damaged_pack_never_plays_as_another_game() {
    let original = version(&[]).unwrap();
    let bytes = original.to_archive();
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x55;
        for result in [Version::from_archive(&damaged), Version::from_archive(&bytes[..index])] {
            assert!(result.map_or(true, |read| read.hash() == original.hash()), "byte {index}");
        }
    }
}
