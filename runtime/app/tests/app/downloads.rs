//! The cache of downloaded files.

use std::time::{Duration, SystemTime};

use kumpu_app::Downloads;
use kumpu_pack::File;
use kumpu_sync::Shelf;

const SIZE: u64 = 10_000;

fn file(number: u8) -> File {
    File::new(vec![number; SIZE as usize])
}

#[test]
fn a_full_cache_forgets_what_was_used_longest_ago() {
    let data = tempfile::tempdir().unwrap();
    let folder = data.path().join("downloads/1");
    let mut cache = Downloads::new(data.path(), 3 * SIZE);
    for number in 0..3 {
        cache.keep(&file(number));
        let kept =
            std::fs::File::options().write(true).open(folder.join(file(number).hash.to_string()));
        kept.unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number.into()))
            .unwrap();
    }
    assert_eq!(cache.find(&file(0).hash), Some(file(0)));

    // As the next run of the program would.
    let mut cache = Downloads::new(data.path(), 3 * SIZE);
    cache.keep(&file(3));
    assert_eq!(
        [0, 1, 2, 3].map(|it| cache.find(&file(it).hash).is_some()),
        [true, false, true, true]
    );

    cache.keep(&File::new(vec![0; 4 * SIZE as usize]));
    (4..40).for_each(|number| cache.keep(&file(number)));
    assert_eq!(folder.read_dir().unwrap().count(), 3);
}
