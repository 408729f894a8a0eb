use std::{fs, time::SystemTime};

use kumpu_pack::{Access, Draft, write_atomically};

#[test]
fn a_draft_that_is_being_written_outlives_a_change_of_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slow");
    let draft = Draft::new(&path, b"whole", Access::Shared).unwrap();
    let place = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let file = fs::File::options().write(true).open(place).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();

    write_atomically(&folder.path().join("quick"), b"").unwrap();
    draft.commit().unwrap();
    assert_eq!(fs::read(path).unwrap(), b"whole");
}
