use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kumpu_frame::Event;
use kumpu_pack::{NoScenes, Problem, Version};
use kumpu_sim::Output;
use kumpu_stage::{Command, Download, Found, SHELL_FOLDER, Step, Trouble, texts, type_in};

use crate::game::*;
use crate::window::*;

fn edited_shell(path: &str, from: &str, to: &str) -> Arc<Version> {
    let shell = Version::load(Path::new(SHELL_FOLDER), &mut NoScenes).unwrap();
    let sources = shell.files().iter().map(|(name, file)| match name == path {
        true => (name.clone(), str::from_utf8(&file.bytes).unwrap().replace(from, to).into()),
        false => (name.clone(), file.bytes.to_vec()),
    });
    Arc::new(Version::from_sources(sources, &mut NoScenes).unwrap())
}

#[test]
fn the_menu_hosts_and_renames() {
    for size in [WIDE, TALL] {
        let mut window = Window { size, ..Window::new() };
        window.step([]);
        window.assert_shows(&["Marbles", "Aino", "Join Game", "Find Game"]);
        let typed = type_in(&window.frame, "Your name", "Eero ").unwrap();
        assert_eq!(window.step(typed.events).commands, [Command::Rename("Eero ".into())]);
        assert_eq!(window.press("Host Game"), [Command::Host]);
        assert_eq!(window.step([Event::Close]).commands, [Command::Quit]);
    }
}

#[test]
fn a_code_is_tapped_in_and_is_still_there_after_a_wrong_icon() {
    for size in [WIDE, TALL] {
        let mut window = Window { size, ..Window::new() };
        window.press("Join Game");
        assert!(!window.can_press("Connect") && !window.can_press("Erase"));
        ["sun", "cake", "Erase", "cat", "key", "moon"].iter().for_each(|key| _ = window.press(key));
        let join = |last: &str| [Command::Join(["sun", "cat", "key", last].map(Into::into).into())];
        assert_eq!(window.press("Connect"), join("moon"));

        window.set(|status| status.trouble = Some(Trouble::WrongIcon));
        assert_eq!(window.press("OK"), [Command::Dismiss]);
        window.set(|status| status.trouble = None);
        window.step(tap_key("backspace"));
        window.press("boat");
        assert_eq!(window.press("Connect"), join("boat"));
        window.step(tap_key("escape"));
        assert!(window.can_press("Host Game"));
    }
}

#[test]
fn each_trouble_has_a_message_of_its_own() {
    use Trouble::*;
    let other = Other("The port is taken.".into());
    let all = [
        WrongIcon,
        NoAnswer,
        Full,
        Locked,
        Incompatible,
        Removed,
        Banned,
        NotLetIn,
        NoSuchRoom,
        Closing,
        HostLeft,
        HostLeftSecrets,
        Lost,
        NoServer,
        NoRelay,
        ServerSilent,
        RelaySilent,
        other,
    ];
    let mut window = Window::new();
    let titles = all.map(|trouble| {
        window.set(|status| status.trouble = Some(trouble));
        texts(&window.frame).remove(0)
    });
    assert_eq!(BTreeSet::from(titles).len(), 18);
    window.assert_shows(&["The port is taken."]);
    assert_eq!(window.screen.take_output(), []);
}

#[test]
fn find_looks_for_games_only_while_it_is_open() {
    let mut window = Window::new();
    assert_eq!(window.press("Find Game"), [Command::Find(true)]);
    window.assert_shows(&["Looking for games"]);
    let found = |address: &str, game: &str| Found {
        address: address.into(),
        game: game.into(),
        host: "Eero".into(),
        players: 2,
        max_players: 8,
    };
    window.set(|status| status.found = vec![found("a:1", "Tag"), found("b:1", "Golf")]);
    window.assert_shows(&["Tag", "Eero", "2/8"]);
    assert_eq!(window.press("Golf"), [Command::JoinFound("b:1".into())]);
    assert_eq!(window.press("Back"), [Command::Find(false)]);
}

#[test]
fn a_download_is_agreed_to_by_name_and_size_and_then_shows_its_progress() {
    let mut window = Window::new();
    window.set(|status| status.step = Step::Connecting);
    assert_eq!(window.press("Back"), [Command::Leave]);
    let download = |done| Some(Download { game: "Golf".into(), done, total: 2_500_000 });
    window.set(|status| (status.step, status.download) = (Step::Offer, download(0)));
    window.assert_shows(&["Golf", "2.5 MB"]);
    assert_eq!([window.press("No"), window.press("Get it")], [[Command::Leave], [Command::Agree]]);
    window.set(|status| (status.step, status.download) = (Step::Downloading, download(300_000)));
    window.assert_shows(&["300 kB of 2.5 MB"]);
}

#[test]
fn the_host_alone_runs_the_lobby() {
    let mut window = Window::in_lobby(&["Aino"]);
    window.assert_shows(&["sun", "cat", "key", "boat", "Aino", "1/3", "Waiting for 1 more"]);
    assert!(!window.can_press("Start") && !window.can_press("Remove Aino"));
    assert_eq!(window.press("Add bot"), [Command::AddBot]);
    assert_eq!(window.press("Lock"), [Command::Lock(true)]);

    window.size = TALL;
    window.set_lobby(|lobby| (lobby.seats, lobby.locked) = (seats(&["Aino", "Eero", "Ilo"]), true));
    assert!(!window.can_press("Add bot"));
    assert_eq!(window.press("Remove Eero"), [Command::Remove(12)]);
    assert_eq!(window.press("Unlock"), [Command::Lock(false)]);
    assert_eq!(window.press("Start"), [Command::Start]);

    window.set_lobby(|lobby| lobby.hosting = false);
    assert!(!["Start", "Remove Eero", "Unlock", "Add bot"].iter().any(|it| window.can_press(it)));
    assert_eq!(window.press("Back"), [Command::Leave]);
}

#[test]
fn any_name_is_shown_as_text_and_two_can_be_told_apart() {
    let long = "王".repeat(80);
    let mut window = Window::in_lobby(&["Äijä 王 🙂", "<b>%s[color]", "", "Eero", "Eero", &long]);
    let cut = format!("{}…", "王".repeat(23));
    let shown = texts(&window.frame);
    for name in ["Äijä 王 🙂", "<b>%s[color]", "Player 3", "Eero", "(2) Eero", &cut] {
        assert!(shown.iter().any(|text| text == name), "{name} is not among {shown:?}");
    }
    assert_eq!(window.press("Remove (2) Eero"), [Command::Remove(15)]);
}

#[test]
fn a_lobby_of_a_thousand_fits_on_the_screen() {
    let mut window = Window::in_lobby(&["Eero"; 1000]);
    window.assert_shows(&["and 900 more"]);
    assert_eq!(window.screen.take_output(), []);
}

#[test]
fn the_menu_of_a_match_shows_the_code_and_keeps_input_from_the_game() {
    let mut window = Window::playing(
        "function view.input(game, c) game.screen.capture_mouse = true return { move = c.move } end",
    );
    let moves = |window: &mut Window| !window.step([key("w", true)]).input.unwrap().held.is_empty();
    assert!(moves(&mut window) && window.frame.capture_mouse && !window.shows("cat"));
    window.step(tap_key("escape"));
    assert!(!moves(&mut window) && !window.frame.capture_mouse && window.shows("cat"));
    assert_eq!(window.press("Leave"), [Command::Leave]);
    window.step(tap_key("pad_start"));
    assert!(moves(&mut window));

    window.set(|status| status.reconnecting = true);
    window.assert_shows(&["Reconnecting"]);
    window.press("Menu");
    assert!(window.can_press("Play on"));
}

#[test]
fn a_broken_save_is_shown_over_the_game_and_the_host_may_restart() {
    let mut window = Window::playing("function view.ui() return 'score' end");
    let problem = |line| Some(Problem::new("scripts/rules.lua", "no field 'scroe'").at(line));
    window.set(|status| status.problem = problem(41));
    window.assert_shows(&["score", "scripts/rules.lua:41", "no field 'scroe'"]);
    assert!(!window.shows("Restart"));
    window.press("Close");
    assert!(!window.shows("scroe"));
    window.set(|status| (status.problem, status.can_restart) = (problem(42), true));
    assert_eq!(window.press("Restart with the new version"), [Command::Restart]);
    window.set(|status| status.problem = None);
    assert!(!window.shows("scroe"));
}

#[test]
fn a_script_error_stays_on_the_screen_until_it_is_closed_or_a_new_version_comes() {
    let mut window = Window::playing("\nfunction view.update() error('oops') end");
    window.step([]);
    window.assert_shows(&["scripts/view.lua:2", "oops"]);
    assert_eq!(window.screen.take_output().len(), 1);
    window.running.as_mut().unwrap().reload(&version(&[]));
    window.step([]);
    assert!(!window.shows("oops"));

    window.screen.log(&Output::Error(Problem::new("scripts/bot.lua", "lost")));
    window.step([]);
    window.assert_shows(&["scripts/bot.lua", "lost"]);
    window.press("Close");
    assert!(!window.shows("lost"));
}

#[test]
fn an_edited_shell_takes_over_on_the_same_page_and_a_broken_one_does_not() {
    const JOIN: &str = "scripts/shell/pad.lua";
    let mut window = Window::new();
    ["Join Game", "sun", "sun", "sun", "sun"].iter().for_each(|name| _ = window.press(name));
    window.screen.set_shell(edited_shell(JOIN, "\"Connect\"", "\"Go\" ="));
    window.step([]);
    window.assert_shows(&[JOIN, "Connect"]);
    window.screen.take_output();
    window.screen.set_shell(edited_shell(JOIN, "\"Connect\"", "\"Go\""));
    window.step([]);
    assert!(!window.shows(JOIN));
    assert_eq!(window.press("Go"), [Command::Join(vec!["sun".into(); 4])]);
}

#[test]
fn only_a_local_game_replaces_a_screen() {
    let screen = "local ui = require('kumpu.ui') return function(shell)
      return ui.button({ ui.image('assets/star.svg'), require('words'), press = function() shell:host() end })
    end";
    let game = version(&[
        ("scripts/shell/menu.lua", screen),
        ("scripts/shell/playing.lua", screen),
        ("scripts/words.lua", "return 'Pelaa'"),
    ]);
    let mut guest = Window::playing("");
    guest.running = Some(Match::new(&game));
    guest.step([]);
    assert!(!guest.shows("Pelaa"));

    let mut window = Window::new();
    window.screen.set_local_game(&game);
    window.step([]);
    assert_eq!(window.press("Pelaa"), [Command::Host]);
    window.screen.set_local_game(&version(&[]));
    window.step([]);
    assert!(window.can_press("Host Game"));
}

#[test]
fn a_replaced_screen_that_fails_still_gets_its_banner() {
    let mut window = Window::new();
    let menu = "return function(shell)\nshell:lock('yes') end";
    window.screen.set_local_game(&version(&[("scripts/shell/menu.lua", menu)]));
    window.step([]);
    window.step([]);
    window.assert_shows(&["scripts/shell/menu.lua:2", "shell:lock: on: expected true or false"]);
}

#[test]
fn a_menu_at_rest_runs_no_lua_and_asks_for_no_frames() {
    let mut window = Window::new();
    let menu = "return function(shell) print('ran') return shell.name end";
    window.screen.set_local_game(&version(&[("scripts/shell/menu.lua", menu)]));
    window.step([]);
    assert_eq!(window.screen.take_output().len(), 1);
    window.step([Event::Hover(WIDE / 2.0)]);
    window.step(tap_key("x"));
    assert!(window.screen.take_output().is_empty() && window.shows("Aino"));
    assert_eq!(window.frame.rest, Duration::MAX);

    window.set(|status| status.name = "Eero".into());
    assert!(window.shows("Eero"));
    window.set(|status| status.step = Step::Connecting);
    assert!(window.frame.rest < Duration::from_millis(50), "its dots hop");
}
