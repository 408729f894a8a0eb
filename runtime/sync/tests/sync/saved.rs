use kumpu_sim::saved::{Answer, Ask, Memory, Op};

use crate::fixture::*;
use crate::party::*;

const SAVING: &str = r#"
local rules = { player = { visits = 0 } }
function rules.join(game, player) player.saved:add("visits", 1, "greet") end
function rules.greet(game, player, visits) player.visits = visits end
function rules.leave(game, player) player.saved:update("partings", "one_more") end
function rules.one_more(old) return (old or 0) + 1 end
return rules
"#;

fn table(saved: &mut Memory, key: &str) -> Vec<(String, f64)> {
    let op = Op::Top { key: key.into(), count: 10, lowest_first: false };
    let Ok(Answer::Top(rows)) = saved.answer(Ask { id: 0, op }).result else { panic!("no table") };
    let mut rows: Vec<_> = rows.into_iter().map(|(owner, value)| (owner.name, value)).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows
}

#[test]
fn saved_data_follows_a_device_and_is_written_for_those_who_leave() {
    let mut party = Party::running(&[(RULES, SAVING)], 2, Link::bad_wifi(), 1);
    party.quit(1);
    party.run(seconds(3));
    party.launch(1, 0);
    party.run(seconds(5));
    assert_eq!(party.state(1).unwrap().to_json()["players"][1]["fields"]["visits"], 2);

    // One is connected and one in their grace period when the match is closed.
    party.crash(2);
    party.run(seconds(12));
    let now = party.now;
    party.host(0).close(now, Ending::Closing);
    // The guest may go straight to a room that reads what is saved here.
    party.devices[1].inbox.set_link(Link::default());
    party.until("the guest is told", |party| party.ending(1) == Some(Ending::Closing));
    let rows = |values: [f64; 3]| (0..).map(|at| format!("P{at}")).zip(values).collect::<Vec<_>>();
    assert_eq!(table(&mut party.devices[0].saved, "visits"), rows([1.0, 2.0, 1.0]));
    assert_eq!(table(&mut party.devices[0].saved, "partings"), rows([1.0, 2.0, 1.0]));
    assert_eq!(errors(&party.devices[0].notices), [""; 0]);
    party.until("the host is done", |party| party.hosts().is_empty());
}

#[test]
fn a_host_that_hands_its_match_on_saves_for_its_own_player() {
    let mut party = Party::running(&[(RULES, SAVING)], 1, Link::bad_wifi(), 2);
    party.quit(0);
    party.until("the guest hosts alone", |party| party.hosts() == [1]);
    assert_eq!(table(&mut party.devices[0].saved, "partings"), [("P0".into(), 1.0)]);
    party.run(seconds(1));
    assert_eq!(errors(&party.devices[1].notices), [""; 0]);
    assert_eq!(table(&mut party.devices[1].saved, "partings"), [("P0".into(), 1.0)]);
}
