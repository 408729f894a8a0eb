use kumpu_sim::mlua::Function;
use kumpu_sim::{Output, PlayerId, Request, Say, limits};

use crate::game::{assert_problem, rules};

/// What a bot's `game:say(text)` asks for under these rules.
fn said(chat: &str, text: &str) -> Result<Say, String> {
    let bot = format!("return {{ input = function(game) game:say({text}) end }}");
    let bot = rules(chat).with("scripts/bot.lua", bot).start().run(1).observer(Some(1), None);
    bot.vm().call::<()>(&bot.script().get::<Function>("input").unwrap(), bot.game());
    match (bot.take_requests().pop(), bot.vm().take_output().pop()) {
        (Some(Request::Say(say)), None) => {
            assert!(bot.schema().chat.as_ref().unwrap().allows(&say));
            Ok(say)
        }
        (None, Some(Output::Error(problem))) => Err(problem.message),
        other => panic!("{other:?}"),
    }
}

#[test]
fn by_default_only_phrases_and_icons_can_be_said() {
    assert_eq!(said("", "'Good game!'"), Ok(Say::Phrase(1)));
    assert_eq!(said("", "'smile'"), Ok(Say::Icon(0)));
    assert!(said("", "'Good game'").unwrap_err().contains("free_text. Did you mean 'Good game!'?"));
    assert!(said("rules.chat = false", "'smile'").unwrap_err().contains("rules.chat is false"));
    let chat = rules("").load().unwrap().schema().chat.clone().unwrap();
    assert!(
        ![Say::Text("hi".into()), Say::Phrase(8), Say::Icon(8)].iter().any(|it| chat.allows(it))
    );
}

#[test]
fn free_text_is_one_line_within_its_limit() {
    let say = |text: &str| said("rules.chat = { phrases = { 'Go!' }, free_text = true }", text);
    assert_eq!(say("'Go!'"), Ok(Say::Phrase(0)));
    assert_eq!(say("string.rep('王', 200)"), Ok(Say::Text("王".repeat(limits::CHAT))));
    for text in ["string.rep('王', 201)", "string.rep('x', 2000)", "' '", "'a\\nb'"] {
        assert!(say(text).unwrap_err().contains("one line of 1 to 200 characters"), "{text}");
    }
}

#[test]
fn the_hook_passes_changes_or_drops_free_text_and_lets_nothing_through_when_it_fails() {
    let mut game = rules(
        "rules.state = { heard = 0 } rules.chat = { free_text = true, run = function(game, player, text)
            game.state.heard += 1
            if text == 'fail' then error('no') elseif text == 'table' then return {} end
            return text ~= 'drop' and player.name .. ' ' .. text
        end }",
    )
    .start();
    let lines = [(1, "hi"), (2, "drop"), (2, "fail"), (2, "table"), (9, "nobody"), (2, "bye")];
    game.next.chat = lines.map(|(id, text)| (PlayerId(id), text.into())).into();
    let shown = game.endure(1).sim.take_chat();
    assert_eq!(shown, [(PlayerId(1), "P1 hi".into()), (PlayerId(2), "P2 bye".into())]);
    assert_eq!((game.errors.len(), &game.state()["heard"]), (2, &5.into()));
    assert_problem(&game.errors[1], "rules.lua:1", "expected a string or nil, got a table");
}

#[test]
fn a_bad_declaration_is_named() {
    for (chat, words) in [
        ("{ phrase = {} }", "Did you mean 'phrases'?"),
        ("{ phrases = table.create(17, 'x') }", "at most 16, got 17"),
        ("{ phrases = { string.rep('x', 33) } }", "1 to 32 characters"),
        ("{ icons = { 'dog' } }", "expected one of smile, "),
        ("{ rate = 0 }", "rate: expected a number above 0"),
        ("{ run = print }", "Set free_text = true"),
    ] {
        assert_problem(
            &rules(&format!("rules.chat = {chat}")).load().err().unwrap(),
            "rules.lua",
            words,
        );
    }
    assert!(
        rules("rules.chat = { phrases = table.create(16, string.rep('x', 32)) }").load().is_ok()
    );
}
