use crate::fixture::*;

const LOGGED: &str = r#"
return {
  player = { score = 0 },
  start = function(game) print("start", #game.players) end,
  join = function(game, player)
    print("join", player.name, player.seat, player.is_host, player.is_bot)
    player.score = 10 * player.id
    game:spawn({ shape = "box", body = "static", owner = player })
  end,
  leave = function(game, player) print("leave", player.name) end,
}
"#;

fn names(peer: &dyn Peer) -> Vec<String> {
    peer.lobby().unwrap().seats.iter().map(|seat| seat.name.clone()).collect()
}

#[test]
fn no_rule_runs_until_start_and_then_each_player_joins_once() {
    let mut game = Match::lobby(&[(RULES, LOGGED)]);
    game.join(person("Early"), Link::bad_wifi());
    game.run(seconds(4));
    game.host.add_bot();
    game.run(seconds(2));
    assert_eq!(names(&game.guests[0].guest), ["Host", "Early", "Robot"]);
    assert!(prints(&game.notices).is_empty());

    game.host.start_at(3);
    game.run(seconds(1));
    game.join(person("Late"), Link::bad_wifi());
    game.run(seconds(5));
    let joins = [
        "join\tHost\t1\ttrue\tfalse",
        "join\tEarly\t2\tfalse\tfalse",
        "join\tRobot\t3\tfalse\ttrue",
        "join\tLate\t4\tfalse\tfalse",
    ];
    assert_eq!(prints(&game.notices), [&["start\t3"][..], &joins].concat());
    assert_eq!(game.guest_state(1).to_json()["players"], game.host_state().to_json()["players"]);
}

#[test]
fn a_player_who_quits_leaves_with_what_they_own() {
    let mut game = Match::running(&[(RULES, LOGGED)], &[Link::bad_wifi(); 2]);
    let (now, gone) = (game.now, game.guests[0].guest.me().unwrap());
    game.guests[0].guest.leave(now);
    game.run(seconds(3));
    assert!(game.guests[0].guest.is_done());
    assert_eq!(prints(&game.notices).iter().filter(|line| line.starts_with("leave")).count(), 1);
    let seen = game.guest_state(1);
    assert_eq!((seen.players.len(), seen.entities.len()), (2, 2));
    assert!(
        game.guests[1]
            .notices
            .iter()
            .any(|notice| matches!(notice, Notice::Left { player, .. } if *player == gone))
    );
}

#[test]
fn a_full_or_locked_match_says_so() {
    let mut game = Match::lobby(&[(MANIFEST, "name = \"Two\"\nmax_players = 2"), (RULES, LOGGED)]);
    game.host.set_locked(true);
    let refused = game.join(person("A"), Link::bad_wifi());
    game.run(seconds(4));
    game.host.set_locked(false);
    game.host.add_bot();
    let extra = game.join(person("B"), Link::bad_wifi());
    game.run(seconds(4));
    assert_eq!(ending(&game.guests[refused].notices), Some(Ending::Locked));
    assert_eq!(ending(&game.guests[extra].notices), Some(Ending::Full));
    assert_eq!(names(&game.host), ["Host", "Robot"]);
}

#[test]
fn guests_learn_why_their_match_ended() {
    let mut game = Match::running(&[(RULES, LOGGED)], &[Link::bad_wifi(); 2]);
    let (now, player) = (game.now, game.guests[0].guest.me().unwrap());
    game.host.remove(now, player);
    game.run(seconds(2));
    let now = game.now;
    game.host.leave(now);
    let unanswered = game.join(person("Late"), dead_link());
    game.run(seconds(8));
    assert_eq!(ending(&game.guests[0].notices), Some(Ending::Removed));
    assert_eq!(ending(&game.guests[1].notices), Some(Ending::HostLeft));
    assert_eq!(ending(&game.guests[unanswered].notices), Some(Ending::NoAnswer));
    assert!(game.host.is_done());
}

#[test]
fn any_name_is_kept_as_text_and_no_two_are_alike() {
    let mut game = Match::lobby(&[(RULES, LOGGED)]);
    let family = "👨‍👩‍👧".repeat(30);
    for name in
        ["Äijä 王 🙂", "<b>%s[color]", " \n", "Host", "Ho\u{200b}st", &"é".repeat(500), &family]
    {
        game.join(person(name), Link::default());
        game.run(seconds(0.2));
    }
    let long = ["é".repeat(24), "👨‍👩‍👧".repeat(7)];
    assert_eq!(
        names(&game.guests[0].guest),
        ["Host", "Äijä 王 🙂", "<b>%s[color]", "Player", "Host 2", "Host 3", &long[0], &long[1]]
    );
}

#[test]
fn a_player_whose_link_drops_returns_to_the_same_seat_and_score() {
    let mut game = Match::running(&[(RULES, LOGGED)], &[Link::bad_wifi()]);
    let before = (game.guests[0].guest.me(), game.on_host(0));
    game.guests[0].set_link(dead_link());
    game.run(seconds(30));
    assert!(game.guests[0].guest.is_reconnecting());
    assert!(!game.host_state().players[1].who.connected);

    game.host.set_locked(true);
    game.guests[0].set_link(Link::bad_wifi());
    game.run(seconds(10));
    let screen = game.screen(0);
    assert_eq!((game.guests[0].guest.me(), game.fields(&screen, 0)), before);
    assert!(screen.players[1].who.connected && !game.guests[0].guest.is_reconnecting());
    assert_eq!(prints(&game.notices).len(), 3);
}

#[test]
fn a_seat_is_given_up_when_its_grace_period_ends() {
    let mut game = Match::running(&[(RULES, LOGGED)], &[Link::default(); 2]);
    game.guests[0].set_link(dead_link());
    game.run(seconds(60));
    assert_eq!(game.host_state().players.len(), 3);
    game.run(seconds(20));
    assert_eq!(game.guest_state(1).players.len(), 2);
    assert_eq!(ending(&game.guests[0].notices), Some(Ending::Lost));
}

#[test]
fn one_connection_holds_several_seats() {
    let bot = "return { input = function(game, me) if me.calls < me.seat and game.tick % 60 == 0 then game:call('count') end end }";
    let mut game = Match::running(&[(RULES, BALLS), (BOT, bot)], &[]);
    let helper = SeatWish { name: String::new(), driver: Driver::Bot };
    game.join([autopilot("Guest"), vec![helper.clone(), helper]].concat(), slow_link(100));
    game.run(seconds(8));
    let state = game.host_state().to_json();
    assert_eq!([1, 2, 3].map(|at| state["players"][at]["fields"]["calls"].clone()), [2, 3, 4]);
    assert_eq!(names(&game.host), ["Host", "Guest", "Robot", "Robot 2"]);
}

#[test]
fn a_spectator_watches_a_full_match_and_is_no_player() {
    let manifest = "name = \"Watched\"\nmax_players = 1\nmax_spectators = 1";
    let mut game = Match::running(&[(MANIFEST, manifest), (RULES, BALLS)], &[Link::bad_wifi()]);
    game.call(0, "count", vec![]);
    game.run(seconds(2));
    let now = game.now;
    let sight = game.guests[0].guest.sight(now).unwrap();
    assert_eq!(
        (sight.me, sight.state.borrow().players.len(), sight.state.borrow().entities.len()),
        (None, 1, 1)
    );
    assert!(errors(&game.notices).is_empty() && errors(&game.guests[0].notices).is_empty());
}

#[test]
fn a_host_that_has_slept_goes_on_with_no_burst_of_ticks() {
    let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(50)]);
    let before = game.host_state().tick.0;
    game.now += seconds(5);
    game.run(seconds(2));
    let tick = game.host_state().tick.0;
    assert!((119..=122).contains(&(tick - before)), "{before} to {tick}");
    assert!((tick..tick + 10).contains(&game.screen(0).tick.0));
}

#[test]
fn a_late_joiner_of_a_large_match_costs_the_others_no_snapshot() {
    let rules = r#"return { start = function(game)
      for at = 1, 3000 do game:spawn({ shape = "box", body = "static", position = vec(2 * at, 0, 0) }) end
    end }"#;
    let mut game = Match::running(&[(RULES, rules)], &[slow_link(20)]);
    let (late, before) =
        (game.join(person("Late"), Link::bad_wifi()), game.guests[0].guest.stats());
    game.run(seconds(5));
    assert_eq!(game.guest_state(late).entities.len(), 3000);
    assert!(game.guests[0].guest.stats().snapshots - before.snapshots >= 149);
}

#[test]
fn a_crowd_that_comes_and_goes_at_once_leaves_all_with_the_same_lobby() {
    let mut game =
        Match::lobby(&[(MANIFEST, "name = \"Crowd\"\nmax_players = 200"), (RULES, "return {}")]);
    for wave in 0..4 {
        (0..30).for_each(|_| _ = game.join(person(""), Link::bad_wifi()));
        game.run(seconds(3));
        let now = game.now;
        game.guests.iter_mut().skip(1 + wave).step_by(7).for_each(|place| place.guest.leave(now));
    }
    game.run(seconds(25));
    let lobby = game.host.lobby().unwrap();
    let staying: Vec<_> = game.guests.iter().filter(|place| !place.guest.is_done()).collect();
    let names: std::collections::BTreeSet<_> = lobby.seats.iter().map(|seat| &seat.name).collect();
    assert_eq!([lobby.seats.len(), names.len()], [staying.len() + 1; 2]);
    assert!(staying.iter().all(|place| place.guest.lobby() == Some(lobby)));
    let count = |is_it: fn(&&Notice) -> bool| game.guests[0].notices.iter().filter(is_it).count();
    let (came, went) = (
        count(|it| matches!(it, Notice::Joined { .. })),
        count(|it| matches!(it, Notice::Left { .. })),
    );
    assert_eq!(came - went, lobby.seats.len());
}
