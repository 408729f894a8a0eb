use std::{
    fs,
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    thread::sleep,
    time::Duration,
};

use kumpu_pack::{Problem, Version, Watcher};

use crate::{Folder, MANIFEST, Mirror, RULES, assert_refused, paths};

const EDITED: &str = "local STEP = 5\nreturn {}\n";
/// A slow editor's pause in the middle of a save: far longer than the watcher's usual delay.
const PAUSE: Duration = Duration::from_millis(100);

struct Watched {
    _watcher: Watcher,
    folder: Folder,
    first: Arc<Version>,
    changes: Receiver<Result<Arc<Version>, Problem>>,
}

impl Watched {
    fn new() -> Self {
        let folder = Folder::new();
        let (send, changes) = mpsc::channel();
        let on_change = move |change| drop(send.send(change));
        let (_watcher, first) =
            Watcher::start(folder.path(""), Box::new(Mirror), on_change).unwrap();
        Self { _watcher, folder, first, changes }
    }

    fn next(&self) -> Result<Arc<Version>, Problem> {
        self.changes.recv_timeout(Duration::from_secs(30)).expect("a reload")
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.folder.path(from), self.folder.path(to)).unwrap();
    }

    #[track_caller]
    fn expect(&self, path: &str, contents: &str) -> Arc<Version> {
        let version = self.next().unwrap();
        assert_eq!(str::from_utf8(&version.need(path).unwrap().bytes), Ok(contents));
        version
    }

    /// Reloads come in order, so if this marker is in the next one, none came before it.
    #[track_caller]
    fn expect_nothing_more(&self) {
        sleep(PAUSE);
        self.folder.write("scripts/marker.lua", "marker");
        self.expect("scripts/marker.lua", "marker");
    }

    #[track_caller]
    fn expect_one_reload_of_the_edit(&self) {
        let version = self.expect("scripts/rules.lua", EDITED);
        assert_eq!(paths(&version), ["game.toml", "scripts/rules.lua"]);
        self.expect_nothing_more();
    }
}

#[test]
fn saving_by_rename_reloads_once() {
    let game = Watched::new();
    game.folder.write("scripts/rules.lua.tmp", EDITED);
    sleep(PAUSE);
    game.rename("scripts/rules.lua.tmp", "scripts/rules.lua");
    game.expect_one_reload_of_the_edit();
}

#[test]
fn moving_the_old_file_away_first_reloads_once() {
    let game = Watched::new();
    game.rename("scripts/rules.lua", "scripts/rules.lua~");
    sleep(PAUSE / 2);
    game.folder.write("scripts/rules.lua", EDITED);
    game.expect_one_reload_of_the_edit();
}

#[test]
fn emptying_the_file_and_writing_it_later_reloads_once() {
    let game = Watched::new();
    game.folder.write("scripts/rules.lua", "");
    sleep(PAUSE);
    game.folder.write("scripts/rules.lua", EDITED);
    game.expect_one_reload_of_the_edit();
}

#[cfg(target_os = "linux")]
#[test]
fn writing_in_slow_pieces_reloads_once() {
    use std::io::Write;
    let game = Watched::new();
    let mut file = fs::File::create(game.folder.path("scripts/rules.lua")).unwrap();
    for piece in EDITED.as_bytes().chunks(10) {
        sleep(PAUSE);
        file.write_all(piece).unwrap();
    }
    drop(file);
    game.expect_one_reload_of_the_edit();
}

#[test]
fn every_save_of_a_run_arrives_though_the_size_stays_the_same() {
    let game = Watched::new();
    for step in 10..40 {
        let rules = format!("return {{ state = {{ step = {step} }} }}");
        game.folder.write("scripts/rules.lua", &rules);
        game.expect("scripts/rules.lua", &rules);
    }
}

#[test]
fn a_save_that_changes_nothing_reloads_nothing() {
    let game = Watched::new();
    game.folder.write("scripts/rules.lua", format!("\u{feff}{}", RULES.replace('\n', "\r\n")));
    game.folder.write("scripts/.rules.lua.swp", "swap");
    game.folder.write("target/debug/build.lua", "build");
    game.expect_nothing_more();
}

#[test]
fn new_folders_are_watched_too() {
    let game = Watched::new();
    for contents in ["one", "two"] {
        game.folder.write("scenes/deep/er/a.rgs", contents);
        assert!(
            game.expect("scenes/deep/er/a.rgs", contents).level("scenes/deep/er/a.rgs").is_ok()
        );
        game.folder.write("scripts/lib/a.lua", contents);
        game.expect("scripts/lib/a.lua", contents);
    }
    game.rename("scenes", "elsewhere");
    assert_eq!(
        paths(&game.next().unwrap()),
        ["game.toml", "scripts/lib/a.lua", "scripts/rules.lua"]
    );
}

#[test]
fn a_folder_that_is_swapped_for_another_is_still_watched() {
    let game = Watched::new();
    game.folder.write("new/rules.lua", EDITED);
    game.rename("scripts", "old");
    game.rename("new", "scripts");
    game.expect_one_reload_of_the_edit();
}

#[test]
fn a_file_that_stays_empty_or_gone_was_meant_to() {
    let game = Watched::new();
    game.folder.write("scripts/rules.lua", "");
    game.expect("scripts/rules.lua", "");
    fs::remove_file(game.folder.path("scripts/rules.lua")).unwrap();
    assert_refused(game.next(), "scripts/rules.lua: ", "missing");
}

#[test]
fn a_broken_save_is_reported_and_so_is_its_undoing() {
    let game = Watched::new();
    game.folder.write("game.toml", "nmae = 'A'");
    assert_refused(game.next(), "game.toml:1: ", "Did you mean 'name'?");
    game.folder.write("game.toml", MANIFEST);
    assert_eq!(game.next().unwrap().hash(), game.first.hash());
}

#[test]
fn only_what_changed_is_read_again() {
    let game = Watched::new();
    game.folder.write("scripts/rules.lua", EDITED);
    let second = game.next().unwrap();
    let manifest = |version: &Version| version.get("game.toml").unwrap().bytes.clone();
    assert!(Arc::ptr_eq(&manifest(&game.first), &manifest(&second)));
}
