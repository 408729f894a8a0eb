//! The screens for a lost host, a server's rooms and play through a relay.

use kumpu_frame::{Action, Event};
use kumpu_stage::{Command, Knock, Online, Room, Step, Trouble, type_in};

use crate::game::*;
use crate::window::*;

fn icons(name: &str, count: usize) -> Vec<String> {
    vec![name.into(); count]
}

#[test]
fn addresses_are_set_in_the_settings_and_a_server_adds_rooms_to_the_menu() {
    let mut window = Window::new();
    assert!(!window.can_press("Rooms"));
    window.press("Settings");
    assert!(!window.can_press("Save server"));
    window.step(type_in(&window.frame, "Server", " play.example:1 ").unwrap().events);
    window.step(type_in(&window.frame, "Relay", "relay.example").unwrap().events);
    assert_eq!(window.press("Save server"), [Command::SetServer("play.example:1".into())]);
    window.set(|status| status.server = "play.example:1".into());
    assert!(!window.can_press("Save server"));

    window.set(|status| status.trouble = Some(Trouble::Other("That is no address.".into())));
    window.set(|status| status.trouble = None);
    assert_eq!(window.press("Save relay"), [Command::SetRelay("relay.example".into())]);
    let mut events = type_in(&window.frame, "Relay", "other.example").unwrap().events;
    events.push(Event::Widget { id: named(&window.frame, "Relay").id, action: Action::Press });
    assert_eq!(window.step(events).commands, [Command::SetRelay("other.example".into())]);
    window.press("Back");
    assert!(window.can_press("Rooms"));
}

#[test]
fn a_room_is_picked_from_the_list_or_made_or_entered_by_its_code() {
    for size in [WIDE, TALL] {
        let mut window = Window { size, ..Window::new() };
        window.set(|status| status.server = "play.example".into());
        assert_eq!(window.press("Rooms"), [Command::Browse(true)]);
        window.assert_shows(&["Asking the server"]);
        window.set(|status| status.rooms_trouble = Some(Trouble::ServerSilent));
        window.assert_shows(&["The server does not answer"]);
        window.set(|status| (status.rooms_trouble, status.rooms) = (None, Some(Vec::new())));
        window.assert_shows(&["No rooms yet"]);
        assert_eq!(window.press("Quick join"), [Command::QuickJoin]);
        assert_eq!(window.press("New room"), [Command::NewRoom]);

        let (code, game) = (icons("fish", 9), "Golf".into());
        let room = Room { code, game, players: 2, max_players: 8, started: true };
        window.set(|status| status.rooms = Some(vec![room]));
        window.assert_shows(&["playing", "2/8"]);
        assert_eq!(window.press("Golf"), [Command::Join(icons("fish", 9))]);

        assert_eq!(window.press("Room code"), [Command::Browse(false)]);
        (0..9).for_each(|_| _ = window.press("key"));
        assert_eq!(window.press("Connect"), [Command::Join(icons("key", 9))]);
        assert_eq!(window.press("Back"), [Command::Browse(true)]);
    }
}

#[test]
fn an_online_code_is_tapped_in_on_the_same_pad_and_then_the_guest_waits_at_the_door() {
    let mut window = Window::new();
    window.set(|status| status.relay = "relay.example".into());
    window.press("Join Game");
    (0..14).for_each(|_| _ = window.press("cat"));
    assert_eq!(window.press("Connect"), [Command::Join(icons("cat", 12))]);
    window.set(|status| status.step = Step::Knocking);
    window.assert_shows(&["let you in"]);
    assert_eq!(window.press("Back"), [Command::Leave]);
}

#[test]
fn a_host_goes_online_and_answers_each_guest() {
    let mut window = Window::in_lobby(&["Aino"]);
    assert!(!window.can_press("Online"));
    window.set(|status| status.relay = "relay.example".into());
    assert_eq!(window.press("Online"), [Command::GoOnline(true)]);
    window.set_lobby(|lobby| lobby.online = Online::Failed);
    window.assert_shows(&["The relay does not answer"]);
    window.set_lobby(|lobby| (lobby.online, lobby.online_code) = (Online::On, icons("moon", 12)));
    assert!(window.shows("moon") && !window.shows("boat"));

    let knock = |id, name: &str| Knock { id, name: name.into() };
    window.set_lobby(|lobby| lobby.knocks = vec![knock(7, "Eero"), knock(8, "Ilo")]);
    assert_eq!(window.press("Let in Eero"), [Command::LetIn(7, true)]);
    assert_eq!(window.press("Turn away Ilo"), [Command::LetIn(8, false)]);
    assert_eq!(window.press("Nearby"), [Command::GoOnline(false)]);
}

#[test]
fn a_knock_during_a_match_leads_to_the_menu_and_lets_nobody_in_by_a_stray_tap() {
    let mut window = Window::playing("");
    window.set_lobby(|lobby| lobby.knocks = vec![Knock { id: 7, name: "Eero".into() }]);
    assert_eq!(window.press("Eero wants to join"), []);
    assert_eq!(window.press("Let in Eero"), [Command::LetIn(7, true)]);
}

#[test]
fn a_guest_who_has_lost_the_host_may_wait_leave_or_carry_on() {
    for mut window in [Window::in_lobby(&["Aino"]), Window::playing("")] {
        window.set(|status| status.reconnecting = true);
        assert!(window.shows("Reconnecting") && !window.can_press("Carry on here"));
        window.set(|status| status.can_carry_on = true);
        assert!(!window.can_press("Leave"), "a finger may still be playing");
        window.wait(2);
        assert_eq!(window.press("Carry on here"), [Command::CarryOn]);
        assert_eq!(window.press("Leave"), [Command::Leave]);
    }
}

#[test]
fn a_new_host_is_announced_with_the_new_code_for_a_while() {
    let mut window = Window::playing("");
    window.set_lobby(|lobby| (lobby.hosting, lobby.seats) = (false, seats(&["Eero"])));
    assert!(!window.shows("boat"));
    window.set(|status| status.host_changes = 1);
    window.assert_shows(&["Eero is the host now", "boat"]);
    window.wait(9);
    assert!(!window.shows("boat"));

    window.set_lobby(|lobby| lobby.hosting = true);
    window.set(|status| status.host_changes = 2);
    window.press("You are the host now");
    assert!(!window.shows("boat"));
}
