use std::time::Duration;

use kumpu_frame::Kind;
use kumpu_stage::{Chat, Command, Said, Step, texts, type_in};

use crate::game::*;
use crate::window::*;

fn with_chat(mut window: Window, free_text: bool) -> Window {
    let chat = Chat { phrases: vec!["Good game!".into()], icons: vec!["heart".into()], free_text };
    window.set_lobby(|lobby| (lobby.chat, lobby.seats) = (Some(chat), seats(&["Aino", "Eero"])));
    window
}

fn hear(window: &mut Window, text: &str, is_icon: bool) {
    let now = window.running.as_ref().map_or(Duration::ZERO, |running| running.now);
    window.screen.hear(now, Said { player: 12, name: "Eero".into(), text: text.into(), is_icon });
    window.step([]);
}

#[test]
fn phrases_and_icons_are_said_in_a_lobby_and_in_a_match_and_typing_only_where_allowed() {
    for window in [Window::in_lobby(&["Aino"]), Window::playing("")] {
        assert!(!window.can_press("Chat"));
        let mut window = with_chat(window, false);
        window.press("Chat");
        assert!(type_in(&window.frame, "Write here", "hi").is_err());
        assert_eq!(window.press("Good game!"), [Command::Say("Good game!".into())]);
        window.step(tap_key("f2"));
        assert_eq!(window.press("1 heart"), [Command::Say("heart".into())]);

        let mut window = with_chat(window, true);
        window.press("Chat");
        window.step(type_in(&window.frame, "Write here", "hi").unwrap().events);
        assert_eq!(window.press("Send"), [Command::Say("hi".into())]);
        assert!(!window.can_press("Send"));
    }
}

#[test]
fn a_line_is_shown_as_text_whatever_it_holds_and_fades_from_a_match() {
    let mut window = with_chat(Window::playing(""), true);
    let lines = ["<b>%s[color]", "assets/shell/door.svg", "heart", "\")os.exit(--\0\u{202e}"];
    lines.iter().for_each(|line| hear(&mut window, line, false));
    assert!(lines.iter().all(|line| texts(&window.frame).contains(&(*line).into())));
    window.wait(7);
    assert!(!window.shows("heart"));
    window.press("Chat");
    window.assert_shows(&lines);

    window.set(|status| status.step = Step::Idle);
    window.set(|status| status.step = Step::Playing);
    window.press("Chat");
    window.assert_shows(&["Nobody has said anything"]);
}

#[test]
fn every_icon_that_a_game_may_name_has_a_picture() {
    let mut window = with_chat(Window::playing(""), false);
    for icon in kumpu_sim::Chat::ICONS {
        hear(&mut window, icon, true);
        let path = format!("assets/shell/icons/{icon}.svg");
        let is_it = |kind: &Kind| matches!(kind, Kind::Image { path: it, .. } if **it == path);
        assert!(widgets(&window.frame.layers[1]).iter().any(|it| is_it(&it.kind)), "{icon}");
    }
}

#[test]
fn muting_hides_what_a_player_has_said_and_will_say() {
    let mut window = with_chat(Window::in_lobby(&[]), false);
    hear(&mut window, "Boo", false);
    assert!(window.shows("Boo") && !window.can_press("Mute Aino"));
    assert_eq!(window.press("Mute Eero"), [Command::Mute(12, true)]);
    hear(&mut window, "Boo again", false);
    assert!(!window.shows("Boo"));
    assert_eq!(window.press("Mute Eero"), [Command::Mute(12, false)]);
    hear(&mut window, "Sorry", false);
    assert!(window.shows("Sorry"));

    window.set_lobby(|lobby| lobby.seats[0].muted = true);
    window.press("Chat");
    assert!(window.shows("turned off") && !window.can_press("Good game!"));
}

#[test]
fn a_view_reads_each_line_once_and_may_show_chat_itself_but_mute_stays_in_the_menu() {
    let body = "view.state = { heard = '' }
        function view.update(game) game.screen.chat_button = false end
        function view.ui(game) return '[' .. game.memory.heard .. ']' end
        function view.chat(game, line)
          game.memory.heard = game.memory.heard .. line.name .. #line.text
          return line.text == 'Mine'
        end";
    let mut window = with_chat(Window::playing(body), false);
    hear(&mut window, "Mine", false);
    hear(&mut window, "Yours", false);
    window.step([]);
    window.assert_shows(&["[Eero4Eero5]", "Yours"]);
    assert!(!window.shows("Mine") && !window.can_press("Chat"));
    window.press("Menu");
    assert!(window.can_press("Chat") && window.can_press("Mute Eero"));
}

#[test]
fn a_flood_of_lines_keeps_only_the_last() {
    let mut window = with_chat(Window::playing(""), true);
    for number in 0..500 {
        let said = Said { text: format!("line {number}."), ..Said::default() };
        window.screen.hear(Duration::ZERO, said);
    }
    let count =
        |window: &Window| texts(&window.frame).iter().filter(|it| it.contains("line")).count();
    window.step([]);
    assert_eq!(count(&window), 4);
    window.press("Chat");
    assert!(count(&window) == 50 && window.shows("line 499."));
}
