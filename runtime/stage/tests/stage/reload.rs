use kumpu_sim::Options;
use kumpu_stage::check_view;

use crate::game::*;

fn counter(label: &str) -> String {
    format!(
        "view.state = {{ count = 0 }}
        function view.ui(game)
          local function add()
            game.memory.count = game.memory.count + 1
            game.camera:first_person(vec(1, 2, 3))
          end
          return {{ ui.button({{ 'Add', press = add }}), {label} .. game.memory.count }}
        end"
    )
}

#[test]
fn a_saved_view_keeps_its_memory_and_its_camera() {
    let mut game = Game::new(&counter("'old '"));
    game.press("Add");
    game.save(&counter("'new '"));
    assert_eq!(game.texts(), ["Add", "new 1"]);
    assert_near(game.frame.world.as_ref().unwrap().camera.position, [1.0, 2.0, 3.0]);
    game.press("Add");
    assert_eq!(game.texts(), ["Add", "new 2"]);
}

#[test]
fn a_broken_view_is_reported_and_the_last_good_one_goes_on() {
    // One does not load, one fails in its first frame, and one forgets its memory as it fails.
    for broken in
        ["require('hud')".into(), counter("game.nothing.at_all"), "view.ui = error".into()]
    {
        let mut game = Game::new(&counter("'old '"));
        game.press("Add");
        game.save(&broken);
        assert_eq!(game.errors().len(), 1);
        game.press("Add");
        assert_eq!((game.texts(), game.errors()), (vec!["Add".into(), "old 2".into()], vec![]));
        game.save(&counter("'mended '"));
        assert_eq!(game.texts(), ["Add", "mended 2"]);
    }
}

#[test]
fn a_view_that_already_had_an_error_is_not_gone_back_to() {
    let mut game = Game::new(&format!("view.update = error {}", counter("'old '")));
    game.save(&format!("view.update = error {}", counter("'new '")));
    assert_eq!(game.texts(), ["Add", "new 0"]);
}

#[test]
fn a_match_that_starts_with_a_broken_view_is_still_seen() {
    let mut game = Game::new("not lua");
    assert_eq!((game.errors().len(), game.instances().len()), (1, 1));
    game.save(&counter("''"));
    assert_eq!(game.texts(), ["Add", "0"]);
}

#[test]
fn a_rewind_clears_what_the_view_remembers_of_the_time_that_is_undone() {
    let mut game = Game::new(&format!(
        "{} function view.on.blast(game, at)
          game:effect({{ shape = 'box' }}, at, 60)
          game:visual(game.me.ball).scale = 2
        end",
        counter("''")
    ));
    let earlier = game.running.sim.checkpoint();
    (0..90).for_each(|_| game.running.tick(&[]));
    game.running.tick(&["blast"]);
    game.press("Add");
    assert_eq!((game.texts().pop(), game.instances().len()), (Some("1".into()), 2));

    game.running.sim.restore(earlier).unwrap();
    game.step([]);
    assert_eq!((game.texts().pop(), game.instances().len()), (Some("0".into()), 1));
    assert_near(game.instances()[0].scale, [1.0; 3]);
    assert_near(game.frame.world.as_ref().unwrap().camera.position, [1.0, 2.0, 3.0]);
}

#[test]
fn a_host_can_try_a_view_before_it_takes_the_version() {
    let check = |files: &[(&str, &str)]| check_view(&version(files), &Options::default());
    assert_eq!(check(&[]), Ok(()));
    assert_eq!(check(&[("scripts/view.lua", &view(&counter("''")))]), Ok(()));
    for broken in ["\nlocal x = = 1", "\nrequire('hud')", "\nfunction view.iu() end"] {
        let problem = check(&[("scripts/view.lua", &view(broken))]).unwrap_err();
        assert_eq!((&*problem.file, problem.line), ("scripts/view.lua", Some(2)));
    }
}
