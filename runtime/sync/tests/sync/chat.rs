use std::sync::Arc;

use kumpu_sim::{Request, Say};
use kumpu_sync::WordFilter;

use crate::fixture::*;
use crate::party::*;

const FREE: &str = "return { chat = { free_text = true, rate = 2 } }";

fn say(party: &mut Party, at: usize, says: impl IntoIterator<Item = Say>) {
    for say in says {
        let now = party.now;
        party.devices[at].peer().unwrap().request(now, Request::Say(say));
    }
    party.run(seconds(3));
}

fn typed(text: &str) -> Say {
    Say::Text(text.into())
}

/// What a device has been shown since it was last asked.
fn heard(party: &mut Party, at: usize) -> Vec<String> {
    let line = |notice| match notice {
        Notice::Chat(line) if line.is_icon => Some(format!("{}: :{}:", line.name, line.text)),
        Notice::Chat(line) => Some(format!("{}: {}", line.name, line.text)),
        _ => None,
    };
    party.devices[at].notices.drain(..).filter_map(line).collect()
}

#[test]
fn by_default_players_have_phrases_and_icons_in_the_lobby_too_and_no_free_text() {
    let mut party = Party::lobby(&[(RULES, "return {}")], 2, Link::bad_wifi(), 1);
    say(&mut party, 1, [Say::Phrase(0), typed("my address is"), Say::Phrase(99), Say::Icon(0)]);
    say(&mut party, 0, [typed("so is mine"), Say::Phrase(3)]);
    for at in 0..3 {
        assert_eq!(heard(&mut party, at), ["P1: Hello!", "P1: :smile:", "P0: Thanks!"]);
    }

    let mut party = Party::running(&[(RULES, "return { chat = false }")], 1, Link::default(), 2);
    say(&mut party, 0, [Say::Phrase(0)]);
    assert!(heard(&mut party, 1).is_empty());
}

#[test]
fn free_text_is_filtered_and_stays_text() {
    let mut party = Party::running(&[(RULES, FREE)], 2, Link::bad_wifi(), 3);
    party.host(0).set_words(Arc::new(WordFilter::new(["Turnip", "mean word", "笨蛋", ""])));
    let (longest, too_long) = ("ö".repeat(200), "ö".repeat(201));
    for (text, shown) in [
        ("Hyvää päivää 王 🙂", Some("Hyvää päivää 王 🙂")),
        ("<b>%s[color]{0}'; --", Some("<b>%s[color]{0}'; --")),
        ("hyvä shit", Some("hyvä ****")),
        ("sh\u{200b}1t", Some("****")),
        ("you TURN1P, t u r n i p", Some("you ******, ***********")),
        ("a mean-word, turnips", Some("a *********, turnips")),
        ("你是笨蛋吗", Some("你是**吗")),
        ("\u{202e}backwards", Some("backwards")),
        ("two\nlines", None),
        ("\u{200b}", None),
        (&longest, Some(&longest)),
        (&too_long, None),
    ] {
        say(&mut party, 1, [typed(text)]);
        let shown: Vec<_> = shown.iter().map(|text| format!("P1: {text}")).collect();
        assert_eq!(heard(&mut party, 2), shown);
    }
}

#[test]
fn the_rules_judge_free_text_before_the_filter_does() {
    let rules = r#"return { chat = { free_text = true, run = function(game, player, text)
      if text ~= "spoiler" then return text .. " shit from seat " .. player.seat end
    end } }"#;
    let mut party = Party::lobby(&[(RULES, rules)], 1, Link::bad_wifi(), 4);
    say(&mut party, 1, [typed("spoiler")]);
    let now = party.now;
    party.host(0).start(now);
    say(&mut party, 1, [typed("spoiler"), typed("hello")]);
    assert_eq!(heard(&mut party, 1), ["P1: hello **** from seat 2"]);
}

#[test]
fn a_player_who_says_too_much_is_heard_at_the_games_rate() {
    let mut party = Party::running(&[(RULES, FREE)], 1, Link::default(), 5);
    for _ in 0..100 {
        let now = party.now;
        (0..10).for_each(|_| party.guest(1).request(now, Request::Say(Say::Icon(1))));
        party.run(seconds(0.1));
    }
    assert!((22..=23).contains(&heard(&mut party, 0).len()));
    assert!(party.follows(1, 0));
}

#[test]
fn a_mute_outlasts_leaving_and_a_change_of_host() {
    let mut party = Party::running(&[(RULES, FREE)], 2, Link::bad_wifi(), 6);
    let loud = party.me(2);
    party.host(0).set_muted(loud, true);
    party.quit(2);
    party.run(seconds(3));
    party.launch(2, 0);
    party.run(seconds(5));
    say(&mut party, 2, [Say::Phrase(0), typed("hey")]);
    party.quit(0);
    party.run(seconds(5));
    say(&mut party, 2, [Say::Phrase(0)]);
    assert!(heard(&mut party, 1).is_empty());
    assert!(party.guest(2).lobby().unwrap().seats[1].muted);

    let loud = party.me(2);
    party.host(1).set_muted(loud, false);
    say(&mut party, 2, [Say::Phrase(0)]);
    assert_eq!(heard(&mut party, 1), ["P2: Hello!"]);
}
